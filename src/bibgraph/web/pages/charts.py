"""Charts as lists of bars. The templates draw them with CSS, so they need no script and read aloud as text."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from bibgraph.web.pages.page import PageLink, explore_link

Years = Mapping[int | None, int]

MOST_BARS = 20
_MOST_COLUMNS = 80
_STEPS = (1, 2, 5, 10, 20, 50, 100, 1000)
_LEAST_SHOWN = 0.95


class ChartBar(NamedTuple):
    label: PageLink
    value: float
    percent: float  # of the whole width
    href: str = ""  # to the works that it counts
    rest: PageLink | None = None  # to those that it leaves
    whole: int = 0  # on a timeline of shares, what the value is a part of

    @property
    def figure(self) -> str:
        return f"{self.value:,} of {self.whole:,}" if self.whole else f"{self.value:,}"


class Chart(NamedTuple):
    is_timeline: bool
    bars: list[ChartBar]
    note: str = ""
    left_out: Sequence[PageLink] = ()

    @property
    def peak(self) -> float:
        return max(bar.whole or bar.value for bar in self.bars)

    @property
    def longest_text(self) -> int:
        """In characters. It sets the width of a timeline's columns on a phone."""
        return max(len(text) for bar in self.bars for text in (bar.label.text, bar.figure))


def bar_chart(values: Iterable[tuple[PageLink, float, str]], note: str = "") -> Chart | None:
    """Each label has its value, and the address of what that counts. The longest bar has the whole width."""
    rows = list(values)
    top = max((value for _, value, _ in rows), default=0)
    if top <= 0:
        return None
    return Chart(
        False, [ChartBar(label, value, round(100 * value / top, 1), href) for label, value, href in rows], note
    )


def timeline(counts: Years, filters: Mapping[str, str] | None = None, parts: Years | None = None) -> Chart | None:
    """Years without works keep their place. A long span is drawn in steps of several years.

    `filters` give the counted works on Explore. Without them, the columns lead nowhere.
    With `parts`, a column is filled only as far as that part of its count, and `filters` give the part.
    """
    dated = {year: count for year, count in counts.items() if year is not None}
    if not dated:
        return None
    step, years = _span(dated)
    first, last, values = years[0], years[-1], counts if parts is None else parts

    def address(year: str | int | None) -> str:
        return "" if filters is None else explore_link(**filters, year=year)

    def works_of(chosen: list[int]) -> tuple[int, str]:
        if not chosen:
            return 0, ""
        span = f"{chosen[0]}-{chosen[-1]}" if len(chosen) > 1 else chosen[0]
        return sum(values[year] for year in chosen), address(span)

    steps: defaultdict[int, list[int]] = defaultdict(list)
    for year in years:
        steps[year - year % step].append(year)
    totals = {start: sum(dated[year] for year in chosen) for start, chosen in steps.items()}
    if not (peak := max(totals.values())):
        return None
    columns = []
    for start in range(min(steps), last + 1, step):
        label = str(start) if step == 1 else f"{max(start, first)}–{min(start + step - 1, last)}"
        (value, href), total = works_of(steps[start]), totals.get(start, 0)
        whole = 0 if parts is None else total
        columns.append(
            ChartBar(PageLink(label), value, round(100 * total / peak, 1), href if value else "", whole=whole)
        )
    others = {
        f"before {first}": works_of([year for year in sorted(dated) if year < first]),
        f"after {last}": works_of([year for year in sorted(dated) if year > last]),
        "without a date": (values.get(None, 0), address(None)),
    }
    left_out = [PageLink(f"{count:,} {which}", href) for which, (count, href) in others.items() if count]
    return Chart(True, columns, f"Each column spans {step} years." if step > 1 else "", left_out)


def newest_year(counts: Years) -> int:
    """The last year on the timeline, which a few far-off dates do not move."""
    dated = {year: count for year, count in counts.items() if year is not None}
    return _span(dated)[1][-1] if dated else 0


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
