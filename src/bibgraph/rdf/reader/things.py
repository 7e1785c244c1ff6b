"""The nodes that works share, and the dataset's description."""

from collections.abc import Iterator
from functools import lru_cache

import msgspec
from pyoxigraph import RdfFormat, parse

from bibgraph.publication.layout import Block
from bibgraph.rdf.reader.nodes import nodes_of, value_of
from bibgraph.rdf.vocabulary import Vocabulary
from bibgraph.rdf.writer import Form


class Thing(msgspec.Struct, frozen=True, array_like=True):
    """A venue, volume, issue, organisation, person, term, source or model."""

    iri: str
    page: str = ""
    form: str = ""  # its table in properties.toml; empty for a node that the publication does not describe
    values: dict[str, tuple[str, ...]] = {}  # by that table's fields, and those of [match]; IRIs are whole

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

    def with_more(self, other: "Thing") -> "Thing":
        """With what another data file says of the same node."""
        values = other.values | self.values
        if other_names := (*self.every("other_name"), *other.every("other_name")):
            values["other_name"] = tuple(dict.fromkeys(other_names))
        return Thing(self.iri, self.page, self.form or other.form, values)


def things_of(block: Block, base: str, vocabulary: Vocabulary) -> Iterator[Thing]:
    """links.ttl says more of nodes that have their class elsewhere. Those come with no form."""
    for node in nodes_of(block.text):
        form, values = _forms(vocabulary).get(node.head), {}
        for read in [form] if form else [vocabulary.forms["organization"], vocabulary.forms.get("match")]:
            for field in node.read_as(read).fields() if read else ():
                values[field] = tuple(resolved(term, base) for term in node.terms(field))
        yield Thing(resolved(node.subject, base), block.page, form.name if form else "", values)


def dataset_of(turtle: bytes, base: str, vocabulary: Vocabulary) -> Thing:
    """From dataset.ttl, with its publisher by name. A person may have edited that file, so a parser reads it."""
    said: dict[tuple[str, str], list[str]] = {}
    for quad in parse(turtle, RdfFormat.TURTLE):
        said.setdefault((str(quad.subject), quad.predicate.value), []).append(getattr(quad.object, "value", ""))

    def values(iri: str, form: str) -> dict[str, tuple[str, ...]]:
        return {
            field: tuple(value for name in names for value in said.get((f"<{iri}>", vocabulary.expanded(name)), ()))
            for field, names in vocabulary.forms[form].properties.items()
        }

    found = values(base + "#dataset", "dataset")
    publishers = tuple(name for iri in found["publisher"] for name in values(iri, "organization")["name"])
    return Thing(base + "#dataset", "", "dataset", found | {"publisher": publishers})


def resolved(term: str, base: str) -> str:
    """As value_of, with an IRI made whole. No page's path has a colon."""
    value = value_of(term)
    return base + value if term[0] == "<" and ":" not in value else value


@lru_cache(maxsize=4)
def _forms(vocabulary: Vocabulary) -> dict[str, Form]:
    """By their classes. Of two with the same, the first."""
    return {form.head: form for form in reversed(vocabulary.forms.values())}
