"""Stopping a build that might publish what a `hide` or `exclude` row is meant to keep out.

A row that matches nothing has a typo, or its subject has changed, or its subject has left. Only the last is harmless.
To tell them apart, a build leaves withheld.json for the next. It is in the publication's folder, so it has no name and
no hash of one: only counts for works that are published, and hashes that describe the works that rows name.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import msgspec
from msgspec.structs import replace

from bibgraph.corrections.hidden_people import HiddenPeople, name_of
from bibgraph.corrections.name_search import Form, Name, Wanted, is_initials
from bibgraph.corrections.people import name_key
from bibgraph.corrections.row import Correction
from bibgraph.errors import InputError, shortened
from bibgraph.model.identity import aliases, description_key, identity_of, key_hash, label, short_name
from bibgraph.model.rewriting import all_text
from bibgraph.model.text import fold
from bibgraph.model.work import Contributor, Work
from bibgraph.publication.folder import Publication, read_report
from bibgraph.publication.layout import WITHHELD
from bibgraph.rdf.iris import work_page

_ACTIONS = ("hide", "exclude")
_WEAK = "~"  # marks a clue that other works may well share
_VOWELS_AND_DOUBLES = re.compile(r"[aeiouy ]|(.)(?=\1)")

RowsByWork = Mapping[str, Sequence[Correction]]


class Records(Protocol):
    def __call__(self, identity: str | None = None) -> Iterator[Work]:
        """Those of one work, or all."""


class _NamedWork(msgspec.Struct, array_like=True):
    records: int  # 0 once it has left
    clues: list[str]


class _Listed(NamedTuple):
    """How many contributors of a record were hidden, and how many published."""

    hidden: int
    shown: int


class _Withheld(msgspec.Struct):
    works: dict[str, _NamedWork] = {}  # by a hash of the row's work column
    records: dict[str, _Listed] = {}  # those with a hidden person
    hide_rows: int = 0
    idle_hide_rows: int = 0


def refuse_missing_corrections(output: Path) -> None:
    """For a build that has no corrections file."""
    report = read_report(output)
    if report and (WITHHELD in report["files"] or (report["format"] < 3 and _withheld_any(output, report))):
        raise InputError(
            f"nothing was published, because the publication in {output} was built with corrections that hide people "
            "or exclude works, and there is no corrections file now; put corrections.csv back, or name it with "
            "--corrections. To publish them all, give a corrections file that has only its headings"
        )


def _withheld_any(output: Path, report: Mapping[str, Any]) -> bool:
    """For formats 1 and 2, which have no withheld.json. They count a repository's deletions as excluded too."""
    has_deletions = any("deleted records" in fields for fields in report.get("not_mapped", {}).values())
    if report.get("records", {}).get("excluded") and not has_deletions:
        return True
    if "corrections" not in report.get("sources", {}):
        return False
    with suppress(InputError), Publication(output) as publication:
        return any(b'"hide a person"' in block.text for block in publication.blocks("provenance"))
    return True


