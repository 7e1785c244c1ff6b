"""What the records of a work say towards its summary, as noted while it is written and before any link is known."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import msgspec
from msgspec.structs import replace

from bibgraph.config.tables import Tables
from bibgraph.model import bylines, facets
from bibgraph.model.text import fold
from bibgraph.model.work import Organization, Work
from bibgraph.rdf import iris
from bibgraph.rdf.vocabulary import vocabulary_of

SCHEMA = """
CREATE TABLE stated (page, facts);
CREATE TABLE stated_name (key, name);
CREATE TABLE orcid_name (address, name);
CREATE TABLE author_name (small, name);
"""

# The members of Work that a summary takes, by the field of properties.toml that publishes each.
_MEMBERS: dict[str, dict[str, Any]] = {
    "title": {"title": None},
    "subtitle": {"subtitle": None},
    "doi": {"doi": None},
    "issued": {"issued": None},
    "language": {"language": None},
    "publisher": {"publisher": None},
    "institution": {"institutions": ()},
    "venue": {"venue": None, "series": None},
    "is_open": {"is_open": None},
    "open_status": {"open_status": None},
    "licence": {"licences": ()},
    "topic": {"topics": ()},
}

Address = str
"""An IRI, relative where it is under the base, or a node of one work, as w:affiliation-1."""

OrganizationTerms = Mapping[tuple[str, Organization], str]
"""The Turtle term of each organisation in a work, by what it is to the work: affiliation, institution or funder."""


class Authorship(msgspec.Struct, array_like=True, gc=False):
    node: Address
    orcid: Address | None
    places: list[Address]
    is_corresponding: bool


class Stated(msgspec.Struct, array_like=True, gc=False):
    """What a work's records say, before any link is followed."""

    subject: str  # a Turtle term
    values: dict[str, list[str]]  # the part of the summary that no link can change
    lacks: list[str] = []
    authors: list[Authorship] = []
    others: list[Authorship] = []  # editors, supervisors and the like
    institutions: list[Address] = []  # those of the work itself, such as a thesis's university
    funders: list[Address] = []
    venues: list[Address] = []  # the venue first, then its series
    topics: list[Address] = []
    names: dict[Address, str] = {}  # the folded names of the organisations that have no id


_encode = msgspec.msgpack.Encoder().encode


class StatedRows:
    """The rows of SCHEMA for a batch of works."""

    def __init__(self, tables: Tables) -> None:
        self.rows: dict[str, list[tuple[Any, ...]]] = {
            "stated": [],
            "stated_name": [],
            "orcid_name": [],
            "author_name": [],
        }
        self._tables, person = tables, vocabulary_of(tables).forms["person"].properties
        fields = ("same_as", "name", "affiliation", "corresponding")
        self._is_published = [bool(person.get(field)) for field in fields]  # a mapping can leave any of them out

    def add(self, work: Work, page: str, iri: str, terms: OrganizationTerms) -> None:
        subject = "w:id" if iri.endswith("#id") else f"<{iri}>"
        type, published, dropped = _kind(self._tables, work.kind or "other")
        work = replace(work, **dropped) if dropped else work
        stated = Stated(subject, {"label": [title] if (title := bylines.full_title(work)) else []})
        if type:  # the record of a grant has none, and is in no count of works
            access = facets.access_of(work)
            stated.values |= {
                "type": [type],
                "open": ["true" if facets.is_open(access) else "false"],
                "access": [access],
                "license": facets.licence_codes(work),
            }
            self._add_mentions(stated, work, published, terms)
            stated.lacks = _lacking(stated, work, published)
        self.rows["stated"].append((page, _encode(stated)))

    def _add_mentions(self, stated: Stated, work: Work, published: frozenset[str], terms: OrganizationTerms) -> None:
        def address(word: str, organization: Organization) -> Address:
            term = terms[word, organization]
            if term[0] == "<":
                return term[1:-1]
            if organization.name and term not in stated.names:
                stated.names[term] = key = fold(organization.name)
                self.rows["stated_name"].append((key, organization.name))
            return term

        names = []
        numbers: dict[str, int] = {}
        has_orcids, has_names, has_places, has_corresponding = self._is_published
        for person in work.contributors:
            if (role := person.role) not in published:
                continue
            numbers[role] = number = numbers.get(role, 0) + 1
            orcid = iris.ORCID + person.orcid if person.orcid and has_orcids else None
            if orcid:
                self.rows["orcid_name"].append((orcid, person.name if has_names else None))
            authorship = Authorship(f"w:{role}-{number}", orcid, [], person.is_corresponding and has_corresponding)
            if role != "author":
                stated.others.append(authorship)
                continue
            stated.authors.append(authorship)
            if person.name and has_names:
                names.append(person.name)
            if person.affiliations and has_places and not person.is_organization:
                authorship.places = [address("affiliation", one) for one in person.affiliations]
        stated.values["author name"] = names = list(dict.fromkeys(names))
        self.rows["author_name"] += [(name.lower(), name) for name in names]
        stated.institutions = [address("institution", found) for found in work.institutions]
        if "funder" in published:
            stated.funders = [address("funder", entry.funder) for entry in work.funding if entry.funder]
        venues = ((work.venue, work.year), (work.series, None))
        stated.venues = [iris.venue_page(venue, year) + "#id" for venue, year in venues if venue]
        stated.topics = [iris.term_page(topic) + "#id" for topic in work.topics]


@lru_cache(maxsize=256)
def _kind(tables: Tables, kind: str) -> tuple[str | None, frozenset[str], dict[str, Any]]:
    """A kind's type, the fields that the mapping publishes, and empty values for the members that it drops."""
    form = vocabulary_of(tables).works[kind]
    published = frozenset(field for field, properties in form.properties.items() if properties)
    dropped = {name: empty for field in _MEMBERS.keys() - published for name, empty in _MEMBERS[field].items()}
    return tables.type_of(kind) if tables.kinds[kind].node == "work" else None, published, dropped


def _lacking(stated: Stated, work: Work, published: frozenset[str]) -> list[str]:
    """With the facts that only links can settle, which Summaries takes out again."""
    has = {
        "title": work.title,
        "doi": work.doi,
        "date": work.issued,
        "authors": stated.authors,
        "affiliation": any(person.places for person in stated.authors),
        "venue": work.venue,
        "publisher": work.publisher,
        "language": work.language,
        "licence": stated.values["license"],
        "funder": stated.funders,
        "award": "grant" in published and any(entry.awards for entry in work.funding),
        "references": work.references or work.cites,
        "citation-link": work.cites or any(reference.doi for reference in work.references),
        "topic": work.topics,
    }
    return [fact for fact in facets.FACTS if not has.get(fact)]
