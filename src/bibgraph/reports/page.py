"""The report as one page that needs no network and prints well."""

from collections.abc import Iterable, Mapping
from functools import partial
from itertools import count
from typing import IO, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from bibgraph.bibliography.formats import citation
from bibgraph.bibliography.item import Item
from bibgraph.errors import counted, shortened
from bibgraph.rdf import iris
from bibgraph.reports.figures import Report
from bibgraph.reports.headlines import CORRESPONDING, FRACTIONAL, Amount, Headline
from bibgraph.reports.scope import Period
from bibgraph.reports.wording import Heading, cautions, method, sources


class Tile(NamedTuple):
    """A headline figure as the page shows it."""

    value: str
    measure: str
    detail: str
    change: str
    compared: str


def write_page(report: Report, heading: Heading, works: Iterable[Item] | None, out: IO[bytes]) -> None:
    environment = Environment(
        loader=PackageLoader("bibgraph.reports"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=StrictUndefined,
    )
    environment.filters |= {
        "number": "{:,}".format,
        "fraction": "{:,.1f}".format,
        "percent": _percent,
        "counted": counted,
        "citation": citation,
        "address": address_of,
        "leads_somewhere": _leads_somewhere,
        "scale": scale,
        "change": partial(_change, report),
        "css_string": _css_string,
    }
    parts = environment.get_template("report.html").generate(
        report=report,
        heading=heading,
        tiles=[_tile(report, line) for line in _on_tiles(report)],
        cautions=list(cautions(report)),
        method=list(method(report)),
        sources=sources(report),
        works=works,
    )
    out.writelines(part.encode() for part in parts)


def _on_tiles(report: Report) -> list[Headline]:
    """Retractions have their own part. A share that the records say nothing about is not shown as 0%."""
    lines = {line.measure: line for line in report.headlines}
    shown = [
        "works",
        FRACTIONAL if report.is_ours else "",
        "open access",
        "international",
        CORRESPONDING if CORRESPONDING in lines and lines[CORRESPONDING].amounts[report.period].of else "",
        "with a funder",
    ]
    return [lines[measure] for measure in shown if measure in lines]


def _tile(report: Report, line: Headline) -> Tile:
    def shown(amount: Amount) -> str:
        if amount.of is not None:
            return _percent(amount)
        return f"{amount.works:,.1f}" if line.measure == FRACTIONAL else f"{amount.works:,}"

    own = line.amounts[report.period]
    detail = f"{own.works:,} of {counted(own.of, 'work')}" if own.of is not None else ""
    share = f"{'the unit’s' if report.unit else 'our'} authors’ share of them"
    detail = {"works": "each counted whole", FRACTIONAL: share}.get(line.measure, detail)
    tile = Tile(shown(own), "work" if line.measure == "works" and own.works == 1 else line.measure, detail, "", "")
    if not report.compared:
        return tile
    later, earlier = (line.amounts[period] for period in report.compared)
    compared = f"from {shown(earlier)} in {report.compared[1]}"
    if report.compared[0] != report.period:
        compared = f"in {report.compared[0]}: {shown(earlier)} to {shown(later)}"
    if own.of is None:
        change = _change(report, {period: amount.works for period, amount in line.amounts.items()})
    elif later.percent is None or earlier.percent is None:
        return tile
    else:
        points = later.percent - earlier.percent
        change = f"{_signed(points)} point{'s' * (abs(points) != 1)}" if points else "±0"
    return tile._replace(change=change, compared=compared)


def _change(report: Report, works: Mapping[Period, float]) -> str:
    """In percent. A rise from nothing has none, and is given in works."""
    later, earlier = (works[period] for period in report.compared)
    if later == earlier:
        return "±0"
    if not earlier:
        return _signed(round(later, 1))
    percent = 100 * (later - earlier) / earlier
    return f"{_signed(round(percent) or round(percent, 1))}%"


def _signed(number: float) -> str:
    return f"{number:+,}".replace("-", "−")


def _percent(amount: Amount) -> str:
    return "–" if amount.percent is None else f"{amount.percent}%"


def scale(most: int, most_steps: int = 3) -> range:
    """The marks of an axis, from 0 to at least `most`, in round steps."""
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(step for step in steps if step * most_steps >= most)
    return range(0, max(most, 1) + step, step)


def address_of(item: Item) -> str:
    """Where a reader finds the work, if anywhere."""
    if _leads_somewhere(item.iri):
        return item.iri
    openalex = item.identifier("openalex")
    return next(filter(_leads_somewhere, (item.work.url or "", iris.OPENALEX + openalex if openalex else "")), "")


def _leads_somewhere(iri: str) -> bool:
    """A publication that was built without a base has its pages at an address where there is no site."""
    return iri.startswith(("https://", "http://")) and not iri.startswith(iris.DEFAULT_BASE)


def _css_string(text: object) -> Markup:
    """HTML's escapes mean nothing inside a style sheet."""
    escaped = (char if char.isalnum() else f"\\{ord(char):06x}" for char in shortened(str(text), 110))
    return Markup(f'"{"".join(escaped)}"')
