"""The catalogue's tables: those that the delta updates, those joined from them, and the pages that this changes."""

from bibgraph.model.facets import FACETS

WORK_TABLES = ("facet", "link", "credit", "affiliation", "alias", "notice", "standing", "word", "term", "spelling")
"""A work's rows in these depend on its blocks and on the shared nodes that it is read with, and on nothing else."""
NODE_TABLES = ("thing", "described", "parent", "other_id", "roster")
"""A shared node's rows in these depend on its page's blocks alone."""

UNCOUNTED_ROLES = ("version", "other", "grant")
"""A page lists these works too, but they are in none of its counts."""
NODE_FACETS = tuple(facet.parameter for facet in FACETS if facet.kind == "node")
"""A page's list under one of these roles is Explore's list for that filter, with every version of a work."""

TABLES = """
CREATE TABLE about (base TEXT, mapping BLOB);

CREATE TABLE thing (page TEXT, iri TEXT PRIMARY KEY, name TEXT, encoded BLOB) WITHOUT ROWID;
CREATE INDEX thing_page ON thing (page);
-- The shared nodes that are the subject of a page.
CREATE TABLE described (page TEXT, iri TEXT, kind, name, type, identifier, resolves_to TEXT, PRIMARY KEY (page, iri))
    WITHOUT ROWID;
CREATE TABLE parent (page TEXT, iri TEXT);
CREATE TABLE other_id (page TEXT, iri TEXT, resolves_to TEXT, turtle TEXT);
-- Our staff and units, with a row for each present unit or parent.
CREATE TABLE roster (page TEXT, kind TEXT, sort_name TEXT, unit_iri TEXT);

-- A work keeps its id for as long as it has its page. The last three columns are filled by JOINS.
-- `read_in` is the version of the publication with which its blocks, or the nodes that it is read with, last changed.
CREATE TABLE work (id INTEGER PRIMARY KEY, page TEXT UNIQUE, iri TEXT, label TEXT, title, people, year, date, type,
    is_publication, venue_iri TEXT, rows_hash BLOB, read_in TEXT, venue, standing, position INT);
CREATE INDEX work_label ON work (label);
-- The summaries.
CREATE TABLE facet (work INT, facet TEXT, value TEXT, PRIMARY KEY (facet, value, work)) WITHOUT ROWID;
-- What else a work names. The roles `read` and `shown` list it nowhere, and only say what its page depends on.
CREATE TABLE link (work INT, iri TEXT, role TEXT, PRIMARY KEY (iri, role, work)) WITHOUT ROWID;
-- Its identified contributors, and their affiliations.
CREATE TABLE credit (work INT, position INT, page TEXT, iri TEXT, role TEXT, name TEXT, name_words TEXT, turtle TEXT);
CREATE INDEX credit_page ON credit (page);
CREATE TABLE affiliation (work INT, page TEXT, iri TEXT, name TEXT);
CREATE TABLE alias (work INT, page TEXT, iri TEXT, turtle TEXT);
CREATE TABLE notice (work INT, position INT, target TEXT, type TEXT, notice TEXT, date TEXT);
CREATE INDEX notice_target ON notice (target);
CREATE TABLE standing (work INT, iri TEXT, rank INT, label TEXT, PRIMARY KEY (iri, rank, work)) WITHOUT ROWID;
-- For Explore: the words that find a work, its names and identifiers, and what it calls organisations.
CREATE TABLE word (work INT, word TEXT, sense TEXT, PRIMARY KEY (word, sense, work)) WITHOUT ROWID;
CREATE TABLE term (work INT, parameter TEXT, value TEXT, PRIMARY KEY (parameter, value, work)) WITHOUT ROWID;
CREATE TABLE spelling (work INT, iri TEXT, name TEXT, PRIMARY KEY (iri, name, work)) WITHOUT ROWID;
CREATE TABLE findable (page TEXT PRIMARY KEY, json BLOB, identifiers BLOB) WITHOUT ROWID;
CREATE TABLE namesake (page TEXT PRIMARY KEY, note TEXT) WITHOUT ROWID;

CREATE TABLE page (path TEXT UNIQUE, iri TEXT, kind, name, type, identifier, canonical TEXT, works INT, version TEXT);
CREATE INDEX page_canonical ON page (canonical);
-- Where an IRI leads on the site.
CREATE TABLE target (iri TEXT PRIMARY KEY, page TEXT, name TEXT, standing TEXT) WITHOUT ROWID;
-- The works on a page, by a facet's parameter or another role. A member is counted, in whichever role.
CREATE TABLE listed (page TEXT, role TEXT, position INT, work INT, PRIMARY KEY (page, role, position)) WITHOUT ROWID;
CREATE TABLE member (page TEXT, position INT, PRIMARY KEY (page, position)) WITHOUT ROWID;
-- Our staff and units, each with the number of its works in the role `ours`, and with all the units above it.
CREATE TABLE ours (page TEXT PRIMARY KEY, kind TEXT, name TEXT, sort_name TEXT, works INT) WITHOUT ROWID;
CREATE TABLE belongs (page TEXT, unit TEXT, is_direct INT, PRIMARY KEY (page, unit)) WITHOUT ROWID;
CREATE INDEX belongs_unit ON belongs (unit);
-- The authors and institutions of each work that has at most 50, since pairs of them grow as the square.
CREATE TABLE participant (position INT, role TEXT, page TEXT, PRIMARY KEY (position, role, page)) WITHOUT ROWID;
-- Each organisation with all that are above and below it.
CREATE TABLE hierarchy (page TEXT, other TEXT, PRIMARY KEY (page, other)) WITHOUT ROWID;
CREATE TABLE workplace (page TEXT, place TEXT, name TEXT, works INT, first INT, last INT,
    PRIMARY KEY (page, place, name)) WITHOUT ROWID;
CREATE INDEX workplace_place ON workplace (place, works);
-- The directories, and what lies within a page.
CREATE TABLE entry (list TEXT, position INT, page TEXT, works INT, PRIMARY KEY (list, position)) WITHOUT ROWID;
CREATE TABLE excerpt (page TEXT, source TEXT, turtle TEXT, PRIMARY KEY (page, source, turtle)) WITHOUT ROWID;
CREATE TABLE slot (number INT UNIQUE, work INTEGER PRIMARY KEY);
"""

