"""Charts as lists of bars. The templates draw them with CSS, so they need no script and read aloud as text."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from bibgraph.web.page import Link

MOST_BARS = 20
_MOST_COLUMNS = 80


class Bar(NamedTuple):
    label: Link
    value: float
    percent: float  # of the longest


class Chart(NamedTuple):
    is_timeline: bool
    bars: list[Bar]
    note: str = ""


def bar_chart(values: Iterable[tuple[Link, float]], note: str = "", *, is_timeline: bool = False) -> Chart | None:
    pairs = list(values)
    top = max((value for _, value in pairs), default=0)
    bars = [Bar(label, value, round(100 * value / top, 1)) for label, value in pairs] if top > 0 else []
    return Chart(is_timeline, bars, note) if bars else None


def timeline(counts: Mapping[int | None, int]) -> Chart | None:
    """Years without works keep their place. A long span is drawn in steps of several years."""
    years = [year for year in counts if year is not None]
    if not years:
        return None
    first, last = min(years), max(years)
    step = next(s for s in (1, 2, 5, 10, 20, 50, 100, 1000) if (last - first) // s < _MOST_COLUMNS)
    sums: Counter[int] = Counter()
    for year in years:
        sums[year - year % step] += counts[year]
    columns = (
        (Link(str(start) if step == 1 else f"{max(start, first)}–{min(start + step - 1, last)}"), sums[start])
        for start in range(min(sums), last + 1, step)
    )
    notes = [f"Each column spans {step} years."] * (step > 1)
    notes += [f"Not shown: {counts[None]:,} without a date."] if counts.get(None) else []
    return bar_chart(columns, " ".join(notes), is_timeline=True)
