"""The catalogue's tables, and the joins that fill those which depend on the whole collection."""

TABLES = """
PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
PRAGMA scratch.journal_mode = OFF; PRAGMA scratch.synchronous = OFF;
CREATE TABLE about (base TEXT, mapping BLOB);
CREATE TABLE page (path TEXT UNIQUE, iri TEXT, kind TEXT, name TEXT, type TEXT, identifier TEXT, lead TEXT, works INT);
CREATE TABLE node (iri TEXT PRIMARY KEY, page TEXT, name TEXT, standing TEXT) WITHOUT ROWID;
CREATE TABLE work (
    id INTEGER PRIMARY KEY, page, title, people, year, type, venue, retracted, label, iri, is_publication, standing);
CREATE TABLE listed (page TEXT, role TEXT, work INT, PRIMARY KEY (page, role, work)) WITHOUT ROWID;
CREATE TABLE member (page TEXT, work INT, PRIMARY KEY (page, work)) WITHOUT ROWID;
CREATE TABLE entry (list TEXT, position INT, page TEXT, PRIMARY KEY (list, position)) WITHOUT ROWID;
CREATE TABLE spelling (page TEXT, name TEXT, works INT, PRIMARY KEY (page, name)) WITHOUT ROWID;
CREATE TABLE party (work INT, role TEXT, page TEXT, PRIMARY KEY (work, role, page)) WITHOUT ROWID;
CREATE TABLE kin (page TEXT, other TEXT, PRIMARY KEY (page, other)) WITHOUT ROWID;
CREATE TABLE post (page TEXT, place TEXT, name TEXT, works INT, first INT, last INT, PRIMARY KEY (page, place, name))
    WITHOUT ROWID;
CREATE TABLE extra (page TEXT, turtle TEXT);
CREATE TABLE notice (target TEXT, type TEXT, notice TEXT, date TEXT);
CREATE TABLE tally (chart TEXT, label, page TEXT, works INT);
CREATE TABLE file (path TEXT UNIQUE, content BLOB);
CREATE TABLE scratch.read_work (
    seq INTEGER PRIMARY KEY, page, iri, label, title, people, year, date, type, is_publication, venue TEXT, retracted);
CREATE TABLE scratch.rank (seq INTEGER PRIMARY KEY, id INT);
CREATE TABLE scratch.link (iri TEXT, seq INT, role TEXT);
CREATE TABLE scratch.funding (seq INT, iri TEXT, name TEXT);
CREATE TABLE scratch.holder (page TEXT, iri TEXT, seq INT, role TEXT, name TEXT, turtle TEXT);
CREATE TABLE scratch.affiliation (page TEXT, iri TEXT, name TEXT, seq INT);
CREATE TABLE scratch.standing (iri TEXT, rank INT, label TEXT, PRIMARY KEY (iri, rank)) WITHOUT ROWID;
CREATE TABLE scratch.alias (page TEXT, iri TEXT, seq INT, turtle TEXT);
CREATE TABLE scratch.notice (target TEXT, type TEXT, notice TEXT, date TEXT);
CREATE TABLE scratch.parent (page TEXT, iri TEXT);
CREATE TABLE scratch.resolved (page TEXT, iri TEXT);
CREATE TABLE scratch.other_id (iri TEXT, turtle TEXT);
"""

