"""The report's figures. Each is the answer to a stored query, which it names."""

import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bibgraph.model.iso_codes import country_name
from bibgraph.rdf.vocabulary import plain_name
from bibgraph.sparql.collection import Collection
from bibgraph.sparql.narrowing import narrowing_of
from bibgraph.sparql.questions import answer
from bibgraph.sparql.results import Value, table_of
from bibgraph.sparql.stored import Query

Row = dict[str, Value]

_MOST_YEARS = 50
_YEARS = ("year", "from", "until")


class FigureRow(NamedTuple):
    label: str
    works: int
    iri: str = ""


class Figure(NamedTuple):
    title: str
    command: str  # the one that gives these rows
    bars: list[FigureRow]
    is_ranking: bool = False  # a page shows only the top of these
    note: str = ""
    years: Sequence[tuple[int, int]] = ()  # for a timeline: the works of each year, with no year left out


class Total(NamedTuple):
    measure: str
    works: int
    before: int | None


class Share(NamedTuple):
    """How much of something the data has, as 62 of 100 affiliations that are linked."""

    what: str
    part: int
    whole: int
    percent: int


@dataclass(frozen=True)
class Report:
    subject: list[str]  # what it was narrowed to, besides the years
    period: str
    period_before: str
    notes: tuple[str, ...]
    works: list[str] | None  # IRIs; None for all
    totals: list[Total]
    figures: list[Figure]
    retracted: list[Row]
    linked: list[Share]
    coverage: list[Share]
    commands: dict[str, str]  # for totals, totals before, retracted, linked and coverage


def gather(
    collection: Collection,
    queries: Mapping[str, Query],
    given: Mapping[str, str],
    answered: Callable[[], None] = lambda: None,
) -> Report:
    values = {name: value.strip() for name, value in given.items() if value.strip()}
    narrowing = narrowing_of(collection, values)
    first, last = _period(values)
    timeless = {name: value for name, value in values.items() if name not in _YEARS}
    before = timeless | _as_values(2 * first - last - 1, first - 1) if first and last and 2 * first > last + 1 else None

    def rows(name: str, parameters: Mapping[str, str] = values) -> Sequence[Row]:
        found = table_of(answer(collection, queries[name], parameters)).rows
        answered()
        return found

    def figure(title: str, name: str, label: str, iri: str = "", parameters: Mapping[str, str] = values) -> Figure:
        bars = [
            FigureRow(str(row[label] or row.get(iri) or "Not stated"), _count(row["works"]), str(row.get(iri) or ""))
            for row in rows(name, parameters)
        ]
        return Figure(title, _command(name, parameters), bars, is_ranking=name not in ("by-year", "open-access"))

    def figures() -> Iterator[Figure]:
        # One year alone is no chart, so it is shown with the nine before it.
        years = timeless | _as_values(max(first - 9, 1), first) if first and first == last else values
        by_year = figure("Works by year", "by-year", "year", parameters=years)
        yield by_year._replace(years=_timeline(by_year.bars))
        yield _relabelled(figure("Works by type", "by-type", "name"), _type_name)
        yield _relabelled(figure("Open access", "open-access", "status"), _status_name)
        yield figure("Venues", "by-venue", "name", "venue")
        yield figure("Funders", "funders", "name", "funder")
        note = "Only affiliations that are linked to an organisation count here."
        if "institution" in values:
            yield figure("Partners", "institution-partners", "name", "partner")._replace(note=note)
            countries = figure("Partner countries", "partner-countries", "country")
        else:
            institutions = figure("Institutions", "linked-institutions", "name", "institution")
            yield institutions._replace(note=_left_out(rows("linked")))
            countries = figure("Countries", "by-country", "country")
        yield _relabelled(countries, country_name)._replace(note=note)
        for field in collection.own_fields.values():
            if field.kind in ("term", "boolean"):
                found = figure(field.label, "by-field", "name", parameters={**values, "field": field.name})
                yield _relabelled(found, _yes_or_no) if field.kind == "boolean" else found

    earlier = {row["measure"]: _count(row["works"]) for row in rows("totals", before)} if before else {}
    totals = [Total(str(row["measure"]), _count(row["works"]), earlier.get(row["measure"])) for row in rows("totals")]
    things = {thing.kind.name: thing.name for thing in narrowing.things}
    # `linked` is narrowed by years only. An institution's works are found by their links, so there it would flatter.
    period = {name: value for name, value in values.items() if name in _YEARS}
    commands = {name: _command(name, values) for name in ("totals", "retracted", "coverage")}
    commands["linked"] = _command("linked", period)
    return Report(
        subject=[things.get(name) or _condition(collection, name, value) for name, value in timeless.items()],
        period=_span(first, last),
        period_before=_span(*_period(before)) if before else "",
        notes=narrowing.notes,
        works=narrowing.works(collection) if narrowing else None,
        totals=totals,
        figures=list(figures()),
        retracted=list({row["work"]: row for row in rows("retracted")}.values()),
        linked=[
            Share(str(row["kind"]), _count(row["linked"]), _count(row["all"]), _count(row["percent"]))
            for row in rows("linked", period)
        ],
        coverage=[
            Share(str(row["fact"]), _count(row["works"]), totals[0].works, _count(row["percent"]))
            for row in rows("coverage")
        ],
        commands=commands | ({"before": _command("totals", before)} if before else {}),
    )


