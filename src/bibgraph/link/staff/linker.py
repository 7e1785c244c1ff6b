"""Linking bylines to the staff and to units, and saying in links.ttl what may be published of both."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from bibgraph.corrections.people import name_key
from bibgraph.link.authorities import STAFF
from bibgraph.link.staff.bylines import AffiliationReader, Byline, bylines, collection_date
from bibgraph.link.staff.careers import Careers
from bibgraph.link.staff.matching import Doubt, Key, Matcher
from bibgraph.link.staff.private_lists import ListMaker
from bibgraph.link.stage import Stage
from bibgraph.rdf import iris


@contextmanager
def linking_staff(stage: Stage) -> Iterator[None]:
    """Goes round the matching of namesakes, which learns from the staff's sure works and finds their others."""
    assert stage.home and stage.staff_addresses
    affiliations, members = AffiliationReader(stage), stage.home.roster.members
    institution = stage.home.roster.institution
    if not institution.name and stage.home.names[institution.address] == institution.id:
        stage.notices.append(
            f"no record has the ROR id {institution.address}, so the institution's name is not known and no "
            "affiliation can be recognised as yours; give the name in units.csv, or build with --registry"
        )
    matcher = Matcher(stage, affiliations)
    if members or stage.claims:
        matcher.run()
    pages = defaultdict(set)
    for (page, _), match in matcher.matches.items():
        pages[match.member].add(page)
    addresses = stage.staff_addresses.assign({members[index]: found for index, found in pages.items()})
    indexes = {addresses[members[index]]: index for index in pages}
    _write_matches(stage, matcher, {index: address for address, index in indexes.items()})
    date = collection_date(stage)
    for member, address in addresses.items():
        same_as = sorted(iris.profile_at(id) or id for id in member.ids if id != address)
        text = stage.writer.staff_member(
            address, name=member.name, same_as=same_as, institution=institution.address, units=member.units_at(date)
        )
        stage.declare_as_written("identified-person", address, text)
    yield
    _finish(stage, matcher, affiliations, indexes)


def _write_matches(stage: Stage, matcher: Matcher, addresses: dict[int, str]) -> None:
    """Into the tables of link/people/linker.py, so that no link leads to an id that now leads onward."""
    database = stage.database
    rows = [(id, addresses.get(index)) for id, index in matcher.owners.items()]
    database.executemany("INSERT INTO staff_id VALUES (?, ?)", [row for row in rows if row[1] or STAFF in row[0]])
    database.executescript(
        f"""UPDATE person_link SET target = NULL WHERE target IN (SELECT id FROM staff_id);
        UPDATE person_step SET target = node FROM staff_id WHERE id = target;
        REPLACE INTO person_step SELECT id, node, 'staff list' FROM staff_id WHERE id NOT LIKE '{STAFF}%';
        DELETE FROM person_step WHERE target ISNULL OR target = address;"""
    )
    links = ((*key, addresses[match.member], match.method) for key, match in matcher.matches.items())
    database.executemany("REPLACE INTO person_link VALUES (?, ?, ?, ?)", links)


def _finish(stage: Stage, matcher: Matcher, affiliations: AffiliationReader, indexes: dict[str, int]) -> None:
    """Check what the matching of namesakes has added, give each authorship its units, and note what is left."""
    assert stage.home
    roster, run = stage.home.roster, stage.database.execute
    is_staff = "target IN (SELECT node FROM staff_id)"
    guesses = {(page, node): indexes[who] for page, node, who in run(f"SELECT * FROM person_guess WHERE {is_staff}")}
    run(f"DELETE FROM person_guess WHERE {is_staff}")  # review.csv is published
    maker, undone = ListMaker(stage), list[Key]()
    careers = Careers(affiliations)
    if any(not post.start for member in roster.members for post in member.appointments):
        for placed in bylines(stage, f"affiliations != '' AND {is_staff}"):
            theirs = indexes[placed.person or ""]
            if _stands(matcher, placed, theirs, affiliations.is_home(placed.affiliations)):
                careers.add(roster.members[theirs], placed)

    def statements() -> Iterator[tuple[str, str]]:
        for byline in bylines(stage):
            index, is_home = indexes.get(byline.person or ""), affiliations.is_home(byline.affiliations)
            if index is not None and not _stands(matcher, byline, index, is_home):
                undone.append(byline.key)
                index = None
            member = None if index is None else roster.members[index]
            if not member:
                maker.add(byline, is_home, _doubt(matcher, byline, is_home, guesses.get(byline.key)))
            is_ours = is_home or (member and not byline.affiliations and careers.was_here(member, byline.issued))
            if byline.role == "author" and is_ours:
                units = member.units_at(byline.issued) if member else []
                units = units or (affiliations.units(byline.affiliations) if is_home else [])
                units = units or (member.nearest_units(byline.issued) if member else [])
                yield byline.page, stage.writer.authorship(byline.node, units or [roster.institution.address])

    stage.describe_mentions(statements())
    stage.database.executemany("DELETE FROM person_link WHERE page = ? AND node = ?", undone)
    stage.private_lists = maker.lists(indexes)


def _stands(matcher: Matcher, byline: Byline, index: int, is_home: bool) -> bool:
    """At home, sharing the affiliation with a member is no evidence: their namesakes share it too."""
    if byline.key in matcher.matches:
        return True
    return matcher.may_be(byline._replace(person=None), index) and (not is_home or byline.method == "co-authors")


def _doubt(matcher: Matcher, byline: Byline, is_home: bool, guess: int | None) -> Doubt | None:
    """A claim makes the spelling's works from elsewhere look nearer. That alone does not bring the question back."""
    if byline.key in matcher.doubts or guess is None or not matcher.may_be(byline, guess):
        return matcher.doubts.get(byline.key)
    if not is_home and (name_key(byline.name), guess) in matcher.answered:
        return None
    return Doubt(byline, {guess: "the name fits, but too little else does"})
