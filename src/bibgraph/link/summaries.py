"""Each work's summary: the answers that questions ask of it, with links followed and parents included.

What a work's own records say is noted while the work is written. The summary is made once every link is known.
A publication of an earlier format gets its summaries from the same two steps.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from heapq import merge
from itertools import groupby
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from bibgraph.config.tables import Tables
from bibgraph.model import bylines, facets
from bibgraph.model.text import fold
from bibgraph.model.work import Organization, Work
from bibgraph.publication.layout import shared_block_start, work_block_start
from bibgraph.rdf import iris
from bibgraph.rdf.links import LinkWriter
from bibgraph.rdf.read_nodes import Node, value_of
from bibgraph.rdf.summaries import summary_form
from bibgraph.rdf.vocabulary import vocabulary_of

SCHEMA = """
CREATE TABLE stated (page, facts);
CREATE TABLE stated_name (key, name);
CREATE TABLE orcid_name (address, name);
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


class Authorship(NamedTuple):
    node: Address
    orcid: Address | None
    places: list[Address]


class Stated(msgspec.Struct, array_like=True, gc=False):
    """What a work's records say, before any link is followed."""

    subject: str  # a Turtle term
    values: dict[str, list[str]]  # the part of the summary that no link can change
    lacks: list[str] = []
    people: list[Authorship] = []
    institutions: list[Address] = []  # those of the work itself, such as a thesis's university
    funders: list[Address] = []
    venues: list[Address] = []  # the venue first, then its series
    topics: list[Address] = []
    names: dict[Address, str] = {}  # the folded names of the organisations that have no id


class LinkBlock(NamedTuple):
    text: str
    kinds: list[str]  # of the nodes that get their classes here, as tables of properties.toml


Statement = tuple[bool, str, str, str | None]
"""A node of links.ttl: whether its page is a shared node's, the page, its Turtle, and its kind if it gets a class."""


