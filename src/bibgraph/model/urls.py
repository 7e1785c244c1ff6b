"""Web addresses from records, made into IRIs that every parser accepts."""

import re
from functools import lru_cache
from urllib.parse import quote

from bibgraph.limits import ADDRESS_CHARACTERS

_START = re.compile(r"(https?|ftp)://([A-Za-z0-9_.-]{1,253}|\[[0-9a-fA-F:]{2,39}\])(:[0-9]{1,5})?(?=[/?#]|$)", re.I)
_PLAIN = re.compile(r"[A-Za-z0-9_~!$&'()*+,;=:@/?.-]*")
_STRAY_PERCENT = re.compile("%(?![0-9a-fA-F]{2})")
_DOT_SEGMENT = re.compile(r"(?<=/)\.\.?(?=[/?#]|$)")


@lru_cache(maxsize=128)
def web_iri(value: str) -> str | None:
    """An http, https or ftp address with what an IRI forbids percent-encoded. Anything else gives None."""
    value = value.strip()
    start = _START.match(value)
    if not start or len(value) > ADDRESS_CHARACTERS or not value.isprintable() or not _valid_host(start[2]):
        return None
    rest = value[start.end() :]
    if not _PLAIN.fullmatch(rest):
        path, mark, fragment = _STRAY_PERCENT.sub("%25", rest).partition("#")
        rest = mark.join(quote(part, safe="%!$&'()*+,;=:@/?") for part in ((path, fragment) if mark else (path,)))
    if "/." in rest:
        # Parsers disagree on whether to resolve dot segments in an absolute IRI.
        rest = _DOT_SEGMENT.sub(lambda dots: "%2E" * len(dots[0]), rest)
    return start[1].lower() + value[start.end(1) : start.end()] + rest


def _valid_host(host: str) -> bool:
    if host[0] != "[":
        return True
    from ipaddress import IPv6Address

    try:
        IPv6Address(host[1:-1])
    except ValueError:
        return False
    return True
