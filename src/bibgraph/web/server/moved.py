"""The answers at addresses that have moved or were withdrawn."""

import re

from starlette.responses import Response

from bibgraph.rdf import iris
from bibgraph.rdf.moves import HIDDEN_PEOPLE
from bibgraph.web.pages.lists import DIRECTORIES
from bibgraph.web.pages.moved import former_numbers
from bibgraph.web.server.exchange import Exchange
from bibgraph.web.server.negotiation import Refusal

_HTML_FILE = re.compile(r"index(?:\.([1-9][0-9]{0,8}))?\.html")


def moved_reply(exchange: Exchange, path: str, name: str) -> Response | None:
    """301 for a file of a page that has moved, and 410 for one of a page that was withdrawn. Else None."""
    version, new_pages = exchange.version, exchange.version.new_pages
    if path in DIRECTORIES and (later := _HTML_FILE.fullmatch(name)) and later[1]:
        # Not for good, since the directory may grow again.
        is_former = int(later[1]) in former_numbers(path, new_pages, version.catalogue)
        return exchange.redirect(302, path) if is_former else None
    if name and f"{exchange.path}/" in new_pages:
        path, name = f"{exchange.path}/", ""
    # Every unknown person gets the answer that a hidden one gets, so that it gives nobody away.
    may_be_hidden = HIDDEN_PEOPLE.page in new_pages and iris.is_person_page(path)
    if not path or not (path in new_pages or may_be_hidden):
        return None
    # The id of a merged record keeps its files, which say what it is the same as.
    if (entry := version.catalogue.entry(path)) and (name or entry.kind != "alias"):
        return None
    if target := new_pages.get(path):
        return exchange.redirect(301, target + ("" if _HTML_FILE.fullmatch(name) else name))
    raise Refusal(410, "this address has been withdrawn")
