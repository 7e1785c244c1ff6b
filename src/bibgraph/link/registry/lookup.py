"""Reads the index. Nothing is loaded until it is needed, and what is remembered has a limit."""

import sqlite3
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from rapidfuzz import process
from rapidfuzz.distance import OSA

from bibgraph.link.registry.index import RegisteredOrganization
from bibgraph.link.registry.words import Stemmer, Wording, name_key

_REMEMBERED = 30_000
_MOST_NAMESAKES = 80
_MOST_COMPLETIONS = 12
COMMON = 60
"""A word is common when more organisations than this have it in a name."""


class Profile(NamedTuple):
    """An organisation, and where it is. Areas are codes of countries and regions, as US and US-CA."""

    organization: RegisteredOrganization
    cities: frozenset[str]
    areas: frozenset[str]
    size: int
    """How many children and funder DOIs it has."""


class RegisteredName(NamedTuple):
    ror: str
    kind: str
    stems: tuple[str, ...]
    written: str


class Locality(NamedTuple):
    kind: str
    """A city, a region, a country, or a code that stands for one: a postcode, or letters such as MA."""
    areas: frozenset[str]


class Registry:
    """It pickles as its path."""

    def __init__(self, index: Path) -> None:
        self._index = index
        self.name = index.name
        """It differs for each content of the registry."""
        address = f"{index.absolute().as_uri()}?immutable=1"
        self._database = sqlite3.connect(address, uri=True, check_same_thread=False)
        self.profile = lru_cache(_REMEMBERED)(self._profile)
        self.names = lru_cache(_REMEMBERED)(self._names)
        self.longer_names = lru_cache(_REMEMBERED)(self._longer_names)
        self.uses = lru_cache(_REMEMBERED)(self._uses)
        self.respelt = lru_cache(_REMEMBERED)(self._respelt)
        self._spellings = lru_cache(1000)(self._spellings_from)

    def __reduce__(self) -> tuple[Any, ...]:
        return _opened, (self._index,)

    def organization(self, ror: str) -> RegisteredOrganization | None:
        try:
            return self.profile(ror.rpartition("/")[2].lower()).organization
        except KeyError:
            return None

    def by_funder_doi(self, doi: str) -> RegisteredOrganization | None:
        """None also when two records have an equal claim to it. A withdrawn record gives its successor."""
        found = self._listing(doi)
        return (found and found.successor and self.organization(found.successor)) or found

    def is_same_funder(self, doi: str, name: str | None) -> bool:
        """Whether a funder is the organisation that lists its DOI. ROR lists Horizon 2020's under the ERC."""
        if not (found := self._listing(doi)):
            return False
        stems = [word.stem for word in self.stemmer.words(name or "")]
        bearers = {bearer.ror for bearer in self.names(name_key(stems))}
        return doi == found.own_funder_doi or not bearers.isdisjoint((found.ror, found.successor))

    @cached_property
    def wording(self) -> Wording:
        return msgspec.json.decode(self._rows("SELECT json FROM wording")[0][0], type=Wording)

    @cached_property
    def stemmer(self) -> Stemmer:
        return Stemmer(self.wording)

    @cached_property
    def keys(self) -> frozenset[int]:
        """The key of every name. Most runs of words are no name, and this says so without a query."""
        return msgspec.json.decode(self._rows("SELECT json FROM keys")[0][0], type=frozenset[int])

    @cached_property
    def places(self) -> dict[str, Locality]:
        """By their stems. Georgia is a country, with the areas of both the country and the state."""
        found: dict[str, Locality] = {}
        query = "SELECT stems, kind, area FROM places ORDER BY kind = 'city', kind"
        for stems, kind, area in self._rows(query):
            known = found.get(stems) or Locality(kind, frozenset())
            if kind != "city" or known.kind != "country":
                found[stems] = Locality(known.kind, known.areas | {area, area[:2]})
        return found

    @cached_property
    def areas(self) -> frozenset[str]:
        """The code of every country and region."""
        return frozenset(area for (area,) in self._rows("SELECT DISTINCT area FROM places WHERE kind != 'city'"))

    def _rows(self, query: str, *values: object) -> list[Any]:
        return self._database.execute(query, values).fetchall()

    def _listing(self, doi: str) -> RegisteredOrganization | None:
        rows = self._rows("SELECT rank, ror FROM funders WHERE doi = ? ORDER BY rank LIMIT 2", doi)
        if not rows or (len(rows) == 2 and rows[0][0] == rows[1][0]):
            return None
        return self.profile(rows[0][1]).organization

    def _profile(self, ror: str) -> Profile:
        for json, cities, areas, children in self._rows(
            "SELECT json, cities, areas, children FROM organizations WHERE ror = ?", ror
        ):
            organization = msgspec.json.decode(json, type=RegisteredOrganization)
            wider = self.wording.also_in.get(organization.country or "", "")
            city_set = frozenset(filter(None, cities.split("|")))
            return Profile(
                organization, city_set, frozenset(f"{areas} {wider}".split()), children + len(organization.funder_dois)
            )
        raise KeyError(ror)

    def _names(self, key: int) -> list[RegisteredName]:
        """Nothing if there are too many to choose from. Main names come first."""
        query = "SELECT ror, kind, stems, written FROM names WHERE key = ? ORDER BY kind DESC, ror, written"
        rows = self._rows(query, key)
        return [_registered(*row) for row in rows] if len(rows) <= _MOST_NAMESAKES else []

    def _longer_names(self, key: int) -> list[tuple[RegisteredName, str]]:
        """The names that have these words and one more, or a place, each with what it has more."""
        query = """SELECT left_out, ror, kind, stems, written FROM shortened JOIN names ON names.rowid = name
            WHERE shortened.key = ? LIMIT ?"""
        rows = self._rows(query, key, _MOST_NAMESAKES)
        if _MOST_COMPLETIONS < len(rows) < _MOST_NAMESAKES:
            rows = [row for row in rows if row[0] in self.places]
        return [(_registered(*row[1:]), row[0]) for row in sorted(rows)] if len(rows) <= _MOST_COMPLETIONS else []

    def _uses(self, stem: str) -> int:
        """How many organisations have the stem in a name."""
        rows = self._rows("SELECT uses FROM stems WHERE stem = ?", stem)
        return int(rows[0][0]) if rows else 0

    def _respelt(self, word: str) -> str | None:
        """The commonest word of the registry that is one slip away, or else that this one abbreviates."""
        known = self._spellings(word[:2]) if "?" not in word[:2] else self._spellings(word[0])
        slips = max(word.count("?"), 1) if len(word) > 5 or "?" in word else 0
        nearest = process.extractOne(word, known, scorer=OSA.distance, score_cutoff=slips) if slips else None
        if nearest:
            return nearest[0]
        query = "SELECT word FROM spellings WHERE word > ?1 AND word < ?1 || '~' AND uses > 9 ORDER BY uses DESC, word"
        return next((str(longer) for (longer,) in self._rows(f"{query} LIMIT 1", word)), None)

    def _spellings_from(self, start: str) -> list[str]:
        query = "SELECT word FROM spellings WHERE word > ?1 AND word < ?1 || '~' ORDER BY uses DESC, word"
        return [word for (word,) in self._rows(query, start)]


def _registered(ror: str, kind: str, stems: str, written: str) -> RegisteredName:
    return RegisteredName(ror, kind, tuple(stems.split()), written)


@lru_cache(maxsize=1)
def _opened(index: Path) -> Registry:
    return Registry(index)
