"""Linking bylines to the staff and to units, and saying in links.ttl what may be published of both."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from bibgraph.link.authorities import STAFF
from bibgraph.link.staff.bylines import Byline, Whereabouts, bylines
from bibgraph.link.staff.matching import Doubt, Key, Matcher
from bibgraph.link.staff.private_lists import ListMaker
from bibgraph.link.staff.roster import Member
from bibgraph.link.stage import Stage
from bibgraph.rdf import iris


@contextmanager
def linking_staff(stage: Stage) -> Iterator[None]:
    """Goes round the matching of namesakes, which learns from the staff's sure works and finds their others."""
    assert stage.home and stage.staff_addresses
    whereabouts, members = Whereabouts(stage), stage.home.roster.members
    institution = stage.home.roster.institution
    if not institution.name and stage.home.names[institution.address] == institution.id:
        stage.notices.append(
            f"no record has the ROR id {institution.address}, so the institution's name is not known and no "
            "affiliation can be recognised as yours; give the name in units.csv, or build with --registry"
        )
    matcher = Matcher(stage, whereabouts)
    if members or stage.claims:
        matcher.run()
    pages = defaultdict(set)
    for (page, _), match in matcher.matches.items():
        pages[match.member].add(page)
    addresses = stage.staff_addresses.assign({members[place]: found for place, found in pages.items()})
    places = {addresses[members[place]]: place for place in pages}
    _write_matches(stage, matcher, {place: address for address, place in places.items()})
    for member, address in addresses.items():
        _describe(stage, member, address)
    yield
    _finish(stage, matcher, whereabouts, places)


def _write_matches(stage: Stage, matcher: Matcher, addresses: dict[int, str]) -> None:
    """Into the tables of link/people/linker.py, so that no link leads to an id that now leads onward."""
    database = stage.database
    rows = [(id, addresses.get(place)) for id, place in matcher.owners.items()]
    database.executemany("INSERT INTO staff_id VALUES (?, ?)", [row for row in rows if row[1] or STAFF in row[0]])
    database.executescript(
        f"""UPDATE person_link SET target = NULL WHERE target IN (SELECT id FROM staff_id);
        UPDATE person_step SET target = node FROM staff_id WHERE id = target;
        REPLACE INTO person_step SELECT id, node, 'staff list' FROM staff_id WHERE id NOT LIKE '{STAFF}%';
        DELETE FROM person_step WHERE target ISNULL OR target = address;"""
    )
    links = ((*key, addresses[match.member], match.method) for key, match in matcher.matches.items())
    database.executemany("REPLACE INTO person_link VALUES (?, ?, ?, ?)", links)


def _describe(stage: Stage, member: Member, address: str) -> None:
    assert stage.home
    roster = stage.home.roster
    text = stage.writer.staff_member(
        address,
        name=member.name,
        same_as=sorted(iris.profile_at(id) or id for id in member.ids if id != address),
        institution=roster.institution.address,
        units=member.units_at(roster.today),
    )
    stage.declare_as_written("identified-person", address, text)


def _finish(stage: Stage, matcher: Matcher, whereabouts: Whereabouts, places: dict[str, int]) -> None:
    """Check what the matching of namesakes has added, give each authorship its units, and note what is left."""
    assert stage.home
    roster, run = stage.home.roster, stage.database.execute
    is_staff = "target IN (SELECT node FROM staff_id)"
    guesses = {(page, node): places[who] for page, node, who in run(f"SELECT * FROM person_guess WHERE {is_staff}")}
    run(f"DELETE FROM person_guess WHERE {is_staff}")  # review.csv is published
    lists, undone = ListMaker(stage), list[Key]()

    def statements() -> Iterator[tuple[str, str]]:
        for byline in bylines(stage):
            place, is_home = places.get(byline.person or ""), whereabouts.is_home(byline.places)
            if place is not None and not _stands(matcher, byline, place, is_home):
                undone.append(byline.key)
                place = None
            member = None if place is None else roster.members[place]
            if not member:
                lists.add(byline, is_home, _doubt(matcher, byline, guesses.get(byline.key)))
            if byline.is_author and (is_home or (member and not byline.places and member.is_appointed(byline.issued))):
                units = member.units_at(byline.issued) if member else []
                units = units or (whereabouts.units(byline.places) if is_home else [])
                units = units or (member.nearest_units(byline.issued or roster.today) if member else [])
                yield byline.page, stage.writer.authorship(byline.node, units or [roster.institution.address])

    stage.describe_mentions(statements())
    stage.database.executemany("DELETE FROM person_link WHERE page = ? AND node = ?", undone)
    stage.private_lists = lists.private_lists(places)


def _stands(matcher: Matcher, byline: Byline, place: int, is_home: bool) -> bool:
    """At home, sharing the affiliation with a member is no evidence: their namesakes share it too."""
    if byline.key in matcher.matches:
        return True
    return matcher.may_be(byline._replace(person=None), place) and (not is_home or byline.method == "co-authors")


def _doubt(matcher: Matcher, byline: Byline, guess: int | None) -> Doubt | None:
    if byline.key in matcher.doubts or guess is None or not matcher.may_be(byline, guess):
        return matcher.doubts.get(byline.key)
    return Doubt(byline, {guess: "the name fits, but too little else does"})