class StatedRows:
    """The rows of SCHEMA for a batch of works."""

    def __init__(self, tables: Tables) -> None:
        self.rows: dict[str, list[tuple[Any, ...]]] = {"stated": [], "stated_name": [], "orcid_name": []}
        self._tables, self._vocabulary = tables, vocabulary_of(tables)
        self._person = self._vocabulary.forms["person"].properties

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
        self.rows["stated"].append((page, msgspec.msgpack.encode(stated)))

    def _add_mentions(self, stated: Stated, work: Work, published: frozenset[str], terms: OrganizationTerms) -> None:
        def address(word: str, organization: Organization) -> Address:
            term = terms[word, organization]
            if term[0] == "<":
                return term[1:-1]
            if organization.name and term not in stated.names:
                stated.names[term] = key = fold(organization.name)
                self.rows["stated_name"].append((key, organization.name))
            return term

        numbers, names = defaultdict[str, int](int), []
        has_orcids, has_names, has_places = (self._person[field] for field in ("same_as", "name", "affiliation"))
        for person in work.contributors:
            numbers[person.role] += 1
            if person.role not in published:
                continue
            orcid = iris.ORCID + person.orcid if person.orcid and has_orcids else None
            if orcid:
                self.rows["orcid_name"].append((orcid, person.name if has_names else None))
            is_author = person.role == "author"
            if is_author and person.name and has_names:
                names.append(person.name)
            places = person.affiliations if is_author and has_places and not person.is_organization else ()
            node = f"w:{person.role}-{numbers[person.role]}"
            stated.people.append(Authorship(node, orcid, [address("affiliation", place) for place in places]))
        stated.values["author name"] = list(dict.fromkeys(names))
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
    authors = [person for person in stated.people if person.node.startswith("w:author-")]
    has = {
        "title": work.title,
        "doi": work.doi,
        "date": work.issued,
        "authors": authors,
        "affiliation": any(person.places for person in authors),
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


class Summaries:
    """Takes the shared nodes and the links, and gives the blocks of links.ttl with a summary for each work."""

    def __init__(self, database: sqlite3.Connection, base: str, tables: Tables) -> None:
        """The database has the tables of SCHEMA."""
        self._database, self._base = database, base
        self._vocabulary, self._form = vocabulary_of(tables), summary_form(tables)
        self._resolves_to: dict[Address, Address] = {}
        self._above: defaultdict[Address, set[Address]] = defaultdict(set)
        self._countries: dict[Address, str] = {}
        self._venue_names: dict[Address, str] = {}
        self._by_issn: defaultdict[str, set[Address]] = defaultdict(set)
        self._declared_people: set[Address] = set()
        self._with_parents = cache(self._climb)

    def add_shared(self, turtle: str) -> None:
        """Note what these shared nodes lead to, and what is above them. They are of works.ttl or links.ttl."""
        forms = self._vocabulary.forms
        for text in turtle.split(" .\n"):
            text = text.rpartition("\n# ./")[2].partition("\n")[2] if text.startswith("\n#") else text
            address = text[1 : text.find(">")]
            if not text or iris.is_within_venue(address):
                continue
            node = Node(text)
            if node.head == forms["identified-person"].head:
                self._declared_people.add(address)
            elif address.startswith("term/"):
                self._above[address].update(node.read_as(forms["term"]).texts("broader"))
            elif address.startswith("venue/"):
                self._above[address].update(node.read_as(forms["book"]).texts("container"))
                if name := node.text("name"):
                    self._venue_names[address] = name
                for issn in node.read_as(forms["journal"]).texts("issn") if "/issn/" in address else ():
                    self._by_issn[issn].add(address)
            elif not node.head:
                self._above[address].update(node.read_as(forms["organization"]).texts("parent"))
                if country := node.text("country"):
                    self._countries[address] = country
            if not node.head and "match" in forms and (target := node.read_as(forms["match"]).text("resolves_to")):
                self._resolves_to[address] = target

    def blocks(
        self, links: Iterable[Statement], shared: Callable[[], Iterable[Statement]], is_linked: bool
    ) -> Iterator[LinkBlock]:
        """`links` are the works' statements, and `shared` gives all others. Each are in the order of their pages."""
        for _, _, text, _ in shared():
            self.add_shared(text)
        if not is_linked:
            self._join_by_issn()
        self._database.executescript(
            """CREATE TABLE spelling (key PRIMARY KEY, name) WITHOUT ROWID;
            INSERT OR IGNORE INTO spelling
                SELECT key, name FROM stated_name GROUP BY key, name ORDER BY key, count(*) DESC, name DESC;"""
        )
        decode = msgspec.msgpack.Decoder(Stated).decode
        works = self._database.execute("SELECT page, 1, facts FROM stated ORDER BY page")
        rows: Iterable[tuple[str, int, Any]] = merge(
            ((page, 0, text) for _, page, text, _ in links), works, key=lambda row: row[:2]
        )
        for page, same in groupby(rows, key=lambda row: row[0]):
            *linked, (_, _, facts) = same
            # Two references can lead to one work, which is cited once.
            text, stated = "".join(dict.fromkeys(row[2] for row in linked)), decode(facts)
            summary = self._form.write(stated.subject, self.summary(stated, self._targets(text)))
            if text or summary:
                yield LinkBlock(work_block_start(self._base, page) + text + summary, [])
        for page, others in groupby(merge(self._people(), shared(), key=lambda row: row[1]), key=lambda row: row[1]):
            nodes = dict(row[2:] for row in others)
            yield LinkBlock(shared_block_start(page) + "".join(nodes), list(filter(None, nodes.values())))

    def summary(self, stated: Stated, links: Mapping[Address, Sequence[Address]]) -> Mapping[str, Iterable[str]]:
        """`links` has what the work's mentions and references lead to."""
        if "type" not in stated.values:
            return stated.values

        def things(mentions: Iterable[Address]) -> set[Address]:
            found = {target for mention in mentions for target in links.get(mention) or (mention,)}
            return {self._resolves_to.get(address, address) for address in found if not address.startswith("w:")}

        def unlinked(mentions: Iterable[Address]) -> list[str]:
            keys = {stated.names[mention] for mention in mentions if mention in stated.names and mention not in links}
            query = "SELECT name FROM spelling WHERE key = ?"
            return [self._database.execute(query, (key,)).fetchone()[0] for key in sorted(keys)]

        people = {person.node: links.get(person.node) or (person.orcid,) for person in stated.people}
        places = {place for person in stated.people for place in person.places}
        affiliations = things(places)
        institutions = affiliations | things(stated.institutions)
        venue = things(stated.venues[:1]) if "venue" not in stated.lacks else ()
        by_links = {
            "orcid": any(iris.orcid_at(ids[0] or "") for node, ids in people.items() if node.startswith("w:author-")),
            "linked-affiliation": affiliations,
            "ror": any(address.startswith(iris.ROR) for address in affiliations),
            "citation-link": "citation-link" in stated.lacks and any(node.startswith("w:ref-") for node in links),
        }
        return stated.values | {
            "institution": self._all_above(institutions),
            "funder": sorted(things(stated.funders)),
            "person": sorted({address for ids in people.values() for address in ids if address}),
            "venue": self._all_above(things(stated.venues)),
            "topic": self._all_above(stated.topics),
            "country": sorted({self._countries[found] for found in institutions if found in self._countries}),
            "lacks": [fact for fact in stated.lacks if not by_links.get(fact)],
            "venue name": [self._venue_names[found] for found in venue if found in self._venue_names],
            "named institution": sorted(institutions),
            "unlinked institution": unlinked([*places, *stated.institutions]) if stated.names else [],
            "unlinked funder": unlinked(stated.funders) if stated.names else [],
        }

    def _targets(self, turtle: str) -> dict[Address, list[Address]]:
        forms, found = self._vocabulary.forms, {}
        for node in map(Node, turtle.split(" .\n")[:-1]):
            terms = node.read_as(forms["match"]).terms("resolves_to") or node.read_as(forms["reference"]).terms("cited")
            if terms:
                found[node.subject] = list(map(value_of, terms))
        return found

    def _all_above(self, addresses: Iterable[Address]) -> list[Address]:
        return sorted({found for address in addresses for found in self._with_parents(address)})

    def _climb(self, address: Address) -> list[Address]:
        found = [address]
        for below in found:
            parents = (self._resolves_to.get(parent, parent) for parent in self._above.get(below, ()))
            found += {parent for parent in parents if parent not in found}
        return found

    def _join_by_issn(self) -> None:
        """Without links, records that list different ISSNs of one journal give several nodes. The lowest stands."""
        for same in self._by_issn.values():
            for address in same:
                self._resolves_to[address] = min(self._resolves_to.get(address, address), *same)

    def _people(self) -> Iterator[Statement]:
        """A node with a name for each person whom only an ORCID in the records identifies."""
        writer = LinkWriter(self._vocabulary)
        rows = self._database.execute(
            """SELECT address, name FROM orcid_name GROUP BY address, name
            ORDER BY address, name ISNULL, count(*) DESC, instr(name, ',') > 0, length(name) DESC, name"""
        )
        for address, same in groupby(rows, key=lambda row: row[0]):
            if address not in self._declared_people and address not in self._resolves_to:
                text = writer.thing("identified-person", address, next(same)[1])
                yield True, iris.page_of(address) or "", text, "identified-person"
