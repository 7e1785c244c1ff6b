"""Charts as lists of bars. The templates draw them with CSS, so they need no script and read aloud as text."""

from collections import Counter, deque
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from bibgraph.web.page import Link

MOST_BARS = 20
_MOST_COLUMNS = 80
_OUTLIERS = 0.05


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
    years = _without_outliers({year: count for year, count in counts.items() if year is not None})
    if not years:
        return None
    first, last = years[0], years[-1]
    step = next(s for s in (1, 2, 5, 10, 20, 50, 100, 1000) if (last - first) // s < _MOST_COLUMNS)
    sums: Counter[int] = Counter()
    for year in years:
        sums[year - year % step] += counts[year]
    columns = (
        (Link(str(start) if step == 1 else f"{max(start, first)}–{min(start + step - 1, last)}"), sums[start])
        for start in range(min(sums), last + 1, step)
    )
    notes = [f"Each column spans {step} years."] * (step > 1)
    left_out = {
        f"before {first}": sum(count for year, count in counts.items() if year is not None and year < first),
        f"after {last}": sum(count for year, count in counts.items() if year is not None and year > last),
        "without a date": counts.get(None, 0),
    }
    if listed := ", ".join(f"{count:,} {which}" for which, count in left_out.items() if count):
        notes.append(f"Not shown: {listed}.")
    return bar_chart(columns, " ".join(notes), is_timeline=True)


def _without_outliers(counts: Mapping[int, int]) -> list[int]:
    """The years to draw, in order. One work that is dated 0001 would otherwise squeeze all others into one column."""
    years, spare = deque(sorted(counts)), sum(counts.values()) * _OUTLIERS
    while years and years[-1] - years[0] >= _MOST_COLUMNS:
        end = -1 if years[-1] - years[-2] > years[1] - years[0] else 0
        if (spare := spare - counts[years[end]]) < 0:
            break
        del years[end]
    return list(years)
