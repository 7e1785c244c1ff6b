"""What a report is about: which works and years, the institution with its units, and the date of the data."""

import shlex
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from bibgraph.errors import QueryError
from bibgraph.model.facets import FACETS
from bibgraph.model.text import fold
from bibgraph.sparql.collection import Collection
from bibgraph.sparql.narrowing import NONE_STATED, is_none_stated, narrowing_facets
from bibgraph.sparql.questions import answer
from bibgraph.sparql.results import Value, table_of
from bibgraph.sparql.stored import Query

Row = dict[str, Value]
Values = Mapping[str, str]

_YEARS = ("year", "from", "until")


class Period(NamedTuple):
    first: int | None
    last: int | None
    is_undated: bool = False  # the works that have no year

    def __str__(self) -> str:
        if self.is_undated:
            return "no year stated"
        if self.first and self.last:
            return str(self.first) if self.first == self.last else f"{self.first}–{self.last}"
        return f"from {self.first}" if self.first else f"until {self.last}" if self.last else "all years"

    @classmethod
    def of(cls, values: Values) -> "Period":
        if is_none_stated(values.get("year", "")):
            return cls(None, None, is_undated=True)
        year, first, last = (int(values[name]) if values.get(name) else None for name in _YEARS)
        if year and not (first or year) <= year <= (last or year):
            raise QueryError(f"year ({year}) is outside from and until; give either a year or a period")
        return cls(year or first, year or last)

    def before(self) -> "Period | None":
        """The equally long period that ends where this one begins."""
        if self.first and self.last and 2 * self.first > self.last + 1:
            return Period(2 * self.first - self.last - 1, self.first - 1)
        return None

    def applied_to(self, values: Values) -> dict[str, str]:
        """The parameters, with this period in the place of their own."""
        if self.is_undated:
            return {**values, "year": NONE_STATED}
        years = {"year": self.first} if self.first == self.last else {"from": self.first, "until": self.last}
        return {name: f"{year:04}" for name, year in years.items() if year} | without(values, *_YEARS)


class Unit(NamedTuple):
    iri: str
    id: str
    name: str
    above: tuple[str, ...]  # the IRIs of the units above it, with the institution's first


class Question(NamedTuple):
    """A stored query with its parameters."""

    query: str
    values: Values

    @property
    def command(self) -> str:
        assignments = (word for pair in self.values.items() for word in ("-p", "=".join(pair)))
        return shlex.join(["bibgraph", "query", self.query, *assignments])


class Answers:
    """Each question is put once, however many figures and reports need it."""

    def __init__(
        self, collection: Collection, queries: Mapping[str, Query], answered: Callable[[], None] = lambda: None
    ) -> None:
        self.collection, self._queries, self._answered = collection, queries, answered
        self._rows: dict[str, Sequence[Row]] = {}

    def rows(self, question: Question) -> Sequence[Row]:
        if question.command not in self._rows:
            found = answer(self.collection, self._queries[question.query], question.values)
            self._rows[question.command] = table_of(found).rows
            self._answered()
        return self._rows[question.command]


def without(values: Values, *names: str) -> dict[str, str]:
    return {name: value for name, value in values.items() if name not in names}


def whole_number(value: Value) -> int:
    return int(value or 0)


def is_built_in(collection: Collection, parameter: str) -> bool:
    """False where one of the library's own fields has taken the parameter's name."""
    return narrowing_facets(collection.tables).get(parameter) in (None, *FACETS)


def name_is_taken(parameter: str) -> str:
    """The end of a message about what cannot be done where `is_built_in` is false."""
    return f"your own field [{parameter}] has a built-in parameter's name; rename it in fields.toml, and build again"


def about_ours(collection: Collection, given: Values) -> dict[str, str]:
    """The parameters that are not blank, with `ours=yes` if the institution is known. `ours=all` takes that away."""
    values = {name: value.strip() for name, value in given.items() if value.strip()}
    if not is_built_in(collection, "ours"):
        return values
    if fold(values.get("ours", "")) == "all":
        return without(values, "ours")
    return values | {"ours": values.get("ours", "yes")} if units_of(collection) else values


def units_of(collection: Collection) -> list[Unit]:
    """The institution, and then each unit followed by those below it. Empty if the build knew no institution."""
    below = defaultdict(list)
    for row in collection.rows(
        """SELECT ?unit ?id ?name ?parent WHERE { ?unit bg:unitId ?id ; bg:unitName ?name .
            OPTIONAL { ?unit <http://www.w3.org/ns/org#subOrganizationOf> ?parent . ?parent bg:unitId ?any } }"""
    ):
        below[row.get("parent")].append(row)

    def branch(above: tuple[str, ...]) -> Iterator[Unit]:
        for row in sorted(below[above[-1] if above else None], key=lambda row: (fold(row["name"]), row["id"])):
            yield Unit(row["unit"], row["id"], row["name"], above)
            yield from branch((*above, row["unit"]))

    return list(branch(()))


def date_of_data(collection: Collection) -> str:
    """The last day on which a source changed one of the records, as 2025-03-04. Empty if no record says."""
    rows = collection.rows("SELECT (MAX(STR(?time)) AS ?last) WHERE { ?record bg:indexedAt|bg:depositedAt ?time }")
    return rows[0].get("last", "")[:10] if rows else ""
