"""Creative Commons licences: their addresses, their names, and how to tell one."""

import re
from functools import lru_cache

from bibgraph.system.patterns import lazy

_FOLDERS = r"creativecommons\.org/(?P<path>(?:licenses|publicdomain)/(?P<code>[a-z+-]+)/"
_ANY_SPELLING = lazy(
    rf"https?://(?:www\.)?{_FOLDERS}[0-9]\.[0-9](?:/(?!legalcode|deed)[a-z]{{2,8}})?)"
    r"(?:/(?:(?:legalcode|deed)[\w.-]*/?)?)?",
    re.I,
)
_UNPORTED = lazy(rf"https?://{_FOLDERS}(?P<version>[0-9.]+))/?")
CREATIVE_COMMONS = lazy("creative ?commons|^cc[ -]?(by|0|zero)", re.IGNORECASE)
ACCESS_RIGHT = lazy("/access[_-]?rights?/|eu-repo/semantics/[a-z]+Access", re.IGNORECASE)
CC0 = lazy("creativecommons.org/.*publicdomain/zero|^cc[ -]?(0|zero)|^creative commons zero")
CC_BY = lazy("creativecommons.org/licenses/by|^cc[ -]?by|^creative commons attribution")
CC_CONDITIONS = {
    "-nc": re.compile("[ -]nc([^a-z]|$)|non[ -]?commercial"),
    "-nd": re.compile("[ -]nd([^a-z]|$)|no[ -]?deriv"),
    "-sa": re.compile("[ -]sa([^a-z]|$)|share[ -]?alike"),
}


@lru_cache(maxsize=128)
def canonical_licence(url: str) -> str:
    """Creative Commons' own spelling of one of its licences. Any other URL is unchanged."""
    match = _ANY_SPELLING.fullmatch(url)
    return f"https://creativecommons.org/{match['path'].lower()}/" if match else url


def licence_label(url: str) -> str | None:
    """As `CC BY 4.0`. None for any other address, and for a licence that is ported to one country."""
    if not (found := _UNPORTED.fullmatch(url)):
        return None
    name = {"zero": "CC0", "mark": "Public Domain Mark"}.get(found["code"], f"CC {found['code'].upper()}")
    return f"{name} {found['version']}"


@lru_cache(maxsize=128)
def licence_family(stated: str) -> str:
    """As `cc-by-nc`, for every version and spelling. Any other licence is unchanged."""
    text = stated.lower()
    if CC0.search(text):
        return "cc0"
    if CC_BY.search(text):
        return "cc-by" + "".join(name for name, condition in CC_CONDITIONS.items() if condition.search(text))
    return stated
