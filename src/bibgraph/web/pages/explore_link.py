"""Addresses of lists on the Explore page."""

import re
from collections.abc import Iterable
from urllib.parse import quote_plus

from bibgraph.web.pages.page import inside

EXPLORE = "explore/"

_PLAIN = re.compile(r"[A-Za-z0-9/._~-]+")


def explore_link(**filters: str | int | Iterable[str | int] | None) -> str:
    """The works that fit. `author_name` stands for the parameter `author-name`, and `year=None` for no year."""
    pairs = []
    for name, given in filters.items():
        parameter = name.replace("_", "-") if name in ("author_name", "affiliation_name", "funder_name") else name
        values = ["none"] if given is None else [given] if isinstance(given, str | int) else given
        pairs += [f"{_encoded(parameter)}={_encoded(str(value))}" for value in values]
    return inside(EXPLORE + ("?" + "&".join(pairs) if pairs else ""))


def _encoded(text: str) -> str:
    """Most values are paths or years, and the test for those is quicker than encoding."""
    return text if _PLAIN.fullmatch(text) else quote_plus(text, safe="/")
