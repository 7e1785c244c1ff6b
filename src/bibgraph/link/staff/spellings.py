"""The names under which members publish, where the collection shows that they are not the names in the list."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from bibgraph.link.staff.names import ENOUGH, FAMILY_FIRST, Fit, Name

# A family name can change altogether, by marriage or because a passport has a father's name in its place. A given name
# identifies a person only where it is rare, which only a large collection can show.
_LEAST_NAMES = 2000
_LEAST_WORKS = 5
_SHORTEST_GIVEN = 5
_NEARLY_ALL = 0.8
_LEARNT, _SUGGESTED = 2, 6  # the points that such a name costs


class Spelling(NamedTuple):
    member: int
    name: Name
    cost: int
    reason: str


def swapped_names(
    at_home: Mapping[Name, Counter[str]], fits: Callable[[Name], Mapping[int, Fit]]
) -> Iterator[Spelling]:
    """Where the list has the family name for the given name, X. Liu is its Liu Xu.

    `at_home` has the bylines of each name, by their affiliations.
    """
    swapped, straight = defaultdict[int, Counter[Name]](Counter), Counter[int]()
    for name, counts in at_home.items():
        found = fits(name)
        for member, fit in found.items():
            if fit.points >= ENOUGH and FAMILY_FIRST not in fit.reason:
                straight[member] += counts.total()
            elif fit.points > ENOUGH and len(found) == 1 and min(map(len, name.given[:1] + name.family)) > 1:
                swapped[member][name] += counts.total()
    for member, names in swapped.items():
        for name in names if names.total() > straight[member] else ():
            yield Spelling(member, name, _LEARNT, FAMILY_FIRST)


def other_family_names(
    listed: Sequence[Name],
    at_home: Mapping[Name, Counter[str]],
    everywhere: Sequence[tuple[str, str, int]],
    fits: Callable[[Name], Mapping[int, Fit]],
    is_in_unit: Callable[[str, int], bool],
) -> Iterator[Spelling]:
    """A member with few works or none, and someone in their unit with many, who alone shares their given name.

    `everywhere` has the given names, the last word and the number of bylines of each name in the collection.
    """
    holders = defaultdict(list)
    for member, name in enumerate(listed):
        holders[name.given[0] if name.given else ""].append(member)
    bearers, families = Counter[str](), Counter[tuple[str, str]]()
    for given, last_word, count in everywhere:
        bearers[given.partition(" ")[0]] += count
        families[given.partition(" ")[0], last_word] += count
    own, others = Counter[int](), defaultdict[tuple[int, tuple[str, ...]], Counter[str]](Counter)
    for name, counts in at_home.items():
        fitting = [member for member, fit in fits(name).items() if fit.points >= ENOUGH]
        own.update(dict.fromkeys(fitting, counts.total()))
        if name.given and not fitting and len(name.given[0]) > 2 and len(holders.get(name.given[0], ())) == 1:
            others[holders[name.given[0]][0], name.family] += counts
    for (member, family), counts in others.items():
        given, works = listed[member].given[0], counts.total()
        in_unit = sum(count for affiliations, count in counts.items() if is_in_unit(affiliations, member))
        if not family or 2 * in_unit <= works or own[member] > (1 - _NEARLY_ALL) * works:
            continue
        is_rare = len(everywhere) >= _LEAST_NAMES and families[given, family[-1]] >= _NEARLY_ALL * bearers[given]
        is_sure = is_rare and works >= _LEAST_WORKS and len(given) >= _SHORTEST_GIVEN
        reason = "another family name, with the same given name and unit"
        yield Spelling(member, Name((given,), family), _LEARNT if is_sure else _SUGGESTED, reason)