SCRATCH = """
PRAGMA scratch.journal_mode = OFF; PRAGMA scratch.synchronous = OFF;
CREATE TABLE scratch.stale_page (page TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE scratch.changed_node (iri TEXT PRIMARY KEY) WITHOUT ROWID;
"""

# Works are in the order of their positions: the newest first, and the records of grants last.
JOINS = f"""
DELETE FROM page; DELETE FROM target; DELETE FROM listed; DELETE FROM member; DELETE FROM participant;
DELETE FROM hierarchy; DELETE FROM workplace; DELETE FROM entry; DELETE FROM excerpt; DELETE FROM slot;
DELETE FROM ours; DELETE FROM belongs; DELETE FROM namesake;

INSERT OR IGNORE INTO page SELECT page, iri, kind, name, type, identifier, page, 0, '' FROM described ORDER BY 1, 2;
INSERT OR IGNORE INTO page SELECT page, iri, 'work', title, type, '', page, 0, '' FROM work ORDER BY 1;
INSERT OR IGNORE INTO page SELECT alias.page, alias.iri, 'alias', title, type, '', work.page, 0, ''
    FROM alias JOIN work ON id = work ORDER BY alias.page, work.page;
INSERT OR IGNORE INTO page SELECT page, iri, 'person', name, 'Person', '', page, 0, '' FROM credit
    WHERE page NOT IN (SELECT page FROM described) GROUP BY 1, 2, 4 ORDER BY 1, count(*) DESC, length(name) DESC, name;

CREATE TABLE scratch.node (iri TEXT PRIMARY KEY, page TEXT, name TEXT, standing TEXT) WITHOUT ROWID;
INSERT INTO node SELECT iri, page, name, '' FROM thing;
INSERT OR IGNORE INTO node SELECT iri, page, title,
    coalesce((SELECT label FROM standing WHERE standing.iri = work.iri ORDER BY rank), '') FROM work;
INSERT OR IGNORE INTO node SELECT alias.iri, work.page, title, node.standing
    FROM alias JOIN work ON id = work JOIN node ON node.iri = work.iri ORDER BY work.page;
INSERT OR IGNORE INTO node SELECT iri, path, name, '' FROM page WHERE kind = 'person';
UPDATE page SET canonical = node.page FROM described JOIN node ON node.iri = resolves_to
    WHERE path = described.page AND page.iri = described.iri;
INSERT INTO target SELECT node.iri, coalesce(head.path, node.page), coalesce(head.name, node.name), standing
    FROM node LEFT JOIN page own ON own.path = node.page LEFT JOIN page head ON head.path = own.canonical;
INSERT OR IGNORE INTO excerpt
    SELECT alias.page, work.page, turtle FROM alias JOIN work ON id = work JOIN page ON path = alias.page
        WHERE kind = 'alias'
    UNION ALL SELECT node.page, other_id.page || ' ' || other_id.iri, turtle
        FROM other_id CROSS JOIN node ON node.iri = resolves_to;

DROP INDEX IF EXISTS work_position;
UPDATE work SET position = ranked.position,
        venue = coalesce((SELECT name FROM target WHERE iri = venue_iri), ''),
        standing = (SELECT standing FROM target WHERE target.iri = work.iri)
    FROM (SELECT id, row_number() OVER (ORDER BY is_publication DESC, date DESC, page) - 1 AS position FROM work) ranked
    WHERE ranked.id = work.id;
CREATE INDEX work_position ON work (position);

CREATE TABLE scratch.naming AS
    SELECT page, facet AS role, work FROM facet CROSS JOIN target ON iri = value WHERE facet IN {NODE_FACETS}
    UNION ALL SELECT page, role, work FROM target CROSS JOIN link USING (iri) WHERE role NOT IN ('read', 'shown')
    UNION ALL SELECT canonical, role, work FROM credit CROSS JOIN page ON path = page;
INSERT OR IGNORE INTO listed SELECT naming.page, iif(is_publication, role, 'grant'), position, id
    FROM naming CROSS JOIN work ON id = work WHERE naming.page != '' ORDER BY 1, 2, 3;

INSERT OR IGNORE INTO ours SELECT path, roster.kind, name, sort_name, 0 FROM roster CROSS JOIN page ON path = page
    WHERE path = canonical;
WITH RECURSIVE direct AS (
    SELECT roster.page, target.page AS unit FROM roster JOIN target ON iri = unit_iri WHERE roster.page != target.page
), above(page, unit, is_direct) AS (
    SELECT page, unit, 1 FROM direct
    UNION SELECT above.page, direct.unit, 0 FROM above JOIN direct ON direct.page = above.unit)
INSERT INTO belongs SELECT page, unit, max(is_direct) FROM above GROUP BY 1, 2;

-- The page of a person or a unit counts a work once, and lists its other versions apart.
CREATE TABLE scratch.version AS SELECT DISTINCT work FROM facet WHERE facet = 'version of';
CREATE TABLE scratch.left_out AS SELECT page, position, work FROM listed
    WHERE EXISTS (SELECT 1 FROM version) AND role IN ('person', 'unit') AND work IN version;
DELETE FROM listed WHERE (page, position) IN (SELECT page, position FROM left_out)
    AND (role = 'other' OR page LIKE 'person/%' AND role NOT IN {NODE_FACETS});
INSERT OR IGNORE INTO listed SELECT page, 'version', position, work FROM left_out;
INSERT INTO listed SELECT page,
        iif(EXISTS (SELECT 1 FROM facet WHERE facet = 'ours' AND value = 'true' AND work = listed.work),
            'ours', 'not ours'),
        position, work
    FROM ours CROSS JOIN listed USING (page) WHERE role = kind AND work NOT IN version;
UPDATE ours SET works = (SELECT count(*) FROM listed WHERE page = ours.page AND role = 'ours');
-- A byline can name a unit while the staff list puts its author in another.
INSERT OR IGNORE INTO listed SELECT page, 'other', position, work FROM ours CROSS JOIN listed own USING (page)
    WHERE role = 'institution'
    AND NOT EXISTS (SELECT 1 FROM listed WHERE page = own.page AND role = 'unit' AND position = own.position);

INSERT OR IGNORE INTO member SELECT page, position FROM listed WHERE role NOT IN {UNCOUNTED_ROLES}
    AND NOT (role = 'institution' AND page IN (SELECT page FROM ours)) ORDER BY 1, 2;
DELETE FROM member WHERE (page, position) IN (SELECT page, position FROM left_out);

CREATE TABLE scratch.within AS SELECT DISTINCT canonical AS page, target.page AS parent
    FROM parent JOIN page ON path = parent.page JOIN target ON target.iri = parent.iri WHERE canonical != target.page;
CREATE TABLE scratch.ancestry AS WITH RECURSIVE above(page, parent) AS (
    SELECT within.page, parent FROM within JOIN page ON path = within.page WHERE kind = 'org'
    UNION SELECT above.page, within.parent FROM above JOIN within ON within.page = above.parent) SELECT * FROM above;
INSERT OR IGNORE INTO hierarchy SELECT page, parent FROM ancestry UNION ALL SELECT parent, page FROM ancestry;
-- An organisation does not fund or publish what its units do. One that has no other works lists theirs.
INSERT OR IGNORE INTO listed SELECT parent, 'units', position, id
    FROM ancestry CROSS JOIN member USING (page) CROSS JOIN work USING (position)
    WHERE NOT EXISTS (SELECT 1 FROM member WHERE page = parent);
INSERT OR IGNORE INTO member SELECT page, position FROM listed
    WHERE page IN (SELECT parent FROM ancestry) AND role = 'units';

DELETE FROM listed WHERE role = 'other'
    AND EXISTS (SELECT 1 FROM member WHERE member.page = listed.page AND member.position = listed.position);
UPDATE page SET works = (SELECT count(*) FROM member WHERE member.page = canonical);

INSERT OR IGNORE INTO participant SELECT position, role, page FROM listed WHERE role = 'author'
    UNION ALL SELECT position, 'institution', target.page FROM facet CROSS JOIN target ON target.iri = value
        CROSS JOIN work ON id = work WHERE facet = 'named institution'
    ORDER BY 1, 2, 3;
DELETE FROM participant
    WHERE (position, role) IN (SELECT position, role FROM participant GROUP BY 1, 2 HAVING count(*) > 50);
INSERT INTO workplace SELECT canonical, coalesce(target.page, ''), coalesce(target.name, affiliation.name),
        count(DISTINCT work), min(year), max(year)
    FROM affiliation CROSS JOIN page ON path = affiliation.page CROSS JOIN work ON id = work
    LEFT JOIN target ON target.iri = affiliation.iri GROUP BY 1, 2, 3;

INSERT INTO entry SELECT list, row_number() OVER (PARTITION BY list ORDER BY works DESC, name, path) - 1, path, works
FROM (
    SELECT kind || '/' AS list, path, name, works FROM page
        WHERE kind IN ('person', 'venue', 'org') AND path = canonical AND works > 0
    UNION ALL SELECT 'term/', path, name, works FROM page WHERE kind = 'scheme'
    UNION ALL SELECT 'org/funder/', path, name, count(*) FROM listed JOIN page ON path = page
        WHERE role = 'funder' GROUP BY path
    UNION ALL SELECT parent, path, name, works FROM within JOIN page ON path = page);
"""


