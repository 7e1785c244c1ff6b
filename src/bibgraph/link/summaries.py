"""Each work's summary: the answers that questions ask of it, with links followed and parents included.

A publication of an earlier format gets its summaries from here too.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from heapq import merge
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import msgspec

from bibgraph.config.tables import Tables
from bibgraph.link.choices import commonest_names
from bibgraph.link.stated import Address, Authorship, Stated
from bibgraph.model import facets
from bibgraph.publication.layout import shared_block_start, work_block_start
from bibgraph.rdf import iris
from bibgraph.rdf.links import LinkWriter
from bibgraph.rdf.read_nodes import Node
from bibgraph.rdf.summaries import Shares, summary_form
from bibgraph.rdf.vocabulary import vocabulary_of

_BOOLEANS = ("false", "true")
_decode = msgspec.msgpack.Decoder(Stated).decode


class NamedOrganization(NamedTuple):
    """An organisation that a work names."""

    value: str  # its address, or else its name
    is_linked: bool


class Author(msgspec.Struct, gc=False):
    """An authorship, with its links followed."""

    person: Address | None
    places: Sequence[NamedOrganization]
    units: Sequence[Address]  # empty unless the authorship is ours
    is_corresponding: bool


def _has_orcid(author: Author) -> bool:
    return bool(author.person and iris.orcid_at(author.person))


class WorkLinks(NamedTuple):
    """What links.ttl says of one work's mentions and references."""

    targets: dict[Address, Sequence[Address]]
    units: dict[Address, Sequence[Address]]


_NO_LINKS = WorkLinks({}, {})


class LinkBlock(NamedTuple):
    text: str
    kinds: list[str]  # of the nodes that get their classes here, as tables of properties.toml


Statement = tuple[bool, str, str, str | None]
"""A node of links.ttl: whether its page is a shared node's, the page, its Turtle, and its kind if it gets a class."""


