"""Charts as lists of bars. The templates draw them with CSS, so they need no script and read aloud as text."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import NamedTuple

from bibgraph.web.pages.page import Link

MOST_BARS = 20
_MOST_COLUMNS = 80
_STEPS = (1, 2, 5, 10, 20, 50, 100, 1000)
_LEAST_SHOWN = 0.95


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
    dated = {year: count for year, count in counts.items() if year is not None}
    if not dated:
        return None
    step, years = _span(dated)
    first, last = years[0], years[-1]
    sums: Counter[int] = Counter()
    for year in years:
        sums[year - year % step] += counts[year]
    columns = (
        (Link(str(start) if step == 1 else f"{max(start, first)}–{min(start + step - 1, last)}"), sums[start])
        for start in range(min(sums), last + 1, step)
    )
    notes = [f"Each column spans {step} years."] * (step > 1)
    left_out = {
        f"before {first}": sum(count for year, count in dated.items() if year < first),
        f"after {last}": sum(count for year, count in dated.items() if year > last),
        "without a date": counts.get(None, 0),
    }
    if listed := ", ".join(f"{count:,} {which}" for which, count in left_out.items() if count):
        notes.append(f"Not shown: {listed}.")
    return bar_chart(columns, " ".join(notes), is_timeline=True)


def _span(counts: Mapping[int, int]) -> tuple[int, list[int]]:
    """The finest step at which the chart can hold nearly all works, and the years that it then holds, in order.

    Nearly all, because a few works that are dated 0001 or 2554 would squeeze the others into one column.
    """
    years = sorted(counts)
    before = [0, *accumulate(counts[year] for year in years)]
    runs = (
        (step, bisect_right(years, years[end - 1] - step * _MOST_COLUMNS), end)
        for step in _STEPS
        for end in range(len(years), 0, -1)  # the newest years are the last to go
    )
    step, start, end = next(run for run in runs if before[run[2]] - before[run[1]] >= _LEAST_SHOWN * before[-1])
    return step, years[start:end]