def _differing(table: str, columns: str) -> str:
    """The rows that only this catalogue or only the last one has."""
    new, old = (f"SELECT {columns} FROM {catalogue}.{table}" for catalogue in ("main", "last"))
    # In the order of their key, the two tables are compared side by side. SQLite heeds that order only with a LIMIT.
    ordered = "ORDER BY 1 LIMIT -1"
    return f"(SELECT * FROM ({new} EXCEPT {old} {ordered}) UNION ALL SELECT * FROM ({old} EXCEPT {new} {ordered}))"


# `stale_page` begins with the pages of the delta and of the works that were read again. Whatever a page shows of
# other pages and works must have its rule here; tests/web/test_weeks.py holds the result against a first run.
STALE_PAGES = f"""
CREATE TABLE scratch.changed_target AS SELECT DISTINCT iri FROM {_differing("target", "*")};
CREATE TABLE scratch.changed_entry AS
    SELECT * FROM {_differing("page", "path, iri, kind, name, type, identifier, canonical, works")};
CREATE TABLE scratch.changed_listing AS SELECT * FROM {_differing("listed", "page, role, work")};
CREATE TABLE scratch.changed_ours AS SELECT DISTINCT page FROM {_differing("ours", "*")};
-- Works whose line in a list has changed, or may have another place there.
CREATE TABLE scratch.changed_line AS
    SELECT DISTINCT id FROM {_differing("work", "id, iri, title, people, year, date, type, venue, standing")};
-- Works that may now give other co-authors, partners, spellings or years to the pages that list them.
CREATE TABLE scratch.changed_work AS SELECT id FROM {_differing("work", "id, rows_hash")}
    UNION SELECT work FROM changed_listing WHERE role != 'cites'
    UNION SELECT work FROM main.listed WHERE role IN ('person', 'author', 'institution')
        AND page IN (SELECT path FROM main.page JOIN last.page old USING (path) WHERE page.name != old.name);

INSERT OR IGNORE INTO stale_page
    SELECT page FROM parent WHERE iri IN changed_target OR iri IN changed_node
    UNION ALL SELECT path FROM changed_entry;
-- A page shows the details of those that lead to it.
INSERT OR IGNORE INTO stale_page SELECT canonical FROM changed_entry
    UNION ALL SELECT canonical FROM main.page WHERE path IN stale_page;
INSERT OR IGNORE INTO stale_page
    SELECT page FROM work WHERE id IN changed_line OR id IN (SELECT work FROM link WHERE iri IN changed_target)
        OR iri IN (SELECT target FROM {_differing("notice", "*")})
        OR iri IN (SELECT target FROM notice WHERE notice IN changed_target)
        OR id IN (SELECT work FROM facet WHERE facet IN ('version of', 'other version', 'open version')
            AND value IN (SELECT iri FROM work WHERE id IN changed_line))
    UNION ALL SELECT page FROM changed_listing
    UNION ALL SELECT page FROM listed WHERE work IN changed_line OR role != 'cites' AND work IN changed_work
    UNION ALL SELECT page FROM main.credit WHERE work IN changed_work
    UNION ALL SELECT page FROM last.credit WHERE work IN changed_work
    UNION ALL SELECT page FROM {_differing("excerpt", "*")}
    UNION ALL SELECT page FROM {_differing("hierarchy", "*")}
    UNION ALL SELECT page FROM {_differing("workplace", "*")}
    UNION ALL SELECT place FROM {_differing("workplace", "page, place, works")}
    -- A unit shows the names and counts of its members and units, and they show its name.
    UNION ALL SELECT page FROM changed_ours
    UNION ALL SELECT unit FROM belongs WHERE page IN changed_ours
    UNION ALL SELECT page FROM belongs WHERE unit IN (SELECT page FROM {_differing("ours", "page, name, sort_name")})
    UNION ALL SELECT page FROM {_differing("belongs", "*")}
    UNION ALL SELECT unit FROM {_differing("belongs", "*")}
    -- No unit of ours is among a unit's partners.
    UNION ALL SELECT page FROM ours WHERE kind = 'unit' AND EXISTS {_differing("ours WHERE kind = 'unit'", "page")}
    UNION ALL SELECT list FROM entry WHERE page IN (SELECT path FROM changed_entry)
    UNION ALL SELECT list FROM last.entry WHERE page IN (SELECT path FROM changed_entry)
    UNION ALL SELECT list FROM {_differing("entry WHERE list IN (SELECT path FROM main.page)", "list, page")};
UPDATE page SET version = old.version FROM last.page old WHERE old.path = page.path AND page.path NOT IN stale_page;
"""
