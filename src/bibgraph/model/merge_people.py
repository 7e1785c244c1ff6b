"""Uniting the contributors of two records. The better record decides who they are, and the other adds to each."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence, Set
from urllib.parse import urlsplit

from msgspec.structs import replace

from bibgraph.model.merge_organizations import united_places
from bibgraph.model.name_matching import can_be_one_person, family_name, name_parts
from bibgraph.model.names import full_name, is_initials
from bibgraph.model.text import fold
from bibgraph.model.work import ROLES, Contributor

People = Sequence[Contributor]

# Where the positions differ, a person is found by a value that only one person of each list has.
_KEYS: tuple[Callable[[Contributor], str | None], ...] = (
    lambda person: person.orcid,
    lambda person: " ".join(sorted(fold(person.name or "").split())),
    family_name,
    lambda person: f"{family_name(person)} {fold(person.given or person.name or '')[:1]}",
)


def united_people(own: People, others: People, *, is_cut_short: bool) -> tuple[tuple[Contributor, ...], bool]:
    """The contributors, and whether any of `others` was passed over.

    Someone from `others` is added only if `own` has nobody in that role, or if its list of authors is incomplete.
    """
    pairs = paired(own, others)
    if whole := _with_all_authors(own, others, pairs):
        own, pairs, is_cut_short = whole, paired(whole, others), False
    # An id that the better record gives to one person is not given to a second one.
    taken = {found for person in own for found in ids_of(person)}
    united = [
        _enriched(person, without_ids(others[pairs[at]], taken.difference(ids_of(person)))) if at in pairs else person
        for at, person in enumerate(own)
    ]
    open_roles = set(ROLES) - {person.role for person in own} | ({"author"} if is_cut_short else set())
    matched = set(pairs.values())
    # OpenAlex lists a book's editors as its authors, so a role is new only if someone in it is.
    new_roles = open_roles & {person.role for at, person in enumerate(others) if at not in matched}
    in_role = {pairs[at] for at in pairs if own[at].role == others[pairs[at]].role}
    added = [person for at, person in enumerate(others) if person.role in new_roles and at not in in_role]
    if is_cut_short and "author" in new_roles:
        # The authors that a cut list does name keep their places, even if they are spelt otherwise.
        named = sum(person.role == "author" for person in own)
        rest = [at for at, person in enumerate(others) if person.role == "author"][named:]
        added = [person for person in added if person.role != "author"] + [
            others[at] for at in rest if at not in in_role
        ]
    passed_over = any(at not in matched and person.role not in new_roles for at, person in enumerate(others))
    if added:
        united = sorted([*united, *added], key=lambda person: ROLES.index(person.role))
    return tuple(united), passed_over


def ids_of(person: Contributor) -> tuple[str, ...]:
    """The ORCID and the addresses of profiles."""
    return (person.orcid, *person.same_as) if person.orcid else person.same_as


def without_ids(person: Contributor, ids: Set[str]) -> Contributor:
    if ids.isdisjoint(ids_of(person)):
        return person
    if person.orcid in ids:
        person = replace(person, orcid=None, orcid_authenticated=None)
    person = replace(person, same_as=tuple(profile for profile in person.same_as if profile not in ids))
    return person if ids_of(person) else replace(person, asserted_by=None)


def _with_all_authors(own: People, others: People, pairs: dict[int, int]) -> People | None:
    """`own` with the authors that it lacks, if `others` has all of its authors and more. Else None."""
    found = {pairs.get(at): person for at, person in enumerate(own) if person.role == "author"}
    theirs = {at: person for at, person in enumerate(others) if person.role == "author"}
    if not found or not found.keys() < theirs.keys():
        return None
    # OpenAlex can list a person twice, or a book's editors among its authors.
    namesakes = defaultdict(list)
    for person in own:
        namesakes[family_name(person)].append(person)
    rest = [person for at, person in theirs.items() if at not in found]
    if any(not new.name or any(_fit(new, known) for known in namesakes[family_name(new)]) for new in rest):
        return None
    return [*(found.get(at, person) for at, person in theirs.items()), *(p for p in own if p.role != "author")]


def paired(own: People, others: People) -> dict[int, int]:
    """For each person of `own` who is also in `others`, the index there."""
    pairs: dict[int, int] = {}
    for role in ROLES:
        here, there = ([at for at, person in enumerate(people) if person.role == role] for people in (own, others))
        pairs |= {at: other for at, other in zip(here, there, strict=False) if _fit(own[at], others[other])}
    for key in _KEYS:
        taken = set(pairs.values())
        if len(pairs) == len(own) or len(taken) == len(others):
            break
        free = _alone(others, key, set(range(len(others))) - taken)
        for value, at in _alone(own, key, set(range(len(own))) - pairs.keys()).items():
            if value in free and (value == own[at].orcid or _fit(own[at], others[free[value]])):
                pairs[at] = free[value]
    return pairs


def _alone(people: People, key: Callable[[Contributor], str | None], among: set[int]) -> dict[str, int]:
    found = defaultdict(list)
    for at in sorted(among):
        found[key(people[at])].append(at)
    return {value: places[0] for value, places in found.items() if value and len(places) == 1}


def _fit(one: Contributor, other: Contributor) -> bool:
    if not one.name or not other.name:
        return bool(one.orcid) and one.orcid == other.orcid
    return can_be_one_person(one, other)


def _spelt_out(own: Contributor, other: Contributor) -> str | None:
    """The other's given names, if `own` has only their initials."""
    if not own.given or not own.family or not other.name or not all(map(is_initials, own.given.split())):
        return None
    # OpenAlex does not split a name.
    given = other.given or other.name[: -len(own.family)].strip()
    if fold(f"{given} {own.family}") != fold(other.name) or all(map(is_initials, given.split())):
        return None
    initials = "".join(word if is_initials(word) else word[:1] for word in re.split("[ .\u2010-]+", given))
    return given if fold(initials).replace(" ", "").startswith(fold(own.given).replace(" ", "")) else None


def _enriched(own: Contributor, other: Contributor) -> Contributor:
    if not own.name:
        own = replace(own, name=other.name, given=other.given, family=other.family, suffix=other.suffix)
    elif other.suffix and own.family and not name_parts(own).suffix:
        own = replace(own, suffix=other.suffix)
    if given := _spelt_out(own, other):
        own = replace(own, name=full_name(given, own.family), given=given)
    if other.orcid and not own.orcid:
        own = replace(
            own, orcid=other.orcid, orcid_authenticated=other.orcid_authenticated, asserted_by=other.asserted_by
        )
    # A profile that came with another ORCID is another person's.
    sites = {urlsplit(profile).netloc for profile in own.same_as}
    added = [profile for profile in other.same_as if urlsplit(profile).netloc not in sites]
    if added and other.orcid in (None, own.orcid):
        by = own.asserted_by if own.orcid else other.asserted_by or own.asserted_by
        own = replace(own, same_as=(*own.same_as, *added), asserted_by=by)
    if other.is_corresponding:
        own = replace(own, is_corresponding=True)
    if not other.affiliations:
        return own
    texts = (*own.affiliation_texts, *other.affiliation_texts)
    places, texts = united_places(own.affiliations, other.affiliations, texts)
    return replace(own, affiliations=places, affiliation_texts=texts)
