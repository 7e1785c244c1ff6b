"""Corrections of a work's contributors: their names, ORCIDs and affiliations, and who is listed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

from msgspec.structs import replace

from bibgraph.corrections.row import Correction, Unmatched
from bibgraph.model.text import fold
from bibgraph.model.work import ROLES, Contributor, Organization
from bibgraph.rdf.iris import ORCID, person_address

People = tuple[Contributor, ...]

_WITH_POSITION = re.compile(r"(.*\S) ?#([0-9]{1,6})")


class Listed(NamedTuple):
    """A contributor, as far as a row can name one."""

    name: str
    role: str
    position: int


def name_key(name: str) -> str:
    """`Tester, Ann` is `Ann Tester`. Without a comma the order counts: Li Wei is not Wei Li."""
    family, comma, given = name.partition(",")
    return fold(f"{given} {family}" if comma else name)


def name_and_position(text: str) -> tuple[str, int | None]:
    """Of `Ann Tester #3`."""
    numbered = _WITH_POSITION.fullmatch(text)
    return (numbered[1], int(numbered[2])) if numbered else (text, None)


def by_new_names(rows: Sequence[Correction]) -> list[Correction]:
    """The rows, where those that call a renamed person by the old name now have the new one."""
    renamed = {}
    for row in rows:
        if row.field == "name":
            position = name_and_position(row.author)[1]
            renamed[name_key(row.author)] = row.values["name"] + (f" #{position}" if position else "")
    return [
        row if row.field == "name" else replace(row, author=renamed.get(name_key(row.author), row.author))
        for row in rows
    ]


def in_order(rows: Sequence[Correction]) -> list[Correction]:
    """Names first, and the list itself last, so that a row's position counts in the list that the sources give."""
    added = {name_key(row.values["contributors"][0].name) for row in rows if "contributors" in row.values}

    def step(row: Correction) -> tuple[int, float, int]:
        if row.field in ROLES and row.action == "remove":
            return 2, -(name_and_position(row.author)[1] or 0), 0
        if row.field in ROLES:
            return 3, row.values["position"] or float("inf"), row.place.line or 0
        return (0 if row.field == "name" else 4 if name_key(row.author) in added else 1), 0, 0

    return sorted(rows, key=step)


def changed(people: People, row: Correction) -> People:
    if row.field in ROLES and row.action == "add":
        return _with_added(people, row.values["contributors"][0], row.values["position"])
    listed = listed_people(people)
    if row.field == "name" and not _named(listed, row.author) and _named(listed, row.values["name"]):
        return people
    found = one_person(listed, row.author, row.field if row.field in ROLES else None)
    if row.field in ROLES:
        return tuple(person for at, person in enumerate(people) if at not in found)
    return tuple(_with_values(person, row) if at in found else person for at, person in enumerate(people))


def without_ids(people: People, row: Correction) -> People:
    """An author whom a row rejects loses the ids of that member of staff, which would still lead to them."""
    try:
        found, ids = one_person(listed_people(people), row.author), row.values.get("ids", ())
    except Unmatched:
        return people

    def without(person: Contributor) -> Contributor:
        person = _with_orcid(person, None) if f"{ORCID}{person.orcid}" in ids else person
        return replace(person, same_as=tuple(one for one in person.same_as if person_address(one) not in ids))

    return tuple(without(person) if at in found else person for at, person in enumerate(people))


def one_person(listed: Sequence[Listed], text: str, role: str | None = None) -> list[int]:
    """The indexes of the contributor whom a row names. One person can be both an author and an editor of a work."""
    if not (found := _named(listed, text, role)):
        names = "; ".join(person.name for person in listed[:8]) or "none"
        raise Unmatched(f"no contributor has this name; the first are: {names}")
    if len({listed[at].role for at in found}) < len(found):
        example = f"{name_and_position(text)[0]} #{min(listed[at].position for at in found)}"
        raise Unmatched(f"{len(found)} contributors have this name; add the position, as {example}")
    return found


def _named(listed: Sequence[Listed], text: str, role: str | None = None) -> list[int]:
    """The name must be the whole name, so that a row cannot land on someone else."""
    name, position = name_and_position(text)
    wanted = name_key(name)
    return [
        at
        for at, person in enumerate(listed)
        if position in (None, person.position) and role in (None, person.role) and name_key(person.name) == wanted
    ]


def listed_people(people: Iterable[Contributor]) -> list[Listed]:
    positions = defaultdict[str, Iterator[int]](lambda: count(1))
    return [Listed(person.name or "", person.role, next(positions[person.role])) for person in people]


def _with_added(people: People, person: Contributor, position: int | None) -> People:
    if _named(listed_people(people), f"{person.name} #{position}" if position else person.name or "", person.role):
        return people
    in_role = [other for other in people if other.role == person.role]
    in_role.insert(position - 1 if position else len(in_role), person)
    others = [other for other in people if other.role != person.role]
    return tuple(sorted([*in_role, *others], key=lambda other: ROLES.index(other.role)))


def _with_values(person: Contributor, row: Correction) -> Contributor:
    values: dict[str, Any] = row.values
    if row.field == "name":
        return replace(person, **values)
    if row.field == "orcid":
        return _with_orcid(person, values["orcid"])
    places: tuple[Organization, ...] = values["affiliations"]
    if row.action == "add":
        return person if _has(person, places[0]) else _with_place(person, places[0])
    if row.action == "remove":
        return _without_place(person, places[0])
    if len(places) == len(person.affiliations) and all(_has(person, place) for place in places):
        return person
    texts = tuple(place.name for place in places if place.name and place.ror)
    return replace(person, affiliations=places, affiliation_texts=texts)


def _with_orcid(person: Contributor, orcid: str | None) -> Contributor:
    if orcid == person.orcid:
        return person
    # A profile that came with another ORCID is another person's.
    same_as = () if person.orcid else person.same_as
    asserted_by = "corrections" if orcid else None
    return replace(person, orcid=orcid, orcid_authenticated=None, same_as=same_as, asserted_by=asserted_by)


def _has(person: Contributor, place: Organization) -> bool:
    return any(place in (known, Organization(None, known.ror)) for known in person.affiliations)


def _with_place(person: Contributor, place: Organization) -> Contributor:
    texts = (*person.affiliation_texts, *([place.name] if place.name and place.ror else ()))
    return replace(person, affiliations=(*person.affiliations, place), affiliation_texts=texts)


def _without_place(person: Contributor, place: Organization) -> Contributor:
    name = fold(place.name or "")
    kept = tuple(
        known
        for known in person.affiliations
        if (known.ror != place.ror if place.ror else fold(known.name or "") != name)
    )
    if kept == person.affiliations:
        raise Unmatched("the contributor has no such affiliation")
    gone = [fold(known.name) for known in person.affiliations if known not in kept and known.name]
    texts = [text for text in person.affiliation_texts if not any(words in fold(text) for words in gone)]
    has_ror = any(known.ror for known in kept)
    return replace(person, affiliations=kept, affiliation_texts=tuple(texts) if has_ror else ())
