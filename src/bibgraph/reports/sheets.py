"""The report's tables as one workbook."""

from collections.abc import Iterable, Iterator

from bibgraph.bibliography.formats import citation
from bibgraph.bibliography.item import Item
from bibgraph.reports.figures import Figure, Report
from bibgraph.reports.wording import Heading, cautions, method, sources
from bibgraph.system.spreadsheets import Cell, Sheet

_NOT_IN_SHEET_NAMES = str.maketrans(dict.fromkeys("[]:*?/\\'", " "))
_MOST_BARS = 60


def sheets(report: Report, heading: Heading, works: Iterable[Item] | None) -> Iterator[Sheet]:
    def commands(part: str) -> list[str]:
        return [f"From: {question.command}" for question in report.questions[part]]

    totals: list[list[Cell]] = [
        [line.measure.capitalize(), *(line.amounts[period].works for period in report.periods)]
        for line in report.headlines
    ]
    about = " · ".join(dict.fromkeys([heading.issuer, heading.name, *heading.conditions, heading.period, heading.date]))
    yield Sheet("Totals", ["Measure", *map(str, report.periods)], totals, [about, *cautions(report)])
    if report.units:
        yield from _units(report, commands("Units"))
    yield from map(_figure, (report.by_year, *report.figures))
    opened = [(year.year, year.works, year.open.works, year.open.percent) for year in report.years]
    yield Sheet("Open access by year", ["Year", "Works", "Open", "Percent"], opened, commands("Open access by year"))
    retracted = [[str(row[name] or "") for name in ("title", "year", "work", "notice")] for row in report.retracted]
    yield Sheet("Retractions", ["Title", "Year", "Work", "Notice"], retracted, commands("Retractions"))
    shares = [(f"{s.what.capitalize()} that are linked, in the whole collection", *s[1:]) for s in report.linked]
    shares += [(f"Works with: {s.what}", *s[1:]) for s in report.coverage]
    yield Sheet("Completeness", ["Measure", "Count", "Of", "Percent"], shares, commands("Completeness"))
    asked = [(part, question.command) for part, questions in sources(report).items() for question in questions]
    yield Sheet("Method", ["Name", "Meaning, or the command that gives it"], [*method(report), *asked])
    if works is not None:
        cited = ((citation(item), item.work.year, item.iri) for item in works)
        yield Sheet("Works", ["Citation", "Year", "Work"], cited)


def _figure(figure: Figure) -> Sheet:
    columns: dict[str, list[Cell]] = {
        "Name": [bar.label for bar in figure.bars],
        "Works": [bar.works for bar in figure.bars],
    }
    has_chart = not any(bar.iri for bar in figure.bars) and len(figure.bars) <= _MOST_BARS
    if not has_chart:
        columns["IRI"] = [bar.iri for bar in figure.bars]
    if any(bar.fractional is not None for bar in figure.bars):
        columns["Fractional"] = [bar.fractional for bar in figure.bars]
    notes = [*filter(None, [figure.note]), f"From: {figure.question.command}"]
    name = figure.title.translate(_NOT_IN_SHEET_NAMES)[:28]
    return Sheet(name, list(columns), zip(*columns.values(), strict=True), notes, has_chart)


def _units(report: Report, notes: list[str]) -> Iterator[Sheet]:
    names = {row.unit.iri: row.unit.name for row in report.units}
    counts = [f"{kind}, {period}" for period in report.periods for kind in ("Works", "Fractional")]
    counts += [measure.capitalize() for measure in report.units[0].shares]
    rows: list[list[Cell]] = [
        [
            row.unit.name,
            *(count[period] for period in report.periods for count in (row.works, row.fractional)),
            *(share.works for share in row.shares.values()),
            row.unit.id,
            names[row.unit.above[-1]] if row.unit.above else "",
        ]
        for row in report.units
    ]
    yield Sheet("Units", ["Name", *counts, "Id", "Part of"], rows, notes[:-1])
    years = [bar.label for bar in report.by_year.bars if bar.label.isdecimal()]
    rows = [[row.unit.name, *(row.years.get(year, 0) for year in years)] for row in report.units]
    yield Sheet("Units by year", ["Name", *years], rows, notes[-1:])
