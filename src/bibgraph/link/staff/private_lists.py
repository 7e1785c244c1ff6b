"""What is left for the librarian: staff with no work, bylines at home that match nobody, and doubtful matches.

These have personnel numbers and people who are not published, so they are kept in a folder beside the publication.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from bibgraph.corrections.people import name_key
from bibgraph.errors import InputError, OutputError, counted
from bibgraph.link.authorities import COLUMNS, PERSON, STAFF
from bibgraph.link.people.names import NAME_KEY, compared_name
from bibgraph.link.staff.bylines import Byline, affiliation_of, bylines
from bibgraph.link.staff.roster import Member, Roster
from bibgraph.link.stage import Stage
from bibgraph.model.work import Contributor
from bibgraph.publication.layout import private_folder
from bibgraph.system.spreadsheets import csv_lines

if TYPE_CHECKING:
    from bibgraph.link.staff.matching import Doubt

LISTS = "lists.json"
_MOST_ELSEWHERE = 20


class StaffMember(msgspec.Struct, frozen=True):
    reference: str  # the value of a claim or reject row; after `staff:`, the target in authorities.csv
    name: str
    units: Sequence[str]
    line: int  # in the staff list


class Candidate(msgspec.Struct, frozen=True):
    member: StaffMember
    reasons: Sequence[str]


class Authorship(msgspec.Struct, frozen=True, gc=False):
    work: str  # its IRI, which corrections.csv takes
    page: str
    title: str | None
    date: str | None
    author: str  # with the position, as corrections.csv takes it
    affiliation: str
    key: str = ""  # of the name, as authorities.csv has it
    orcid: str | None = None  # its own, for which a row about the name leaves it alone


class Spelling(msgspec.Struct, frozen=True):
    """One answer about it, as a row of authorities.csv, settles all its works."""

    name: str
    works: Sequence[Authorship]
    candidates: Sequence[Candidate] = ()
    bylines: Mapping[str, int] = {}
    """All that a row about it would cover, these too: by the reference of the member whose they are, else by ""."""
    elsewhere: Sequence[Authorship] = ()  # of those, the ones that nothing connects with the staff, if they are few


class PrivateLists(msgspec.Struct, frozen=True):
    """Spellings with the most works come first."""

    staff: int
    staff_without_works: Sequence[StaffMember]
    doubtful: Sequence[Spelling]
    unmatched: Sequence[Spelling]  # at home
    addresses: Mapping[str, str] = {}  # of the members who have works, by reference


def read_private_lists(output: Path) -> PrivateLists:
    """Those of the last build of this publication."""
    path = private_folder(output) / LISTS
    try:
        return msgspec.json.decode(path.read_bytes(), type=PrivateLists)
    except (OSError, msgspec.DecodeError):
        raise InputError(f"{path} is missing or damaged; build again with a staff list") from None


class ListMaker:
    def __init__(self, stage: Stage) -> None:
        assert stage.home
        self._database, self._roster = stage.database, stage.home.roster
        self._doubtful: defaultdict[str, list[Authorship]] = defaultdict(list)
        self._unmatched: defaultdict[str, list[Authorship]] = defaultdict(list)
        self._reasons: defaultdict[str, defaultdict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
        self._work = ("", "", None)
        self._stage, self._authorities = stage, stage.authorities

    def add(self, byline: Byline, is_home: bool, doubt: "Doubt | None") -> None:
        """For a byline that is no member's. One that authorities.csv has answered is settled."""
        if not self._roster.members or not (
            doubt or (is_home and byline.role == "author" and byline.method != "authority")
        ):
            return
        row_key = _row_key(byline.name, byline.given, byline.family, byline.suffix)
        reasons, key = doubt.reasons if doubt else {}, name_key(byline.name)
        if self._authorities.has_turned_down(PERSON, row_key, (f"{STAFF}{index}" for index in reasons)):
            return
        (self._doubtful if doubt else self._unmatched)[key].append(self._authorship(byline))
        for index, reason in reasons.items():
            self._reasons[key][index].add(reason)

    def _authorship(self, byline: Byline) -> Authorship:
        if self._work[0] != byline.page:
            query = "SELECT page, iri, title FROM dated_work WHERE page = ?"
            self._work = self._database.execute(query, (byline.page,)).fetchone()
        (page, iri, title), key = self._work, _row_key(byline.name, byline.given, byline.family, byline.suffix)
        author = f"{byline.name} #{byline.position}"
        return Authorship(iri, page, title, byline.issued, author, affiliation_of(byline), key, byline.orcid)

    def lists(self, indexes: Mapping[str, int]) -> PrivateLists | None:
        """`indexes` has the members who have works, by their addresses."""
        if not self._roster.members:
            return None
        members = [staff_member(self._roster, member) for member in self._roster.members]
        candidates = {
            key: [Candidate(members[index], sorted(reasons[index])) for index in sorted(reasons)]
            for key, reasons in self._reasons.items()
        }
        references = {address: members[index].reference for address, index in indexes.items()}
        with_works, everywhere = set(indexes.values()), self._bylines_by_key(references)
        return PrivateLists(
            len(members),
            [member for index, member in enumerate(members) if index not in with_works],
            self._with_elsewhere(_spellings(self._doubtful, candidates, everywhere), references),
            _spellings(self._unmatched, {}, everywhere),
            {reference: address for address, reference in sorted(references.items())},
        )

    def _with_elsewhere(self, doubtful: Sequence[Spelling], references: Mapping[str, str]) -> list[Spelling]:
        """Work from an earlier post has the spelling, and nothing else in common with the member's other works."""
        few = {one.works[0].key for one in doubtful if 0 < one.bylines.get("", 0) - len(one.works) <= _MOST_ELSEWHERE}
        listed, found = {work for one in doubtful for work in one.works}, defaultdict(list)
        self._database.execute("CREATE TABLE doubtful_key (key PRIMARY KEY) WITHOUT ROWID")
        self._database.executemany("INSERT INTO doubtful_key VALUES (?)", zip(few))
        same = f"(page, node) IN (SELECT page, node FROM person WHERE {NAME_KEY} IN doubtful_key)"
        for byline in bylines(self._stage, same) if few else ():
            if byline.person not in references and (work := self._authorship(byline)) not in listed:
                found[work.key].append(work)
        return [msgspec.structs.replace(one, elsewhere=found.get(one.works[0].key, ())) for one in doubtful]

    def _bylines_by_key(self, references: Mapping[str, str]) -> Mapping[str, Counter[str]]:
        keys = [works[0].key for works in (*self._doubtful.values(), *self._unmatched.values())]
        rows = self._database.execute(
            f"""SELECT {NAME_KEY} AS key, target, count(*) FROM person LEFT JOIN person_link USING (page, node)
            WHERE key IN (SELECT value FROM json_each(?)) GROUP BY 1, 2""",
            [msgspec.json.encode(keys).decode()],
        )
        found = defaultdict[str, Counter[str]](Counter)
        for key, target, count in rows:
            found[key][references.get(target, "")] += count
        return found


