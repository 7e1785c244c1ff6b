"""The parts of SPARQL's JSON results, as structs to decode them into."""

from collections.abc import Iterable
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


def columns_of(contents: Iterable[bytes], variables: Iterable[str]) -> dict[str, list[Term | None]]:
    """Each variable's terms, row by row."""
    field_of = {variable: f"column{number}" for number, variable in enumerate(variables)}
    fields: list[Any] = [(field, Term | None, msgspec.field(default=None, name=n)) for n, field in field_of.items()]
    row: Any = msgspec.defstruct("Row", fields, gc=False)
    rows = [found for content in contents for found in msgspec.json.decode(content, type=Results[row]).results.bindings]
    return {variable: list(map(attrgetter(field), rows)) for variable, field in field_of.items()}
