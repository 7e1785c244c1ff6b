"""Running a query on a store. This runs in a worker, because the engine has no time limit and ignores Ctrl-C."""

import io
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from pyoxigraph import QueryResultsFormat, QuerySolutions, QueryTriples, RdfFormat, Store

from bibgraph.errors import QueryError, shortened
from bibgraph.rdf.sparql_tokens import refuse_remote
from bibgraph.sparql.mistakes import InvalidQuery, mistake_in
from bibgraph.sparql.ordering import CannotSort, in_order, last_order, with_top_rows
from bibgraph.sparql.splitting import parts_of

_MOST_THREADS = 4
_FETCHING_WORD = re.compile("(servic|fro)(?:(?<=c)e|(?<=o)m)", re.IGNORECASE)


class Answer(NamedTuple):
    """A whole result: N-Triples for a graph, else SPARQL's JSON results."""

    is_graph: bool
    content: bytes
    notes: tuple[str, ...] = ()  # how a name was taken, or why the result is empty
    sparql: str = ""  # for a stored query: its text with the parameters filled in


class DamagedStore(QueryError):
    pass


class ResultTooLarge(QueryError):
    pass


class _Room:
    """The bytes that an answer may still take, in all its parts together."""

    def __init__(self, limit: int | None) -> None:
        self._limit, self._used = limit, 0

    def take(self, size: int) -> None:
        self._used += size
        if self._limit is not None and self._used > self._limit:
            advice = "ask for less, with LIMIT or a parameter such as year, or run it with `bibgraph query`"
            raise ResultTooLarge(f"the result is larger than {self._limit / (1 << 20):g} MB; {advice}")


class _Bounded(io.BytesIO):
    """Results are made as they are written, so refusing a write also stops the query."""

    def __init__(self, room: _Room) -> None:
        super().__init__()
        self._room = room

    def write(self, content: Any, /) -> int:
        self._room.take(len(content))
        return super().write(content)


def evaluate(
    store: Path, text: str, limit: int | None = None, base: str | None = None, prefixes: Mapping[str, str] | None = None
) -> Answer:
    """`limit` is the most bytes that the answer may have, and `base` what a relative IRI is relative to.

    `prefixes` are those to offer when the query lacks one.
    """
    refuse_remote(text)
    try:
        # Misspell every SERVICE and FROM. If the query still parses, none of them was a keyword.
        if _FETCHING_WORD.search(text):
            misspelt = _FETCHING_WORD.sub(lambda word: word[1] + ("ǫ" if word[0][-1].islower() else "Ǫ"), text)
            Store().query(misspelt, base_iri=base)
        return _answer(store, with_top_rows(_opened(store), text, base), limit, base)
    except SyntaxError as error:
        raise InvalidQuery(mistake_in(text, error.msg, base, prefixes or {})) from None
    except (OSError, RuntimeError) as error:
        if isinstance(error, OSError) or re.search("(?i)corrupt|storage|not able to find|sst", str(error)):
            _opened.cache_clear()
            raise DamagedStore(f"the query store is damaged: {shortened(str(error))}") from None
        raise QueryError(f"the query failed: {shortened(str(error))}") from None


def _answer(store: Path, text: str, limit: int | None, base: str | None) -> Answer:
    run = partial(_run, store, room=_Room(limit), base=base)
    if order := last_order(text, base):
        parts = parts_of(order.query, partial(_count, store, order.prologue, base))
        # Without the columns that are there only for sorting, the answer may fit.
        with suppress(CannotSort, *([ResultTooLarge] if order.sort_only else [])):
            if parts:
                from concurrent.futures import ThreadPoolExecutor  # slow to import

                with ThreadPoolExecutor(_MOST_THREADS) as threads:
                    contents = [part.content for part in threads.map(run, parts)]
                return Answer(False, in_order(contents, order))
            if not order.sort_only:
                return Answer(False, in_order([run(order.query).content], order))
    return _run(store, text, _Room(limit), base)


def _count(store: Path, prologue: str, base: str | None, pattern: str) -> int:
    counted = _opened(store).query(f"{prologue} SELECT (COUNT(*) AS ?count_) WHERE {pattern}", base_iri=base)
    assert isinstance(counted, QuerySolutions)
    return sum(int(row[0].value) for row in counted)


def _run(store: Path, text: str, room: _Room, base: str | None) -> Answer:
    result, out = _opened(store).query(text, base_iri=base), _Bounded(room)
    try:
        if isinstance(result, QueryTriples):
            result.serialize(out, RdfFormat.N_TRIPLES)
        else:
            result.serialize(out, QueryResultsFormat.JSON)
        return Answer(isinstance(result, QueryTriples), out.getvalue())
    finally:
        del result  # it must end in this thread, and an error's traceback would carry it to another


@lru_cache(maxsize=1)
def _opened(store: Path) -> Store:
    return Store.read_only(str(store))
