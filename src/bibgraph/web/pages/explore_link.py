"""Addresses of lists on the Explore page."""

from collections.abc import Iterable
from urllib.parse import urlencode

from bibgraph.web.pages.page import inside

EXPLORE = "explore/"


def explore_link(**filters: str | int | Iterable[str | int] | None) -> str:
    """The works that fit. `author_name` stands for the parameter `author-name`, and `year=None` for no year."""
    pairs = []
    for name, given in filters.items():
        parameter = name.replace("_", "-") if name in ("author_name", "affiliation_name", "funder_name") else name
        values = ["none"] if given is None else [given] if isinstance(given, str | int) else given
        pairs += [(parameter, value) for value in values]
    return inside(EXPLORE + (f"?{urlencode(pairs, safe='/')}" if pairs else ""))
