"""Linking contributors and their identifiers to the node that stands for the person."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby

from bibgraph.link.authorities import PERSON, as_typed
from bibgraph.link.chains import Step, end_of
from bibgraph.link.people.facts import SCHEMA, facts, id_rank
from bibgraph.link.people.namesakes import Namesake, decide
from bibgraph.link.stage import LinkedShare, Linker, MentionLink, Review, Stage
from bibgraph.rdf import iris
from bibgraph.system.workers import batched

_BATCH = 1500
# More mentions of one name than this are taken in runs, so that memory is bounded. The works of one team
# mostly stay in one run, since they have the same first family name in the alphabet.
_LARGEST_GROUP = 5000

_NAME = "people"
_RESULTS = """
CREATE TABLE person_step (address PRIMARY KEY, target, method) WITHOUT ROWID;
CREATE TABLE person_link (page, node, target, method, PRIMARY KEY (page, node)) WITHOUT ROWID;
CREATE TABLE person_guess (page, node, target, PRIMARY KEY (page, node)) WITHOUT ROWID;
"""


def _link(stage: Stage) -> None:
    """A row of person_link without a target is a mention that the library does not want linked."""
    stage.database.executescript(_RESULTS)
    _by_identifier(stage)
    if any(kind == PERSON for kind, _ in stage.authorities.rows):
        _by_authority(stage)
    _by_context(stage)
    links = stage.database.execute("SELECT * FROM person_link WHERE target IS NOT NULL")
    stage.resolve(MentionLink(page, node, [target], method) for page, node, target, method in links)
    _declare(stage)
    _review(stage)
    # Editors are left out, as in the query `linked`.
    counts = stage.database.execute(
        """SELECT (SELECT coalesce(sum(authors), 0) FROM author_count), count(coalesce(target, address))
        FROM person LEFT JOIN person_link USING (page, node) WHERE node LIKE 'w:author-%'"""
    )
    stage.shares["authors"] = LinkedShare(*counts.fetchone())


def _step(stage: Stage, address: str) -> Step | None:
    if (targets := stage.authorities.targets(PERSON, address)) is not None:
        return Step(targets[0], "authority") if targets else None
    if address.startswith(iris.ORCID):
        return None
    rows = stage.database.execute("SELECT DISTINCT better FROM person_pair WHERE address = ?", (address,))
    better = sorted((found for (found,) in rows), key=id_rank)
    # A profile that comes with two ORCIDs is a mix of two people.
    is_split = len(better) > 1 and id_rank(better[0]) == id_rank(better[1])
    return Step(better[0], "identifier") if better and not is_split else None


def _by_identifier(stage: Stage) -> None:
    run, step_from = stage.database.execute, partial(_step, stage)
    run("CREATE INDEX people.by_address ON person_pair (address, better)")
    addresses = "SELECT DISTINCT address FROM person_pair"
    if stage.authorities.rows:
        addresses += " UNION SELECT address FROM person WHERE address IS NOT NULL"
    for (address,) in run(addresses):
        if (step := step_from(address)) and (end := end_of(address, step_from)) != address:
            run("INSERT INTO person_step VALUES (?, ?, ?)", (address, end, step.method))
            stage.redirect(address, end, step.method)
    # A mention with an ORCID leads to its person already.
    run(
        """INSERT INTO person_link SELECT page, node, coalesce(target, address), coalesce(method, 'identifier')
        FROM person LEFT JOIN person_step USING (address) WHERE target IS NOT NULL OR address NOT LIKE ?""",
        (iris.ORCID + "%",),
    )


def _by_authority(stage: Stage) -> None:
    """A row about a name outweighs a database's profile, but not the ORCID that a mention has itself."""
    rows = stage.database.execute(
        "SELECT given, family, page, node FROM person WHERE coalesce(address, '') NOT LIKE ?", (iris.ORCID + "%",)
    )
    for given, family, page, node in rows:
        if (targets := stage.authorities.targets(PERSON, given.replace(" ", "") + family)) is not None:
            target = end_of(targets[0], partial(_step, stage)) if targets else None
            stage.database.execute("REPLACE INTO person_link VALUES (?, ?, ?, 'authority')", (page, node, target))


def _by_context(stage: Stage) -> None:
    database = stage.database
    database.executescript(
        """CREATE TABLE known_person AS SELECT family, substr(given, 1, 1) AS initial, given, generation, page, node,
            coalesce(target, address) AS person, places
        FROM person LEFT JOIN person_link USING (page, node) WHERE family != '' AND (target NOTNULL OR method ISNULL);
        CREATE TABLE open_name AS SELECT family, initial, count(*) AS mentions FROM known_person
        GROUP BY family, initial HAVING count(person) BETWEEN 1 AND count(*) - 1;
        CREATE TABLE whole_name AS SELECT family, given FROM person GROUP BY family, given;
        INSERT INTO family_name SELECT family, count(*) FROM whole_name GROUP BY family;
        INSERT INTO given_name SELECT given, count(*) FROM whole_name GROUP BY given;
        CREATE TABLE decision (page, node, target, method, points);"""
    )
    done, (total,) = 0, database.execute("SELECT sum(mentions) FROM open_name").fetchone()
    for decisions in stage.runner.map(partial(decide, stage.path(_NAME)), batched(_groups(stage), len, _BATCH)):
        database.executemany("INSERT INTO decision VALUES (?, ?, ?, ?, ?)", decisions)
        done += _BATCH
        stage.progress("Matching people", "mentions", min(done, total), total)
    database.executescript(
        """INSERT INTO person_link SELECT page, node, target, method FROM decision WHERE method NOTNULL;
        INSERT INTO person_guess SELECT page, node, target FROM decision WHERE method ISNULL;"""
    )


def _groups(stage: Stage) -> Iterator[list[Namesake]]:
    rows = stage.database.execute(
        """SELECT family, given, generation, page, node, person, places, context
        FROM known_person JOIN open_name USING (family, initial) JOIN person_context USING (page)
        ORDER BY family, given, team, page, node"""
    )
    for _, same in groupby(map(Namesake._make, rows), key=lambda mention: (mention.family, mention.given[:1])):
        yield from batched(same, lambda _: 1, _LARGEST_GROUP)


def _declare(stage: Stage) -> None:
    """Each person whom a link leads to, under the name that the library gives, else the commonest."""
    rows = stage.database.execute(
        """SELECT coalesce(target, address) AS who, name FROM person LEFT JOIN person_link USING (page, node)
        WHERE who IN (SELECT target FROM person_link UNION SELECT target FROM person_step)
        GROUP BY who, name ORDER BY who, name ISNULL, count(*) DESC, instr(name, ',') > 0, length(name) DESC, name"""
    )
    for address, same in groupby(rows, key=lambda row: row[0]):
        stage.declare("identified-person", address, stage.authorities.names.get(address) or next(same)[1])


def _review(stage: Stage) -> None:
    rows = stage.database.execute(
        """SELECT min(name), min(target), count(DISTINCT target), count(DISTINCT page)
        FROM person JOIN person_guess USING (page, node) GROUP BY family, given"""
    )
    stage.review(
        Review(PERSON, name, as_typed(target), "may be this person; a row covers everyone of the name", works)
        if people == 1
        else Review(PERSON, name, "", f"may be any of {people} people; give each an ORCID in corrections.csv", works)
        for name, target, people, works in rows
    )


LINKER = Linker(_NAME, SCHEMA, facts, _link)
