"""Which of today's works a published work has become."""

import sqlite3
from collections.abc import Iterable

import msgspec
from msgspec.structs import replace
from rapidfuzz.distance import OSA

from bibgraph.link.duplicates.compare import Grade, compare, conflict
from bibgraph.link.duplicates.outline import Outline, keys_of, outline_of
from bibgraph.link.duplicates.titles import title_fit
from bibgraph.model.identity import aliases, description_key
from bibgraph.model.text import fold
from bibgraph.model.venue_fit import venue_fit
from bibgraph.model.work import Venue, Work
from bibgraph.rdf.iris import work_page
from bibgraph.rdf.reader.works import PublishedWork

_SCHEMA = """
CREATE TABLE candidate (name, outline);
CREATE TABLE clue (clue, candidate, PRIMARY KEY (clue, candidate)) WITHOUT ROWID;
"""
_CROWD = 200  # a key that more works have tells nothing
_MOST_NAMES = 20

_decode = msgspec.msgpack.Decoder(Outline).decode


class Candidates:
    """The works that may be a successor, each under a name of the caller's choice."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.executescript(_SCHEMA)

    def add(self, name: str, work: Work, identities: Iterable[str]) -> None:
        outline = outline_of(work)
        row = self._database.execute("INSERT INTO candidate VALUES (?, ?)", (name, msgspec.msgpack.encode(outline)))
        clues = {*map(work_page, (*identities, *aliases(work))), *_description(work), *keys_of(outline)}
        self._database.executemany("INSERT INTO clue VALUES (?, ?)", [(clue, row.lastrowid) for clue in clues])

    def successors(self, old: PublishedWork) -> set[str]:
        """Those that fit best: by an identifier, the same description, the duplicate matcher, or their place."""
        for identities in ([old.identity], [*old.former, *aliases(old.work)]):
            if found := self._with(map(work_page, identities)):
                return {name for name, _ in found}
        outline = outline_of(old.work)
        if same := {name for name, other in self._with(_description(old.work)) if not conflict(outline, other)}:
            return same
        alike = self._with(keys_of(outline))
        grades = [(compare(outline, other).grade, name) for name, other in alike]
        best = max([Grade.LIKE, *(grade for grade, _ in grades)])
        matched = {name for grade, name in grades if grade == best}
        return matched or {name for name, other in alike if _took_its_place(outline, other)}

    def _with(self, clues: Iterable[str]) -> set[tuple[str, Outline]]:
        query = "SELECT name, outline FROM clue JOIN candidate ON candidate.rowid = candidate WHERE clue = ? LIMIT ?"
        found: set[tuple[str, Outline]] = set()
        for clue in clues:
            if len(rows := self._database.execute(query, (clue, _CROWD)).fetchall()) < _CROWD:
                found.update((name, _decode(outline)) for name, outline in rows)
        return found


def _took_its_place(old: Outline, new: Outline) -> bool:
    """For titles such as "Index", which are too common for the duplicate matcher."""
    place = old.year, old.volume, old.first_page
    return (
        all(place)
        and place == (new.year, new.volume, new.first_page)
        and title_fit(old.title, new.title) in ("equal", "close")
        and (venue_fit(old.venue, new.venue) == "same" or OSA.distance(fold(old.venue), fold(new.venue)) <= 1)
        and not conflict(old, new)
    )


def _description(work: Work) -> list[str]:
    """A key for each name of its venue, since a publication does not show which of them the record had."""
    if not work.title:
        return []
    venue = work.venue or work.series
    names = (*venue.titles, *venue.short_titles)[:_MOST_NAMES] if venue else ()
    named = [replace(work, venue=Venue("container", (name,))) for name in names]
    return [description_key(variant) for variant in named or [work]]
