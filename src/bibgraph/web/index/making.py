"""Making the page index."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from importlib.metadata import version
from itertools import groupby
from pathlib import Path

import msgspec

from bibgraph.errors import InputError
from bibgraph.publication.cache import derived
from bibgraph.publication.folder import Publication
from bibgraph.system.progress import Progress
from bibgraph.system.workers import batched, core_count, in_order, local_executor
from bibgraph.web.index import search
from bibgraph.web.index.lookup import FILE
from bibgraph.web.index.rows import block_row, index_rows
from bibgraph.web.pages.nodes import nodes_of, triples_of

_LAYOUT = 1
_BATCH_BYTES = 1 << 20

_TABLES = """
PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
PRAGMA scratch.journal_mode = OFF; PRAGMA scratch.synchronous = OFF;
CREATE TABLE block (page TEXT, turtle BLOB);
CREATE TABLE page (path TEXT UNIQUE, kind TEXT, name TEXT, type TEXT, lead TEXT, works INT);
CREATE TABLE node (iri TEXT PRIMARY KEY, page TEXT, name TEXT, number TEXT, parent TEXT, retracted) WITHOUT ROWID;
CREATE TABLE work (id INTEGER PRIMARY KEY, page, title, people, year, type, venue, retracted);
CREATE TABLE member (page TEXT, work INT, PRIMARY KEY (page, work)) WITHOUT ROWID;
CREATE TABLE role (page TEXT, role TEXT, works INT, PRIMARY KEY (page, role)) WITHOUT ROWID;
CREATE TABLE entry (list TEXT, position INT, page TEXT, PRIMARY KEY (list, position)) WITHOUT ROWID;
CREATE TABLE spelling (page TEXT, name TEXT, works INT, PRIMARY KEY (page, name)) WITHOUT ROWID;
CREATE TABLE extra (page TEXT, turtle TEXT);
CREATE TABLE notice (target TEXT, type TEXT, notice TEXT, date TEXT);
CREATE TABLE tally (chart TEXT, label, page TEXT, works INT);
CREATE TABLE file (path TEXT UNIQUE, content BLOB);
CREATE TABLE scratch.read_work (
    seq INTEGER PRIMARY KEY, page, iri, title, people, year, date, type, venue TEXT, retracted);
CREATE TABLE scratch.rank (seq INTEGER PRIMARY KEY, id INT);
CREATE TABLE scratch.link (iri TEXT, seq INT, role TEXT);
CREATE TABLE scratch.funding (seq INT, iri TEXT, name TEXT);
CREATE TABLE scratch.holder (page TEXT, seq INT, role TEXT, name TEXT, turtle TEXT);
CREATE TABLE scratch.alias (page TEXT, iri TEXT, seq INT);
CREATE TABLE scratch.word (shard INT, word TEXT, seq INT);
CREATE TABLE scratch.parent (page TEXT, iri TEXT);
CREATE TABLE scratch.issn (page TEXT, issn TEXT);
"""

# A page's `lead` is the page whose works it lists: the first of a journal's pages, the work of an alias, else itself.
# Works are numbered newest first, so every list is in order by its key. A work's members are the works that cite it.
_JOINS = """
CREATE INDEX block_page ON block (page);
CREATE INDEX notice_target ON notice (target);
INSERT INTO rank SELECT seq, row_number() OVER (ORDER BY date DESC, page) - 1 FROM read_work;
INSERT INTO work SELECT id, w.page, title, people, year, w.type, coalesce(page.name, ''), w.retracted
    FROM read_work w JOIN rank USING (seq) LEFT JOIN node ON node.iri = w.venue LEFT JOIN page ON path = node.page
    ORDER BY id;
INSERT INTO page SELECT page, 'work', title, type, page, 0 FROM read_work;
INSERT OR IGNORE INTO page SELECT alias.page, 'alias', title, type, w.page, 0
    FROM alias JOIN read_work w USING (seq) ORDER BY alias.page, seq;
INSERT OR IGNORE INTO node SELECT alias.iri, w.page, title, '', '', retracted
    FROM alias JOIN read_work w USING (seq) ORDER BY seq;
