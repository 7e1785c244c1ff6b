"""Choosing a media type by the Accept header (RFC 9110, section 12.5.1), and refusing a request."""

from collections.abc import Iterable, Iterator

HTML = "text/html"
TURTLE = "text/turtle"
JSON_LD = "application/ld+json"
N_TRIPLES = "application/n-triples"
RDF_XML = "application/rdf+xml"
JSON = "application/json"
CSV = "text/csv"


class Refusal(Exception):
    """An HTTP error, with what the client should do about it."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(status, message)
        self.status, self.message = status, message


def preferred(accept: str, offers: Iterable[str]) -> str | None:
    """Of equally wanted offers, one that the client names beats one that a wildcard matches, then the first wins."""
    ranges = dict(_ranges(accept)) or {"*/*": 1.0}

    def rank(offer: str) -> tuple[float, int]:
        patterns = (offer, offer.partition("/")[0] + "/*", "*/*")
        return next(((ranges[p], -n) for n, p in enumerate(patterns) if p in ranges), (0.0, 0))

    best = max(offers, key=rank)
    return best if rank(best)[0] > 0 else None


def negotiated(accept: str, offers: Iterable[str]) -> str:
    offers = list(offers)
    if chosen := preferred(accept, offers):
        return chosen
    raise Refusal(406, f"none of the accepted types is on offer here; accept one of {', '.join(offers)}")


def _ranges(accept: str) -> Iterator[tuple[str, float]]:
    for item in accept.lower().split(","):
        media_range, *parameters = (part.strip() for part in item.split(";"))
        try:
            quality = float(next((p[2:] for p in parameters if p.startswith("q=")), 1))
        except ValueError:
            continue
        if media_range and 0 <= quality <= 1:
            yield media_range, quality
