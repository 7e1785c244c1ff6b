"""Reading the library's own staff and units from the catalogue."""

import json
from collections.abc import Callable, Collection
from typing import Any, Literal, NamedTuple

Kind = Literal["staff", "unit"]

_SELECT = "SELECT ours.page, name, works FROM ours"


class StaffOrUnit(NamedTuple):
    page: str
    name: str
    works: int  # that are ours, with versions counted once


class StaffAndUnits:
    """The institution is a unit too. Lists are from A to Z, with people under their family names."""

    def __init__(self, rows: Callable[..., list[Any]]) -> None:
        self._rows = rows

    def _listed(self, sql: str, *values: object) -> list[StaffOrUnit]:
        return list(map(StaffOrUnit._make, self._rows(sql, *values)))

    def kind_of(self, page: str) -> Kind | None:
        return next((kind for (kind,) in self._rows("SELECT kind FROM ours WHERE page = ?", page)), None)

    def count(self, kind: Kind) -> int:
        return int(self._rows("SELECT count(*) FROM ours WHERE kind = ?", kind)[0][0])

    def institution(self) -> StaffOrUnit | None:
        """None for a publication that was built without one."""
        return next(
            iter(self._listed(f"{_SELECT} WHERE kind = 'unit' AND page NOT IN (SELECT page FROM belongs)")), None
        )

    def units_of(self, page: str) -> list[StaffOrUnit]:
        """A staff member's present units, or a unit's parent."""
        sql = f"{_SELECT} JOIN belongs ON unit = ours.page WHERE belongs.page = ? AND is_direct ORDER BY sort_name, 1"
        return self._listed(sql, page)

    def within(self, unit: str, kind: Kind, *, is_direct: bool = True) -> list[StaffOrUnit]:
        """A unit's present members or the units below it. Unless `is_direct`, with those at every level below."""
        sql = (
            f"{_SELECT} JOIN belongs USING (page) WHERE unit = ? AND kind = ? AND is_direct >= ? ORDER BY sort_name, 1"
        )
        return self._listed(sql, unit, kind, is_direct)

    def pages_with(self, work_iris: Collection[str]) -> dict[str, list[str]]:
        """The staff and units that have any of these works, each with the IRIs of those."""
        sql = """SELECT ours.page, iri FROM ours CROSS JOIN listed USING (page) CROSS JOIN work ON id = work
            WHERE role = kind AND iri IN (SELECT value FROM json_each(?)) ORDER BY 1, 2"""
        found: dict[str, list[str]] = {}
        for page, iri in self._rows(sql, json.dumps(list(work_iris))) if work_iris else ():
            found.setdefault(page, []).append(iri)
        return found

    def staff(self, start: int, count: int) -> list[StaffOrUnit]:
        """Some of the staff, present and former."""
        return self._listed(f"{_SELECT} WHERE kind = 'staff' ORDER BY sort_name, 1 LIMIT ? OFFSET ?", count, start)

    def staff_with_most_works(self, count: int) -> list[StaffOrUnit]:
        """The one with most works first. Those who have a present unit are chosen before the others."""
        chosen = """SELECT page FROM ours WHERE kind = 'staff'
            ORDER BY page IN (SELECT page FROM belongs) DESC, works DESC, page LIMIT ?"""
        return self._listed(f"{_SELECT} WHERE page IN ({chosen}) ORDER BY works DESC, sort_name, 1", count)
