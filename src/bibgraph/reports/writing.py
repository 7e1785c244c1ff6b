"""The report as one self-contained page, or as a workbook."""

from collections.abc import Iterable, Iterator
from typing import IO

from jinja2 import Environment, PackageLoader

from bibgraph.bibliography.formats import citation
from bibgraph.bibliography.item import Item
from bibgraph.reports.figures import Report
from bibgraph.system.spreadsheets import Sheet, write_workbook

_NOT_IN_SHEET_NAMES = str.maketrans(dict.fromkeys("[]:*?/\\'", " "))


def write_page(report: Report, title: str, works: Iterable[Item], out: IO[bytes]) -> list[str]:
    environment = Environment(
        loader=PackageLoader("bibgraph.reports"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"number": "{:,}".format, "citation": citation}
    parts = environment.get_template("report.html").generate(report=report, title=title, works=works)
    out.writelines(part.encode() for part in parts)
    return []


def write_sheets(report: Report, title: str, works: Iterable[Item], out: IO[bytes]) -> list[str]:
    """Gives notices for the user."""
    return write_workbook(_sheets(report, title, works), out)


def _sheets(report: Report, title: str, works: Iterable[Item]) -> Iterator[Sheet]:
    commands = report.commands
    heading = " · ".join([title, *report.subject, report.period])
    shares_linked = ", ".join(f"{share.percent}% of {share.what}" for share in report.linked if share.whole)
    linked = f"Linked in the whole collection, {report.period}: {shares_linked or 'nothing'}."
    columns = ["Measure", report.period, *filter(None, [report.period_before])]
    totals = [(total.measure.capitalize(), total.works, total.before)[: len(columns)] for total in report.totals]
    sources = [f"From: {commands[name]}" for name in ("totals", "before") if name in commands]
    yield Sheet("Totals", columns, totals, [heading, linked, *sources])
    for figure in report.figures:
        rows = [(bar.label, bar.works, bar.iri) for bar in figure.bars]
        notes = [*filter(None, [figure.note]), f"From: {figure.command}"]
        has_chart = not any(bar.iri for bar in figure.bars) and len(rows) <= 60
        name = figure.title.translate(_NOT_IN_SHEET_NAMES)[:28]
        yield Sheet(name, ["Name", "Works", *([] if has_chart else ["IRI"])], rows, notes, has_chart)
    retracted = [[str(row[name] or "") for name in ("title", "year", "work", "notice")] for row in report.retracted]
    yield Sheet("Retractions", ["Title", "Year", "Work", "Notice"], retracted, [f"From: {commands['retracted']}"])
    shares = [(f"{s.what.capitalize()} that are linked, in the whole collection", *s[1:]) for s in report.linked]
    shares += [(f"Works with: {s.what}", *s[1:]) for s in report.coverage]
    notes = [f"From: {commands[name]}" for name in ("linked", "coverage")]
    yield Sheet("Completeness", ["Measure", "Count", "Of", "Percent"], shares, notes)
    yield Sheet("Works", ["Citation", "Year", "Work"], ((citation(item), item.work.year, item.iri) for item in works))