class Summaries:
    """Takes the shared nodes and the links, and gives the blocks of links.ttl with a summary for each work."""

    def __init__(self, database: sqlite3.Connection, base: str, tables: Tables) -> None:
        """The database has the tables of stated.SCHEMA, with the works in the order of their pages."""
        self._database, self._base = database, base
        self._vocabulary, self._form = vocabulary_of(tables), summary_form(tables)
        self._resolves_to: dict[Address, Address] = {}
        self._above: defaultdict[Address, set[Address]] = defaultdict(set)
        self._countries: dict[Address, str] = {}
        self._venue_names: dict[Address, str] = {}
        self._by_issn: defaultdict[str, set[Address]] = defaultdict(set)
        self._declared_people: set[Address] = set()
        self._units: set[Address] = set()  # ours, with the institution itself
        self._staff: set[Address] = set()
        self._versions: dict[str, dict[str, list[str]]] = {}  # that part of a summary, by page
        self._respelt: dict[str, str] = {}  # authors' names that are more often written in another case
        self._with_parents = lru_cache(50_000)(self._climb)
        self._spelling = lru_cache(10_000)(self._commonest_spelling)

    def add_shared(self, turtle: str) -> None:
        """Note what these shared nodes lead to, and what is above them. They are of works.ttl or links.ttl."""
        forms = self._vocabulary.forms
        for text in turtle.split(" .\n"):
            text = text.rpartition("\n# ./")[2].partition("\n")[2] if text.startswith("\n#") else text
            address = text[1 : text.find(">")]
            if not text or iris.is_within_venue(address):
                continue
            node = Node(text)
            if node.values_under("bg:unitId"):
                self._units.add(address)
            if node.values_under("bg:staffOf"):
                self._staff.add(address)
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
            else:
                if parents := node.read_as(forms["organization"]).texts("parent"):
                    self._above[address].update(parents)
                if country := node.text("country"):
                    self._countries[address] = country
            if not node.head and (target := node.read_as(forms["match"]).text("resolves_to")):
                self._resolves_to[address] = target

    def add_versions(self, sets: Sequence[Sequence[tuple[str, Address]]]) -> None:
        """Each set has the pages and addresses of one work's versions, from the one that counts to the oldest."""
        pages = msgspec.json.encode([page for versions in sets for page, _ in versions]).decode()
        query = "SELECT page, facts FROM stated WHERE page IN (SELECT value FROM json_each(?))"
        rows = self._database.execute(query, [pages]) if sets else ()
        open_pages = {page for page, facts in rows if _decode(facts).values.get("open") == ["true"]}
        for versions in sets:
            (counted_page, counted), *others = versions
            self._versions[counted_page] = {"other version": sorted(address for _, address in others)}
            self._versions.update({page: {"version of": [counted]} for page, _ in others})
            if best_open := [address for page, address in versions if page in open_pages][:1]:
                for page in {page for page, _ in versions} - open_pages:
                    self._versions[page] |= {"open-version": ["true"], "open version": best_open}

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
        self._respelt = dict(self._other_cases())
        # Two references can lead to one work, which is cited once.
        texts = ((page, "".join(dict.fromkeys(row[2] for row in same))) for page, same in groupby(links, itemgetter(1)))
        linked_page, linked = next(texts, (None, ""))
        for page, facts in self._database.execute("SELECT page, facts FROM stated ORDER BY rowid"):
            text = ""
            if page == linked_page:
                text, (linked_page, linked) = linked, next(texts, (None, ""))
            summary = self._turtle(page, _decode(facts), self._read_links(text) if text else _NO_LINKS)
            if text or summary:
                yield LinkBlock(work_block_start(self._base, page) + text + summary, [])
        if linked_page is not None:
            raise LookupError(f"{linked_page} has links, but is no work")
        for page, others in groupby(merge(self._people(), shared(), key=lambda row: row[1]), key=lambda row: row[1]):
            nodes = dict(row[2:] for row in others)
            yield LinkBlock(shared_block_start(page) + "".join(nodes), list(filter(None, nodes.values())))

    def _turtle(self, page: str, stated: Stated, links: WorkLinks) -> str:
        if "type" not in stated.values:
            return self._form.write(stated.subject, stated.values)
        authors = [self._author(person, stated, links) for person in stated.authors]
        summary = self._summary(stated, links, authors) | self._versions.get(page, {})
        turtle = self._form.write(stated.subject, summary)
        if not any(map(summary.get, facets.SHARED_OUT)):
            return turtle
        shares = self._shares(summary, authors, self._places(stated.institutions, stated, links))
        return self._form.write_shares(stated.subject, shares) + turtle

    def _summary(self, stated: Stated, links: WorkLinks, authors: Sequence[Author]) -> dict[str, list[str]]:
        places = {place for author in authors for place in author.places}
        affiliations = {place.value for place in places if place.is_linked}
        places.update(own_places := self._places(stated.institutions, stated, links))
        institutions = sorted(place.value for place in places if place.is_linked)
        countries = sorted({self._countries[found] for found in institutions if found in self._countries})
        funders = self._places(stated.funders, stated, links)
        everyone = (*authors, *[self._author(person, stated, links) for person in stated.others])
        people = {one.person for one in everyone if one.person}
        venues = [self._resolves_to.get(venue, venue) for venue in stated.venues]
        venue_name = self._venue_names.get(venues[0]) if "venue" not in stated.lacks else None
        has_by_links = {
            "orcid": people and (any(one.orcid for one in stated.authors) or any(map(_has_orcid, authors))),
            "linked-affiliation": affiliations,
            "ror": affiliations and any(address.startswith(iris.ROR) for address in affiliations),
            "citation-link": links.targets and any(node.startswith("w:ref-") for node in links.targets),
        }
        summary = stated.values | {
            "institution": self._all_above(institutions),
            "funder": [funder.value for funder in funders if funder.is_linked],
            "person": sorted(people),
            "venue": self._all_above(venues),
            "topic": self._all_above(stated.topics),
            "country": countries,
            "international": [_BOOLEANS[len(countries) > 1]],
            "open-version": [] if stated.values["open"] == ["true"] else ["false"],
            "lacks": [fact for fact in stated.lacks if not has_by_links.get(fact)],
            "venue name": [venue_name] if venue_name else [],
            "named institution": institutions,
            "unlinked institution": sorted(place.value for place in places if not place.is_linked),
            "unlinked funder": [funder.value for funder in funders if not funder.is_linked],
        }
        if not self._respelt.keys().isdisjoint(names := summary["author name"]):
            summary["author name"] = list(dict.fromkeys(self._respelt.get(name, name) for name in names))
        if self._units:
            # A thesis can be ours by its university, though its author gives no affiliation.
            units = self._units_above([*(unit for a in authors for unit in a.units), *(p.value for p in own_places)])
            summary |= {"ours": [_BOOLEANS[bool(units)]], "unit": units, "staff": sorted(people & self._staff)}
            if corresponding := [author for author in authors if author.is_corresponding]:
                summary["corresponding"] = [_BOOLEANS[any(author.units for author in corresponding)]]
        return summary

    def _shares(
        self, summary: Mapping[str, list[str]], authors: Sequence[Author], own: Sequence[NamedOrganization]
    ) -> Shares:
        """Each author has an equal share, split evenly over their affiliations, and at home over their units.

        Whatever the summary has gets a share, if only of nothing, so that one query can give both kinds of count.
        """
        shares = {(name, value): 0.0 for name in facets.SHARED_OUT for value in summary.get(name, ())}
        for author in authors:
            if author.person in self._staff:
                shares["staff", author.person] += 1 / len(authors)
        if not any(author.places or author.units for author in authors):
            # Where only the work itself names institutions, they stand for its authors'.
            authors = [Author(None, own, [place.value for place in own if self._units_above([place.value])], False)]
        for author in authors:
            share, at_home = 1 / len(authors), 0
            for value, is_linked in author.places:
                part = share / len(author.places)
                for institution in self._with_parents(value) if is_linked else ():
                    shares["institution", institution] += part
                if not is_linked:
                    shares["unlinked institution", value] += part
                elif value in self._countries:
                    shares["country", self._countries[value]] += part
                at_home += is_linked and not self._units.isdisjoint(self._with_parents(value))
            for unit in author.units:
                for above in self._units_above([unit]):
                    shares["unit", above] += share * (at_home or 1) / (len(author.places) or 1) / len(author.units)
        return shares

    def _author(self, person: Authorship, stated: Stated, links: WorkLinks) -> Author:
        who = links.targets.get(person.node, (person.orcid,))[0]
        places = self._places(person.places, stated, links)
        return Author(who, places, links.units.get(person.node, ()), person.is_corresponding)

    def _places(self, mentions: Sequence[Address], stated: Stated, links: WorkLinks) -> Sequence[NamedOrganization]:
        """The organisations that these mentions stand for, each once."""
        if not mentions:
            return ()
        found = set()
        for mention in mentions:
            if mention in links.targets or not mention.startswith("w:"):
                targets = links.targets.get(mention, (mention,))
                found.update([NamedOrganization(self._resolves_to.get(target, target), True) for target in targets])
            elif mention in stated.names:
                found.add(NamedOrganization(self._spelling(stated.names[mention]), False))
        return sorted(found)

    def _commonest_spelling(self, key: str) -> str:
        return str(self._database.execute("SELECT name FROM spelling WHERE key = ?", (key,)).fetchone()[0])

    def _other_cases(self) -> Iterator[tuple[str, str]]:
        """Each rarer way to write an author's name, with the commonest. In a tie, one in capitals loses."""
        rows = self._database.execute(
            """SELECT small, name, count(*) FROM author_name
            WHERE small IN (SELECT small FROM author_name GROUP BY small HAVING min(name) != max(name))
            GROUP BY 1, 2 ORDER BY 1"""
        )
        for _, same in groupby(rows, key=lambda row: row[0]):
            commonest, *rarer = sorted(same, key=lambda row: (-row[2], row[1].isupper(), row[1]))
            yield from ((name, commonest[1]) for _, name, _ in rarer)

    def _read_links(self, turtle: str) -> WorkLinks:
        forms, links = self._vocabulary.forms, WorkLinks({}, {})
        for node in map(Node, turtle.split(" .\n")[:-1]):
            form, field = ("reference", "cited") if node.subject.startswith("w:ref-") else ("match", "resolves_to")
            if targets := node.read_as(forms[form]).texts(field):
                links.targets[node.subject] = targets
            if self._units and (units := node.values_under("bg:inUnit")):
                links.units[node.subject] = units
        return links

    def _units_above(self, addresses: Sequence[Address]) -> list[Address]:
        return [found for found in self._all_above(addresses) if found in self._units]

    def _all_above(self, addresses: Sequence[Address]) -> list[Address]:
        return sorted(set().union(*map(self._with_parents, addresses))) if addresses else []

    def _climb(self, address: Address) -> list[Address]:
        found = [address]
        for below in found:
            parents = (self._resolves_to.get(parent, parent) for parent in self._above.get(below, ()))
            found += {parent for parent in parents if parent not in found}
        return found

    def _join_by_issn(self) -> None:
        """Without links, records that list different ISSNs of one journal give several nodes.

        The lowest that has a name stands for all.
        """
        for same in self._by_issn.values():
            for address in same:
                candidates = (self._resolves_to.get(address, address), *same)
                self._resolves_to[address] = min(candidates, key=lambda one: (one not in self._venue_names, one))

    def _people(self) -> Iterator[Statement]:
        """A node with a name for each person whom only an ORCID in the records identifies."""
        writer = LinkWriter(self._vocabulary)
        for address, name in commonest_names(self._database, "SELECT address AS who, name FROM orcid_name"):
            if address not in self._declared_people and address not in self._resolves_to:
                text = writer.thing("identified-person", address, name)
                yield True, iris.page_of(address) or "", text, "identified-person"
