"""The index of pass 1, in SQLite: which records make which work, and what the works say of each other."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import closing
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from bibgraph.config.tables import Tables
from bibgraph.corrections.hidden_people import HiddenPeople
from bibgraph.corrections.row import Correction
from bibgraph.model.identity import aliases, description_key, detailed_key, identity_of, strength
from bibgraph.model.merge_people import ids_of
from bibgraph.model.text import fold
from bibgraph.model.work import Work
from bibgraph.pipeline.spool import Span, Spooled, load
from bibgraph.rdf.iris import work_page
from bibgraph.sources.reading import Claim, Deletion
from bibgraph.system.scratch import read_only_database, scratch_database
from bibgraph.system.workers import batched

_SCHEMA = """
CREATE TABLE record (
    offset INTEGER PRIMARY KEY, length, weight, identity, page, copy, indexed, sha256, is_export, title
);
CREATE TABLE alias (offset, alias);
CREATE TABLE person_ids (offset INTEGER PRIMARY KEY, ids, has_repeat);
CREATE TABLE claim (offset INTEGER PRIMARY KEY, is_doubted);
CREATE TABLE deletion (copy, stamp, successor);
CREATE INDEX by_copy ON deletion (copy);
CREATE TABLE notice (offset, target);
CREATE TABLE link (alias, identity, PRIMARY KEY (alias, identity)) WITHOUT ROWID;
CREATE TABLE retracted (identity PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE differing (copy PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE several_dois (identity PRIMARY KEY, candidates) WITHOUT ROWID;
"""


class Indexed(NamedTuple):
    """What the index keeps of one record."""

    length: int
    weight: int  # about a tenth of its triples
    identity: str
    page: str
    copy: str  # equal for copies of one record of one source
    indexed: str
    sha256: str
    is_export: bool
    title: str  # folded
    aliases: list[str]
    retracts: list[str]  # identities
    claim: Claim | None
    person_ids: str  # the ORCIDs and profiles of its contributors, with spaces between
    repeats_person_id: bool


def indexed(spooled: Spooled, length: int, tables: Tables) -> Indexed:
    work, record = spooled.work, spooled.work.records[0]
    identity = identity_of(work)
    parts = (work.references, work.contributors, work.topics, work.keywords, work.predictions, work.links)
    person_ids = [found for person in work.contributors for found in ids_of(person)]
    return Indexed(
        length=length,
        weight=8 + sum(map(len, parts)) + len(work.cites) // 5,
        identity=identity,
        page=work_page(identity),
        copy=spooled.copy,
        indexed=record.indexed or "",
        sha256=record.sha256,
        is_export=spooled.is_export,
        title=fold(work.title or ""),
        aliases=aliases(work),
        retracts=[f"doi:{u.target}" for u in work.updates if u.target and tables.effect(u.type) == "retracts"],
        claim=spooled.claim,
        person_ids=" ".join(person_ids),
        repeats_person_id=len(set(person_ids)) < len(person_ids),
    )


def _described(work: Work) -> str:
    """A key that a record may have had before: without its identifiers, or beside a work of its description."""
    return detailed_key(work) if identity_of(work).startswith("key:") else description_key(work)


class Group(NamedTuple):
    """The records of one work."""

    identity: str
    weight: int
    spans: list[Span]
    corrections: Sequence[Correction]


class Index:
    def __init__(self, scratch: Path) -> None:
        self._database = scratch_database(scratch / "index")
        self._database.executescript(_SCHEMA)
        self._end = 0
        self._has_former_pages = False
        self.corrections: Mapping[str, Sequence[Correction]] = {}  # by identity
        self.hidden = HiddenPeople(())  # in every work
        self._scratch = scratch

    def close(self) -> None:
        self._database.close()

    def add(self, records: Sequence[Indexed]) -> None:
        """Records in the order in which they were appended to the spool."""
        rows, other_ids, notices, claims, people = [], [], [], [], []
        for record in records:
            rows.append((self._end, *record[:9]))
            other_ids += [(self._end, alias) for alias in record.aliases]
            notices += [(self._end, target) for target in record.retracts]
            claims += [(self._end, bool(record.claim.doubt))] if record.claim else []
            people += [(self._end, record.person_ids, record.repeats_person_id)] if record.person_ids else []
            self._end += record.length
        self._database.executemany("INSERT INTO record VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        self._database.executemany("INSERT INTO alias VALUES (?, ?)", other_ids)
        self._database.executemany("INSERT INTO notice VALUES (?, ?)", notices)
        self._database.executemany("INSERT INTO claim VALUES (?, ?)", claims)
        self._database.executemany("INSERT INTO person_ids VALUES (?, ?, ?)", people)

    def replace(self, offset: int, record: Indexed) -> None:
        """Put a record that was just appended to the spool in the place of another."""
        self._database.execute("DELETE FROM record WHERE offset = ?", (offset,))
        self.add([record])

    def add_deletions(self, deletions: Iterable[Deletion]) -> None:
        self._database.executemany("INSERT INTO deletion VALUES ('unique ' || ?, ?, 'unique ' || ?)", deletions)

    def drop_deleted(self) -> int:
        """Drop each copy that is no newer than a deletion of its record. Gives the number dropped."""
        # The name that a project gives to an input stands before the key, and a stamp may be only a day.
        return self._database.execute(
            """DELETE FROM record WHERE EXISTS (
                SELECT 1 FROM deletion WHERE deletion.copy = substr(record.copy, instr(record.copy, 'unique '))
                AND successor IS NULL AND (stamp IS NULL OR substr(indexed, 1, length(stamp)) <= stamp)
            )"""
        ).rowcount

    def drop_older_copies(self) -> int:
        """Keep the newest copy of each record, and each differing export of that day. Gives the number dropped."""
        run = self._database.execute
        older_versions = run(
            """DELETE FROM record WHERE substr(copy, instr(copy, 'unique ')) IN (
                SELECT copy FROM deletion WHERE successor IN (SELECT substr(copy, instr(copy, 'unique ')) FROM record)
            )"""
        ).rowcount
        run(
            """CREATE TABLE repeated AS SELECT offset, copy, indexed, sha256, is_export FROM record
            WHERE copy IN (SELECT copy FROM record GROUP BY copy HAVING count(*) > 1)"""
        )
        run(
            """INSERT INTO differing SELECT copy FROM (
                SELECT copy, sha256, is_export, rank() OVER (PARTITION BY copy ORDER BY indexed DESC) AS n FROM repeated
            ) WHERE n = 1 AND NOT is_export GROUP BY copy HAVING min(sha256) != max(sha256)"""
        )
        older_copies = run(
            """DELETE FROM record WHERE offset IN (SELECT offset FROM (
                SELECT offset, rank() OVER (PARTITION BY copy ORDER BY indexed DESC) AS age, row_number() OVER (
                    PARTITION BY copy, iif(is_export, sha256, '') ORDER BY indexed DESC, sha256, offset
                ) AS n FROM repeated
            ) WHERE age > 1 OR n > 1)"""
        ).rowcount
        return older_versions + older_copies

    def drop_closing_dots(self) -> None:
        """An export's DOI that ends in a dot is the DOI without it, if another record has that."""
        rows = self._database.execute(
            """SELECT offset, substr(identity, 1, length(identity) - 1) AS dotless FROM record
            WHERE is_export AND identity LIKE 'doi:%.' AND dotless IN (SELECT identity FROM record)"""
        )
        self.rekey(dict(rows))

    def claimed_dois(self) -> list[list[Span]]:
        """The records of each DOI that one of them only claims, if the claim is doubted or is not alone."""
        if not self._database.execute("SELECT 1 FROM claim").fetchone():
            return []
        rows = self._database.execute(
            """SELECT json_group_array(json_array(offset, length)) FROM record LEFT JOIN claim USING (offset)
            GROUP BY identity HAVING max(is_doubted) OR (count(is_doubted) AND count(*) > 1)"""
        )
        return [msgspec.json.decode(spans, type=list[Span]) for (spans,) in rows]

    def shared_by_other_titles(self) -> list[tuple[str, list[Span]]]:
        """Each identifier that an exported record shares with a record of another title, and all that have it."""
        rows = self._database.execute(
            """SELECT identifier, json_group_array(json_array(offset, length)) FROM (
                SELECT identity AS identifier, offset, length, is_export, title FROM record WHERE identity LIKE 'doi:%'
                UNION ALL SELECT alias, offset, length, is_export, title FROM alias JOIN record USING (offset)
            ) GROUP BY identifier HAVING max(is_export) AND min(title) != max(title) ORDER BY identifier"""
        )
        return [(identifier, msgspec.json.decode(spans, type=list[Span])) for identifier, spans in rows]

    def repeating_person_ids(self) -> list[Span]:
        """The records that give one ORCID or profile to several contributors."""
        query = "SELECT offset, length FROM person_ids JOIN record USING (offset) WHERE has_repeat"
        return self._database.execute(query).fetchall()

    def with_person_ids(self, wanted: Set[str]) -> list[Span]:
        """The records that give any of these to a contributor."""
        rows = self._database.execute("SELECT offset, length, ids FROM person_ids JOIN record USING (offset)")
        return [(offset, length) for offset, length, ids in rows if not wanted.isdisjoint(ids.split())]

    def resolve(self) -> None:
        """Decide which records are one work."""
        run = self._database.execute
        run("INSERT OR IGNORE INTO link SELECT alias, identity FROM alias JOIN record USING (offset) ORDER BY 1, 2")
        run("INSERT OR IGNORE INTO retracted SELECT target FROM notice JOIN record USING (offset)")
        run("CREATE INDEX by_page ON record (page, identity, weight, length)")
        run("CREATE INDEX by_identity ON link (identity)")
        self.move(self._joined_by_aliases())

    def _joined_by_aliases(self) -> Iterator[tuple[str, str]]:
        """Records without a DOI that share an id are one work, and join a work with a DOI if they lead to just one."""
        shared = self._database.execute(
            """SELECT json_group_array(identity) FROM link GROUP BY alias
            HAVING count(*) > 1 AND max(identity NOT LIKE 'doi:%')"""
        )
        leader: dict[str, str] = {}
        leads_to: defaultdict[str, set[str]] = defaultdict(set)

        def find(identity: str) -> str:
            while (above := leader.setdefault(identity, identity)) != identity:
                leader[identity] = identity = leader[above]
            return identity

        for (listed,) in shared:
            identities = msgspec.json.decode(listed, type=list[str])
            roots = {find(identity) for identity in identities if not identity.startswith("doi:")}
            best = min(roots, key=strength)
            leads_to[best].update(identity for identity in identities if identity.startswith("doi:"))
            for root in roots - {best}:
                leader[root] = best
                leads_to[best] |= leads_to.pop(root, set())
        several = [
            (root, ", ".join(sorted(doi[4:] for doi in dois))) for root, dois in leads_to.items() if len(dois) > 1
        ]
        self._database.executemany("INSERT INTO several_dois VALUES (?, ?)", several)
        for identity in leader:
            root = find(identity)
            target = min(leads_to[root]) if len(leads_to[root]) == 1 else root
            if target != identity:
                yield identity, target

    def move(self, moves: Iterable[tuple[str, str]]) -> None:
        """Give the records of each first identity to the second."""
        run = self._database.execute
        for old, new in moves:
            run("UPDATE record SET identity = ?, page = ? WHERE page = ?", (new, work_page(new), work_page(old)))
            run("UPDATE OR REPLACE link SET identity = ? WHERE identity = ?", (new, old))
            run("UPDATE OR REPLACE retracted SET identity = ? WHERE identity = ?", (new, old))
            run("DELETE FROM several_dois WHERE identity = ?", (old,))
            run("INSERT OR IGNORE INTO link VALUES (?, ?)", (old, new))
        self._database.commit()

    def keyed_together(self) -> list[tuple[str, str, list[Span]]]:
        """The identity, title and records of each work that has several records and no identifier."""
        rows = self._database.execute(
            """SELECT identity, min(title), json_group_array(json_array(offset, length)) FROM record
            WHERE identity LIKE 'key:%' GROUP BY page HAVING count(*) > 1"""
        )
        return [(identity, title, msgspec.json.decode(spans, type=list[Span])) for identity, title, spans in rows]

    def rekey(self, identities: Mapping[int, str]) -> None:
        """Give the record at each offset another identity."""
        rows = [(identity, work_page(identity), offset) for offset, identity in identities.items()]
        self._database.executemany("UPDATE record SET identity = ?, page = ? WHERE offset = ?", rows)
        self._database.commit()

    def all_have_dois(self) -> bool:
        return not self._database.execute("SELECT 1 FROM record WHERE identity NOT LIKE 'doi:%'").fetchone()

    def find(self, identity: str) -> str | None:
        """The one work that an identity, an alias or the identity of a merged record leads to."""
        run = self._database.execute
        found = run("SELECT DISTINCT identity FROM record WHERE page = ?", (work_page(identity),)).fetchall()
        found = found or run("SELECT identity FROM link WHERE alias = ?", (identity,)).fetchall()
        if not found and identity.startswith("key:"):
            found = self._once_keyed(identity)
        return str(found[0][0]) if len(found) == 1 else None

    def _once_keyed(self, key: str) -> list[Any]:
        """The works that had this key in their IRI before they gained an identifier, or a stronger one."""
        run = self._database.execute
        if not self._has_former_pages:
            run("CREATE TABLE former (page, offset)")
            described = [(offset, _described(work)) for offset, work in self._loaded("", [])]
            rows = ((work_page(name), offset) for offset, name in [*described, *run("SELECT offset, alias FROM alias")])
            self._database.executemany("INSERT INTO former VALUES (?, ?)", rows)
            run("CREATE INDEX by_former_page ON former (page)")
            self._has_former_pages = True
        query = "SELECT DISTINCT identity FROM former JOIN record USING (offset) WHERE former.page = ?"
        return run(query, (work_page(key),)).fetchall()

    def remove(self, identity: str) -> int:
        """Leave a work out. Gives the number of its records."""
        removed = self._database.execute("DELETE FROM record WHERE page = ?", (work_page(identity),)).rowcount
        self._database.commit()
        return removed

    def records(self, identity: str | None = None) -> Iterator[Work]:
        """Every record, or those of one work, as they were read."""
        where, values = ("WHERE page = ?", [work_page(identity)]) if identity else ("", [])
        return (work for _, work in self._loaded(where, values))

    def _loaded(self, where: str, values: Sequence[str]) -> Iterator[tuple[int, Work]]:
        spans = self._database.execute(f"SELECT offset, length FROM record {where}", values).fetchall()
        for some in batched(spans, lambda _: 1, 500):
            (records,) = load(self._scratch, [some])
            yield from ((offset, record.work) for (offset, _), record in zip(some, records, strict=True))

    def count(self) -> int:
        """The number of works."""
        return int(self._database.execute("SELECT count(*) FROM (SELECT DISTINCT page FROM record)").fetchone()[0])

    def groups(self) -> Iterator[Group]:
        """Every work, in the order of the pages' paths."""
        return self._grouped(
            self._database.execute("SELECT identity, weight, offset, length FROM record ORDER BY page")
        )

    def sample(self, size: int, heaviest: int) -> list[Group]:
        """A few works, light ones if there are any, that depend on the records' content alone."""
        rows = self._database.execute(
            """SELECT identity, weight, offset, length FROM record WHERE page IN (
                SELECT page FROM record ORDER BY max(weight, ?), sha256 LIMIT ?
            ) ORDER BY page""",
            (heaviest, size),
        )
        groups = sorted(self._grouped(rows), key=lambda group: group.weight)
        return [group for group in groups if group.weight <= 3 * heaviest] or groups[:1]

    def _grouped(self, rows: Iterable[Any]) -> Iterator[Group]:
        for identity, same in groupby(rows, key=lambda row: row[0]):
            records = list(same)
            spans = [(row[2], row[3]) for row in records]
            yield Group(identity, sum(row[1] for row in records), spans, self.corrections.get(identity, ()))


class Resolved(NamedTuple):
    """What the whole collection says about some works."""

    identities: dict[str, str]  # of the cited ids that lead to exactly one work
    retracted: set[str]
    several_dois: dict[str, str]  # for a work whose ids lead to several DOIs: those DOIs
    differing: set[str]  # records with a copy that differs and is no older


def look_up(scratch: Path, identities: Sequence[str], cited: Iterable[str], copies: Iterable[str]) -> Resolved:
    """For a worker, once the index is resolved."""
    with closing(read_only_database(scratch / "index")) as database:

        def rows(query: str, values: Iterable[str]) -> list[Any]:
            listed = msgspec.json.encode(sorted(values)).decode()
            return database.execute(query.format("(SELECT value FROM json_each(?))"), (listed,)).fetchall()

        return Resolved(
            dict(
                rows(
                    "SELECT alias, min(identity) FROM link WHERE alias IN {} GROUP BY alias HAVING count(*) = 1", cited
                )
            ),
            {row[0] for row in rows("SELECT identity FROM retracted WHERE identity IN {}", identities)},
            dict(rows("SELECT identity, candidates FROM several_dois WHERE identity IN {}", identities)),
            {row[0] for row in rows("SELECT copy FROM differing WHERE copy IN {}", copies)},
        )


def dois_of_works(scratch: Path, dois: Iterable[str]) -> set[str]:
    """Those of the DOIs under which a work is published. For a worker, once the index is resolved."""
    with closing(read_only_database(scratch / "index")) as database:
        query = "SELECT 1 FROM record WHERE page = ?"
        return {doi for doi in dois if database.execute(query, (work_page("doi:" + doi),)).fetchone()}