@lru_cache(maxsize=20_000)
def _row_key(name: str, given: str | None, family: str | None, suffix: str | None) -> str:
    compared = compared_name(Contributor("author", name, given, family, suffix))
    return compared.given.replace(" ", "") + compared.family


def staff_member(roster: Roster, member: Member) -> StaffMember:
    units = [roster.units[unit].name for unit in member.nearest_units()]
    return StaffMember(member.number or member.orcid or member.name, member.name, units, member.line)


def _spellings(
    works: Mapping[str, list[Authorship]],
    candidates: Mapping[str, list[Candidate]],
    counts: Mapping[str, Counter[str]],
) -> list[Spelling]:
    found = [
        Spelling(some[0].author.rpartition(" #")[0], some, candidates.get(key, ()), dict(counts[some[0].key]))
        for key, some in works.items()
    ]
    return sorted(found, key=lambda spelling: (-len(spelling.works), spelling.name))


def private_files(private_lists: PrivateLists) -> dict[str, bytes]:
    """The two sheets of spellings begin with the columns of authorities.csv, so that a row can be moved there."""
    without = [(one.reference, one.name, "; ".join(one.units), one.line) for one in private_lists.staff_without_works]
    sheets = {
        "staff-without-works.csv": csv_lines([("id", "name", "unit", "line"), *without]),
        "doubtful-matches.csv": _sheet(private_lists.doubtful),
        "unmatched-authors.csv": _sheet(private_lists.unmatched),
    }
    return {
        LISTS: msgspec.json.encode(private_lists),
        **{name: text.encode("utf-8-sig") for name, text in sheets.items()},
    }


_WORKS_IN_A_CELL = 100


def _sheet(spellings: Iterable[Spelling]) -> str:
    rows: list[Sequence[str]] = [(*COLUMNS, "affiliation", "works")]
    for name, works, candidates, *_ in map(msgspec.structs.astuple, spellings):
        target = STAFF + candidates[0].member.reference if len(candidates) == 1 else ""
        notes = [f"{one.member.name} ({one.member.reference}): {' / '.join(one.reasons)}" for one in candidates]
        note = ". ".join([counted(len(works), "work"), *notes])
        iris = " ".join(work.work for work in works[:_WORKS_IN_A_CELL])
        rows.append((PERSON, name, target, note, "", works[0].affiliation, iris))
    return csv_lines(rows)


def write_private(output: Path, files: Mapping[str, bytes]) -> None:
    """Only the user who builds can open the folder, so a web server that reaches it cannot."""
    folder = private_folder(output)
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
        for name, content in {".gitignore": b"*\n", **files}.items():
            (folder / ".new").write_bytes(content)
            os.replace(folder / ".new", folder / name)
    except OSError as error:
        raise OutputError(f"{folder}: cannot write the staff's private files: {error.strerror or error}") from None


def private_lists_notice(private_lists: PrivateLists, output: Path) -> str:
    with_works = private_lists.staff - len(private_lists.staff_without_works)
    return (
        f"staff who have works here: {with_works:,} of {private_lists.staff:,}; doubtful spellings: "
        f"{len(private_lists.doubtful):,}; names at home that match nobody: {len(private_lists.unmatched):,}. "
        f"They are listed in {private_folder(output)}, which is not for publishing"
    )
