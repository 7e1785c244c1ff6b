"""The search for duplicates in a whole collection: from works to pairs that look alike, and from those to sets.

The works wait in SQLite, and the workers compare them.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from functools import partial
from itertools import chain, combinations, groupby, islice, permutations
from typing import NamedTuple, TypeVar

import msgspec

from bibgraph.link.duplicates.compare import Grade, Resemblance, compare
from bibgraph.link.duplicates.differences import compare_records, evidence_against
from bibgraph.link.duplicates.outline import Outline, keys_of, outline_of
from bibgraph.model.work import Work
from bibgraph.system.workers import Runner, batched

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


_SCHEMA = """
CREATE TABLE work (identity PRIMARY KEY, has_doi, rank, outline);
CREATE TABLE key (key, work);
CREATE TABLE pair (one, other, grade, reason, PRIMARY KEY (one, other)) WITHOUT ROWID;
"""
_CROWD = 40  # works under one key. Beyond this, each is compared with its neighbours alone
_NEIGHBOURS = 6
_RUN = 500  # works of a crowd that go to a worker together
_LARGEST_SET = 100
_BATCH_WORKS = 2000

_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Outline).decode

_Member = tuple[str, bytes]  # a work's identity and outline


class KeyedWork(NamedTuple):
    identity: str
    has_doi: bool
    rank: str  # puts copies of one work side by side in a crowd
    outline: bytes
    keys: list[str]


class _Block(NamedTuple):
    """Works that have one key."""

    members: list[_Member]
    is_crowded: bool


def keyed_work(identity: str, work: Work, *, is_deposit: bool) -> KeyedWork:
    outline = outline_of(work, is_deposit=is_deposit)
    author = outline.authors[0].family if outline.authors else ""
    rank = f"{outline.bare_title[:100]}\n{outline.year} {author} {outline.volume} {outline.first_page}"
    return KeyedWork(identity, bool(work.doi), rank, _encode(outline), keys_of(outline))


class Search:
    def __init__(self, database: sqlite3.Connection, runner: Runner) -> None:
        self._database, self._runner = database, runner
        database.executescript(_SCHEMA)

    def add(self, candidates: Iterable[KeyedWork]) -> None:
        for candidate in candidates:
            row = self._database.execute("INSERT INTO work VALUES (?, ?, ?, ?)", candidate[:4]).lastrowid
            self._database.executemany("INSERT INTO key VALUES (?, ?)", [(key, row) for key in candidate.keys])

    def sets(self, separate: Set[Pair]) -> Iterator[dict[str, str]]:
        """The identities of each set of duplicates, each with the reason why it belongs there."""
        blocks = batched(self._blocks(), lambda block: len(block.members), _BATCH_WORKS)
        for pairs in self._runner.map(_compare_blocks, blocks):
            # A pair can meet under several keys, and the best verdict counts.
            self._database.executemany(
                """INSERT INTO pair VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE
                SET grade = excluded.grade, reason = excluded.reason WHERE excluded.grade > grade""",
                pairs,
            )
        alike = connected(self._database.execute("SELECT one, other FROM pair WHERE grade >= ?", (int(Grade.LIKE),)))
        groups = (list(map(self._member, group)) for group in alike if len(group) <= _LARGEST_SET)
        for sets in self._runner.map(partial(_settle_groups, separate), batched(groups, len, _BATCH_WORKS)):
            yield from sets

    def resemblances(self) -> Iterator[tuple[str, str, str]]:
        """After `sets`: every pair that looks alike, and why it is not merged, if it is not."""
        for one, other, grade, reason in self._database.execute("SELECT * FROM pair"):
            yield one, other, reason if grade == Grade.NEAR else "one of them is also like a third work"

    def shown(self, identity: str) -> str:
        return _decode(self._member(identity)[1]).shown

    def _member(self, identity: str) -> _Member:
        (outline,) = self._database.execute("SELECT outline FROM work WHERE identity = ?", (identity,)).fetchone()
        return identity, outline

    def _blocks(self) -> Iterator[_Block]:
        self._database.execute(
            """CREATE TABLE block AS SELECT key, count(*) AS size FROM key JOIN work ON work.rowid = key.work
            GROUP BY key HAVING size > 1 AND NOT min(has_doi)"""
        )
        rows = self._database.execute(
            """SELECT key, size, identity, outline FROM block JOIN key USING (key) JOIN work ON work.rowid = key.work
            ORDER BY key, rank, identity"""
        )
        for (_, size), same in groupby(rows, key=lambda row: row[:2]):
            members = (row[2:] for row in same)
            overlap: list[_Member] = []
            while run := list(islice(members, _RUN)):
                yield _Block(list(chain(overlap, run)), size > _CROWD)
                overlap = run[-_NEIGHBOURS:]


def _compare_blocks(blocks: list[_Block]) -> list[tuple[str, str, int, str]]:
    found = []
    for members, is_crowded in blocks:
        works = [(identity, _decode(outline)) for identity, outline in members]
        reach = _NEIGHBOURS if is_crowded else len(works)
        for number, (one, outline) in enumerate(works, 1):
            for other, other_outline in works[number : number + reach]:
                if one.startswith("doi:") and other.startswith("doi:"):
                    continue
                grade, reason = compare_records(outline, other_outline)
                # A crowd needs more: a better match may lie beyond the neighbours, and near misses would be many.
                needed = Grade.NEAR if not is_crowded else _needed_in_crowd(outline)
                if grade >= needed:
                    found.append((min(one, other), max(one, other), int(grade), reason))
    return found


def _needed_in_crowd(outline: Outline) -> Grade:
    return Grade.LIKE if outline.authors and outline.year else Grade.CERTAIN


def _settle_groups(separate: Set[Pair], groups: list[list[_Member]]) -> list[dict[str, str]]:
    outlines = ({identity: _decode(outline) for identity, outline in group} for group in groups)
    return [members for group in outlines for members in settle(group, separate)]
