"""The report's headline figures and its table of units, each for the period and for those that it is compared by."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bibgraph.errors import percent_of
from bibgraph.reports.scope import Answers, Period, Question, Unit, Values, is_built_in, whole_number, without
from bibgraph.sparql.narrowing import NONE_STATED

FRACTIONAL = "fractional count"
CORRESPONDING = "with our corresponding author"


class Amount(NamedTuple):
    works: float
    of: int | None = None  # for a share, the works that it is a share of

    @property
    def percent(self) -> int | None:
        return percent_of(self.works, self.of) if self.of else None


class Headline(NamedTuple):
    measure: str
    amounts: Mapping[Period, Amount]


class UnitRow(NamedTuple):
    unit: Unit
    works: Mapping[Period, int]
    fractional: Mapping[Period, float]
    shares: Mapping[str, Amount]  # by measure, for the report's own period
    years: Mapping[str, int]


def headlines(
    answers: Answers, values: Values, periods: Sequence[Period], unit: Unit | None
) -> tuple[list[Headline], list[Question]]:
    """The first period is the report's own. The fractional count is that of `unit`."""
    amounts: dict[str, dict[Period, Amount]] = {}
    asked = []
    for period in periods:
        narrowed = period.applied_to(values)
        asked.append(Question("totals", narrowed))
        totals = {str(row["measure"]): whole_number(row["works"]) for row in answers.rows(asked[-1])}
        works = totals.get("works", 0)
        found = {measure: Amount(count, None if measure == "works" else works) for measure, count in totals.items()}
        if _knows_countries(answers):
            asked.append(_cross(narrowed, "international", "open"))
            found["international"] = Amount(_row_totals(answers, asked[-1])["true"], works)
        if unit and is_built_in(answers.collection, "corresponding"):
            asked.append(_cross(narrowed, "corresponding", "open"))
            stated = _row_totals(answers, asked[-1])
            found[CORRESPONDING] = Amount(stated["true"], stated.total() - stated[NONE_STATED])
        if unit:
            asked.append(Question("by-unit", narrowed))
            rows = (row for row in answers.rows(asked[-1]) if row["unit"] == unit.iri)
            found[FRACTIONAL] = Amount(next((float(row["fractional"] or 0) for row in rows), 0.0))
        for measure, amount in found.items():
            amounts.setdefault(measure, {})[period] = amount
    return [Headline(*pair) for pair in amounts.items()], asked


def unit_rows(
    answers: Answers, values: Values, periods: Sequence[Period], years: Period, units: Sequence[Unit]
) -> tuple[list[UnitRow], list[Question]]:
    """Each unit has all of its own works, also in a report on another unit. `years` are for a count of each year."""
    values = without(values, "unit")
    by_period = {period: Question("by-unit", period.applied_to(values)) for period in periods}
    counts = {period: {row["unit"]: row for row in answers.rows(asked)} for period, asked in by_period.items()}
    shares = {"open access": "open"} | ({"international": "international"} if _knows_countries(answers) else {})
    crossed = {measure: _cross(values, "unit", facet) for measure, facet in shares.items()}
    crossed["years"] = _cross(years.applied_to(values), "unit", "year")
    cells = {name: _cells(answers, question) for name, question in crossed.items()}

    def row(unit: Unit) -> UnitRow:
        own = {period: counts[period].get(unit.iri, {}) for period in periods}
        works = {period: whole_number(found.get("works")) for period, found in own.items()}
        return UnitRow(
            unit=unit,
            works=works,
            fractional={period: float(found.get("fractional") or 0) for period, found in own.items()},
            shares={name: Amount(cells[name][unit.iri].get("true", 0), works[periods[0]]) for name in shares},
            years=cells["years"][unit.iri],
        )

    return list(map(row, units)), [*by_period.values(), *crossed.values()]


def _knows_countries(answers: Answers) -> bool:
    """Without them no work is international, which says nothing."""
    return is_built_in(answers.collection, "international") and answers.collection.has("?work bg:fromCountry ?country")


def _cross(values: Values, rows: str, columns: str) -> Question:
    return Question("cross", {"rows": rows, "columns": columns, **values})


def _cells(answers: Answers, cross: Question) -> defaultdict[str, dict[str, int]]:
    """By the row's value, and then by the column's name."""
    cells = defaultdict[str, dict[str, int]](dict)
    for row in answers.rows(cross):
        cells[str(row["row"])][str(row["column_name"])] = whole_number(row["works"])
    return cells


def _row_totals(answers: Answers, cross: Question) -> Counter[str]:
    """By the row's name. Each work must be in one column only."""
    totals = Counter[str]()
    for row in answers.rows(cross):
        totals[str(row["row_name"])] += whole_number(row["works"])
    return totals
