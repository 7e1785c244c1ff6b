"""The rows of corrections.csv that are about the staff: claim, reject and hide."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from bibgraph.corrections.hidden_people import HiddenPeople, name_of
from bibgraph.corrections.people import by_new_names
from bibgraph.corrections.row import CLAIMS, Correction
from bibgraph.errors import InputError
from bibgraph.link.staff.roster import Member, Roster
from bibgraph.model.work import Contributor
from bibgraph.rdf import iris


def with_staff(corrections: Sequence[Correction], roster: Roster | None) -> list[Correction]:
    """Each claim and reject row gets its member, and each hide row the other names and ids that the list has."""
    hiding = [row for row in corrections if row.action == "hide"]
    hidden = HiddenPeople(hiding)
    theirs: dict[int, list[Member]] = {}
    for member in roster.members if roster and hidden else ():
        for number in {number for person in _as_contributors(member) for number in hidden.surely(person)}:
            theirs.setdefault(number, []).append(member)
    widened = {id(hiding[number]): _hiding(hiding[number], members) for number, members in theirs.items()}
    return [_with_member(row, roster) if row.action in CLAIMS else widened.get(id(row), row) for row in corrections]


def _with_member(row: Correction, roster: Roster | None) -> Correction:
    try:
        index = roster.find(row.values["staff"]) if roster else None
    except InputError as error:
        raise InputError(f"{row.place}: {error}") from None
    ids = roster.members[index].ids if roster and index is not None else []
    return replace(row, values={"member": index, "ids": ids})


def _hiding(row: Correction, members: Sequence[Member]) -> Correction:
    """Of two namesakes in the list, the row does not say which it means, so it stays as it is."""
    if len(members) > 1:
        return row
    person, listed = row.values["person"], list(_as_contributors(members[0]))
    names = tuple(dict.fromkeys((*person.names, *map(name_of, listed))))
    widened = person._replace(names=names, orcid=person.orcid or listed[0].orcid, profiles=listed[0].same_as)
    return replace(row, values={"person": widened})


def _as_contributors(member: Member) -> Iterator[Contributor]:
    profiles = tuple(filter(None, map(iris.profile_at, member.ids)))
    return (replace(name, orcid=iris.orcid_at(member.orcid or ""), same_as=profiles) for name in member.names)


def hidden_members(roster: Roster, hidden: HiddenPeople) -> set[int]:
    """The indexes of the members whom no byline may lead to, whatever its spelling."""
    members = enumerate(roster.members if hidden else ())
    return {index for index, member in members if any(map(hidden.surely, _as_contributors(member)))}


def claims_by_page(by_identity: Mapping[str, Sequence[Correction]]) -> dict[str, list[Correction]]:
    found = {work: [row for row in by_new_names(rows) if row.action in CLAIMS] for work, rows in by_identity.items()}
    return {iris.work_page(work): rows for work, rows in found.items() if rows}