INSERT INTO extra SELECT alias.page, '<' || w.iri || '> schema:sameAs <' || alias.iri || '> .' || char(10)
    FROM alias JOIN read_work w USING (seq) JOIN page ON path = alias.page WHERE kind = 'alias' ORDER BY seq;
INSERT INTO extra SELECT page, turtle FROM holder ORDER BY rowid;
CREATE INDEX extra_page ON extra (page);
INSERT INTO spelling SELECT page, name, count(*) FROM holder GROUP BY page, name;
INSERT INTO page SELECT page, 'person', name, 'Person', page, 0 FROM (
    SELECT page, name, row_number() OVER (PARTITION BY page ORDER BY works DESC, length(name) DESC, name) AS n
    FROM spelling) WHERE n = 1 ORDER BY page;
CREATE INDEX page_lead ON page (lead);
CREATE TABLE scratch.listed AS
    SELECT lead AS page, id, role FROM link CROSS JOIN node USING (iri) CROSS JOIN page ON path = node.page
        CROSS JOIN rank USING (seq)
    UNION ALL SELECT page, id, role FROM holder JOIN rank USING (seq);
INSERT INTO role SELECT page, role, count(DISTINCT id) FROM listed GROUP BY page, role;
INSERT OR IGNORE INTO member SELECT page, id FROM listed ORDER BY page, id;
CREATE TABLE scratch.within AS SELECT DISTINCT child.lead AS page, above.lead AS parent
    FROM parent JOIN page child ON child.path = parent.page JOIN node USING (iri)
    JOIN page above ON above.path = node.page WHERE child.lead != above.lead;
"""
_ROLL_UP = "INSERT OR IGNORE INTO member SELECT parent, work FROM within CROSS JOIN member USING (page)"
_COUNTS = """
UPDATE page SET works = (SELECT count(*) FROM member WHERE member.page = lead);
INSERT INTO entry SELECT list, row_number() OVER (PARTITION BY list ORDER BY works DESC, name, path) - 1, path FROM (
    SELECT kind || '/' AS list, path AS page FROM page WHERE kind IN ('person', 'venue', 'org') AND path = lead
    UNION ALL SELECT 'term/', path FROM page WHERE kind = 'scheme'
    UNION ALL SELECT 'org/funder/', page FROM role WHERE role = 'funded' AND page LIKE 'org/%'
    UNION ALL SELECT parent, page FROM within) JOIN page ON path = page;
CREATE TEMP VIEW publication AS SELECT * FROM read_work WHERE type != 'Grant';
INSERT INTO tally SELECT 'year', year, '', count(*) FROM publication GROUP BY year;
INSERT INTO tally SELECT 'type', type, '', count(*) FROM publication GROUP BY type;
INSERT INTO tally SELECT 'venue', head.name, head.path, count(*) FROM publication JOIN node ON node.iri = venue
    JOIN page own ON own.path = node.page JOIN page head ON head.path = own.lead
    GROUP BY head.path ORDER BY 4 DESC, 2, 3 LIMIT 10;
INSERT INTO tally SELECT 'funder', coalesce(page.name, funding.name), coalesce(path, ''), count(DISTINCT seq)
    FROM funding JOIN publication USING (seq) LEFT JOIN node ON node.iri = funding.iri
    LEFT JOIN page ON path = node.page GROUP BY 2, 3 ORDER BY 4 DESC, 2, 3 LIMIT 10;
"""


def page_index(publication: Publication, progress: Progress, jobs: int | None = None) -> Path:
    """The index's folder in the cache. Only a publication that is as it was built has one."""
    kind = f"pages{_LAYOUT}." + "".join(c for c in version("bibgraph") if c in "0123456789.")
    return derived(publication, kind, partial(_make, useful_jobs(publication, jobs)), progress)


