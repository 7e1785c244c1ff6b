"""The plain values of a work. Each is declared in fields.toml, and the code loops over the declarations."""

from collections.abc import Iterable
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from bibgraph.model.work import FieldValue, Work

FieldKind = Literal["text", "term", "iri", "integer", "date", "boolean"]

# A work's key or its source record's hash names these, so they are members of Work. All others are in Work.values.
MEMBERS = {"place": "place", "edition": "edition", "version": "version", "degree": "degrees"}


class Field(msgspec.Struct, frozen=True):
    name: str
    label: str
    property: str  # the full IRI of the first property that carries it; empty if the mapping drops it
    kind: FieldKind
    many: bool = False
    is_own: bool = False  # declared by the library


def values_of(work: Work, field: Field) -> tuple[str, ...]:
    if member := MEMBERS.get(field.name):
        found = getattr(work, member)
        return tuple(found) if field.many else (found,) if found else ()
    return tuple(value.text for value in work.values if value.field == field.name)


def with_values(work: Work, field: Field, texts: Iterable[str]) -> Work:
    """The work with these values in place of those that it had for the field."""
    given = tuple(dict.fromkeys(texts))
    if given == values_of(work, field):
        return work
    if member := MEMBERS.get(field.name):
        changes: dict[str, Any] = {member: given if field.many else next(iter(given), None)}
        return replace(work, **changes)
    others = (value for value in work.values if value.field != field.name)
    return replace(work, values=(*others, *(FieldValue(field.name, text) for text in given)))
