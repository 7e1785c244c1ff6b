"""The parts of SPARQL's JSON results, as structs to decode them into."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any, Generic, Literal, TypeVar

import msgspec

Row = TypeVar("Row")


class Term(msgspec.Struct, gc=False):
    type: Literal["uri", "literal", "bnode", "triple"]
    value: Any  # text, or for a triple its parts
    datatype: str | None = None
    language: str | None = msgspec.field(default=None, name="xml:lang")


class Head(msgspec.Struct):
    vars: tuple[str, ...] = ()


class Rows(msgspec.Struct, Generic[Row]):
    bindings: list[Row] = []


class Results(msgspec.Struct, Generic[Row], omit_defaults=True):
    head: Head
    results: Rows[Row] = msgspec.field(default_factory=Rows)
    boolean: bool | None = None  # the answer to ASK


decode_results = msgspec.json.Decoder(Results[dict[str, Term]]).decode


def columns_of(rows: Sequence[msgspec.Raw], variables: Sequence[str]) -> dict[str, list[Term | None]]:
    """The terms of these variables. A struct made for them is quicker to decode than a dict for each row."""
    field_of = {name: f"term{number}" for number, name in enumerate(variables)}
    fields: list[Any] = [(field, Term | None, msgspec.field(default=None, name=n)) for n, field in field_of.items()]
    decoded = list(map(msgspec.json.Decoder(msgspec.defstruct("Row", fields, gc=False)).decode, rows))
    return {name: list(map(attrgetter(field), decoded)) for name, field in field_of.items()}
