"""Running a query on a store. This runs in a worker, because the engine has no time limit and ignores Ctrl-C."""

import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from pyoxigraph import QueryResultsFormat, QueryTriples, RdfFormat, Store

from bibgraph.errors import QueryError
from bibgraph.model.problem import shortened
from bibgraph.sparql_text import refuse_remote

_FETCHING_WORD = re.compile("(servic|fro)(?:(?<=c)e|(?<=o)m)", re.IGNORECASE)


class Answer(NamedTuple):
    """A whole result: N-Triples for a graph, else SPARQL's JSON results."""

    is_graph: bool
    content: bytes


class DamagedStore(QueryError):
    pass


def evaluate(store: Path, text: str) -> Answer:
    refuse_remote(text)
    try:
        # The parser's own word that SERVICE and FROM occur only in names and strings: misspelt, the query still parses.
        if _FETCHING_WORD.search(text):
            Store().query(_FETCHING_WORD.sub(lambda word: word[1] + ("ǫ" if word[0][-1].islower() else "Ǫ"), text))
        result = _opened(store).query(text)
        if isinstance(result, QueryTriples):
            return Answer(True, result.serialize(format=RdfFormat.N_TRIPLES) or b"")
        return Answer(False, result.serialize(format=QueryResultsFormat.JSON) or b"")
    except SyntaxError as error:
        raise QueryError(f"the query is not valid SPARQL: {shortened(' '.join(error.msg.split()), 160)}") from None
    except (OSError, RuntimeError) as error:
        if isinstance(error, OSError) or re.search("(?i)corrupt|storage|not able to find|sst", str(error)):
            _opened.cache_clear()
            raise DamagedStore(f"the query store is damaged: {shortened(str(error))}") from None
        raise QueryError(f"the query failed: {shortened(str(error))}") from None


@lru_cache(maxsize=1)
def _opened(store: Path) -> Store:
    return Store.read_only(str(store))
