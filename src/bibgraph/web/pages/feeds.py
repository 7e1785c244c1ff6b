"""The newest works of a staff member, a unit or the collection: as an Atom feed, and as a list for another site."""

import html
import json
import re
from contextlib import suppress
from datetime import date
from functools import lru_cache, partial
from importlib.resources import files
from typing import NamedTuple

from bibgraph.catalogue.lookup import PER_PAGE, Catalogue, Listed
from bibgraph.web.pages.charts import newest_year
from bibgraph.web.pages.page import Edition, Signpost, way_up

FEED, EMBED = "feed.atom", "embed.js"
ATOM = "application/atom+xml"
FEED_LINK = Signpost("alternate", FEED, ATOM)

_NEVER = "0001-01-01T00:00:00Z"  # Atom demands a date even of a feed that has no entries
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
escape = partial(html.escape, quote=False)  # an address, being an IRI, has no double quote


class Newest(NamedTuple):
    path: str
    name: str
    works: list[Listed]
    total: int


def _newest(path: str, catalogue: Catalogue, edition: Edition) -> Newest | None:
    """None for a page that has no feed. A person's list also has their works from earlier posts."""
    if not path:
        # As on the home page, a work that is dated 2554 does not stay first for ever.
        works = catalogue.newest_works(newest_year(catalogue.years(None)), PER_PAGE)
        return Newest(path, edition.title, works, catalogue.work_count())
    if not ((kind := catalogue.ours.kind_of(path)) and (entry := catalogue.entry(path))):
        return None
    if kind == "staff":
        return Newest(path, entry.name, catalogue.works(path, 1), entry.works)
    works = catalogue.works_as(path, "ours", 0, PER_PAGE)
    return Newest(path, entry.name, works, catalogue.roles(path).get("ours", 0))


def feed_files(path: str, catalogue: Catalogue, edition: Edition) -> dict[str, bytes]:
    """By their names beside the page."""
    newest = _newest(path, catalogue, edition)
    return {FEED: _feed(newest, catalogue, edition), EMBED: _embed(newest)} if newest else {}


def _feed(newest: Newest, catalogue: Catalogue, edition: Edition) -> bytes:
    """It holds no clock: an entry has its work's date, and the feed that of its newest entry.

    Atom demands a date of every entry, so a work that has none is left out.
    """
    address, entries, times = edition.base + newest.path, [], [_NEVER]
    known = catalogue.iris_and_dates(work.page for work in newest.works)
    for work in newest.works:
        iri, issued = known[work.page]
        if not (time := _time(issued)):
            continue
        times.append(time)
        title = f"{work.standing}: {work.title}" if work.standing else work.title
        entries.append(
            f"<entry><id>{escape(edition.first_iris.get(iri, iri))}</id><title>{escape(title)}</title>"
            f'<link href="{escape(edition.base + work.page)}"/><updated>{time}</updated>'
            + (f"<author><name>{escape(work.people)}</name></author>" if work.people else "")
            + f"<summary>{escape(work.source)}</summary></entry>\n"
        )
    title = f"{newest.name} · {edition.title}" if newest.path else newest.name
    text = (
        '<?xml version="1.0" encoding="UTF-8"?>\n<feed xmlns="http://www.w3.org/2005/Atom">\n'
        f"<id>{escape(address + FEED)}</id><title>{escape(title)}</title><updated>{max(times)}</updated>\n"
        f'<link href="{escape(address)}"/><link rel="self" type="{ATOM}" href="{escape(address + FEED)}"/>\n'
        f"<author><name>{escape(newest.name)}</name></author>\n{''.join(entries)}</feed>\n"
    )
    return _NOT_IN_XML.sub("", text).encode()


def _time(issued: str) -> str | None:
    """Atom wants a whole date and time, so this is the start of the day, month or year."""
    with suppress(ValueError):
        return f"{date.fromisoformat((issued + '-01-01')[:10])}T00:00:00Z"
    return None


def _embed(newest: Newest) -> bytes:
    """A plain script that holds its data, since a static host may not allow a request from another origin.

    It is all ASCII, because such a host may name no encoding either, and the other site's would then be used.
    """
    works = [(work.page, work.standing, work.title, work.people, work.source) for work in newest.works]
    data = {"root": way_up(newest.path), "total": newest.total, "works": works}
    return f"{_embed_script()}({json.dumps(data, separators=(',', ':'))});\n".encode()


@lru_cache(maxsize=1)
def _embed_script() -> str:
    """Without its comments and indentation, as there is a copy for each person and unit."""
    lines = map(str.strip, files("bibgraph.web").joinpath("templates", EMBED).read_text("utf-8").splitlines())
    return "\n".join(line for line in lines if line and not line.startswith("//"))
