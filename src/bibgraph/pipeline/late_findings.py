"""What house rules found in the written data, kept for the workers that write it again."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import msgspec

from bibgraph.check.findings import Finding
from bibgraph.check.validate_blocks import PlacedFinding

_FILE = "late-findings"

_decode = msgspec.msgpack.Decoder(list[Finding]).decode


def keep_late_findings(scratch: Path, found: Iterable[PlacedFinding]) -> None:
    """Findings that count against no work are under the empty page."""
    by_page = defaultdict(list)
    for located in found:
        by_page[located.page].append(located.finding)
    with closing(sqlite3.connect(scratch / _FILE)) as database, database:
        database.execute("CREATE TABLE IF NOT EXISTS late (page PRIMARY KEY, findings)")
        rows = ((page, msgspec.msgpack.encode(findings)) for page, findings in by_page.items())
        database.executemany("INSERT OR REPLACE INTO late VALUES (?, ?)", rows)


def late_findings(scratch: Path, pages: Iterable[str]) -> dict[str, list[Finding]]:
    if not (scratch / _FILE).exists():
        return {}
    with closing(sqlite3.connect(scratch / _FILE)) as database:
        query = "SELECT findings FROM late WHERE page = ?"
        return {page: _decode(row[0]) for page in pages for row in database.execute(query, (page,))}
