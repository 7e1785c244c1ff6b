"""Choosing a media type by the Accept header (RFC 9110, section 12.5.1), and refusing a request."""

from collections.abc import Iterable, Sequence

import mimeparse

from bibgraph.sparql.mistakes import Mistake

HTML = "text/html"
TURTLE = "text/turtle"
JSON_LD = "application/ld+json"
N_TRIPLES = "application/n-triples"
RDF_XML = "application/rdf+xml"
JSON = "application/json"
CSV = "text/csv"


class Refusal(Exception):
    """An HTTP error, with what the client should do about it."""

    def __init__(self, status: int, message: str, mistake: Mistake | None = None) -> None:
        super().__init__(status, message)
        self.status, self.message, self.mistake = status, message, mistake


def preferred(accept: str, offers: Sequence[str]) -> str | None:
    """Of equally wanted offers, one that the client names beats one that a wildcard matches, then the first wins."""
    try:
        # Of equals, mimeparse takes the last.
        return mimeparse.best_match(offers[::-1], accept.lower().strip() or "*/*") or None
    except mimeparse.MimeTypeParseException:
        return offers[0]  # RFC 9110 lets a server disregard the header


def negotiated(accept: str, offers: Iterable[str]) -> str:
    offers = list(offers)
    if chosen := preferred(accept, offers):
        return chosen
    raise Refusal(406, f"none of the accepted types is on offer here; accept one of {', '.join(offers)}")
