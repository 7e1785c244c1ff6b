"""The nodes that works share, and the dataset's description."""

from collections.abc import Iterator
from functools import lru_cache

import msgspec

from bibgraph.publication.layout import Block
from bibgraph.rdf.reader.nodes import Node, nodes_of, value_of
from bibgraph.rdf.vocabulary import Vocabulary
from bibgraph.rdf.writer import Form


class Thing(msgspec.Struct, frozen=True, array_like=True):
    """A venue, volume, issue, organisation, term, source or model."""

    iri: str
    page: str = ""
    form: str = ""  # its table in properties.toml
    values: dict[str, tuple[str, ...]] = {}  # by that table's fields; IRIs are whole

    def one(self, field: str) -> str | None:
        return next(iter(self.values.get(field, ())), None)

    def every(self, field: str) -> tuple[str, ...]:
        return self.values.get(field, ())

    @property
    def name(self) -> str | None:
        return self.one("name")

    @property
    def anchor(self) -> str:
        """Its place on its page."""
        return self.iri.partition("#")[2]


def things_of(block: Block, base: str, vocabulary: Vocabulary) -> Iterator[Thing]:
    for node in nodes_of(block.text).values():
        if form := _forms(vocabulary).get(node.head):
            yield thing_of(node, form, block.page, base)


def thing_of(node: Node, form: Form, page: str, base: str) -> Thing:
    node.read_as(form)
    values = {field: tuple(resolved(term, base) for term in node.terms(field)) for field in node.fields()}
    return Thing(resolved(node.subject, base), page, form.name, values)


def dataset_of(turtle: bytes, base: str, vocabulary: Vocabulary) -> dict[str, Thing]:
    """The nodes of dataset.ttl, by their anchors."""
    body = turtle.partition(b"\n\n")[2].replace(b"\n\n", b"\n")
    return {thing.anchor: thing for thing in things_of(Block("", b"\n\n" + body, False), base, vocabulary)}


def resolved(term: str, base: str) -> str:
    """As value_of, with an IRI made whole. No page's path has a colon."""
    value = value_of(term)
    return base + value if term[0] == "<" and ":" not in value else value


@lru_cache(maxsize=4)
def _forms(vocabulary: Vocabulary) -> dict[str, Form]:
    """By their classes. Of two with the same, the first."""
    return {form.head: form for form in reversed(vocabulary.forms.values())}
