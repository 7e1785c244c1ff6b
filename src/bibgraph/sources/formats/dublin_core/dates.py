"""Which of a record's plain `date` values is the date of publication."""

import re
from collections.abc import Sequence

from bibgraph.model.dates import unpadded

_TIME = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:")
_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_YEAR = re.compile(r"(?<![0-9])[12][0-9]{3}")


def unless_day_of_deposit(issued: str, accessioned: Sequence[str]) -> str:
    """DSpace issues an item that has no date on the day of its accession. Of that day only the year is taken."""
    return issued[:4] if any(time[:10] == issued[:10] for time in accessioned if len(time) >= 10) else issued


def date_of_publication(values: Sequence[str]) -> str | None:
    """Repositories list it among times of deposit, ends of embargoes and words, with nothing to tell them apart.

    Of what may be the day of deposit, only the year is taken, so that it cannot make a publisher's date more exact.
    """
    embargoes = {day for value in values if "embargo" in value.lower() for day in _DAY.findall(value)}
    dated = [value for value in values if _YEAR.search(value) and "embargo" not in value.lower()]
    times = sorted(value for value in dated if _TIME.match(value))
    days = [value for value in dated if not _TIME.match(value) and value not in embargoes]
    days = days if times else [day for day in days if not _is_later_event(day, days)]
    deposited = times[0][:10] if times else None
    if days:
        # A day that is not before the deposit is that of the deposit, or the end of an embargo.
        day = next((day for day in days if not deposited or day < deposited), min(days))
        return day[:4] if day == deposited else day
    # DSpace gives every item two times, of its accession and of its release.
    if not deposited or len(times) == 2:
        return None
    # Digital Commons writes a year or a month as its first midnight.
    return unpadded(deposited) if times[0][14:19] == "00:00" else deposited[:4]


def _is_later_event(day: str, days: Sequence[str]) -> bool:
    """Whether a day is that of accession or release. DSpace gives these twice, and often years after publication."""
    others = [other for other in days if other != day and _YEAR.match(other)]
    if not _DAY.fullmatch(day):
        return False
    if days.count(day) > 1:
        return any(other < day or len(other) < len(day) for other in others)
    return any(other[:4] < day[:4] for other in others)
