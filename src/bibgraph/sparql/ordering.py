"""Sorting by text, done for the embedded store.

Oxigraph reads both strings from disk again for each comparison, which makes such a sort several times as slow as the
rest of a query. The results are those that Oxigraph would give.
"""

import re
from functools import partial
from itertools import groupby, takewhile
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

import msgspec
from pyoxigraph import BlankNode, Literal, NamedNode, QuerySolution, QuerySolutions, Store, Triple

from bibgraph.rdf.namespaces import XSD
from bibgraph.rdf.sparql_tokens import Token, tokens
from bibgraph.sparql.json_results import Results, Term, columns_of

_KEY = re.compile(r" (DESC\()?(?:STR\(\?(\w+)\)|COALESCE\(\?(\w+), ([0-9]+)\)|\?(\w+))(?(1)\))")
# At the start of a line it is in no comment, and at the end of the text in no string or subquery.
_LAST_ORDER = re.compile(r"\nORDER BY( .*)\s*\Z")
_TOP_COUNTS = re.compile(r"ORDER BY DESC\(\?(\w+)\)((?: (?:STR|LCASE)\(\?\w+\))+)\s+LIMIT ([0-9]+)(?=\s*(?:}|\Z))")
_NUMBERS = {XSD + "integer": int, XSD + "decimal": float}


class Key(NamedTuple):
    variable: str
    is_descending: bool
    is_text: bool  # STR(?variable)
    default: int | None  # COALESCE(?variable, default)


class CannotSort(Exception):
    """A key has values whose order only the engine knows, such as dates."""


class Order(NamedTuple):
    keys: list[Key]
    columns: list[str]
    sort_only: list[str]  # the keys' variables that are not among the columns
    prologue: str
    query: str  # without ORDER BY, and with the `sort_only` variables as further columns


def last_order(text: str, base: str | None) -> Order | None:
    """For a SELECT query that ends with an ORDER BY of plain keys, of which one is text or is no column."""
    if not (found := _LAST_ORDER.search(text)) or _KEY.sub("", found[1]) or not (columns := _columns(text, base)):
        return None
    keys = [
        Key(as_text or with_default or plain, bool(descending), bool(as_text), int(default) if default else None)
        for descending, as_text, with_default, default, plain in _KEY.findall(found[1])
    ]
    sort_only = sorted({key.variable for key in keys}.difference(columns))
    if not sort_only and not any(key.is_text for key in keys):
        return None
    prologue = "".join(token.text for token in takewhile(_is_before_select, tokens(text)))
    select = " ?".join(["SELECT", *sort_only]) + text[len(prologue + "SELECT") : found.start()]
    return Order(keys, columns, sort_only, prologue, prologue + select)


def _is_before_select(token: Token) -> bool:
    return token.kind != "word" or not token.text.upper().startswith("SELECT")


def in_order(contents: list[bytes], order: Order) -> bytes:
    """Takes and gives SPARQL's JSON results."""
    rows = [row for part in contents for row in msgspec.json.decode(part, type=Results[msgspec.Raw]).results.bindings]
    terms = columns_of(rows, [key.variable for key in order.keys])
    places = list(range(len(rows)))
    for key in reversed(order.keys):
        values = _sortable(terms[key.variable], key)
        places.sort(key=values.__getitem__, reverse=key.is_descending)
    ordered: list[Any] = [rows[place] for place in places]
    if order.sort_only:
        whole = map(msgspec.json.Decoder(dict[str, msgspec.Raw]).decode, ordered)
        ordered = [{name: term for name, term in row.items() if name not in order.sort_only} for row in whole]
    return msgspec.json.encode({"head": {"vars": order.columns}, "results": {"bindings": ordered}})


def _sortable(terms: list[Term | None], key: Key) -> list[Any]:
    """Values that Python puts in SPARQL's order, in which an unbound one comes first."""
    kinds = set(map(attrgetter("type", "datatype", "language"), filter(None, terms)))
    if key.is_text:
        is_text = all(type in ("uri", "literal") for type, _, _ in kinds)
    else:
        is_text = key.default is None and kinds in ({("uri", None, None)}, {("literal", None, None)})
    if is_text:
        return [" " + term.value if term else "" for term in terms]
    if key.is_text or any(datatype not in _NUMBERS for _, datatype, _ in kinds):
        raise CannotSort
    unbound = float("-inf") if key.default is None else key.default
    try:
        return [_NUMBERS[str(term.datatype)](term.value) if term else unbound for term in terms]
    except ValueError:
        raise CannotSort from None


def with_top_rows(store: Store, text: str, base: str | None) -> str:
    """The same query, with its rows in place of a SELECT that ends as `ORDER BY DESC(?count) STR(?x) LIMIT 100` does.

    The engine sorts by the count alone, and only the rows that can make the list are read.
    """
    if not (order := _TOP_COUNTS.search(text)) or not (span := _select_before(text, order.start())):
        return text
    _columns(text, base)  # so that a mistake is reported in the user's own text
    prologue, select = text[: span[0]], text[span[1] : order.start()]
    count, ties, most = order[1], re.findall(r"(\w+)\(\?(\w+)", order[2]), int(order[3])
    columns = _columns(prologue + select, base)
    if not {count, *(name for _, name in ties)} <= set(columns):
        return text
    solutions, rows = store.query(f"{prologue}{select} ORDER BY DESC(?{count})", base_iri=base), list[Any]()
    assert isinstance(solutions, QuerySolutions)
    try:
        for number, same_count in groupby(solutions, itemgetter(count)):
            if not isinstance(number, Literal) or number.datatype.value != XSD + "integer":
                return text
            tied = list(same_count)
            for how, name in reversed(ties):
                tied.sort(key=partial(_as_text, how, name))
            rows += tied
            if len(rows) >= most:
                break
    except CannotSort:
        return text
    if any(isinstance(term, BlankNode | Triple) for row in rows[:most] for term in row):
        return text
    names = " ".join(f"?{name}" for name in columns)
    listed = "".join(f"({' '.join(str(term or 'UNDEF') for term in row)})" for row in rows[:most])
    rest = text[order.start() : order.end(2)] + text[order.end() :]
    return f"{text[: span[1]]}SELECT {names} WHERE {{ VALUES ({names}) {{ {listed} }} }}\n{rest}" if listed else text


def _as_text(function: str, variable: str, row: QuerySolution) -> str:
    if (term := row[variable]) is None:
        return ""
    if function == "STR" and isinstance(term, Literal | NamedNode):
        return " " + term.value
    if isinstance(term, Literal) and term.datatype.value == XSD + "string":
        return " " + term.value.lower()
    raise CannotSort


def _select_before(text: str, end: int) -> tuple[int, int] | None:
    """Where the query's prologue ends, and where the SELECT begins that is open at `end`, if it can be run alone."""
    place, first, starts = 0, -1, [-1]
    for token in tokens(text):
        word = token.text.upper() if token.kind == "word" else ""
        if place >= end or word in ("EXISTS", "LATERAL", "GRAPH", "CONSTRUCT", "DESCRIBE", "ASK"):
            break
        if word == "SELECT":
            first, starts[-1] = first if first >= 0 else place, place
        elif token.text == "{":
            starts.append(-1)
        elif token.text == "}" and len(starts) > 1:
            starts.pop()
        place += len(token.text)
    return (first, starts[-1]) if place == end and starts[-1] >= 0 else None


def _columns(text: str, base: str | None) -> list[str]:
    on_nothing = Store().query(text, base_iri=base)
    return [column.value for column in on_nothing.variables] if isinstance(on_nothing, QuerySolutions) else []
