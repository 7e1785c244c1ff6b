"""From a work's blocks to the work. The inverse of rdf/write_work.py."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from msgspec.structs import replace

from bibgraph.config.tables import Tables
from bibgraph.model.facets import Summary, facets_of
from bibgraph.model.fields import values_of, with_values
from bibgraph.model.work import (
    Contributor,
    Identifier,
    Organization,
    Pages,
    Part,
    Prediction,
    Reference,
    SourceRecord,
    Venue,
    Work,
)
from bibgraph.publication.layout import LINKS
from bibgraph.rdf import iris
from bibgraph.rdf.read_nodes import Node, Thing, by_subject, nodes_of
from bibgraph.rdf.read_parts import PartReader
from bibgraph.rdf.summaries import summary_form
from bibgraph.rdf.vocabulary import vocabulary_of
from bibgraph.rdf.write_work import OWN_PROPERTY, RETRACTED, SAME_AS

_WITH_SCHEME = re.compile(r"([a-z][a-z0-9_-]*):(?!//)(.+)")


class Resolution(NamedTuple):
    """Where links.ttl leads a mention or a reference."""

    targets: tuple[str, ...]
    method: str


@dataclass(frozen=True, eq=False)
class PublishedWork:
    """A work as its publication has it. A shared node has its commonest name, not this work's spelling."""

    work: Work
    identity: str
    iri: str
    page: str
    former: tuple[str, ...]  # the identities that its records would have had alone
    publisher: Thing | None
    provider: Thing | None
    sponsors: tuple[Organization, ...]  # of its event
    terms: Mapping[str, list[Thing]]  # the values of its declared fields of the kind term
    things: Mapping[str, Thing]  # every shared node that it refers to, by IRI
    summary: Summary  # with its year and the library's own fields, so it has every facet
    _sources: Mapping[str, Thing]
    _matches: Mapping[str, Resolution]
    _units: Mapping[str, tuple[str, ...]]
    _iris: Mapping[int, str]

    def source_of(self, record: SourceRecord) -> Thing | None:
        return self._sources.get(record.name)

    def match_of(self, part: Part) -> Resolution | None:
        return self._matches.get(self.iri_of(part))

    def units_of(self, person: Contributor) -> tuple[str, ...]:
        """The library's own units in which an author wrote the work. Empty unless the authorship is ours."""
        return self._units.get(self.iri_of(person), ())

    def matched(self) -> set[str]:
        """Everything that its mentions and references were matched to."""
        return {target for match in self._matches.values() for target in match.targets}

    def targets_of(self, part: Part) -> tuple[str, ...]:
        """What a mention stands for: where it was matched, else the shared node that it is. Empty for a bare name."""
        match, iri = self.match_of(part), self.iri_of(part)
        if match:
            return match.targets
        if isinstance(part, Contributor):
            return (iris.ORCID + part.orcid,) if part.orcid else ()
        if isinstance(part, Reference):
            return (iris.doi_iri(part.doi),) if part.doi else ()
        return (iri,) if iri and not self.anchor_of(part) else ()

    def iri_of(self, part: Part) -> str:
        """The IRI of a contributor, organisation, venue or any other part of this very `work`."""
        return self._iris.get(id(part), "")

    def anchor_of(self, part: Part) -> str:
        """Where the part stands on the work's page. Empty for a shared node."""
        document, _, anchor = self.iri_of(part).partition("#")
        return anchor if document.endswith("/" + self.page) else ""