class Safeguards:
    def __init__(self, corrections: Sequence[Correction], last: Publication | None) -> None:
        self._corrections, self._last = corrections, last
        self._amended = {name_key(row.author): row.values for row in corrections if row.field in ("name", "orcid")}
        self._before, self._now = _Withheld(), _Withheld()
        if last and WITHHELD in last.files():
            with suppress(msgspec.DecodeError):  # without it, the checks that need no past still run
                self._before = msgspec.json.decode(b"".join(last.chunks(WITHHELD)), type=_Withheld)

    @staticmethod
    def files(corrections: Iterable[Correction]) -> list[str]:
        return [WITHHELD] if any(row.action in _ACTIONS for row in corrections) else []

    def encoded(self) -> bytes:
        return msgspec.json.encode(self._now, order="deterministic") + b"\n"

    def check_works(
        self, records: Records, find: Callable[[str], str | None], by_work: RowsByWork, lost: Iterable[Correction]
    ) -> None:
        """`lost` are the rows whose work was not found."""
        placed = [(row, work) for work, rows in by_work.items() for row in rows if row.action in _ACTIONS]
        by_clue: dict[str, Correction] = {}  # the rows whose work has lost records since the last build
        never_met = []
        for row, work in (*placed, *((row, "") for row in lost if row.action in _ACTIONS)):
            tag, own = key_hash("withheld", row.work), list(records(work)) if work else []
            before, clues = self._before.works.get(tag), {clue for record in own for clue in _clues(record)}
            if before and (not own or len(own) < before.records):
                by_clue.update(dict.fromkeys(before.clues, row))
                # Once the work has left, a new one by the same authors is no longer suspect.
                clues = clues or {clue for clue in before.clues if not clue.startswith(_WEAK)}
            elif not own and work_page(row.work) not in self._published:
                never_met.append(row)
                if not row.work.startswith("key:"):
                    continue
            self._now.works[tag] = _NamedWork(len(own), sorted(clues))
        by_spelling = {slip: row for row in never_met for slip in _slips(row.work)}
        unknown_key = next((row for row in never_met if row.work.startswith("key:")), None)
        settled = {(work, action) for row, work in placed for action in (row.action, "hide")}
        for record in records() if by_clue or never_met else ():
            identities = [identity_of(record), *aliases(record)]
            if unknown_key:  # it may be the key that several works had before they gained their identifiers
                identities.append(description_key(record))
            misspelt = [by_spelling.get(slip) for one in identities if never_met for slip in _slips(one)]
            changed = [by_clue.get(clue) for clue in _clues(record)] if by_clue else []
            is_suspect = any(misspelt) or any(changed) or unknown_key
            if not is_suspect or not (work := find(identities[0]) or ""):
                continue
            is_new = work_page(work) not in self._published
            for row in filter(None, misspelt + changed * is_new):
                if (work, row.action) not in settled:
                    raise _unsure(
                        row,
                        f"the row names {short_name(row.work)}, which may now be {label(work, record)}",
                        "if so, put that in the work column; if the row's work has left the collection, remove the row",
                    )
            could_be_it = work.startswith("key:") or (is_new and self._last)
            if unknown_key and could_be_it and (work, unknown_key.action) not in settled:
                raise _unsure(
                    unknown_key,
                    f"no single work is {unknown_key.work}, and nothing is known of it to tell it from the others",
                    "put the work's present IRI in the row; if the work has left the collection, remove the row",
                )

    @cached_property
    def _published(self) -> set[str]:
        """The pages of the last publication's works. Only a row that has lost its work needs them."""
        with suppress(InputError):
            return {block.page for block in self._last.blocks("works") if block.is_work} if self._last else set()
        return set()

    def check_people(self, records: Records, by_work: RowsByWork, everywhere: HiddenPeople) -> list[Correction]:
        """Gives the `hide` rows whose person is named nowhere."""
        scopes = [(everywhere, None), *((HiddenPeople(rows), work) for work, rows in by_work.items())]
        unlisted, unnamed, uncovered = [], [], []
        for hidden, work in (scope for scope in scopes if scope[0]):
            listed: set[int] = set()
            for record in records(work):
                listed.update(*map(hidden.surely, record.contributors))
                uncovered += self._note(record, hidden, work or "")
            if absent := HiddenPeople(row for number, row in enumerate(hidden.rows) if number not in listed):
                unlisted += absent.rows
                unnamed += self._unnamed(absent, hidden, everywhere, records(work))
        self._now.hide_rows = sum(row.action == "hide" for row in self._corrections)
        self._now.idle_hide_rows = len(unlisted)
        self._refuse_uncovered(uncovered, unlisted, by_work)
        return unnamed

    def _note(self, record: Work, hidden: HiddenPeople, scope: str) -> list[tuple[Work, HiddenPeople]]:
        """Count the record's hidden people. Gives it back if someone is now shown in the place of one."""
        count = sum(person in hidden for person in record.contributors)
        now = _Listed(count, len(record.contributors) - count)
        if not count and not self._before.records:
            return []
        tag = key_hash(scope and "own rows", record.records[0].source, record.doi or fold(record.title or ""))
        if not record.doi:
            tag = key_hash(tag, record.issued or "", record.pages.range if record.pages else "")
        if count:
            self._now.records[tag] = min(now, self._now.records.get(tag, now))
        before = self._before.records.get(tag)
        return [(record, hidden)] if before and now.hidden < before.hidden and now.shown > before.shown else []

    def _refuse_uncovered(
        self, uncovered: Sequence[tuple[Work, HiddenPeople]], unlisted: Sequence[Correction], by_work: RowsByWork
    ) -> None:
        """Someone is rightly shown again when their row was removed, but not when their record has changed."""
        similar: dict[int, _SimilarNames] = {}
        rows_removed = max(0, self._before.hide_rows - self._now.hide_rows)
        has_lost_its_person = len(unlisted) > self._before.idle_hide_rows and not rows_removed
        for record, hidden in uncovered:
            rows = by_work.get(identity_of(record), ())
            if any(row.action in _ACTIONS or row.field in ("name", "orcid") for row in rows if row not in hidden.rows):
                continue
            if id(hidden) not in similar:
                similar[id(hidden)] = _SimilarNames(hidden)
            for person in (person for person in record.contributors if person not in hidden):
                if row := similar[id(hidden)].row_for(person):
                    raise _unsure_of_person(row, person, record)
            if has_lost_its_person:
                others = "".join(f", or on line {row.place.line}" for row in unlisted[1:10])
                raise _unsure(
                    unlisted[0],
                    f"no record lists the person on this line{others}, and {label(identity_of(record), record)} now "
                    "has another name in the place of a hidden one",
                    "if that is the same person, put the new name in the row; if they have left, remove the row",
                )

    def _unnamed(
        self, absent: HiddenPeople, hidden: HiddenPeople, everywhere: HiddenPeople, records: Iterable[Work]
    ) -> list[Correction]:
        """Of rows whose person no record surely lists: those that no text names either."""
        similar, named = _SimilarNames(absent), set[int]()

        def note_names(text: str) -> None:
            named.update(*(mention.people for mention in absent.search.mentions(text, Wanted(Form.CITED))))

        for record in records:
            note_names(all_text(record).decode())
            for person in record.contributors:
                if self._amended and (values := self._amended.get(name_key(person.name or ""))):
                    person = replace(person, **values)
                named.update(absent.by_part_of_name(person))
                if (row := similar.row_for(person)) and person not in hidden and person not in everywhere:
                    raise _unsure_of_person(row, person, record)
        if hidden is everywhere:
            note_names("; ".join(row.text for row in self._corrections))
        return [row for number, row in enumerate(absent.rows) if number not in named]


