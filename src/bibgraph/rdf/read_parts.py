"""The nodes that belong to one work, and those that it refers to. The inverse of write_parts.py."""

from collections.abc import Callable, Iterator
from itertools import zip_longest
from typing import TypeVar

from msgspec.structs import replace

from bibgraph.model.licences import canonical_licence
from bibgraph.model.work import (
    ROLES,
    Award,
    Contributor,
    Event,
    Funding,
    Identifier,
    Licence,
    Link,
    Organization,
    Part,
    Reference,
    Relation,
    Term,
    Update,
    Venue,
)
from bibgraph.rdf import iris
from bibgraph.rdf.read_nodes import Node, Thing, resolved, value_of
from bibgraph.rdf.vocabulary import Vocabulary

P = TypeVar("P", bound=Part)


class PartReader:
    """Each method reads some parts, and notes the IRI of each."""

    def __init__(
        self, nodes: dict[str, Node], base: str, page: str, vocabulary: Vocabulary, shared: Callable[[str], Thing]
    ) -> None:
        self.iris: dict[int, str] = {}
        """By the id() of the part, since two parts can be equal."""
        self.things: dict[str, Thing] = {}
        """The shared nodes that the work itself refers to."""
        self._nodes, self._base, self._own = nodes, base, f"{base}{page}#"
        self._forms, self._shared = vocabulary.forms, shared
        self._organizations: dict[str, Organization] = {}
        self._by_word: dict[str, list[Node]] = {}
        for subject, node in nodes.items():
            self._by_word.setdefault(_word(subject), []).append(node)

    def iri(self, term: str) -> str:
        return self._own + term[2:] if term.startswith("w:") else resolved(term, self._base)

    def thing(self, term: str) -> Thing:
        found = self._shared(self.iri(term))
        if found.form:
            self.things[found.iri] = found
        return found

    def noted(self, part: P, term: str) -> P:
        self.iris[id(part)] = self.iri(term)
        return part

    def nodes(self, word: str, form: str = "") -> list[Node]:
        """The parts `w:word-1` and so on. They are written even where no property leads to them."""
        return [node.read_as(self._forms[form or word]) for node in self._by_word.get(word, ())]

    def organization(self, term: str) -> Organization:
        if term not in self._organizations:
            self._organizations[term] = self.noted(self._organization(term), term)
        return self._organizations[term]

    def _organization(self, term: str) -> Organization:
        if term in self._nodes:
            node = self._nodes[term].read_as(self._forms["organization"])
            return Organization(node.text("name"), same_as=node.text("same_as"))
        thing = self.thing(term)
        ror = next(filter(None, map(iris.ror_at, (thing.iri, *thing.every("same_as")))), None)
        return Organization(thing.name, ror, iris.doi_at(thing.iri))

    def organizations(self, owner: Node, field: str) -> tuple[Organization, ...]:
        return tuple(map(self.organization, owner.terms(field)))

    def institutions(self, work: Node) -> tuple[Organization, ...]:
        named = [node.subject for node in self.nodes("institution", "organization")]
        return tuple(map(self.organization, work.terms("institution") or named))

    def embodiment(self, name: str) -> str | None:
        return next((node.text("date") for node in self.nodes(name)), None)

    def contributors(self) -> Iterator[Contributor]:
        for subject, node in self._nodes.items():
            if (role := _word(subject)) in ROLES:
                yield self.noted(self._contributor(role, node), subject)

    def _contributor(self, role: str, node: Node) -> Contributor:
        is_person = node.head == self._forms["person"].head
        node.read_as(self._forms["person" if is_person else "organization"])
        same_as = node.texts("same_as")
        orcid = iris.orcid_at(same_as[0]) if same_as else None
        return Contributor(
            role,
            node.text("name"),
            node.text("given"),
            node.text("family"),
            node.text("suffix"),
            is_organization=not is_person,
            orcid=orcid,
            orcid_authenticated=node.flag("orcid_authenticated"),
            same_as=same_as[1:] if orcid else same_as,
            asserted_by=node.text("asserted_by"),
            affiliations=self.organizations(node, "affiliation"),
            affiliation_texts=node.texts("affiliation_text"),
            is_corresponding=bool(node.flag("corresponding")),
        )

    def sponsors(self) -> tuple[Organization, ...]:
        return tuple(found for node in self.nodes("event") for found in self.organizations(node, "sponsor"))

    def event(self) -> Event | None:
        for node in self.nodes("event"):
            sponsors = tuple(found.name for found in self.sponsors() if found.name)
            name, acronym, location, start, end, theme = map(node.text, Event.__struct_fields__[:6])
            return self.noted(Event(name, acronym, location, start, end, theme, sponsors), node.subject)
        return None

    def funding(self, work: Node) -> tuple[Funding, ...]:
        """Each award goes to its funder's entry, or to a new one if that would change the order of the awards."""
        entries: list[tuple[str | None, list[Award]]] = [(term, []) for term in work.terms("funder")]
        place = 0
        for node in self.nodes("grant"):
            funder = node.term("funder")
            place = next((n for n in range(place, len(entries)) if entries[n][0] == funder), len(entries))
            if place == len(entries):
                entries.append((funder, []))
            award = Award(node.text("number"), node.text("title"), node.text("url"))
            entries[place][1].append(self.noted(award, node.subject))
        if numbers := work.texts("number"):
            entries = entries or [(None, [])]
            entries[0][1].extend(map(Award, numbers))
        return tuple(Funding(self.organization(term) if term else None, tuple(awards)) for term, awards in entries)

    def licences(self, work: Node) -> tuple[Licence, ...]:
        in_force, found = list(work.texts("licence")), []
        for node in self.nodes("license", "licence"):
            licence = Licence(node.text("url"), node.text("name"), node.text("start"), node.text("version"))
            if licence.url and canonical_licence(licence.url) in in_force:
                licence = replace(licence, in_force=canonical_licence(licence.url))
            found.append(self.noted(licence, node.subject))
        shown = {licence.in_force for licence in found}
        return (*found, *(Licence(url, in_force=url) for url in in_force if url not in shown))

    def links(self) -> Iterator[Link]:
        for node in self.nodes("link"):
            if url := node.text("url"):
                for media_type, use in zip_longest(node.texts("media_type") or [None], node.texts("application")):
                    yield self.noted(Link(url, node.text("version"), media_type, use), node.subject)

    def references(self) -> Iterator[Reference]:
        for node in self.nodes("ref", "reference"):
            text, cited = node.text, node.text("cited")
            reference = Reference(
                key=text("key"),
                text=text("text"),
                doi=cited and iris.doi_at(cited),
                asserted_by=text("asserted_by"),
                author=text("author"),
                title=text("title"),
                containers=node.texts("container"),
                year=text("year"),
                volume=text("volume"),
                issue=text("issue"),
                page=text("page"),
                identifiers=node.texts("identifier"),
            )
            yield self.noted(reference, node.subject)

    def updates(self, work: Node) -> Iterator[Update]:
        for node in self.nodes("update"):
            target, notice = (
                None if term in (None, work.subject) else iris.doi_at(value_of(term))
                for term in (node.term("target"), node.term("notice"))
            )
            on_notice = node.term("notice") == work.subject
            said = map(node.text, ("asserted_by", "date", "reason"))
            yield self.noted(Update(node.text("type") or "update", target, notice, on_notice, *said), node.subject)

    def relations(self) -> Iterator[Relation]:
        for node in self.nodes("relation"):
            if term := node.term("target"):
                value = value_of(term)
                doi = iris.doi_at(value) if term[0] == "<" else None
                target = Identifier("doi", doi) if doi else Identifier("url" if term[0] == "<" else "text", value)
                relation = Relation(node.text("type") or "related", target, node.text("asserted_by"))
                yield self.noted(relation, node.subject)

    def venue(self, thing: Thing) -> Venue:
        titles = tuple(filter(None, [thing.name]))
        venue = Venue(
            thing.form or "container",
            titles,
            thing.every("other_name"),
            thing.every("issn"),
            thing.every("isbn"),
            page=thing.page,
        )
        return self.noted(venue, f"<{thing.iri}>")

    def containers(self, work: Node) -> dict[str, Venue | str | None]:
        """The venue, series, volume and issue, from the chain of nodes that the work is part of."""
        found: dict[str, Venue | str | None] = {"volume": work.text("volume"), "issue": work.text("issue")}
        venue = next(map(self.iri, work.terms("venue")), None)
        chain = [self.thing(term) for term in (*work.terms("container"), *work.terms("venue"))]
        for thing in chain:
            if thing.form in ("volume", "issue"):
                found[thing.form] = thing.one("number")
            elif thing.form:
                is_venue = thing.iri == venue or (not venue and "venue" not in found and not work.has("venue"))
                found.setdefault("venue" if is_venue else "series", self.venue(thing))
            chain += [self._shared(iri) for iri in thing.every("container") if all(iri != t.iri for t in chain)]
        return found

    def term(self, thing: Thing, above: tuple[str, ...] = ()) -> Term:
        scheme = iris.scheme_at(thing.page)
        broader = next((iri for iri in thing.every("broader") if iri not in (*above, thing.iri)), None)
        parent = self.term(self._shared(broader), (*above, thing.iri)) if broader else None
        term = Term(scheme, thing.name or "", None, thing.one("same_as"), parent, thing.page)
        return self.noted(term, f"<{thing.iri}>")

    def terms(self, work: Node, field: str) -> tuple[Term, ...]:
        return tuple(self.term(self.thing(term)) for term in dict.fromkeys(work.terms(field)))


def _word(subject: str) -> str:
    """`ref` for `w:ref-12`. A role's node, as `w:author-1-role`, keeps its whole name and is never read."""
    return subject[2:].rstrip("0123456789").removesuffix("-")