# A page's `lead` is the page that stands for it: that of the node it resolves to, the work of an alias, else itself.
# Works are numbered newest first, so every list is in order by its key. A work's members are the works that cite it.
# The records of grants are numbered last. They are listed under the role `grant`, and are no page's members.
# `party` has the authors and institutions of each work that has at most 50, since pairs of them grow as the square.
# `kin` pairs an organisation with all above and below it, and `post` has each person's affiliations.
JOINS = """
INSERT INTO main.notice SELECT * FROM scratch.notice ORDER BY rowid;
CREATE INDEX main.notice_target ON notice (target);
INSERT OR IGNORE INTO node SELECT iri, page, title,
    coalesce((SELECT label FROM standing WHERE standing.iri = w.iri ORDER BY rank), '') FROM read_work w;
INSERT OR IGNORE INTO node SELECT alias.iri, w.page, title, standing
    FROM alias JOIN read_work w USING (seq) JOIN node ON node.iri = w.iri ORDER BY seq;
INSERT INTO page SELECT page, iri, 'work', title, type, '', page, 0 FROM read_work ORDER BY page;
INSERT OR IGNORE INTO page SELECT alias.page, alias.iri, 'alias', title, type, '', w.page, 0
    FROM alias JOIN read_work w USING (seq) ORDER BY alias.page, seq;
INSERT INTO extra SELECT alias.page, turtle FROM alias JOIN page ON path = alias.page WHERE kind = 'alias' ORDER BY seq;
INSERT INTO extra SELECT page, turtle FROM holder ORDER BY rowid;
INSERT INTO spelling SELECT page, name, count(*) FROM holder GROUP BY page, name;
INSERT OR IGNORE INTO page SELECT page, iri, 'person', name, 'Person', '', page, 0 FROM (
    SELECT page, iri, name, row_number() OVER (PARTITION BY page ORDER BY count(*) DESC, length(name) DESC, name) AS n
    FROM holder GROUP BY page, name) WHERE n = 1 ORDER BY page;
INSERT OR IGNORE INTO node SELECT iri, path, name, '' FROM page WHERE kind = 'person';
INSERT INTO extra SELECT page, turtle FROM other_id CROSS JOIN node USING (iri) ORDER BY other_id.rowid;
CREATE INDEX extra_page ON extra (page);
UPDATE page SET lead = node.page FROM resolved JOIN node USING (iri) WHERE path = resolved.page;
CREATE INDEX page_lead ON page (lead);
INSERT INTO rank SELECT seq, row_number() OVER (ORDER BY is_publication DESC, date DESC, page) - 1 FROM read_work;
CREATE TEMP VIEW led AS SELECT node.iri, head.path, head.name
    FROM node JOIN page own ON own.path = node.page JOIN page head ON head.path = own.lead;
INSERT INTO work SELECT id, w.page, title, people, year, type,
        coalesce((SELECT name FROM led WHERE led.iri = w.venue), ''), retracted, label, iri, is_publication,
        (SELECT standing FROM node WHERE node.iri = w.iri)
    FROM read_work w JOIN rank USING (seq) ORDER BY id;
CREATE INDEX work_label ON work (label);
INSERT OR IGNORE INTO listed
    SELECT lead, role, id FROM link CROSS JOIN node USING (iri) CROSS JOIN page ON path = node.page
        CROSS JOIN rank USING (seq)
    UNION ALL SELECT lead, role, id FROM holder CROSS JOIN page ON path = holder.page CROSS JOIN rank USING (seq)
    ORDER BY 1, 2, 3;
UPDATE OR REPLACE listed SET role = 'grant' WHERE work >= (SELECT count(*) FROM work WHERE is_publication);
INSERT INTO party SELECT work, role, page FROM listed WHERE role IN ('author', 'affiliated') ORDER BY 1, 2, 3;
DELETE FROM party WHERE (work, role) IN (SELECT work, role FROM party GROUP BY 1, 2 HAVING count(*) > 50);
INSERT INTO post SELECT person.lead, coalesce(head.path, ''), coalesce(head.name, a.name), count(DISTINCT seq),
        min(year), max(year)
    FROM affiliation a CROSS JOIN page person ON person.path = a.page CROSS JOIN read_work USING (seq)
    LEFT JOIN node ON node.iri = a.iri LEFT JOIN page own ON own.path = node.page
    LEFT JOIN page head ON head.path = own.lead GROUP BY 1, 2, 3;
CREATE INDEX post_place ON post (place, works);
CREATE TABLE scratch.within AS SELECT DISTINCT child.lead AS page, above.lead AS parent
    FROM parent JOIN page child ON child.path = parent.page JOIN node ON node.iri = parent.iri
    JOIN page above ON above.path = node.page WHERE child.lead != above.lead;
WITH RECURSIVE above(page, parent) AS (
    SELECT within.page, parent FROM within JOIN page ON path = within.page WHERE kind = 'org'
    UNION SELECT above.page, within.parent FROM above JOIN within ON within.page = above.parent)
INSERT OR IGNORE INTO kin SELECT page, parent FROM above UNION ALL SELECT parent, page FROM above;
"""
# A series has the works of its books, a topic those of its narrower ones, and an institution those of its units.
ROLL_UP = """
INSERT OR IGNORE INTO listed SELECT parent, role, work FROM within CROSS JOIN listed USING (page)
    WHERE role IN ('venue', 'topic', 'affiliated')
"""
COUNTS = """
INSERT OR IGNORE INTO member SELECT page, work FROM listed WHERE role != 'grant' ORDER BY page, work;
UPDATE page SET works = (SELECT count(*) FROM member WHERE member.page = lead);
INSERT INTO entry SELECT list, row_number() OVER (PARTITION BY list ORDER BY works DESC, name, path) - 1, path FROM (
    SELECT kind || '/' AS list, path AS page FROM page
        WHERE kind IN ('person', 'venue', 'org') AND path = lead AND works > 0
    UNION ALL SELECT 'term/', path FROM page WHERE kind = 'scheme'
    UNION ALL SELECT DISTINCT 'org/funder/', page FROM listed WHERE role = 'funded'
    UNION ALL SELECT parent, page FROM within) JOIN page ON path = page;
CREATE TEMP VIEW publication AS SELECT * FROM read_work WHERE is_publication;
INSERT INTO tally SELECT 'year', year, '', count(*) FROM publication GROUP BY year;
INSERT INTO tally SELECT 'type', type, '', count(*) FROM publication GROUP BY type;
INSERT INTO tally SELECT 'venue', name, path, works FROM entry JOIN page ON path = entry.page
    WHERE list = 'venue/' AND position < 10;
INSERT INTO tally SELECT 'funder', coalesce(head.name, funding.name), coalesce(head.path, ''), count(DISTINCT seq)
    FROM funding JOIN publication USING (seq) LEFT JOIN node ON node.iri = funding.iri
    LEFT JOIN page own ON own.path = node.page LEFT JOIN page head ON head.path = own.lead
    GROUP BY 2, 3 ORDER BY 4 DESC, 2, 3 LIMIT 10;
"""
