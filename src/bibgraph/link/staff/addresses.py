"""The node of each member of staff. An address is made from the name, and is never given to a second person.

Who has had each address is noted in the private folder. Without that note, the last publication says it by the works.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Set
from contextlib import suppress
from functools import cached_property
from itertools import count
from pathlib import Path

import msgspec
from anyascii import anyascii

from bibgraph.errors import InputError
from bibgraph.link.staff.roster import Member, number_key
from bibgraph.model.text import fold
from bibgraph.publication.folder import Publication
from bibgraph.publication.layout import LINKS, private_folder
from bibgraph.rdf import iris

HOLDERS = "addresses.json"

_ADDRESS = re.compile(rb"<(person/staff/[^<>]+)>")


class StaffAddresses:
    def __init__(self, output: Path, last: Publication | None, has_gone: Callable[[str], object]) -> None:
        """`has_gone` says whether moved.ttl has an address."""
        self._last, self._has_gone, self._path = last, has_gone, private_folder(output) / HOLDERS
        self._before: dict[str, str] = {}  # personnel numbers, by address
        self._now: dict[str, str] = {}
        self._assigned: dict[str, str] = {}  # addresses, by personnel number
        try:
            self._before = msgspec.json.decode(self._path.read_bytes(), type=dict[str, str])
        except FileNotFoundError:
            pass
        except (OSError, msgspec.DecodeError):
            raise InputError(f"{self._path} cannot be read; restore it, or delete it and build again") from None

    def assign(self, pages: Mapping[Member, Set[str]]) -> dict[Member, str]:
        """`pages` has the works of each member who has any. Nobody else's name has a part in an address."""
        self._now = {}
        found = {member: member.orcid for member in pages if member.orcid}
        namesakes = defaultdict(list)
        for member in sorted(pages.keys() - found.keys(), key=lambda member: (min(pages[member]), member.line)):
            namesakes[fold(anyascii(member.name)).replace(" ", "-")].append(member)
        for name in sorted(namesakes):
            waiting = namesakes[name]
            for number in count(1):
                address = iris.staff_page(name if number == 1 else f"{name}-{number}") + "#id"
                if address not in self._now and (holder := self._holder(address, waiting, pages)):
                    found[holder], self._now[address] = address, _key(holder)
                    waiting.remove(holder)
                if not waiting:
                    break
        self._assigned = {_key(member): address for member, address in found.items()}
        return found

    def successors(self) -> dict[str, str]:
        """For each address that has gone, that which its holder has now. Empty if they have none."""
        gone = self._before.keys() - self._now.keys()
        return {address: self._assigned.get(self._before[address], "") for address in gone}

    def _holder(self, address: str, waiting: list[Member], pages: Mapping[Member, Set[str]]) -> Member | None:
        """Who of these namesakes gets the address, if anyone does."""
        if (noted := self._before.get(address)) and any(member.number for member in waiting):
            return next((member for member in waiting if _key(member) == noted), None)
        if had := self._last_works.get(address):
            best = max(waiting, key=lambda member: len(had & pages[member]))
            return best if had & pages[best] else None
        return None if self._has_gone(address) else waiting[0]

    @cached_property
    def _last_works(self) -> Mapping[str, set[str]]:
        found = defaultdict(set)
        with suppress(InputError):
            for block in self._last.blocks(LINKS) if self._last else ():
                for address in _ADDRESS.findall(block.text) if block.is_work else ():
                    found[address.decode()].add(block.page)
        return found

    def encoded(self) -> bytes:
        holders = self._before | {address: number for address, number in self._now.items() if number}
        return msgspec.json.format(msgspec.json.encode(holders, order="sorted")) + b"\n"


def _key(member: Member) -> str:
    return number_key(member.number) if member.number else ""
