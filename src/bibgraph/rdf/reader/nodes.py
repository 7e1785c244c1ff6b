"""From the text of a block to its nodes, with their values by the mapping's fields.

The writer gives every triple a line of its own, and no literal holds a raw line break. So cutting at those line ends
is exact, and several times faster than a Turtle parser. It holds only for a publication that is as it was built.
"""

import json
from collections import Counter
from functools import lru_cache

from bibgraph.rdf.turtle import NEXT_OBJECT
from bibgraph.rdf.writer import NEXT_TRIPLE, Form

_NEXT_PROPERTY = " ;" + NEXT_TRIPLE


class Node:
    """Values are Turtle terms until they are asked for. Whatever the mapping drops reads as absent."""

    __slots__ = ("_fields", "_terms", "head", "subject")

    def __init__(self, text: str) -> None:
        self.subject, rest = text.split(None, 1)
        lines = rest.split(_NEXT_PROPERTY)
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
