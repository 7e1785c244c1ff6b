"""Reading staff.csv and units.csv. A row that cannot be understood stops the build."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from bibgraph.config.project import Project, Source
from bibgraph.errors import InputError, shortened, suggestion
from bibgraph.link.authorities import person_address
from bibgraph.link.staff.roster import Appointment, Member, Roster, Unit, number_key
from bibgraph.model import dates, identifiers
from bibgraph.model.names import NameWords, full_name, is_east_asian, person_of, without_degrees
from bibgraph.model.problem import Place
from bibgraph.model.text import clean_name, fold
from bibgraph.model.work import Contributor
from bibgraph.rdf import iris
from bibgraph.sources.files.headed import headed_rows
from bibgraph.sources.flat.record import unformatted

_IDS = ("orcid", "openalex", "scopus", "researcherid")
STAFF_COLUMNS = ("id", "given", "family", "unit", "from", "until", *_IDS, "other names")
UNIT_COLUMNS = ("id", "name", "parent", "ror", "other names")

# Of two headings for one column, the one that stands first here is read.
_OTHER_NAMES = (
    "other name, alternative names, alternate names, name variants, aliases, alias, former names, former name"
)
_STAFF_HEADINGS = {
    "id": "employee no, employee number, employee id, employee nr, emp no, emp id, emplid, personnel number, "
    "personnel no, personnel id, staff id, staff no, staff number, person id, person number, payroll number, "
    "payroll no, hr id, personalnummer, personalnr, personeelsnummer, matricule, matricola",
    "given": "given name, given names, first name, first names, forename, forenames, first, vorname, prenom, "
    "voornaam, fornamn, keresztnev",
    "middle": "middle name, middle names, middle initial, patronymic",
    "family": "family name, surname, surnames, last name, last, nachname, familienname, nom de famille, apellidos, "
    "apellido, cognome, sobrenome, achternaam, efternamn, vezeteknev",
    "name": "full name, employee name, staff name, display name, employee, person, researcher, nom, nombre, nome, naam",
    "unit": "unit id, unit code, department id, department code, dept id, dept code, units, unit name, department, "
    "department name, dept, departments, org unit, organisational unit, organizational unit, organisation unit, "
    "abteilung, organisationseinheit, departement, departamento, dipartimento, afdeling, institute, institut, "
    "school, division, faculty, college",
    "from": "start date, start, from date, date from, valid from, start year, started, hire date, date hired, "
    "date of hire, date of appointment, appointment date, appointment start, date joined, joined, since, "
    "eintritt, eintrittsdatum, von",
    "until": "end date, end, to, to date, date to, valid to, valid until, end year, ended, leaving date, leave date, "
    "date left, left, termination date, appointment end, austritt, austrittsdatum, bis",
    "orcid": "orcid id, orcids",
    "openalex": "openalex id, openalex ids, openalex author id",
    "scopus": "scopus id, scopus ids, scopus author id",
    "researcherid": "web of science researcherid, wos researcherid, wos id, web of science id",
    "other names": _OTHER_NAMES + ", previous names, previous name, also known as, publishes as, maiden name",
}
_UNIT_HEADINGS = {
    "id": "unit id, unit code, code, department id, department code, dept id, dept code, org unit id",
    "name": "unit name, department name, unit, department",
    "parent": "parent id, parent code, parent unit, parent unit id, part of, belongs to, reports to",
    "ror": "ror id",
    "other names": _OTHER_NAMES + ", acronym, abbreviation",
}
_ID_KINDS = {
    "orcid": ("an ORCID with a valid checksum", iris.ORCID),
    "openalex": ("an OpenAlex author id, such as A5023888391", iris.OPENALEX),
    "scopus": ("a Scopus author id, with all its digits", "person/scopus/"),
    "researcherid": ("a ResearcherID, such as A-1234-2010", "person/researcherid/"),
}
_NOTHING = ("", "-", "–", "—", "n/a", "na", "#n/a", "none", "null")
_OPEN_END = ("present", "current", "ongoing", "open", "now", "permanent")
_ROUNDED = re.compile(r"[0-9][.,][0-9]+E\+[0-9]+", re.I)

Rows = Sequence[tuple[int, Mapping[str, str]]]


def read_roster(
    staff: Path | None, units: Path | None, home: str | None, words: NameWords, encoding: str | None = None
) -> Roster | None:
    """None if nothing says whose the works are. A sheet that has only its headings is as no sheet."""
    notices: list[str] = []
    unit_rows = _rows(units, _UNIT_HEADINGS, [("id", "name")], encoding, notices)
    staff_rows = _staff_rows(staff, encoding, notices)
    if not (unit_rows or staff_rows or home):
        return None
    if not unit_rows and not home:
        raise InputError(
            f"{staff}: a staff list needs its institution; give that one's ROR id as --home (home in bibgraph.toml), "
            "or in a row of units.csv"
        )
    known = _Units(units.name if units else "", unit_rows, _ror(home) if home else None)
    members = _members(staff.name, staff_rows, known, words) if staff else []
    return Roster(known.by_address, members, notices)


def ids_to_harvest(project: Project, sources: Iterable[Source]) -> list[str]:
    """The ORCIDs and OpenAlex ids of the project's staff list, if one of the sources asks for them."""
    if not project.staff or not any(source.staff for source in sources):
        return []
    found, path = list[str](), Path(project.staff)
    for line, row in _staff_rows(path, project.encoding, []):
        with _in_row(path.name, line):
            found += [address for address in _ids(row) if address.startswith((iris.ORCID, iris.OPENALEX))]
    return found


