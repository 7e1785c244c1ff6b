"""From pairs that look alike to the sets that are merged."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Set
from itertools import combinations, permutations
from typing import TypeVar

from bibgraph.link.duplicates.compare import Grade, Resemblance, compare
from bibgraph.link.duplicates.differences import evidence_against
from bibgraph.link.duplicates.outline import Outline

T = TypeVar("T", int, str)
Pair = tuple[str, str]  # of identities


def connected(pairs: Iterable[tuple[T, T]]) -> list[list[T]]:
    """The sets that the pairs join, sorted."""
    leader: dict[T, T] = {}

    def find(member: T) -> T:
        while (above := leader.setdefault(member, member)) != member:
            leader[member] = leader[above]
            member = leader[above]
        return member

    for one, other in pairs:
        leader[find(one)] = find(other)
    sets = defaultdict(list)
    for member in sorted(leader):
        sets[find(member)].append(member)
    return list(sets.values())


def settle(outlines: Mapping[str, Outline], separate: Set[Pair]) -> list[dict[str, str]]:
    """The sets to merge, after the `separate` corrections.

    For a pair (A, B), A is taken out of a set that has B. For (A, ""), A is taken out of any set.
    """
    settled = []
    for members in _sets(outlines):
        leaving = {one for one, other in separate if one in members and (other in members or not other)}
        if len(leaving) == len(members):  # each is separated from another of them
            continue
        settled.append({member: reason for member, reason in members.items() if member not in leaving})
        if others := {member: outlines[member] for member in leaving if (member, "") not in separate}:
            settled += settle(others, separate)
    return [members for members in settled if len(members) > 1 and _agree(list(members), separate)]


def _sets(outlines: Mapping[str, Outline]) -> list[dict[str, str]]:
    """The sets of these works that are one work each, with the reason for each member.

    No two members of a set conflict. A work that is equally like two that conflict joins neither.
    """
    pairs = list(combinations(sorted(outlines), 2))
    apart = {pair for pair in pairs if evidence_against(outlines[pair[0]], outlines[pair[1]])}
    verdicts = {pair: compare(outlines[pair[0]], outlines[pair[1]]) for pair in pairs if pair not in apart}
    alike = {pair: verdict for pair, verdict in verdicts.items() if verdict.grade >= Grade.LIKE}
    joined: list[Pair] = []
    for strength in sorted({_strength(outlines, pair, verdict) for pair, verdict in alike.items()}, reverse=True):
        added = [pair for pair, verdict in alike.items() if _strength(outlines, pair, verdict) == strength]
        # A pair that would join two settled sets that conflict must not hold up the others.
        settled = {member: members for members in connected(joined) for member in members}
        added = [(a, b) for a, b in added if _agree([*settled.get(a, [a]), *settled.get(b, [b])], apart)]
        sound = {member for members in connected(joined + added) if _agree(members, apart) for member in members}
        joined += [pair for pair in added if pair[0] in sound]
    reasons = {member: alike[pair].reason for pair in reversed(joined) for member in pair}
    return [{member: reasons[member] for member in members} for members in connected(joined)]


def _strength(outlines: Mapping[str, Outline], pair: Pair, verdict: Resemblance) -> tuple[Grade, bool, bool]:
    one, other = outlines[pair[0]], outlines[pair[1]]
    return verdict.grade, one.title == other.title, len(one.authors) == len(other.authors)


def _agree(members: list[str], apart: Set[Pair]) -> bool:
    return apart.isdisjoint(permutations(members, 2))