def _condition(collection: Collection, name: str, value: str) -> str:
    if not (field := collection.own_fields.get(name)):
        return f"{name}: {value}"
    return f"{field.label}: {_yes_or_no(value) if field.kind == 'boolean' else value}"


def _yes_or_no(value: str) -> str:
    return {"true": "yes", "1": "yes", "false": "no", "0": "no"}.get(value.lower(), value)


def _left_out(linked: Sequence[Row]) -> str:
    row = next(row for row in linked if row["kind"] == "affiliations")
    total = _count(row["all"])
    unlinked = total - _count(row["linked"])
    return f"Affiliations left out, as they are not linked to an organisation: {unlinked:,} of {total:,}."


def _period(values: Mapping[str, str]) -> tuple[int | None, int | None]:
    first, last = (values.get("year") or values.get(name) for name in ("from", "until"))
    return int(first) if first else None, int(last) if last else None


def _as_values(first: int, last: int) -> dict[str, str]:
    return {"year": f"{first:04}"} if first == last else {"from": f"{first:04}", "until": f"{last:04}"}


def _span(first: int | None, last: int | None) -> str:
    if first and last:
        return str(first) if first == last else f"{first}–{last}"
    return f"from {first}" if first else f"until {last}" if last else "all years"


def _command(name: str, values: Mapping[str, str]) -> str:
    return shlex.join(
        ["bibgraph", "query", name, *(word for pair in values.items() for word in ("-p", "=".join(pair)))]
    )


def _count(value: Value) -> int:
    return int(value or 0)


def _timeline(bars: Sequence[FigureRow]) -> list[tuple[int, int]]:
    """The run of years that holds most works, so that a mistyped year cannot flatten the chart."""
    works = {int(bar.label): bar.works for bar in bars if bar.label.isdecimal()}
    runs = ([year for year in works if first <= year < first + _MOST_YEARS] for first in works)
    best = max(runs, key=lambda run: sum(map(works.__getitem__, run)), default=[])
    return [(year, works.get(year, 0)) for year in range(min(best), max(best) + 1)] if best else []


def _relabelled(figure: Figure, label: Callable[[str], str]) -> Figure:
    return figure._replace(bars=[bar._replace(label=label(bar.label)) for bar in figure.bars])


def _status_name(status: str) -> str:
    return "Open, route not stated" if status == "open" else status.capitalize()


def _type_name(name: str) -> str:
    return plain_name((f"fabio:{name}",))
