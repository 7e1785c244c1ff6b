"""The nodes that works share, and the dataset's description."""

import json
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

import msgspec
from pyoxigraph import RdfFormat, parse

from bibgraph.publication.layout import Block
from bibgraph.rdf.turtle import NEXT_OBJECT, NEXT_PROPERTY, Form
from bibgraph.rdf.vocabulary import Vocabulary


class Node:
    """Values are Turtle terms until they are asked for. Whatever the mapping drops reads as absent."""

    __slots__ = ("_fields", "_terms", "head", "subject")

    def __init__(self, text: str) -> None:
        self.subject, rest = text.split(None, 1)
        lines = rest.split(NEXT_PROPERTY)
        self.head = " " + lines[0] if rest.startswith("a ") else ""
        """As Form.head: its classes. Empty for further triples about a node of another file."""
        self._terms: dict[str, str] = {}
        self._fields: dict[str, tuple[str, tuple[str, ...]]] = {}
        for line in lines[1:] if self.head else lines:
            name, _, terms = line.partition(" ")
            self._terms[name] = self._terms[name] + NEXT_OBJECT + terms if name in self._terms else terms

    def read_as(self, form: Form) -> "Node":
        self._fields = _properties_to_read(form)
        return self

    def has(self, field: str) -> bool:
        """Whether the mapping gives this kind of node a property for the field."""
        return field in self._fields

    def terms(self, field: str) -> list[str]:
        name, rivals = self._fields.get(field, ("", ()))
        if name not in self._terms:
            return []
        found = self._terms[name].split(NEXT_OBJECT)
        if rivals:
            theirs = Counter(term for rival in rivals for term in self._terms.get(rival, "").split(NEXT_OBJECT))
            return list(Counter(found) - theirs)
        return found

    def values_under(self, name: str) -> list[str]:
        """By a property's prefixed name, for the terms that code must know whatever the mapping says."""
        return list(map(value_of, self._terms[name].split(NEXT_OBJECT))) if name in self._terms else []

    def term(self, field: str) -> str | None:
        return next(iter(self.terms(field)), None)

    def texts(self, field: str) -> tuple[str, ...]:
        return tuple(map(value_of, self.terms(field)))

    def text(self, field: str) -> str | None:
        found = self.terms(field)
        return value_of(found[0]) if found else None

    def flag(self, field: str) -> bool | None:
        return {"true": True, "false": False}.get(self.term(field) or "")

    def fields(self) -> list[str]:
        return [field for field, (name, _) in self._fields.items() if name in self._terms]


def nodes_of(block: bytes) -> list[Node]:
    body = block.decode().split("\n", 2)[2]
    return [Node(text) for text in body.split(" .\n") if text.strip()]


def by_subject(block: bytes | None) -> dict[str, Node]:
    return {node.subject: node for node in nodes_of(block)} if block else {}


def value_of(term: str) -> str:
    """The text of a literal, or an IRI as it is written. The writer's escapes are all JSON's too."""
    if term[0] == '"':
        end = term.rindex('"')
        return str(json.loads(term[: end + 1])) if "\\" in term else term[1:end]
    return term[1:-1] if term[0] == "<" else term


@lru_cache(maxsize=512)
def _properties_to_read(form: Form) -> dict[str, tuple[str, tuple[str, ...]]]:
    """For each field, the property to read it from, and the properties whose values to subtract.

    A property that only this field uses is best, and needs no subtraction. A shared property also holds the values
    of other fields, which are known from those fields' own properties.
    """
    users = Counter(name for names in form.properties.values() for name in names)
    alone = {field: name for field, names in form.properties.items() for name in names[::-1] if users[name] == 1}
    sources: dict[str, tuple[str, tuple[str, ...]]] = {}
    for field, names in form.properties.items():
        if field in alone:
            sources[field] = alone[field], ()
        elif names:
            rivals = tuple(alone[other] for other in alone if names[0] in form.properties[other])
            sources[field] = names[0], rivals
    return sources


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
