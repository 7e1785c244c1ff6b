"""Each contributor of each work, with where they were: at home, elsewhere, or nowhere that the record says."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from bibgraph.link.organizations.facts import AFFILIATION
from bibgraph.link.stage import AcceptedWork, Facts, Stage
from bibgraph.model.text import fold
from bibgraph.rdf import iris

SCHEMA = """
CREATE TABLE byline (page, node, name, given, family, suffix, ids, places);
CREATE TABLE dated_work (page PRIMARY KEY, iri, issued, title);
"""

# Each line of `places` begins with one of these.
_ADDRESS, _NAME, _TEXT = "<", "=", '"'


class Byline(NamedTuple):
    page: str
    node: str  # as w:author-2
    name: str
    given: str | None
    family: str | None
    suffix: str | None
    ids: str  # addresses, parted by spaces, with any ORCID first
    places: str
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
    def is_author(self) -> bool:
        return self.node.startswith("w:author-")


def facts(works: Sequence[AcceptedWork]) -> Facts:
    rows = []
    for work, page, _, terms in works:
        numbers: dict[str, int] = {}
        for person in work.contributors:
            numbers[person.role] = number = numbers.get(person.role, 0) + 1
            if person.is_organization or not (person.name or person.orcid):
                continue
            ids = [iris.ORCID + person.orcid] if person.orcid else []
            ids += filter(None, map(iris.person_address, person.same_as))
            places = [_TEXT + text for text in person.affiliation_texts]
            for organization in person.affiliations:
                term = terms.get((AFFILIATION, organization), "")
                places.append(term[:-1] if term.startswith(_ADDRESS) else _NAME + (organization.name or ""))
            names = person.name or "", person.given, person.family, person.suffix
            rows.append((page, f"w:{person.role}-{number}", *names, " ".join(ids), "\n".join(places)))
    return {"byline": rows, "dated_work": [(page, iri, work.issued, work.title) for work, page, iri, _ in works]}


def bylines(stage: Stage, condition: str = "true") -> Iterator[Byline]:
    """Those that meet a condition in SQL, in the order of works and of the people in each."""
    rows = stage.database.execute(
        f"""SELECT page, node, name, given, family, suffix, ids, places, issued, target, method
        FROM byline CROSS JOIN dated_work USING (page) LEFT JOIN person_link USING (page, node)
        WHERE {condition} ORDER BY byline.rowid"""
    )
    return map(Byline._make, rows)


class Whereabouts:
    """Answers for the `places` of a byline, once organisations are linked."""

    def __init__(self, stage: Stage) -> None:
        assert stage.home
        self._database, self._home = stage.database, stage.home
        self.is_home = lru_cache(maxsize=20_000)(self._is_home)
        self.units = lru_cache(maxsize=20_000)(self._units)
        self._targets = lru_cache(maxsize=20_000)(self._targets_of)

    def _is_home(self, places: str) -> bool:
        lines = places.split("\n") if places else []
        if any(address in self._home.ours for line in lines for address in self._targets(line)):
            return True
        # Where a string names two institutions, a record often has the id of only one.
        texts = (line[1:] for line in lines if line[0] == _TEXT and self._home.may_be_named_in(line[1:]))
        return any(reading.is_home and reading.has_others for reading in map(self._home.read, texts))

    def _units(self, places: str) -> list[str]:
        """The narrowest of our units that a byline at home names."""
        home, lines = self._home, places.split("\n")
        if len(home.roster.units) == 1:
            return []
        addresses = [address for line in lines for address in self._targets(line)]
        readings = [home.read(line[1:]) for line in lines if line[0] != _ADDRESS]
        is_only_home = all(address in home.ours for address in addresses) and not any(r.has_others for r in readings)
        found = {home.ours[address] for address in addresses if address in home.ours}
        found.update(*(reading.units for reading in readings if reading.is_home or is_only_home))
        return sorted(found.difference([home.roster.institution.address], *map(home.roster.above, found)))

    def _targets_of(self, line: str) -> Sequence[str]:
        if line[0] != _NAME:
            return [line[1:]] if line[0] == _ADDRESS else []
        query = "SELECT targets FROM verdict WHERE key = ? AND role = ?"
        found = self._database.execute(query, (fold(line[1:]), AFFILIATION)).fetchone()
        return str(found[0]).split() if found else []


def affiliation_of(byline: Byline) -> str:
    """As it was deposited, for a person to read."""
    return "; ".join(line[1:] for line in byline.places.split("\n") if line and line[0] != _ADDRESS)
