"""Web addresses from records: made into IRIs that every parser accepts, and freed from a library's proxy."""

import re
from urllib.parse import quote, unquote

from bibgraph.limits import ADDRESS_CHARACTERS
from bibgraph.system.patterns import lazy

_START = lazy(r"(https?|ftp)://([A-Za-z0-9_.-]{1,253}|\[[0-9a-fA-F:]{2,39}\])(:[0-9]{1,5})?(?=[/?#]|$)", re.I)
_USUAL = lazy(r"https?://[a-z0-9.-]{1,253}/[A-Za-z0-9_~!$&'()*+,;=:@/?.-]{0,1000}")
_PLAIN = lazy(r"[A-Za-z0-9_~!$&'()*+,;=:@/?.-]*")
_STRAY_PERCENT = lazy("%(?![0-9a-fA-F]{2})")
_DOT_SEGMENT = lazy(r"(?<=/)\.\.?(?=[/?#]|$)")


def web_iri(value: str) -> str | None:
    """An http, https or ftp address with what an IRI forbids percent-encoded. Anything else gives None."""
    if _USUAL.fullmatch(value) and "/." not in value:
        return value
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


_ADDRESS = lazy(r"(https?)://([\w.-]{1,253})(?::[0-9]{1,5})?([/?#].*)?", re.I)
_SIGN = lazy(r"prox|ez|oclc|athens|remotexs|//(?:0-|www-|dx-|(?:dx\.)?doi[.-]org\.|doi-)")
# The part of a host name at which the proxy's own name begins. Its domain follows.
_PROXY = lazy(
    r"(?:^|\.)(?:(?:ez|e|lib|library|bib|[a-z]+-(?:ez)?)?proxy[\w-]*|(?:lib)?ezp(?:rox|rod)?[0-9-]*|ezp-[\w-]+|ezaccess)"
    r"(?=\.[\w-]+\.[\w.-]+$)|(?:^|\.)[\w-]+\.(?:idm\.oclc\.org|remotexs\.[a-z]+)$|^go\.openathens\.net$"
)
_TARGET = lazy(r"/(?:login|redirector/[\w.-]+)?\?(?:[^&]*&)*?q?url=(https?(?::|%3A).+)", re.I)
_TOP = "(?:com|org|net|gov|edu|info|int|[a-z]{2})"
_DOTTED = lazy(r"(?:[\w-]+\.)+?(?:com|org|net|gov|edu|info|int)(?:\.[a-z]{2}$)?(?=\.|$)|(?:[\w-]+\.)+[a-z]{2}$")
# EZproxy writes a host's dots as hyphens. In a longer name, some hyphens may be the host's own.
_HYPHENATED = lazy(rf"(?:\w+-){{1,2}}(?:ncbi-nlm-nih-gov|(?:ac|co|com|org|gov|edu)-[a-z]{{2}}|{_TOP})")
_ONLY_A_PROXY_WRITES = lazy(rf"0-(?=\w+[.-]\w+[.-].*\.)|www-[\w-]+-{_TOP}\.[\w-]+\.|(?:dx[.-])?doi[.-]org\.\w+\.")
_MOST_NESTED = 8


def behind_proxy(url: str) -> str | None:
    """The address that a proxy stands before, or None if that cannot be told. Any other address is unchanged."""
    scheme_and_host = url[: url.find("/", len("https://")) + 1 or 270]
    address = _ADDRESS.fullmatch(url) if _SIGN.search(scheme_and_host.lower()) else None
    if not address:
        return url
    scheme, host, rest = address[1], address[2].lower(), address[3] or ""
    proxy = _PROXY.search(host)
    if proxy and (target := _TARGET.fullmatch(rest)):
        inner = target[1] if "://" in target[1][:8] else unquote(target[1])
        # What stands behind a sign-in page is often a proxied address again.
        return behind_proxy(inner) if inner.lower().count("url=") < _MOST_NESTED else None
    before = host[: proxy.start()] if proxy else ""
    if host.startswith(("ezproxy", "libproxy")) and proxy:
        return None  # it tells the sites behind it apart by port
    if before in ("", "www"):
        if not _ONLY_A_PROXY_WRITES.match(host):
            return url
        before = host.rsplit(".", 2)[0]
    original = _original_host(before.removeprefix("0-"))
    return original and f"{scheme}://{original}{rest}"


def _original_host(text: str) -> str | None:
    first = text.partition(".")[0]
    if _HYPHENATED.fullmatch(first):
        return first.replace("-", ".")
    dotted = _DOTTED.match(text)
    return dotted[0] if dotted and "-" not in first else None