class WorkReader:
    def __init__(self, base: str, tables: Tables, shared: Callable[[str], Thing]) -> None:
        """`shared` gives the shared node that has an IRI, or a Thing with nothing but the IRI."""
        self._base, self._tables, self._shared = base, tables, shared
        self._vocabulary = vocabulary_of(tables)
        # Kinds with the same classes cannot be told apart.
        self._kinds = {form.head: kind for kind, form in reversed(self._vocabulary.works.items())}

    def read(self, page: str, blocks: Mapping[str, bytes]) -> PublishedWork:
        """`blocks` are by data file. Only that of the works is needed."""
        nodes = by_subject(blocks["works"])
        node = next(iter(nodes.values()))
        kind = self._kinds[node.head]
        form = self._vocabulary.works[kind]
        node.read_as(form)
        parts = PartReader(nodes, self._base, page, self._vocabulary, self._shared)
        iri = parts.iri(node.subject)
        identity = iris.identity_at(iri, self._base) or ""
        references = tuple(parts.references())
        publisher, provider = (next(map(parts.thing, node.terms(f)), None) for f in ("publisher", "provider"))
        same_as = [parts.iri(term) for term in node.terms("same_as")]
        as_venue = next((thing for thing in map(parts.thing, node.terms("same_as")) if thing.form), None)
        containers: dict[str, Any] = parts.containers(node)
        records = list(self._records(blocks.get("provenance"), parts))
        work = Work(
            records=tuple(record for record, _ in records),
            kind=kind,
            doi=iris.doi_at(iri),
            identifiers=tuple(sorted(self._identifiers(node, iri, same_as))),
            url=node.text("url"),
            title=node.text("title"),
            subtitle=node.text("subtitle"),
            other_titles=node.texts("other_title"),
            abstract=node.text("abstract"),
            description=node.text("description"),
            language=node.text("language"),
            issued=node.text("issued") or node.text("issued_year") or _padded(node.text("year")),
            printed=parts.embodiment("print"),
            online=parts.embodiment("online"),
            contributors=tuple(parts.contributors()),
            authors_truncated=bool(node.flag("authors_truncated")),
            institutions=parts.institutions(node),
            as_venue=_own_numbers(parts, as_venue, node) if as_venue else None,
            pages=_pages(node),
            article_number=node.text("article_number"),
            publisher=publisher.name if publisher else None,
            provider=provider.name if provider else None,
            event=parts.event(),
            funding=parts.funding(node),
            licences=parts.licences(node),
            is_open=node.flag("is_open"),
            open_status=node.text("open_status"),
            links=tuple(parts.links()),
            references=references,
            cites=tuple(self._cites(node, parts, {reference.doi for reference in references})),
            updates=tuple(parts.updates(node)),
            retracted=node.term("status") == RETRACTED,
            relations=tuple(parts.relations()),
            topics=parts.terms(node, "topic"),
            keywords=parts.terms(node, "keyword") if form.properties["keyword"] != form.properties["topic"] else (),
            predictions=tuple(self._predictions(blocks.get("predictions"), parts)),
            **containers,
        )
        terms = {}
        for name, field in self._tables.fields.items():
            if texts := node.texts(name):
                if field.kind == "term":
                    terms[name] = list(map(parts.thing, node.terms(name)))
                    texts = tuple(thing.name or "" for thing in terms[name])
                work = with_values(work, field, texts)
        former = tuple(filter(None, (iris.identity_at(other, self._base) for other in same_as)))
        sources = {record.name: source for record, source in records if source}
        matches = dict(self._matches(blocks.get(LINKS), parts))
        return PublishedWork(
            work=work,
            identity=identity,
            iri=iri,
            page=page,
            former=former,
            publisher=publisher,
            provider=provider,
            sponsors=parts.sponsors(),
            terms=terms,
            things=parts.things,
            summary=self._summary(work, terms, blocks.get(LINKS)),
            _sources=sources,
            _matches=matches,
            _units=dict(self._units(blocks.get(LINKS), parts)),
            _iris=parts.iris,
        )

    def _summary(self, work: Work, terms: Mapping[str, list[Thing]], links: bytes | None) -> Summary:
        summary = dict(summary_form(self._tables).read(links, self._base))
        if "type" not in summary:  # the record of a grant is in no count of works
            return summary
        if work.year is not None:
            summary["year"] = (str(work.year),)
        for parameter, facet in facets_of(self._tables.own_fields.values()).items():
            field = self._tables.own_fields.get(name := parameter.removeprefix("own-"))
            if field and field.property == facet.property and (values := values_of(work, field)):
                summary[parameter] = tuple(thing.iri for thing in terms[name]) if name in terms else values
        return summary

    def _matches(self, block: bytes | None, parts: PartReader) -> Iterator[tuple[str, Resolution]]:
        for node in nodes_of(block) if block else ():
            cited = node.read_as(self._vocabulary.forms["reference"]).terms("cited")
            if targets := cited or node.read_as(self._vocabulary.forms["match"]).terms("resolves_to"):
                method = node.read_as(self._vocabulary.forms["match"]).text("method")
                yield parts.iri(node.subject), Resolution(tuple(map(parts.iri, targets)), method or "")

    def _units(self, block: bytes | None, parts: PartReader) -> Iterator[tuple[str, tuple[str, ...]]]:
        for node in nodes_of(block) if block and b"bg:inUnit" in block else ():
            if units := node.read_as(self._vocabulary.forms["match"]).terms("in_unit"):
                yield parts.iri(node.subject), tuple(map(parts.iri, units))

    def _identifiers(self, node: Node, iri: str, same_as: list[str]) -> set[Identifier]:
        found = {Identifier(scheme, value) for scheme in OWN_PROPERTY for value in node.texts(scheme)}
        for scheme, start in SAME_AS.items():
            found |= {Identifier(scheme, other[len(start) :]) for other in (iri, *same_as) if other.startswith(start)}
        for text in node.texts("other_identifier"):
            named = _WITH_SCHEME.fullmatch(text)
            if named and named[1] not in (*OWN_PROPERTY, *SAME_AS, "text", "url"):
                found.add(Identifier(named[1], named[2]))
            else:
                found.add(Identifier("url" if "://" in text else "text", text))
        # A grant's record has no DOI property, so its own DOI was written among the other identifiers.
        return found if node.has("doi") else found - {Identifier("doi", iris.doi_at(iri) or "")}

    def _cites(self, node: Node, parts: PartReader, listed: set[str | None]) -> Iterator[Identifier]:
        for term in node.terms("cites"):
            scheme, _, value = (iris.identity_at(parts.iri(term), self._base) or "").partition(":")
            if value and not (scheme == "doi" and value in listed):
                yield Identifier(scheme, value)

    def _records(self, block: bytes | None, parts: PartReader) -> Iterator[tuple[SourceRecord, Thing | None]]:
        forms, nodes = self._vocabulary.forms, by_subject(block)
        for subject, node in nodes.items():
            if name := subject.partition("w:record-")[2]:
                node.read_as(forms["source-record"])
                counted = nodes.get(f"w:citations-{name}")
                count = counted and counted.read_as(forms["citation-count"]).text("count")
                source, _, key = name.rpartition("-")
                record = SourceRecord(
                    source=source,
                    key=key,
                    sha256=node.text("sha256") or "",
                    type=node.text("type"),
                    indexed=node.text("indexed"),
                    deposited=node.text("deposited"),
                    member=node.text("member"),
                    citation_count=int(count) if count else None,
                    routes=node.texts("route"),
                    note=node.text("note"),
                )
                yield parts.noted(record, subject), next(map(parts.thing, node.terms("source")), None)

    def _predictions(self, block: bytes | None, parts: PartReader) -> Iterator[Prediction]:
        for subject, node in by_subject(block).items():
            node.read_as(self._vocabulary.forms["prediction"])
            model, score = node.term("model"), node.text("score")
            prediction = Prediction(
                model=(model and parts.thing(model).name) or "",
                status=node.text("status") or "",
                facet=node.text("facet") or "",
                predictor=node.text("predictor") or "",
                label=node.text("label"),
                score=float(score) if score else None,
                scores=node.text("scores"),
                note=node.text("note"),
            )
            yield parts.noted(prediction, subject)


def _padded(year: str | None) -> str | None:
    return year and year.zfill(4)


def _pages(node: Node) -> Pages | None:
    first, last = node.text("first_page"), node.text("last_page")
    whole = node.text("page_range") or "-".join(filter(None, (first, last)))
    return Pages(whole, first, last) if whole else None


def _own_numbers(parts: PartReader, thing: Thing, node: Node) -> Venue:
    """A book or journal as a venue, with the ISSNs and ISBNs that its own record gave."""
    own = {field: node.texts(field) for field in ("issn", "isbn") if node.has(field)}
    return parts.venue(replace(thing, values=thing.values | own))
