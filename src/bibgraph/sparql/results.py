"""An answer as Python values, and in each format."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import msgspec
from pyoxigraph import QueryResultsFormat, RdfFormat, parse, parse_query_results, serialize

from bibgraph.errors import QueryError
from bibgraph.rdf.namespaces import XSD
from bibgraph.sparql.evaluate import Answer
from bibgraph.sparql.json_results import Results, Term, columns_of
from bibgraph.system.spreadsheets import FORMULA_STARTS, csv_lines

if TYPE_CHECKING:
    import rdflib

Value = str | int | float | bool | None

_BOOLEAN = XSD + "boolean"
_NUMBER = re.compile(r"[+-]?[0-9]{1,300}(\.[0-9]+)?([eE][+-]?[0-9]+)?")
_CONVERSIONS = {XSD + name: float for name in ("decimal", "double", "float")} | {
    XSD + name: int for name in ("integer", "int", "long")
}
_TSV_FORMULA = re.compile(rf'(?<=[\t\n]")( *)([{re.escape("".join(FORMULA_STARTS[:4]))}])')


@dataclass(frozen=True, kw_only=True)
class QueryResult:
    """IRIs, text and dates are strings, and an unbound value is None.

    ASK gives one row with the column `answer`. CONSTRUCT and DESCRIBE give `subject`, `predicate` and `object`,
    and also a graph.
    """

    columns: tuple[str, ...]
    rows: tuple[dict[str, Value], ...]
    graph: "rdflib.Graph | None" = None
    notes: tuple[str, ...] = ()
    """How a name was taken, or why there are no rows."""


def table_of(answer: Answer) -> QueryResult:
    columns, rows = columns_and_rows(answer)
    return QueryResult(
        columns=columns, rows=tuple(dict(zip(columns, row, strict=True)) for row in rows), notes=answer.notes
    )


def columns_and_rows(answer: Answer) -> tuple[tuple[str, ...], list[tuple[Value, ...]]]:
    if answer.is_graph:
        triples = ((q.subject, q.predicate, q.object) for q in parse(_sorted_lines(answer), RdfFormat.N_TRIPLES))
        texts = [tuple(getattr(term, "value", str(term)) for term in triple) for triple in triples]
        return ("subject", "predicate", "object"), texts
    document = msgspec.json.decode(answer.content, type=Results[msgspec.Raw])
    if document.boolean is not None:
        return ("answer",), [(document.boolean,)]
    names, rows = document.head.vars, document.results.bindings
    values = [list(map(_value, terms)) for terms in columns_of(rows, names).values()]
    return names, list(zip(*values, strict=True)) if names else [()] * len(rows)


def _value(term: Term | None) -> Value:
    if term is None:
        return None
    if term.datatype is None:
        return "_:" + term.value if term.type == "bnode" else str(term.value)
    return _typed_value(term.value, term.datatype)


@lru_cache(maxsize=1024)
def _typed_value(text: str, datatype: str) -> Value:
    if datatype == _BOOLEAN:
        return text in ("true", "1")
    if datatype in _CONVERSIONS and (number := _NUMBER.fullmatch(text)):
        return int(text) if _CONVERSIONS[datatype] is int and not number.lastindex else float(text)
    return text


def names_first(table: QueryResult) -> list[str]:
    """The columns as a person reads them best, with those of IRIs last."""

    def has_iris(column: str) -> bool:
        values = [row[column] for row in table.rows if row[column] not in (None, "")]
        return bool(values) and all(str(value).startswith(("https://", "http://")) for value in values)

    return sorted(table.columns, key=has_iris)


def shown(value: Value) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def as_csv(columns: Sequence[str], rows: Sequence[Sequence[Value]]) -> bytes:
    if any(bool in set(map(type, column)) for column in zip(*rows, strict=True)):
        rows = [[shown(value) if isinstance(value, bool) else value for value in row] for row in rows]
    return csv_lines([columns, *rows]).encode()


def formatted(answer: Answer, format: str, prefixes: Mapping[str, str] | None = None) -> bytes:
    """`format` is csv, tsv, json, xml or turtle. For a graph, json is JSON-LD and xml is RDF/XML."""
    if format == "csv":
        return as_csv(*columns_and_rows(answer))
    if answer.is_graph:
        return _graph(answer, format, dict(prefixes or {}))
    if format == "turtle":
        raise QueryError("this query gives a table, which has no Turtle form; use csv, tsv, json or xml")
    if format == "json":
        return answer.content + b"\n"
    result = parse_query_results(answer.content, QueryResultsFormat.JSON)
    if format == "xml":
        return (result.serialize(format=QueryResultsFormat.XML) or b"") + b"\n"
    # Escaped, the first character is the same to an RDF parser, and no formula to a spreadsheet.
    text = (result.serialize(format=QueryResultsFormat.TSV) or b"").decode()
    return _TSV_FORMULA.sub(lambda match: f"{match[1]}\\u{ord(match[2]):04X}", text).encode()


def _graph(answer: Answer, format: str, prefixes: dict[str, str]) -> bytes:
    from bibgraph.rdf.export import json_ld

    triples = parse(_sorted_lines(answer), RdfFormat.N_TRIPLES)
    used = {name: iri for name, iri in prefixes.items() if iri.encode() in answer.content}
    if format == "json":
        return b"".join(json_ld(triples, used))
    if format == "tsv":
        raise QueryError("this query gives a graph, which has no TSV form; use turtle, json, xml or csv")
    return (
        serialize(triples, format=RdfFormat.TURTLE if format == "turtle" else RdfFormat.RDF_XML, prefixes=used) or b""
    )


def _sorted_lines(answer: Answer) -> bytes:
    """Triples in a fixed order, without the repeats that CONSTRUCT can give."""
    return b"".join(sorted(set(answer.content.splitlines(keepends=True))))
