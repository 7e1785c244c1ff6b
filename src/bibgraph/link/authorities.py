"""What authorities.csv says that each string or identifier stands for."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote

from bibgraph.model import identifiers
from bibgraph.model.problem import Place, Problem, problem_at
from bibgraph.rdf import iris

COLUMNS = ("kind", "text", "target", "note", "name")
ORGANISATION, VENUE, PERSON = "organisation", "venue", "person"
STAFF = "staff:"
"""Begins the target that stands for a member of staff until they have an address. Their place in the list follows."""
NOT, UNKNOWN = "not ", "unknown"
"""The targets that turn down a suggestion, and that say that nothing better is known. Neither forbids another link."""


class Authority(NamedTuple):
    """All that the file says of one text."""

    place: Place
    text: str
    targets: tuple[str, ...]  # addresses, relative to the base if they are below it; empty for `none`


@dataclass
class Authorities:
    rows: dict[tuple[str, str], Authority] = field(default_factory=dict)  # by kind, and key or address
    names: dict[str, str] = field(default_factory=dict)  # of targets
    refused: dict[tuple[str, str], set[str]] = field(default_factory=dict)  # what `not` rows name; empty for `unknown`
    unfilled: list[Place] = field(default_factory=list)
    _used: set[tuple[str, str]] = field(default_factory=set)

    def targets(self, kind: str, key: str) -> tuple[str, ...] | None:
        """The targets of a folded name or an address. Empty if it must not be linked, and None if no row has it."""
        if (kind, key) not in self.rows:
            return None
        self._used.add((kind, key))
        return self.rows[kind, key].targets

    def refuses(self, kind: str, key: str, target: str) -> bool:
        return target in self.refused.get((kind, key), ())

    def has_turned_down(self, kind: str, key: str, candidates: Iterable[str]) -> bool:
        """Whether the library has seen this text, and wants none of these candidates."""
        return (kind, key) in self.refused and self.refused[kind, key].issuperset(candidates)

    def final(self, kind: str, address: str) -> str:
        """Follows the rows from one identifier to the next, and gives the last."""
        while targets := self.targets(kind, address):
            address = targets[0]
        return address

    def forget(self, is_hidden: Callable[[str], bool]) -> None:
        """Turn the rows about hidden people into `none`, and keep them out of the warnings.

        `is_hidden` is asked about names and addresses.
        """
        people = {key: row for (kind, key), row in self.rows.items() if kind == PERSON}
        hidden = {address for address, name in self.names.items() if is_hidden(name)}
        hidden.update(target for row in people.values() if is_hidden(row.text) for target in row.targets)
        for key, row in people.items():
            if is_hidden(row.text) or any(target in hidden or is_hidden(target) for target in row.targets):
                self.rows[PERSON, key] = row._replace(targets=())
                self._used.add((PERSON, key))

    def idle(self, has_staff: bool = False) -> Iterator[Problem]:
        """The rows that did nothing, once the linkers have run. A member of staff who has no work is not named."""
        if self.unfilled:
            message = f"rows without a target do nothing ({len(self.unfilled):,}); to forbid a link, write none"
            yield problem_at(self.unfilled[0], "warning", "unfilled-authority", message)
        for (kind, key), row in self.rows.items():
            if (kind, key) not in self._used:
                message = f"no {kind} without an id has this name here; the row does nothing"
                if "/" in key:
                    message = f"no {kind} here has this id; the row does nothing"
                text = "" if has_staff and kind == PERSON else row.text
                yield problem_at(row.place, "warning", "unmatched-authority", message, value=text)


def person_address(text: str) -> str | None:
    """From an ORCID, an OpenAlex author id, a ResearcherID or `scopus:ID`, however it is spelt."""
    if orcid := identifiers.orcid(text):
        return iris.ORCID + orcid
    found = identifiers.openalex(text) or ""
    return iris.OPENALEX + found if found.startswith("A") else iris.person_address(identifiers.profile(text) or "")


def as_typed(address: str) -> str:
    """An address as the target column has it."""
    if not address.endswith("/#id"):
        return address
    _, scheme, value, _ = address.split("/")
    value = unquote(value.replace("~", "%"))
    return f"{scheme}:{value}" if scheme in ("local", "scopus") else value.upper()
