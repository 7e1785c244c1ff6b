"""Reading a request: its parameters, the media type that it accepts (RFC 9110, 12.5.1), and the limits on its cost."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from urllib.parse import parse_qsl

import mimeparse

from bibgraph.limits import MEGABYTE
from bibgraph.sparql.mistakes import Mistake
from bibgraph.sparql.names import UnclearName
from bibgraph.system.workers import core_count

HTML = "text/html"
TURTLE = "text/turtle"
JSON_LD = "application/ld+json"
N_TRIPLES = "application/n-triples"
RDF_XML = "application/rdf+xml"
JSON = "application/json"
CSV = "text/csv"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


class Refusal(Exception):
    """An HTTP error, with what the client should do about it."""

    def __init__(
        self, status: int, message: str, mistake: Mistake | None = None, unclear: UnclearName | None = None
    ) -> None:
        super().__init__(status, message)
        self.status, self.message, self.mistake, self.unclear = status, message, mistake, unclear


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


def decoded_form(encoded: bytes) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    try:
        for name, value in parse_qsl(encoded.decode(), keep_blank_values=True, errors="strict"):
            found.setdefault(name, []).append(value)
    except UnicodeDecodeError:
        raise Refusal(400, "the parameters are not UTF-8 text") from None
    return found


@dataclass(frozen=True, kw_only=True)
class Limits:
    seconds: float = 30
    memory_bytes: int = 2048 * MEGABYTE
    result_bytes: int = 32 * MEGABYTE
    query_bytes: int = 64 * 1024
    # At least two, so that one runaway query never holds up the rest.
    running: int = field(default_factory=lambda: min(max(core_count(), 2), 8))
    waiting: int = 64
    waiting_seconds: float = 30
    body_seconds: float = 10
    connections: int = 512

    @property
    def request_bytes(self) -> int:
        """Percent-encoding makes a query up to three times as long."""
        return 3 * self.query_bytes + 1024
