"""The nodes that belong to one work: people, roles, references, grants, licences, links and notices."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from msgspec.structs import astuple

from bibgraph.model.work import Contributor, Event, Funding, Identifier, Licence, Link, Organization, Reference, Update
from bibgraph.rdf import iris
from bibgraph.rdf.shared import SharedMentions
from bibgraph.rdf.turtle import (
    NEXT_OBJECT,
    Form,
    NodeWriter,
    boolean,
    date,
    iri,
    literal,
    literals,
    objects,
    quoted,
    term_lines,
    text_lines,
)
from bibgraph.rdf.vocabulary import Vocabulary

Fields = dict[str, str | None]


class Parts:
    """Each method writes some parts, and gives the terms by which the work refers to them."""

    def __init__(self, nodes: NodeWriter, mentions: SharedMentions, vocabulary: Vocabulary) -> None:
        self._nodes, self._add = nodes, nodes.add
        self._mentions = mentions
        self._forms = vocabulary.forms
        self._individuals = vocabulary.individuals
        self._numbers: dict[str, int] = {}
        self.organizations: dict[tuple[str, Organization], str] = {}  # Turtle terms, by role such as funder

    def _next(self, word: str) -> str:
        self._numbers[word] = number = self._numbers.get(word, 0) + 1
        return f"w:{word}-{number}"

    def organization(self, word: str, organization: Organization) -> str:
        if (word, organization) not in self.organizations:
            self.organizations[word, organization] = self._mentions.organization(organization) or self._add(
                self._forms["organization"],
                self._next(word),
                name=literal(organization.name),
                same_as=iri(organization.same_as),
            )
        return self.organizations[word, organization]

    def embodiments(self, printed: str | None, online: str | None) -> str:
        dated = (("print", printed), ("online", online))
        return objects(self._add(self._forms[name], f"w:{name}", date=date(value)) for name, value in dated if value)

    def contributors(self, contributors: Iterable[Contributor]) -> Fields:
        fields: dict[str, list[str]] = {"author": [], "editor": [], "translator": [], "contributor": [], "role": []}
        for contributor in contributors:
            role = contributor.role
            holder = self._contributor(self._next(role), contributor)
            # Schema.org allows only a person as editor.
            fields["contributor" if role == "editor" and contributor.is_organization else role].append(holder)
            position = str(self._numbers[role])
            fields["role"].append(
                self._add(
                    self._forms["role"],
                    f"{holder}-role",
                    role=self._individuals[role],
                    holder=holder,
                    position=position,
                )
            )
        return {field: NEXT_OBJECT.join(terms) for field, terms in fields.items()}

    def _contributor(self, subject: str, contributor: Contributor) -> str:
        same_as = None
        if contributor.orcid or contributor.same_as:
            same_as = objects(map(iri, (contributor.orcid and iris.ORCID + contributor.orcid, *contributor.same_as)))
        corresponding = "true" if contributor.is_corresponding else None
        if contributor.is_organization:
            texts = (
                *contributor.affiliation_texts,
                *(o.name or iris.ROR + str(o.ror) for o in contributor.affiliations),
            )
            form, name = self._forms["organization"], literal(contributor.name)
            return self._add(
                form, subject, name=name, same_as=same_as, affiliation_text=literals(texts), corresponding=corresponding
            )
        return self._add(
            self._forms["person"],
            subject,
            name=literal(contributor.name),
            given=literal(contributor.given),
            family=literal(contributor.family),
            suffix=literal(contributor.suffix),
            same_as=same_as,
            orcid_authenticated=boolean(contributor.orcid_authenticated),
            asserted_by=literal(contributor.asserted_by),
            affiliation=objects([self.organization("affiliation", o) for o in contributor.affiliations])
            if contributor.affiliations
            else None,
            affiliation_text=literals(contributor.affiliation_texts),
            corresponding=corresponding,
        )

    def event(self, event: Event | None) -> str | None:
        if not event:
            return None
        return self._add(
            self._forms["event"],
            "w:event",
            name=literal(event.name),
            acronym=literal(event.acronym),
            location=literal(event.location),
            start=date(event.start),
            end=date(event.end),
            theme=literal(event.theme),
            sponsor=objects([self.organization("sponsor", Organization(name)) for name in event.sponsors]),
        )

    def funders(self, funding: Iterable[Funding]) -> str:
        return objects([self.organization("funder", entry.funder) for entry in funding if entry.funder])

    def grants(self, funding: Iterable[Funding]) -> str:
        awards = dict.fromkeys(
            (self.organization("funder", entry.funder) if entry.funder else None, award)
            for entry in funding
            for award in entry.awards
        )
        form = self._forms["grant"]
        return objects(
            self._add(
                form,
                self._next("grant"),
                funder=funder,
                number=literal(a.number),
                title=literal(a.title),
                url=iri(a.url),
            )
            for funder, a in awards
        )

    def licences(self, licences: Iterable[Licence]) -> str:
        return objects(
            self._add(
                self._forms["licence"],
                self._next("license"),
                url=iri(licence.url),
                name=literal(licence.name),
                start=date(licence.start),
                version=literal(licence.version),
            )
            for licence in licences
        )

    def links(self, links: Iterable[Link]) -> str:
        grouped: dict[tuple[str, str | None], list[Link]] = {}
        for link in links:
            grouped.setdefault((link.url, link.version), []).append(link)
        return objects(
            self._add(
                self._forms["link"],
                self._next("link"),
                url=iri(url),
                media_type=literals([link.media_type for link in same]),
                version=literal(version),
                application=literals([link.application for link in same]),
            )
            for (url, version), same in grouped.items()
        )

    def references(self, references: Sequence[Reference]) -> tuple[str, list[str]]:
        """The list's entries, and the works that they cite."""
        if not references:
            return "", []
        # Most triples are of references. Writing them a field at a time, for the whole list, is several times as fast.
        form = self._forms["reference"]
        key, text, doi, asserted_by, author, title, containers, year, volume, issue, page, identifiers = zip(
            *map(astuple, references), strict=True
        )
        (entries, positions), cited = _numbered(form, len(references)), iris.doi_terms(doi)
        self._nodes.add_all(
            form,
            entries,
            positions,
            text_lines(form.leads["key"], key),
            text_lines(form.leads["text"], text),
            term_lines(form.leads["cited"], cited),
            text_lines(form.leads["asserted_by"], asserted_by),
            text_lines(form.leads["author"], author),
            text_lines(form.leads["title"], title),
            term_lines(form.leads["container"], _each_listed(containers)),
            text_lines(form.leads["year"], year),
            text_lines(form.leads["volume"], volume),
            text_lines(form.leads["issue"], issue),
            text_lines(form.leads["page"], page),
            term_lines(form.leads["identifier"], _each_listed(identifiers)),
        )
        return NEXT_OBJECT.join(entries), list(filter(None, cited))

    def update(self, update: Update, work: str) -> str:
        return self._add(
            self._forms["update"],
            self._next("update"),
            type=literal(update.type),
            target=iri(iris.doi_iri(update.target)) if update.target else work,
            notice=work if update.on_notice else iri(update.notice and iris.doi_iri(update.notice)),
            asserted_by=literal(update.asserted_by),
            date=date(update.date),
            reason=literal(update.reason),
        )

    def relation(self, type: str, target: Identifier, asserted_by: str | None) -> str:
        term = related_iri(target) or literal(target.value)
        form = self._forms["relation"]
        return self._add(
            form, self._next("relation"), type=literal(type), target=term, asserted_by=literal(asserted_by)
        )


@lru_cache(maxsize=128)
def _numbered(form: Form, count: int) -> tuple[list[str], list[str]]:
    """The subjects of so many references, and the lines of their positions."""
    positions = list(map(str, range(1, count + 1)))
    return [f"w:ref-{position}" for position in positions], term_lines(form.leads["position"], positions)


def _each_listed(lists: Sequence[Sequence[str]]) -> list[str]:
    if not any(lists):
        return []
    return [(quoted(texts[0]) if len(texts) == 1 else literals(texts)) if texts else "" for texts in lists]


def related_iri(target: Identifier) -> str | None:
    return iri(
        iris.doi_iri(target.value) if target.scheme == "doi" else target.value if target.scheme == "url" else None
    )
