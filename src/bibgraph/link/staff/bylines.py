"""Each contributor of each work, with where they were: at home, elsewhere, or nowhere that the record says."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from bibgraph.link.organizations.facts import AFFILIATION
from bibgraph.link.staff.roster import LAST_YEAR
from bibgraph.link.stage import AcceptedWork, Facts, Stage
from bibgraph.model.text import fold
from bibgraph.rdf import iris

if TYPE_CHECKING:
    from bibgraph.link.staff.home import Division, Reading

SCHEMA = """
CREATE TABLE byline (page, node, name, given, family, suffix, ids, affiliations);
CREATE TABLE dated_work (page PRIMARY KEY, iri, issued, title, indexed);
"""

# Each line of `affiliations` begins with one of these.
_ADDRESS, _NAME, _TEXT = "<", "=", '"'


class Byline(NamedTuple):
    page: str
    node: str  # as w:author-2
    name: str
    given: str | None
    family: str | None
    suffix: str | None
    ids: str  # addresses, parted by spaces, with any ORCID first
    affiliations: str
    issued: str | None
    person: str | None  # whom its ids or authorities.csv lead to
    method: str | None  # of that link

    @property
    def key(self) -> tuple[str, str]:
        return self.page, self.node

    @property
    def orcid(self) -> str | None:
        return self.ids.partition(" ")[0] if self.ids.startswith(iris.ORCID) else None

    @property
    def role(self) -> str:
        return self.node[2:].rpartition("-")[0]

    @property
    def position(self) -> int:
        return int(self.node.rpartition("-")[2])


def facts(works: Sequence[AcceptedWork]) -> Facts:
    rows, dated = [], []
    for work, page, iri, terms in works:
        numbers: dict[str, int] = {}
        for person in work.contributors:
            numbers[person.role] = number = numbers.get(person.role, 0) + 1
            if person.is_organization or not (person.name or person.orcid):
                continue
            ids = [iris.ORCID + person.orcid] if person.orcid else []
            ids += filter(None, map(iris.person_address, person.same_as))
            affiliations = [_TEXT + text for text in person.affiliation_texts]
            for organization in person.affiliations:
                term = terms.get((AFFILIATION, organization), "")
                affiliations.append(term[:-1] if term.startswith(_ADDRESS) else _NAME + (organization.name or ""))
            names = person.name or "", person.given, person.family, person.suffix
            rows.append((page, f"w:{person.role}-{number}", *names, " ".join(ids), "\n".join(affiliations)))
        indexed = max((record.indexed or "" for record in work.records), default="")
        dated.append((page, iri, work.issued, work.title, indexed[:10]))
    return {"byline": rows, "dated_work": dated}


def collection_date(stage: Stage) -> str:
    """The day for which the staff's present units are given. It comes from the records, so the clock cannot show.

    It is the last day on which a source indexed a record, or the date of the newest works if that is later. The
    newest hundredth of the works is passed over, since a mistyped year can lie far ahead.
    """
    query = """SELECT max(indexed), (
        SELECT issued FROM dated_work ORDER BY issued DESC LIMIT 1 OFFSET (SELECT count(issued) / 100 FROM dated_work)
    ) FROM dated_work"""
    return str(max(filter(None, stage.database.execute(query).fetchone()), default=LAST_YEAR))


def bylines(stage: Stage, condition: str = "true") -> Iterator[Byline]:
    """Those that meet a condition in SQL, in the order of works and of the people in each."""
    rows = stage.database.execute(
        f"""SELECT page, node, name, given, family, suffix, ids, affiliations, issued, target, method
        FROM byline CROSS JOIN dated_work USING (page) LEFT JOIN person_link USING (page, node)
        WHERE {condition} ORDER BY byline.rowid"""
    )
    return map(Byline._make, rows)


class AffiliationReader:
    """What the `affiliations` of a byline say of the institution and its units, once organisations are linked."""

    def __init__(self, stage: Stage) -> None:
        assert stage.home
        self._database, self._home = stage.database, stage.home
        self.is_home = lru_cache(maxsize=20_000)(self._is_home)
        self.units = lru_cache(maxsize=20_000)(self._units)
        self._targets = lru_cache(maxsize=20_000)(self._targets_of)

    def _is_home(self, affiliations: str) -> bool:
        lines = affiliations.split("\n") if affiliations else []
        if any(address in self._home.ours for line in lines for address in self._targets(line)):
            return True
        # Where a string names two institutions, a record often has the id of only one.
        texts = (line[1:] for line in lines if line[0] == _TEXT and self._home.may_be_named_in(line[1:]))
        return any(reading.is_home and reading.has_others for reading in map(self._home.read, texts))

    def _units(self, affiliations: str) -> list[str]:
        """The narrowest of our units that a byline at home names."""
        home = self._home
        if len(home.roster.units) == 1:
            return []
        addresses = [address for line in affiliations.split("\n") for address in self._targets(line)]
        found = {home.ours[address] for address in addresses if address in home.ours}
        found.update(*(reading.units for reading in self._readings_at_home(affiliations)))
        return sorted(found.difference([home.roster.institution.address], *map(home.roster.above, found)))

    def divisions(self, affiliations: str) -> set["Division"]:
        """The departments and the like that a byline at home names, whether they are listed or not."""
        return {division for reading in self._readings_at_home(affiliations) for division in reading.divisions}

    def _readings_at_home(self, affiliations: str) -> list["Reading"]:
        """A text that names no institution counts too, unless the byline has another institution."""
        has_others = self.has_others(affiliations)
        return [reading for reading in self._readings(affiliations) if reading.is_home or not has_others]

    def has_others(self, affiliations: str) -> bool:
        """Whether it names an institution that is not ours, which a bare "Department of Physics" does not."""
        addresses = (address for line in affiliations.split("\n") for address in self._targets(line))
        return any(address not in self._home.ours for address in addresses) or any(
            reading.has_others for reading in self._readings(affiliations)
        )

    def _readings(self, affiliations: str) -> Iterator["Reading"]:
        return (self._home.read(line[1:]) for line in affiliations.split("\n") if line[0] != _ADDRESS)

    def _targets_of(self, line: str) -> Sequence[str]:
        if line[0] != _NAME:
            return [line[1:]] if line[0] == _ADDRESS else []
        query = "SELECT targets FROM verdict WHERE key = ? AND role = ?"
        found = self._database.execute(query, (fold(line[1:]), AFFILIATION)).fetchone()
        return str(found[0]).split() if found else []


def affiliation_of(byline: Byline) -> str:
    """As it was deposited, for a person to read."""
    return "; ".join(line[1:] for line in byline.affiliations.split("\n") if line and line[0] != _ADDRESS)
