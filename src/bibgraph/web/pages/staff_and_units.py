"""The library's own staff and units: their directories, and what the home page and a unit's page show of them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from bibgraph.catalogue.lookup import PER_PAGE, Catalogue
from bibgraph.catalogue.staff import StaffOrUnit
from bibgraph.errors import counted
from bibgraph.web.pages.page import Page, PageLink, PageRequest, inside

STAFF, UNITS = "person/staff/", "org/local/"
"""The paths of the two directories."""

_MOST_MEMBERS = 500
_PEOPLE_AT_HOME, _UNITS_AT_HOME = 12, 24

Row = tuple[PageLink, PageLink]  # a name and its count


class Branch(NamedTuple):
    """A unit with those below it."""

    row: Row
    below: list["Branch"]


def rows_of(found: Iterable[StaffOrUnit], notes: Mapping[str, str] = {}) -> list[Row]:
    """A count leads to its list, which is the first on the page. With none, there may be works from elsewhere."""
    rows = []
    for page, name, works in found:
        count = PageLink(counted(works, "work"), inside(f"{page}#works")) if works else PageLink("none from here")
        rows.append((PageLink(name, inside(page), note=notes.get(page, "")), count))
    return rows


def _told_apart(staff: Sequence[StaffOrUnit], catalogue: Catalogue) -> list[Row]:
    """Those who have a namesake get their units, and then what tells them apart in the directory of people."""
    notes = catalogue.namesake_notes(one.page for one in staff)
    for page, note in notes.items():
        notes[page] = ", ".join([*(unit.name for unit in catalogue.ours.units_of(page)), note])
    return rows_of(staff, notes)


def _branches(unit: StaffOrUnit, levels: int, catalogue: Catalogue) -> Branch:
    below = catalogue.ours.within(unit.page, "unit") if levels else []
    return Branch(rows_of([unit])[0], [_branches(one, levels - 1, catalogue) for one in below])


def _size(branch: Branch) -> int:
    return 1 + sum(map(_size, branch.below))


def units_page(request: PageRequest) -> Page | None:
    catalogue = request.catalogue
    if not (institution := catalogue.ours.institution()):
        return None
    total = catalogue.ours.count("unit")
    about = "A unit has the works of the units below it. A preprint and its article count once."
    values = {"about": about, "total": total - 1, "tree": _branches(institution, total, catalogue)}
    return Page(UNITS, "list", "Units", values)


def staff_page(request: PageRequest) -> Page:
    ours, number = request.catalogue.ours, request.number
    total = ours.count("staff")
    about = "Present and former staff, each with the works that they wrote here. A preprint and its article count once."
    rows = _told_apart(ours.staff((number - 1) * PER_PAGE, PER_PAGE), request.catalogue)
    return Page(STAFF, "list", "Staff", {"about": about, "total": total, "rows": rows}, number=number, listed=total)


def for_home_page(catalogue: Catalogue) -> dict[str, object]:
    """The units are shown two levels deep if there is room, and else one."""
    ours = catalogue.ours
    if not (institution := ours.institution()):
        return {}
    tree = _branches(institution, 2, catalogue)
    return {
        "tree": tree if _size(tree) <= _UNITS_AT_HOME else _branches(institution, 1, catalogue),
        "unit_count": ours.count("unit") - 1,
        "people": _told_apart(ours.staff_with_most_works(_PEOPLE_AT_HOME), catalogue),
        "staff_count": ours.count("staff"),
    }


def for_unit_page(path: str, catalogue: Catalogue) -> dict[str, object]:
    """A large unit lists only its own members, and leaves the others to the units below."""
    everyone = catalogue.ours.within(path, "staff", is_direct=False)
    members = everyone if len(everyone) <= _MOST_MEMBERS else catalogue.ours.within(path, "staff")
    return {
        "units_below": rows_of(catalogue.ours.within(path, "unit")),
        "members": rows_of(members),
        "members_below": len(everyone) - len(members),
    }
