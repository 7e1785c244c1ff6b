"""duplicates.csv: merges, ties of versions and near misses, each as the row of corrections.csv that reverses it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from bibgraph.corrections.file import COLUMNS
from bibgraph.link.duplicates.search import Pair
from bibgraph.link.stage import VersionPair
from bibgraph.model.identity import short_name
from bibgraph.publication.layout import DUPLICATES
from bibgraph.sources.files.headed import headed_rows
from bibgraph.system.scratch import scratch_database
from bibgraph.system.spreadsheets import csv_lines

_TIED, _NOT_TIED = "tied: ", "not tied: "
_BETWEEN = " || "  # a title can hold a slash
_NOTE = re.compile(rf"not \w+: ((?>\([^()]*\)|.)*?)(?:\. (.*?)(?:{re.escape(_BETWEEN)}(.*))?)?", re.DOTALL)


class DoubtfulPair(NamedTuple):
    """Two works that may be one, or versions of one. They are given by the names that corrections use."""

    action: str  # merge or tie
    work: str
    other: str
    reason: str
    in_words: tuple[str, str]


def described(reason: str, one: str, other: str) -> str:
    return f"{reason}. {one}{_BETWEEN}{other}"


def doubtful_pairs(publication: Path) -> list[DoubtfulPair]:
    """The pairs of a publication that no correction had settled when it was built."""
    if not (publication / DUPLICATES).exists():
        return []
    return [
        DoubtfulPair(row["action"], row["work"], row["value"], note[1], (note[2] or "", note[3] or ""))
        for _, row in headed_rows(publication / DUPLICATES, COLUMNS, COLUMNS)
        if (note := _NOTE.fullmatch(row["note"]))
    ]


class Listing:
    """Works are given by the names that corrections use."""

    def __init__(self, scratch: Path) -> None:
        self._database = scratch_database(scratch / "duplicates")
        self._separate: set[frozenset[str]] = set()
        self._counted: dict[str, str] = {}  # the version that counts, by each other version
        self._database.execute("CREATE TABLE listed (action, work, value, note, pair UNIQUE)")

    def close(self) -> None:
        self._database.close()

    def keep_apart(self, identities: Iterable[Pair]) -> None:
        self._separate.update(frozenset(map(short_name, pair)) for pair in identities)

    def are_kept_apart(self, one: str, other: str) -> bool:
        return any(frozenset(pair) in self._separate for pair in ((one, other), (one, ""), (other, "")))

    def add_merge(self, gone: str, kept: str, note: str) -> None:
        self._add("separate", gone, kept, f"merged: {note}")

    def add_near_miss(self, one: str, other: str, note: str) -> None:
        if not self.are_kept_apart(one, other):
            self._add("merge", one, other, f"not merged: {note}")

    def set_versions(self, pairs: Sequence[VersionPair]) -> None:
        """What is known of two works as versions takes the place of their near miss as duplicates."""
        run = self._database.execute
        run("DELETE FROM listed WHERE action IN ('tie', 'untie')")
        self._counted = {pair.earlier: pair.later for pair in pairs if pair.is_tied}
        for pair in pairs:
            run("DELETE FROM listed WHERE action = 'merge' AND pair = ?", [_pair(pair.earlier, pair.later)])
            if pair.reason:
                action, verdict = ("untie", _TIED) if pair.is_tied else ("tie", _NOT_TIED)
                note = verdict + described(pair.reason, pair.earlier_in_words, pair.later_in_words)
                self._add(action, pair.earlier, pair.later, note)

    def are_tied(self, one: str, other: str) -> bool:
        return self._counted.get(one, one) == self._counted.get(other, other)

    def withhold(self, identities: Iterable[str]) -> None:
        """Do not describe these works, which are excluded."""
        names = msgspec.json.encode(list(map(short_name, identities))).decode()
        listed = "(SELECT value FROM json_each(?1))"
        self._database.execute(f"UPDATE listed SET note = '' WHERE work IN {listed} OR value IN {listed}", (names,))

    def notices(self) -> list[str]:
        count = self._database.execute("SELECT count(*) FROM listed WHERE action = 'separate'").fetchone()[0]
        merged = "1 duplicate was" if count == 1 else f"{count:,} duplicates were"
        return [f"{merged} merged by description; duplicates.csv lists each merge and its undoing"] if count else []

    def lines(self, redact: Callable[[str], str]) -> Iterator[bytes]:
        yield csv_lines([COLUMNS]).encode("utf-8-sig")  # Excel needs the mark to read accents
        rows = self._database.execute("SELECT action, work, '', '', value, note FROM listed ORDER BY 1 DESC, 5, 2")
        while some := rows.fetchmany(1000):
            yield csv_lines((*row[:-1], redact(row[-1])) for row in some).encode()

    def _add(self, action: str, work: str, value: str, note: str) -> None:
        pair = _pair(work, value)
        self._database.execute("INSERT OR IGNORE INTO listed VALUES (?, ?, ?, ?, ?)", (action, work, value, note, pair))


def _pair(one: str, other: str) -> str:
    return " ".join(sorted((one, other)))
