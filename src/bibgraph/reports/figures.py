"""The report's figures. Each is the answer to a stored query, which it names."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bibgraph.model.facets import FACETS, NOT_STATED, Facet
from bibgraph.model.text import fold
from bibgraph.reports.headlines import Amount, Headline, UnitRow, headlines, unit_rows
from bibgraph.reports.scope import (
    Answers,
    Period,
    Question,
    Row,
    Unit,
    Values,
    about_ours,
    date_of_data,
    is_built_in,
    name_is_taken,
    units_of,
    whole_number,
)
from bibgraph.sparql.collection import Collection
from bibgraph.sparql.cross_tables import value_name
from bibgraph.sparql.narrowing import NONE_STATED, YES_OR_NO, Narrowing, is_none_stated, narrowing_facets, narrowing_of
from bibgraph.sparql.things import UNIT

_FACETS = {facet.parameter: facet for facet in FACETS}
_MOST_YEARS = 50
_YEARS_OF_TREND = 10
_ALL_YEARS = Period(None, None)
_ONLY_LINKED = "Only affiliations that are linked to an organisation count here."
_ANY_UNIT = "Staff among the authors of these works, whatever their unit."


class Bar(NamedTuple):
    label: str
    works: int
    iri: str = ""
    fractional: float | None = None


class Figure(NamedTuple):
    title: str
    question: Question  # the one that gives these rows
    bars: list[Bar]
    is_ranking: bool = True  # a page shows only the top of these
    note: str = ""


class Year(NamedTuple):
    year: int
    works: int
    open: Amount
    is_complete: bool  # whether it was over at the date of the data


class Share(NamedTuple):
    """How much of something the data has, as 62 of 100 affiliations that are linked."""

    what: str
    part: int
    whole: int
    percent: int


@dataclass(frozen=True)
class Report:
    home: Unit | None  # the institution, if the build knew it
    unit: Unit | None  # the one that was asked for
    is_ours: bool  # whether only the institution's own works count
    subject: list[str]  # what else it was narrowed to, besides the years
    period: Period
    compared: tuple[Period, ...]  # the later and the earlier period of each change, or none
    date: str  # of the data; see date_of_data
    versions_left_out: int | None  # None where every version counts
    access_not_stated: int  # for how many works
    notes: tuple[str, ...]
    works: list[str] | None  # IRIs; None for all
    headlines: list[Headline]
    units: list[UnitRow]
    by_year: Figure
    years: list[Year]  # for a timeline, with no year left out
    figures: list[Figure]
    retracted: list[Row]
    linked: list[Share]
    coverage: list[Share]
    questions: dict[str, list[Question]]  # for each part that is no Figure

    @property
    def count(self) -> int:
        return int(self.headlines[0].amounts[self.period].works)

    @property
    def periods(self) -> list[Period]:
        return list(dict.fromkeys((self.period, *self.compared)))


def gather(answers: Answers, given: Values) -> Report:
    collection = answers.collection
    values = about_ours(collection, given)
    if is_built_in(collection, "versions"):
        values.setdefault("versions", "once")
    narrowing = narrowing_of(collection, values)
    period, units, date = Period.of(values), units_of(collection), date_of_data(collection)
    home, unit = next(iter(units), None), _unit_asked_for(narrowing, units)
    if unit:
        values["unit"] = unit.id  # so that the report is the same however the unit was asked for
    is_ours = bool(home and (unit or (is_built_in(collection, "ours") and YES_OR_NO.get(fold(values.get("ours", ""))))))

    # One year alone is no chart, so it is shown with the nine before it.
    is_one_year = period.first and period.first == period.last
    trend = Period(max(period.first - _YEARS_OF_TREND + 1, 1), period.last) if period.first and is_one_year else period
    by_year = _figure(answers, "Works by year", Question("by-year", trend.applied_to(values)), "year", _FACETS["year"])
    open_by_year = Question("open-access-by-year", by_year.question.values)
    years = _timeline(answers.rows(open_by_year), date)
    compared = _compared(period, years)
    periods = list(dict.fromkeys((period, *compared)))

    totals, for_totals = headlines(answers, values, periods, unit or home)
    has_units = len(units) > 1 and is_built_in(collection, "unit") and not is_none_stated(values.get("unit", ""))
    beside = _beside(unit, units) if has_units else []
    rows_of_units, for_units = unit_rows(answers, values, periods, trend, beside) if beside else ([], [])
    # `linked` is narrowed by years only. An institution's works are found by their links, so there it would flatter.
    linked = Question("linked", period.applied_to({}))
    retracted, coverage = Question("retracted", values), Question("coverage", values)
    every_version = Question("totals", values | {"versions": "all"})
    counts_once = is_built_in(collection, "versions") and fold(values["versions"]) != "all"
    statuses = answers.rows(Question("open-access", values))
    count = int(totals[0].amounts[period].works)
    return Report(
        home=home,
        unit=unit,
        is_ours=is_ours,
        subject=list(_subject(collection, narrowing, values, is_ours)),
        period=period,
        compared=compared,
        date=date,
        versions_left_out=whole_number(answers.rows(every_version)[0]["works"]) - count if counts_once else None,
        access_not_stated=sum(whole_number(row["works"]) for row in statuses if row["status"] == NOT_STATED),
        notes=(*narrowing.notes, *_left_out(collection, units)),
        works=narrowing.works(collection) if narrowing else None,
        headlines=totals,
        units=rows_of_units,
        by_year=by_year._replace(is_ranking=False),
        years=years,
        figures=list(_figures(answers, values, home if is_ours else None)),
        retracted=list({row["work"]: row for row in answers.rows(retracted)}.values()),
        linked=[
            Share(str(row["kind"]), *(whole_number(row[name]) for name in ("linked", "all", "percent")))
            for row in answers.rows(linked)
        ],
        coverage=[
            Share(str(row["fact"]), whole_number(row["works"]), count, whole_number(row["percent"]))
            for row in answers.rows(coverage)
        ],
        questions={
            "Headline figures": for_totals,
            "Versions left out": [every_version] if counts_once else [],
            "Units": for_units,
            "Open access by year": [open_by_year],
            "Retractions": [retracted],
            "Completeness": [linked, coverage],
        },
    )


def _left_out(collection: Collection, units: Sequence[Unit]) -> Iterator[str]:
    """Notes on what the report must do without, where an own field is named like a facet that it needs."""
    needed = {"versions": "count a work's versions once", "international": "give the international share"}
    if units:
        needed |= {"ours": "keep to your own works", "corresponding": "give the share with your corresponding author"}
    if len(units) > 1:
        needed["unit"] = "have its table of units"
    for parameter, part in needed.items():
        if not is_built_in(collection, parameter):
            yield f"the report cannot {part}, because {name_is_taken(parameter)}"


def _unit_asked_for(narrowing: Narrowing, units: Sequence[Unit]) -> Unit | None:
    asked = {thing.iri for thing in narrowing.things if thing.kind is UNIT}
    return next((unit for unit in units if unit.iri in asked), None)


def _beside(chosen: Unit | None, units: Sequence[Unit]) -> list[Unit]:
    """The units that a report on one of them shows: those above and below it, and those that share its parent."""
    return [
        unit
        for unit in units
        if not chosen or unit.iri in chosen.above or chosen.iri in unit.above or unit.above == chosen.above
    ]


def _compared(period: Period, years: Sequence[Year]) -> tuple[Period, ...]:
    """A period with no start or no end has none before it. Its last full year is compared with the year before."""
    if before := period.before():
        return period, before
    full = [year.year for year in years if year.is_complete]
    return (Period(full[-1], full[-1]), Period(full[-2], full[-2])) if len(full) > 1 else ()


def _figures(answers: Answers, values: Values, home: Unit | None) -> Iterator[Figure]:
    names_institution = "institution" in values and not is_none_stated(values["institution"])

    def figure(title: str, query: str, label: str, facet: str, iri: str = "", note: str = "") -> Figure:
        about_home = {"ror": home.iri} if home and "partner" in query and not names_institution else {}
        question = Question(query, {**about_home, **values})
        return _figure(answers, title, question, label, _FACETS[facet], iri)._replace(note=note)

    yield figure("Works by type", "by-type", "name", "type")
    yield figure("Open access", "open-access", "status", "access")._replace(is_ranking=False)
    yield figure("Venues", "by-venue", "name", "venue", "venue")
    yield figure("Funders", "funders", "name", "funder", "funder")
    if home or names_institution:
        yield figure("Partners", "institution-partners", "name", "institution", "partner", _ONLY_LINKED)
        yield figure("Partner countries", "partner-countries", "country", "country", note=_ONLY_LINKED)
    else:
        unlinked = _unlinked(answers.rows(Question("linked", values)))
        yield figure("Institutions", "linked-institutions", "name", "institution", "institution", unlinked)
        yield figure("Countries", "by-country", "country", "country", note=_ONLY_LINKED)
    if home and (staff := figure("Staff", "by-staff", "name", "staff", "staff", _ANY_UNIT)).bars:
        yield staff
    for field in answers.collection.own_fields.values():
        if field.kind in ("term", "boolean"):
            facet = Facet(f"own-{field.name}", field.label, field.property, field.kind)
            yield _figure(answers, field.label, Question("by-field", {**values, "field": field.name}), "name", facet)


def _figure(answers: Answers, title: str, question: Question, label: str, facet: Facet, iri: str = "") -> Figure:
    """`label` and `iri` are columns of the answer."""
    bars = [
        Bar(
            label=value_name(facet, str(row[label] or row.get(iri) or NONE_STATED)),
            works=whole_number(row["works"]),
            iri=str(row.get(iri) or ""),
            fractional=float(row["fractional"] or 0) if "fractional" in row else None,
        )
        for row in answers.rows(question)
    ]
    return Figure(title, question, bars)


def _subject(collection: Collection, narrowing: Narrowing, values: Values, is_ours: bool) -> Iterator[str]:
    """As "Funder: Wellcome Trust". The report tells of the years, the unit, ours and versions in other places."""
    facets, things = narrowing_facets(collection.tables), {thing.kind.name: thing for thing in narrowing.things}
    for name, value in _ALL_YEARS.applied_to(values).items():
        facet, thing, truth = facets.get(name), things.get(name), YES_OR_NO.get(fold(value))
        if not facet or (facet.parameter == "ours" and truth) or (thing and thing.kind is UNIT):
            continue
        if thing and name in ("institution", "person") and not is_ours:
            yield thing.name or value  # the report is theirs, and has their name as its heading
        elif facet.kind == "boolean" and truth is not None:
            yield f"{facet.label}: {'yes' if truth else 'no'}"
        else:
            yield f"{facet.label}: {(thing and thing.name) or value}"


def _unlinked(linked: Sequence[Row]) -> str:
    row = next(row for row in linked if row["kind"] == "affiliations")
    total = whole_number(row["all"])
    unlinked = total - whole_number(row["linked"])
    return f"Affiliations left out, as they are not linked to an organisation: {unlinked:,} of {total:,}."


def _timeline(open_by_year: Sequence[Row], date: str) -> list[Year]:
    """The run of years that holds most works, so that a mistyped year cannot flatten the chart."""
    dated = [row for row in open_by_year if row["year"] is not None]
    works, opened = (
        Counter({whole_number(row["year"]): whole_number(row[column]) for row in dated}) for column in ("works", "open")
    )
    runs = ([year for year in works if first <= year < first + _MOST_YEARS] for first in works)
    best = max(runs, key=lambda run: sum(map(works.__getitem__, run)), default=[])
    return [
        Year(year, works[year], Amount(opened[year], works[year]), is_complete=not date or year < int(date[:4]))
        for year in (range(min(best), max(best) + 1) if best else ())
    ]