def useful_jobs(publication: Publication, jobs: int | None) -> int:
    """A worker takes longer to start than a few hundred works take."""
    return min(jobs or core_count(), 1 + int(publication.report.get("works", 0)) // 200)


def _make(jobs: int, publication: Publication, folder: Path, progress: Progress) -> None:
    if not publication.is_as_built():
        raise InputError(
            f"{publication.folder}: a data file was changed after the build, so its pages cannot be trusted; "
            "change the records and build again"
        )
    shards = search.shard_count(publication.report.get("works", 0))
    try:
        with closing(sqlite3.connect(folder / FILE)) as database:
            database.execute("ATTACH ? AS scratch", [str(folder / "scratch")])
            database.executescript(_TABLES)
            _read(database, publication, shards, jobs, progress)
            _join_journals(database)
            database.executescript(_JOINS)
            while database.execute(_ROLL_UP).rowcount:
                pass
            database.executescript(_COUNTS)
            database.executemany("INSERT INTO file VALUES (?, ?)", _search_files(database, shards))
            database.commit()
    except sqlite3.OperationalError as error:
        raise OSError(str(error)) from None
    (folder / "scratch").unlink()


def _read(database: sqlite3.Connection, publication: Publication, shards: int, jobs: int, progress: Progress) -> None:
    count = publication.counter(progress, "Indexing pages")
    batches = batched(enumerate(publication.blocks("works", count)), lambda item: len(item[1].text), _BATCH_BYTES)
    read = partial(index_rows, publication.base, publication.header(), shards)
    with local_executor(jobs) as executor:
        for tables in in_order(executor, read, batches, jobs):
            for table, rows in tables.items():
                if rows:
                    database.executemany(f"INSERT OR IGNORE INTO {table} VALUES (?{', ?' * (len(rows[0]) - 1)})", rows)
    for data in ("provenance", "predictions"):
        database.executemany("INSERT INTO block VALUES (?, ?)", map(block_row, publication.blocks(data, count)))
    for (turtle,) in database.execute("SELECT turtle FROM block WHERE page = ''").fetchall():
        agents = nodes_of(triples_of(publication.header() + zlib.decompress(turtle))).values()
        rows = [(agent.iri, agent.one("schema:name")) for agent in agents]
        database.executemany("INSERT OR IGNORE INTO node VALUES (?, '', ?, '', '', 0)", rows)


def _join_journals(database: sqlite3.Connection) -> None:
    """Pages that share an ISSN, directly or through a third, get one lead: the first that has a name."""
    groups: dict[str, set[str]] = {}
    for (pages,) in database.execute("SELECT group_concat(page, ' ') FROM issn GROUP BY issn HAVING count(*) > 1"):
        joined = {twin for page in pages.split() for twin in groups.get(page, [page])}
        groups.update(dict.fromkeys(joined, joined))
    named = {
        page for (page,) in database.execute("SELECT page FROM node WHERE name != '' AND page LIKE 'venue/issn/%'")
    }
    leads = [(min(twins & named or twins), page) for page, twins in groups.items()]
    database.executemany("UPDATE page SET lead = ? WHERE path = ?", leads)
    database.execute(
        "UPDATE page SET name = (SELECT name FROM page head WHERE head.path = page.lead) WHERE lead != path"
    )


def _search_files(database: sqlite3.Connection, shards: int) -> Iterator[tuple[str, bytes]]:
    about = {"shards": shards, "perFile": search.WORKS_PER_FILE, "letters": search.LETTERS}
    yield "search/about.json", msgspec.json.encode(about)
    words = database.execute(
        "SELECT shard, word, group_concat(id) FROM word JOIN rank USING (seq) GROUP BY shard, word ORDER BY shard, word"
    )
    empty = set(range(shards))
    for shard, rows in groupby(words, lambda row: row[0]):
        empty.remove(shard)
        yield f"search/words-{shard}.json", search.words_file({w: map(int, ids.split(",")) for _, w, ids in rows})
    for shard in sorted(empty):
        yield f"search/words-{shard}.json", search.words_file({})
    works = database.execute("SELECT * FROM work ORDER BY id")
    for number, rows in groupby(works, lambda row: row[0] // search.WORKS_PER_FILE):
        yield f"search/works-{number}.json", msgspec.json.encode([row[1:] for row in rows])
