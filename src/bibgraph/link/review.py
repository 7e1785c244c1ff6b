"""review.csv: what stayed unlinked, in the columns of authorities.csv, so that a row can be moved there.

A note reads `3 works; funder; why the target is offered: what the target is called`.
"""

import csv
import re
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from bibgraph.errors import InputError
from bibgraph.link.authorities import COLUMNS, PERSON, Authorities
from bibgraph.link.authorities_file import address_of
from bibgraph.model.text import fold
from bibgraph.publication.layout import REVIEW
from bibgraph.system.spreadsheets import csv_lines, without_guard

_NOTE = re.compile(r"([0-9]+) works?; (?:(affiliation|funder); )?(.*?)(?:: (.*))?", re.DOTALL)


class Unlinked(NamedTuple):
    """An organisation or a venue that stayed unlinked."""

    kind: str
    text: str
    target: str  # the best guess, as authorities.csv takes it; it can be empty, or several with semicolons
    works: int
    role: str  # affiliation or funder, for an organisation
    reason: str
    target_name: str


def review_file(database: sqlite3.Connection, authorities: Authorities) -> Iterator[bytes]:
    yield csv_lines([COLUMNS]).encode("utf-8-sig")  # Excel needs the mark to read accents
    rows = database.execute("SELECT kind, text, target, note, works FROM review ORDER BY works DESC, kind, text")
    while some := rows.fetchmany(1000):
        yield csv_lines(
            (kind, text, target, f"{works} {'work' if works == 1 else 'works'}; {note}", "")
            for kind, text, target, note, works in some
            if not is_turned_down(authorities, kind, text, target)
        ).encode()


def is_turned_down(authorities: Authorities, kind: str, text: str, target: str) -> bool:
    """Whether a `not` or `unknown` row answers a row of this file."""
    if not authorities.refused:
        return False
    key = fold(text).replace(" ", "") if kind == PERSON else address_of(kind, text) or fold(text)
    return authorities.has_turned_down(kind, key, (address_of(kind, one) or one for one in target.split("; ") if one))


def read_unlinked(publication: Path) -> list[Unlinked]:
    """With the most works first. People are left out."""
    path = publication / REVIEW
    if not path.exists():
        return []
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            return [
                Unlinked(kind, without_guard(text), target, int(found[1]), found[2] or "", found[3], found[4] or "")
                for kind, text, target, note, *_ in csv.reader(file)
                if kind != PERSON and (found := _NOTE.fullmatch(note))
            ]
    except (ValueError, csv.Error):
        raise InputError(f"{path} was changed after the build; build again") from None