def _staff_rows(path: Path | None, encoding: str | None, notices: list[str]) -> Rows:
    return _rows(path, _STAFF_HEADINGS, [("given", "family"), ("name",)], encoding, notices)


def _rows(
    path: Path | None,
    headings: Mapping[str, str],
    required: Sequence[Sequence[str]],
    encoding: str | None,
    notices: list[str],
) -> Rows:
    if not path:
        return []
    others, unused = {column: text.split(", ") for column, text in headings.items()}, list[str]()
    rows = list(headed_rows(path, list(headings), *required, encoding=encoding, other_headings=others, unused=unused))
    if rows and unused:
        notices.append(
            f"{path.name}: these columns are not read: {shortened(', '.join(unused))}. If one should be, give it one "
            f"of the headings {', '.join(headings)}"
        )
    return rows


@contextmanager
def _in_row(file: str, line: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{Place(file, line)}: {error}") from None


def _listed(cell: str, separators: str = "[;|]") -> list[str]:
    return [text.strip() for text in re.split(separators, cell) if text.strip().lower() not in _NOTHING]


def _ror(text: str) -> str:
    """As an address."""
    if not (found := identifiers.typed_ror(text)):
        raise InputError(f"{shortened(text)} is not a ROR id with a valid checksum; copy it again from ror.org")
    return iris.ROR + found


class _Units:
    """Without rows, it has the institution, and gains each unit that the staff list names."""

    def __init__(self, file: str, rows: Rows, home: str | None) -> None:
        self._file, self._is_closed = file, bool(rows)
        self.by_address: dict[str, Unit] = {}
        self._by_id: dict[str, str] = {}
        self._by_name: defaultdict[str, set[str]] = defaultdict(set)
        self._lines: dict[str, int] = {}
        tops = [(line, row) for line, row in rows if not _listed(row["parent"])]
        top = self._institution_row(tops, home)
        if home and not top:
            self._add(Unit(home.removeprefix(iris.ROR), "", home, None), 0)
        parents = {}
        for line, row in sorted(rows, key=lambda numbered: numbered[0] != top):
            with _in_row(file, line):
                unit = self._unit_of(row, home if line == top else None)
                self._add(unit, line)
                parents[unit.address] = row["parent"]
        for address, unit in list(self.by_address.items())[1 if home or top else 0 :]:
            with _in_row(file, self._lines[address]):
                parent = self.find(parents[address]) if _listed(parents[address]) else home
                self.by_address[address] = unit._replace(parent=parent)
        for address in self.by_address:
            self._refuse_circle(address)

    def _institution_row(self, tops: Rows, home: str | None) -> int | None:
        """Its line. Given `home`, the sheet may leave it out, and have several units at the top."""
        for line, row in tops:
            with _in_row(self._file, line):
                ror = _ror(row["ror"]) if _listed(row["ror"]) else None
                if len(tops) > 1 and not home and line != tops[0][0]:
                    raise InputError(f"the parent is empty, as on line {tops[0][0]}; only the institution has none")
                if len(tops) == 1 and not (ror or home):
                    raise InputError("the unit without a parent is the institution, which needs its ROR id under ror")
                if len(tops) == 1 and ror and home and ror != home:
                    raise InputError(f"the institution is {ror} here, but home is {home}; keep one of the two")
                if len(tops) == 1 or (home and ror == home):
                    return line
        return None

    def _unit_of(self, row: Mapping[str, str], home: str | None) -> Unit:
        if not row["id"] or not (name := clean_name(row["name"])):
            raise InputError("a unit needs both an id and a name")
        address = _ror(row["ror"]) if _listed(row["ror"]) else home or iris.local_page("org", row["id"]) + "#id"
        return Unit(row["id"], name, address, None, tuple(_listed(row["other names"])))

    def _add(self, unit: Unit, line: int) -> None:
        if earlier := self._by_id.get(number_key(unit.id)):
            raise InputError(f"line {self._lines[earlier]} has the id {shortened(unit.id)} too; give each unit its own")
        if unit.address in self.by_address:
            raise InputError(f"{self.by_address[unit.address].id} has this ROR id too; leave it empty for a part of it")
        self.by_address[unit.address], self._lines[unit.address] = unit, line
        self._by_id[number_key(unit.id)] = unit.address
        for name in filter(None, (unit.name, *unit.other_names)):
            self._by_name[fold(name)].add(unit.address)

    def _refuse_circle(self, address: str) -> None:
        way = [address]
        while (parent := self.by_address[way[-1]].parent) and parent not in way:
            way.append(parent)
        if parent == address:
            ids = " → ".join(self.by_address[step].id for step in (*way, address))
            place = Place(self._file, self._lines[address])
            raise InputError(f"{place}: the parents lead in a circle: {shortened(ids)}; change one of them")

    def find(self, text: str) -> str:
        """The address of the unit that has this id or name."""
        if address := self._by_id.get(number_key(text)):
            return address
        if len(named := self._by_name.get(fold(text), ())) > 1:
            raise InputError(f"{len(named)} units are called {shortened(text)}; give the id of one")
        if named:
            return min(named)
        if self._is_closed:
            known = [label for unit in self.by_address.values() for label in (unit.id, unit.name)]
            ids = shortened(", ".join(unit.id for unit in self.by_address.values()))
            advice = f"; add it there, or give one of {ids}{suggestion(text, known)}"
            raise InputError(f"{shortened(text)} is not the id or name of a unit in {self._file}{advice}")
        address = iris.local_page("org", text) + "#id"
        self._add(Unit(text, text, address, next(iter(self.by_address))), 0)
        return address

    def add_named(self, names: Iterable[str]) -> None:
        """In an order of their own, so that the order of rows does not decide which spelling of a name is kept."""
        for name in () if self._is_closed else sorted(names, key=lambda name: (name.isupper(), name)):
            self.find(name)


def _members(file: str, rows: Rows, units: _Units, words: NameWords) -> list[Member]:
    units.add_named({name for _, row in rows for name in _listed(row["unit"])})
    orders = {dates.day_comes_first(row[column]) for _, row in rows for column in ("from", "until")} - {None}
    day_first = orders.pop() if len(orders) == 1 else None
    by_person: defaultdict[str | int, list[Member]] = defaultdict(list)
    owners: dict[str, tuple[str | int, int]] = {}
    for line, row in rows:
        with _in_row(file, line):
            found = _member_in(row, line, units, words, day_first)
            key = number_key(found.number) if found.number else line
            _refuse_misfit(found, by_person[key])
            by_person[key].append(found)
            for address in found.ids:
                if owners.setdefault(address, (key, line))[0] != key:
                    kind = next(kind for kind, (_, start) in _ID_KINDS.items() if address.startswith(start))
                    raise InputError(
                        f"line {owners[address][1]} gives the same {'ORCID' if kind == 'orcid' else kind + ' id'} to "
                        "another person; mend one of them, or give both rows one id if they are one person"
                    )
    members = map(_joined, by_person.values())
    return sorted(members, key=lambda one: (one.name, one.ids, one.number, str(one.appointments)))


def _member_in(row: Mapping[str, str], line: int, units: _Units, words: NameWords, day_first: bool | None) -> Member:
    if _ROUNDED.fullmatch(row["id"]):
        raise InputError("a spreadsheet has rounded the id; format that column as text, and fill it in again")
    start, end = _date(row["from"], day_first), _date(row["until"], day_first)
    if end and start[: len(end)] > end:
        raise InputError(f"the appointment ends ({end}) before it starts ({start})")
    own = _name_in(row, words)
    others = [_person(text, words) for text in _listed(row["other names"])] if own else []
    for at, other in enumerate(others):
        # One word is a former family name, except in a script that writes a whole name as one.
        if own and not other.given and not is_east_asian(other.name or ""):
            others[at] = _with_parts(own.given, other.family)
    addresses: list[str | None] = [units.find(text) for text in _listed(row["unit"])]
    appointments = [Appointment(unit, start, end) for unit in addresses or [None]]
    number = "" if row["id"].lower() in _NOTHING else row["id"]
    return Member(number, line, [own, *others] if own else [], _ids(row), appointments)


def _name_in(row: Mapping[str, str], words: NameWords) -> Contributor | None:
    given, family, name = (clean_name(row[column]) for column in ("given", "family", "name"))
    # Beside one part of the name, a column such as Name or Nombre holds the other.
    if name and bool(given) != bool(family):
        if set(fold(given or family or "").split()) < set(fold(name).split()):
            return _person(name, words)
        given, family = given or name, family or name
    if given and family:
        return _with_parts(" ".join(filter(None, (given, clean_name(row["middle"])))), family)
    return _person(text, words) if (text := name or family or given) else None


def _with_parts(given: str | None, family: str | None) -> Contributor:
    return Contributor("author", full_name(given, family), given, family)


def _person(text: str, words: NameWords) -> Contributor:
    if not any(map(str.isalpha, text)):
        raise InputError("a name has no letters; see whether the row's cells have shifted")
    return person_of("author", [part.split() for part in without_degrees(text, words).split(",")], words)


def _date(cell: str, day_first: bool | None) -> str:
    # Personnel systems end an open appointment in the year 9999.
    if cell.lower() in (*_NOTHING, *_OPEN_END) or "9999" in re.split("[-/. ]", cell):
        return ""
    written = dates.written_date(cell, day_first=day_first)
    found = None if written.doubt or not written.parts else dates.from_parts(written.parts)
    if not found or found.count("-") + 1 < len(written.parts):
        raise InputError(f"{shortened(cell)} {written.doubt or 'is not a date like 2021-03-04, or a year'}")
    return found


def _ids(row: Mapping[str, str]) -> list[str]:
    found = []
    for column, (kind, start) in _ID_KINDS.items():
        for text in _listed(row[column], r"[;|]|, "):
            is_bare = column == "scopus" and text[0].isdigit()
            digits = (unformatted("scopus-id", text) or text).removesuffix(".0")
            address = person_address("scopus:" + digits if is_bare else text)
            if not address or not address.startswith(start):
                raise InputError(f"{shortened(text)} is not {kind}")
            found.append(address)
    return found


def _refuse_misfit(row: Member, earlier: Sequence[Member]) -> None:
    """`earlier` are the rows above that have its personnel number."""
    if not row.names and not earlier:
        raise InputError("the row has no name")
    if row.names and earlier and set(fold(row.name).split()).isdisjoint(fold(earlier[0].name).split()):
        raise InputError(f"line {earlier[0].line} has the same id and quite another name; give each person their own")


def _joined(rows: Sequence[Member]) -> Member:
    """A person has the name, and the first ORCID, of their latest appointment."""
    latest_first = sorted(
        rows,
        key=lambda row: (row.appointments[0].end or "9", row.appointments[0].start, row.name if row.names else ""),
        reverse=True,
    )
    return Member(
        rows[0].number,
        rows[0].line,
        list(dict.fromkeys(name for row in latest_first for name in row.names)),
        list(dict.fromkeys(address for row in latest_first for address in row.ids)),
        [appointment for row in latest_first for appointment in row.appointments],
    )
