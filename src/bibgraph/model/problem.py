"""Something that a person should look at, and where it is."""

from dataclasses import dataclass
from typing import NamedTuple

from bibgraph.errors import shortened

SERIOUS = ("error", "violation")
"""The severities that set a record aside."""
SEVERITIES = (*SERIOUS, "warning", "info")


class Place(NamedTuple):
    """Where a record stands. The item counts from 1, and is given for the items of a list."""

    file: str
    line: int | None = None
    item: int | None = None

    def __str__(self) -> str:
        return self.file + (f":{self.line}" if self.line else "") + (f" item {self.item}" if self.item else "")


@dataclass(frozen=True, slots=True, kw_only=True)
class Problem:
    """One row of problems.csv."""

    severity: str
    """`error` (unreadable) and `violation` (breaks a shape) set a record aside; `warning` and `info` do not."""
    file: str = ""
    line: int | None = None
    index: int | None = None
    work: str = ""
    field: str = ""
    value: str = ""
    message: str
    kind: str

    def __str__(self) -> str:
        place = str(Place(self.file, self.line, self.index))
        return ": ".join(part for part in (place, self.work, self.field, self.message) if part)


def problem_at(
    place: Place, severity: str, kind: str, message: str, *, work: str = "", field: str = "", value: str = ""
) -> Problem:
    file, line, index = place
    return Problem(
        severity=severity,
        file=file,
        line=line,
        index=index,
        work=work,
        field=field,
        value=shortened(value),
        message=message,
        kind=kind,
    )
