"""Running a query on any SPARQL 1.1 server."""

from functools import partial

import httpx
from pyoxigraph import QueryResultsFormat, RdfFormat, parse, parse_query_results, serialize

from bibgraph.errors import QueryError, QueryTimeout, shortened
from bibgraph.rdf.sparql_tokens import GRAPH_FORMS, query_form, refuse_update, tokens
from bibgraph.sparql.evaluate import Answer
from bibgraph.system.processes import Worker


class Endpoint:
    """HTTP clients time each read, not the whole reply, so only a worker that can be killed holds the limit."""

    def __init__(self, url: str, base: str | None, timeout: float | None) -> None:
        self._url, self._base, self._timeout = url, base, timeout
        self._worker = Worker()

    def close(self) -> None:
        self._worker.close()

    def ask(self, text: str) -> Answer:
        refuse_update(text)
        if self._base and any(kind == "iri" and ":" not in found for kind, found in tokens(text)):
            text = f"BASE <{self._base}> {text}"
        if not self._worker.is_alive():
            self._worker = Worker()
        try:
            self._worker.call(partial(_shown, ""))  # so that starting up is not on the query's time
            return self._worker.call(partial(_fetch, self._url, text, query_form(text) in GRAPH_FORMS), self._timeout)
        except TimeoutError:
            raise QueryTimeout(
                f"{_shown(self._url)} did not answer within the time limit of {self._timeout:g} s"
            ) from None


def _fetch(url: str, text: str, is_graph: bool) -> Answer:
    accept = (
        "application/n-triples, text/turtle;q=0.9"
        if is_graph
        else "application/sparql-results+json, application/sparql-results+xml;q=0.9"
    )
    try:
        reply = httpx.post(
            url, data={"query": text}, headers={"Accept": accept}, timeout=httpx.Timeout(None, connect=15)
        )
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise QueryError(f"{_shown(url)}: cannot be reached: {error}") from None
    if reply.status_code != httpx.codes.OK:
        detail = (
            f"it has moved to {reply.headers['location']}"
            if reply.has_redirect_location
            else " ".join(reply.text.split())
        )
        raise QueryError(f"{_shown(url)} answered {reply.status_code}: {shortened(detail)}")
    # Virtuoso answers 200 with a part of the result when it meets one of its limits, and says so only here.
    if "x-sparql-maxrows" in reply.headers or "x-sql-state" in reply.headers:
        raise QueryError(f"{_shown(url)} cut the result short; raise its ResultSetMaxRows or MaxQueryExecutionTime")
    media_type = reply.headers.get("content-type", "").partition(";")[0]
    try:
        if is_graph:
            triples = parse(reply.content, RdfFormat.from_media_type(media_type) or RdfFormat.TURTLE)
            return Answer(True, serialize(triples, format=RdfFormat.N_TRIPLES) or b"")
        result = parse_query_results(
            reply.content, QueryResultsFormat.XML if "xml" in media_type else QueryResultsFormat.JSON
        )
        return Answer(False, result.serialize(format=QueryResultsFormat.JSON) or b"")
    except SyntaxError:
        raise QueryError(
            f"{_shown(url)} answered with {media_type or 'something'} that is no SPARQL result; check the address"
        ) from None


def _shown(url: str) -> str:
    """The address without a password or key."""
    scheme, _, rest = url.partition("?")[0].rpartition("://")
    return (scheme + "://" if scheme else "") + rest.rpartition("@")[2]
