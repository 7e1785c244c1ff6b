"""The parts of SPARQL's JSON results, as structs to decode them into."""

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
