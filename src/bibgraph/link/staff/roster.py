"""The staff list and the units, as the linkers use them. Only what linker.py writes of them is ever published."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from bibgraph.corrections.people import name_key
from bibgraph.errors import InputError
from bibgraph.link.authorities import person_address
from bibgraph.model.work import Contributor
from bibgraph.rdf import iris

LAST_YEAR = "9999"  # only an appointment without an end includes it


class Unit(NamedTuple):
    id: str
    name: str  # empty for an institution of which only the ROR id was given
    address: str
    parent: str | None  # its address; None for the institution
    other_names: tuple[str, ...] = ()


class Appointment(NamedTuple):
    """Dates have any precision, and an empty one is open."""

    unit: str | None  # its address
    start: str
    end: str

    def includes(self, date: str | None) -> bool:
        """The year 2020 is within an appointment that began in June 2020."""
        if not date:
            return not self.start and not self.end
        return self.start[: len(date)] <= date and date[: len(self.end)] <= self.end

    def months_from(self, date: str) -> int:
        if self.includes(date):
            return 0
        return min(abs(_months(date) - _months(limit)) for limit in (self.start, self.end) if limit)


def _months(date: str) -> int:
    return 12 * int(date[:4]) + int(date[5:7] or 6)


@dataclass(eq=False)
class Member:
    """One person of the staff list."""

    number: str  # the personnel number, or empty
    line: int
    names: list[Contributor]  # the first is the one to publish
    ids: list[str] = field(default_factory=list)  # as addresses
    appointments: list[Appointment] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.names[0].name or ""

    @property
    def orcid(self) -> str | None:
        """As an address."""
        return next(filter(iris.orcid_at, self.ids), None)

    def is_appointed(self, date: str | None) -> bool:
        return any(appointment.includes(date) for appointment in self.appointments)

    def units_at(self, date: str | None) -> list[str]:
        return sorted({post.unit for post in self.appointments if post.unit and post.includes(date)})

    def nearest_units(self, date: str | None = None) -> list[str]:
        """With no date, those of the latest appointment."""
        distances = [(post.months_from(date or LAST_YEAR), post.unit) for post in self.appointments if post.unit]
        return sorted({unit for months, unit in distances if months == min(distances)[0]})


@dataclass
class Roster:
    units: dict[str, Unit]  # by address, with the institution first
    members: Sequence[Member]  # in an order that the order of the rows does not change
    notices: list[str] = field(default_factory=list)

    @property
    def institution(self) -> Unit:
        return next(iter(self.units.values()))

    def above(self, address: str) -> Iterator[str]:
        """A unit's parent, that one's parent, and so on."""
        while parent := self.units[address].parent:
            yield (address := parent)

    def find(self, text: str) -> int | None:
        """The index in `members` of the person who has this personnel number, public id or name."""
        if len(numbered := self._indexes.get("number " + number_key(text), ())) == 1:
            return min(numbered)
        keys = (person_address(text) or "", "name " + name_key(text))
        found = next((self._indexes[key] for key in keys if key in self._indexes), set())
        if len(found) > 1:
            raise InputError(f"{len(found)} people in the staff list have this name; give the personnel number")
        return min(found, default=None)

    @cached_property
    def _indexes(self) -> dict[str, set[int]]:
        indexes = defaultdict(set)
        for index, member in enumerate(self.members):
            numbers = ["number " + number_key(member.number)] if member.number else []
            for key in (*numbers, *member.ids, *("name " + name_key(person.name or "") for person in member.names)):
                indexes[key].add(index)
        return indexes


def number_key(number: str) -> str:
    """A spreadsheet drops the zeros with which a number begins, and may add a decimal point."""
    return number.casefold().removesuffix(".0").lstrip("0") or "0"
