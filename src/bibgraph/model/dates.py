"""Dates keep the precision that the source gave: `YYYY`, `YYYY-MM` or `YYYY-MM-DD`."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime

_ISO_DATE = re.compile(r"([0-9]{4})(?:-([0-9]{1,2})(?:-([0-9]{1,2}))?)?(?:[T ][0-9:.+Z-]{4,30})?")
_UTC_TIME = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}T(?:[01][0-9]|2[0-3]):[0-9]{2}:[0-9]{2}Z")


def from_parts(parts: Sequence[int]) -> str | None:
    """The longest possible date that year, month and day begin with."""
    if not parts or not 1 <= parts[0] <= 9999:
        return None
    if len(parts) < 2 or not 1 <= parts[1] <= 12:
        return f"{parts[0]:04}"
    if len(parts) > 2:
        try:
            return date(parts[0], parts[1], parts[2]).isoformat()
        except (ValueError, OverflowError):
            pass
    return f"{parts[0]:04}-{parts[1]:02}"


def iso_parts(text: str) -> list[int]:
    """Year, month and day of an ISO date or time, as far as they are given. Empty for any other text."""
    match = _ISO_DATE.fullmatch(text.strip())
    return [int(part) for part in match.groups() if part] if match else []


def unpadded(value: str) -> str:
    """A date from a source that fills an unknown month or day with 1."""
    return value.removesuffix("-01").removesuffix("-01") if len(value) == 10 else value


def timestamp(text: str) -> str | None:
    """A time in UTC, to the second, or a date if that is all there is. The sources' times without a zone are UTC."""
    try:
        moment = datetime.fromisoformat(text)
        if len(text) <= 10:
            return moment.date().isoformat()
        if _UTC_TIME.fullmatch(text):
            return text
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return None
    return moment.replace(microsecond=0, tzinfo=None).isoformat() + "Z"


def earliest(*values: str | None) -> str | None:
    """The earlier of some dates. Of `2015` and `2015-04`, neither is earlier, and the more exact one is taken."""
    return min((value for value in values if value), key=lambda value: value + "~", default=None)
