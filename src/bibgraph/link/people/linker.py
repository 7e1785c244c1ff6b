"""Linking contributors and their identifiers to the node that stands for the person."""

import zlib
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

import msgspec

from bibgraph.corrections.people import name_and_position, name_key
from bibgraph.link.authorities import PERSON, as_typed
from bibgraph.link.choices import Step, commonest_names, end_of
from bibgraph.link.people.names import NAME_KEY, Context, compared_name
from bibgraph.link.people.namesakes import Namesake, decide
from bibgraph.link.stage import AcceptedWork, Facts, LinkedShare, Linker, MentionLink, Review, Stage
from bibgraph.model.work import Contributor, Work
from bibgraph.rdf import iris
from bibgraph.system.workers import batched

SCHEMA = """
CREATE TABLE person (family, given, generation, page, node, name, address, places);
CREATE TABLE author_count (authors);
CREATE TABLE person_pair (address, better);
CREATE TABLE person_context (page PRIMARY KEY, team, context);
CREATE TABLE family_name (name PRIMARY KEY, names) WITHOUT ROWID;
CREATE TABLE given_name (name PRIMARY KEY, names) WITHOUT ROWID;
"""

# Comparing every author of a large collaboration with every other would take the square of their number.
_MOST_CO_AUTHORS = 40
_ID_ORDER = (iris.ORCID, "person/local/", iris.OPENALEX, "person/scopus/", "person/researcherid/")


def id_rank(address: str) -> int:
    """A person is known by the id of the lowest rank."""
    return next(rank for rank, start in enumerate(_ID_ORDER) if address.startswith(start))


def facts(works: Sequence[AcceptedWork]) -> Facts:
    people, contexts = [], []
    pairs: set[tuple[str, str]] = set()
    for work, page, _, _ in works:
        names = []
        numbers: dict[str, int] = {}
        for person in work.contributors:
            numbers[person.role] = number = numbers.get(person.role, 0) + 1
            # A hidden person leaves a place without a name.
            if person.is_organization or not (person.name or person.orcid):
                continue
            address = iris.ORCID + person.orcid if person.orcid else None
            if person.same_as:
                address = _best_address(address, person, pairs)
            given, family, generation = compared_name(person)
            names.append((given, family))
            places = "\n".join([o.name or o.ror or "" for o in person.affiliations]) if person.affiliations else ""
            people.append((family, given, generation, page, f"w:{person.role}-{number}", person.name, address, places))
        if names:
            contexts.append((page, min(family for _, family in names), msgspec.msgpack.encode(_context(work, names))))
    authors = sum(person.role == "author" for accepted in works for person in accepted.work.contributors)
    return {"person": people, "author_count": [(authors,)], "person_pair": list(pairs), "person_context": contexts}


def _best_address(orcid: str | None, person: Contributor, pairs: set[tuple[str, str]]) -> str | None:
    """The person's best id. Each other id is added to `pairs`, with the best one."""
    addresses = sorted(filter(None, (orcid, *map(iris.person_address, person.same_as))), key=id_rank)
    pairs.update((other, addresses[0]) for other in addresses[1:] if id_rank(other) > id_rank(addresses[0]))
    return addresses[0] if addresses else None


def _context(work: Work, names: list[tuple[str, str]]) -> Context:
    if len(names) > _MOST_CO_AUTHORS:
        # Chosen by hash, so that two papers of one collaboration keep much the same people.
        names = sorted(names, key=lambda name: zlib.crc32(name[1].encode()))[:_MOST_CO_AUTHORS]
    return Context(names, work.venue.titles[0] if work.venue and work.venue.titles else None, work.title)


_BATCH = 1500
# More mentions of one name than this are taken in runs, so that memory is bounded. The works of one team
# mostly stay in one run, since they have the same first family name in the alphabet.
_LARGEST_GROUP = 5000

_NAME = "people"
_RESULTS = """
CREATE TABLE person_step (address PRIMARY KEY, target, method) WITHOUT ROWID;
CREATE TABLE person_link (page, node, target, method, PRIMARY KEY (page, node)) WITHOUT ROWID;
CREATE TABLE staff_id (id PRIMARY KEY, node) WITHOUT ROWID;
CREATE TABLE person_guess (page, node, target, PRIMARY KEY (page, node)) WITHOUT ROWID;
"""


def _link(stage: Stage) -> None:
    """A row of person_link without a target is a mention that the library does not want linked."""
    stage.database.executescript(_RESULTS)
    _by_identifier(stage)
    if any(kind == PERSON for kind, _ in stage.authorities.rows):
        _by_authority(stage)
    if stage.home:
        from bibgraph.link.staff.linker import linking_staff

        with linking_staff(stage):
            _by_context(stage)
    else:
        _by_context(stage)
    for step in stage.database.execute("SELECT * FROM person_step"):
        stage.redirect(*step)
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
    # A mention with an ORCID leads to its person already.
    run(
        """INSERT INTO person_link SELECT page, node, coalesce(target, address), coalesce(method, 'identifier')
        FROM person LEFT JOIN person_step USING (address) WHERE target IS NOT NULL OR address NOT LIKE ?""",
        (iris.ORCID + "%",),
    )


def _by_authority(stage: Stage) -> None:
    """A row about a name outweighs a database's profile, but not the ORCID that a mention has itself."""
    rows = stage.database.execute(
        f"SELECT {NAME_KEY}, page, node FROM person WHERE coalesce(address, '') NOT LIKE ?", (iris.ORCID + "%",)
    )
    for key, page, node in rows:
        if (targets := stage.authorities.targets(PERSON, key)) is not None:
            target = end_of(targets[0], partial(_step, stage)) if targets else None
            stage.database.execute("REPLACE INTO person_link VALUES (?, ?, ?, 'authority')", (page, node, target))
    # The review claims bylines that have an ORCID, and adds a row for the name's later ones. That row counts as used.
    for page, claims in stage.claims.items():
        claimed = {name_key(name_and_position(row.author)[0]) for row in claims if row.action == "claim"}
        for key, name in stage.database.execute(f"SELECT {NAME_KEY}, name FROM person WHERE page = ?", (page,)):
            if name and name_key(name) in claimed:
                stage.authorities.targets(PERSON, key)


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
    """Each person whom a link leads to, staff aside, under the name that the library gives, else the commonest."""
    mentions = """SELECT coalesce(target, address) AS who, name FROM person LEFT JOIN person_link USING (page, node)
        WHERE who IN (SELECT target FROM person_link UNION SELECT target FROM person_step)
            AND who NOT IN (SELECT node FROM staff_id WHERE node NOTNULL)"""
    for address, name in commonest_names(stage.database, mentions):
        stage.declare("identified-person", address, stage.authorities.names.get(address) or name)


def _review(stage: Stage) -> None:
    rows = stage.database.execute(
        """SELECT min(name), min(target), count(DISTINCT target), count(DISTINCT page)
        FROM person JOIN person_guess USING (page, node) GROUP BY family, given"""
    ).fetchall()
    guessed = "SELECT address, max(name) FROM person WHERE address IN (SELECT target FROM person_guess) GROUP BY 1"
    names = dict(stage.database.execute(guessed)) if rows else {}
    doubt = "a row covers everyone of the name; may be this person"
    stage.review(
        Review(PERSON, name, as_typed(target), f"{doubt}: {names.get(target) or name}", works)
        if people == 1
        else Review(PERSON, name, "", f"may be any of {people} people; give each an ORCID in corrections.csv", works)
        for name, target, people, works in rows
    )


LINKER = Linker(_NAME, SCHEMA, facts, _link)