def _clues(work: Work) -> Iterator[str]:
    """Hashes of which one is likely to outlast a change to the record. Names give only their first two letters."""
    authors = " ".join(fold(name_of(person).family)[:2] for person in work.contributors[:5])
    title = fold(work.title or "").split()
    ids = filter(None, (work.doi, work.url, *aliases(work), "".join(title)))
    yield from (key_hash("clue", id) for id in ids)
    half = min(max(2, len(title) // 2), 4)
    for words in (title[:half], title[-half:]) if title else ():
        yield _WEAK + key_hash("clue", authors[:2], *words)
    if authors:
        venue = fold(work.venue.titles[0]) if work.venue and work.venue.titles else ""
        yield _WEAK + key_hash("clue", authors, str(work.year), venue)


def _slips(text: str) -> set[str]:
    """Two texts share one of these if a character is missing, added, wrong or out of place."""
    return {text, *(text[:place] + text[place + 1 :] for place in range(min(len(text), 200)))}


class _SimilarNames:
    """Finds the row whose name is a contributor's, but for a slip in one part or half of a double family name."""

    def __init__(self, hidden: HiddenPeople) -> None:
        self._hidden = hidden
        self._rows: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        for number, person in enumerate(hidden.people):
            # The row may have a word too many at its end, such as a second family name.
            shorter = [Name(*words[:2]) for name in person.names if len(words := name.given.split()) > 1]
            for name in (*person.names, *(name for name in shorter if len(name.family) > 3)):
                for key in _similar_keys(name, is_row=True):
                    self._rows[key].append(number)
        self._parts = {part for key in self._rows for part in key}

    def row_for(self, person: Contributor) -> Correction | None:
        name = name_of(person)
        # A similar name has one of its two parts right, so this spares most names the making of their keys.
        parts = [part for one in name for part in (*_given_keys(one, is_row=False), fold(one))]
        if self._parts.isdisjoint(parts):
            return None
        keys = (*_similar_keys(name, is_row=False), *_similar_keys(Name(name.family, name.given), is_row=False))
        numbers = (number for key in keys for number in self._rows.get(key, ()))
        first = min((n for n in numbers if not (person.orcid and self._hidden.people[n].orcid)), default=None)
        return None if first is None else self._hidden.rows[first]


def _given_keys(given: str, is_row: bool) -> list[str]:
    """An initial fits any given name with that letter, and a row with no given name fits every one."""
    first = fold(given).partition(" ")[0]
    here, there = ("row", "record") if is_row else ("record", "row")
    if is_initials(given):
        return [f"{first[0]} as initial", f"{first[0]} in {here}"]
    return [first, f"{first[:1]} in {there}", *([] if is_row else [""])]


def _similar_keys(name: Name, is_row: bool) -> Iterator[tuple[str, str]]:
    family, first = fold(name.family), fold(name.given).partition(" ")[0]
    if not family:
        return
    givens = _given_keys(name.given, is_row)
    families = {family, *(word for word in family.split() if len(word) > 3)}
    if len(family) > 4:
        families |= _slips(family)
    if len(consonants := _VOWELS_AND_DOUBLES.sub("", family)) > 4:
        families.add(consonants)
    yield from ((given, spelling) for given in givens for spelling in families)
    if len(first) > 2:
        yield from ((f"~{slip}", family) for slip in _slips(first))


def _unsure_of_person(row: Correction, person: Contributor, record: Work) -> InputError:
    return _unsure(
        row,
        f"the row nearly names {shortened(person.name or '')}, of {label(identity_of(record), record)}",
        "if that is the person, hide that spelling; if not, give the two their ORCIDs, or remove the row",
    )


def _unsure(row: Correction, cause: str, advice: str) -> InputError:
    return InputError(f"{row.place}: nothing was published, because {cause}; {advice}")
