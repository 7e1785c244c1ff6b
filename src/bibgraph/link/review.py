"""review.csv: what stayed unlinked, in the columns of authorities.csv, so that a row can be moved there."""

import sqlite3
from collections.abc import Iterator

from bibgraph.link.authorities import COLUMNS
from bibgraph.system.spreadsheets import csv_lines


def review_file(database: sqlite3.Connection) -> Iterator[bytes]:
    yield csv_lines([COLUMNS]).encode()
    rows = database.execute("SELECT kind, text, target, note, works FROM review ORDER BY works DESC, kind, text")
    while some := rows.fetchmany(1000):
        yield csv_lines(
            (kind, text, target, f"{works} {'work' if works == 1 else 'works'}; {note}", "")
            for kind, text, target, note, works in some
        ).encode()
