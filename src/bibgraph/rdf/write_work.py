"""One work as Turtle: a block for each of the three data files."""

import re
from collections import defaultdict
from collections.abc import Sequence

from bibgraph.config.tables import Tables
from bibgraph.model.fields import values_of
from bibgraph.model.work import Organization, Part, Prediction, Term, Work
from bibgraph.publication.layout import work_block_start
from bibgraph.rdf import iris
from bibgraph.rdf.shared import Mention, SharedMentions
from bibgraph.rdf.turtle import (
    OF_KIND,
    Form,
    NodeWriter,
    boolean,
    date,
    decimal,
    integer,
    iri,
    literal,
    literals,
    objects,
)
from bibgraph.rdf.vocabulary import vocabulary_of
from bibgraph.rdf.write_parts import Fields, Parts, related_iri

OWN_PROPERTY = ("pmid", "pmcid", "arxiv", "handle")
SAME_AS = {"openalex": iris.OPENALEX, "pmid": iris.PUBMED}
RETRACTED = '"Retracted"'

_NOT_IN_FRAGMENT = re.compile("[^a-z0-9]+")


class DescribedWork(Part, frozen=True):
    iri: str
    page: str
    blocks: dict[str, str]  # by data file
    forms: list[Form]  # of every node in the blocks
    mentions: set[Mention]
    unwritten: list[str]  # fields with a value that no property of this kind of work can hold
    organizations: dict[tuple[str, Organization], str]  # Turtle terms, by role such as funder


def describe(work: Work, identity: str, former: Sequence[str], base: str, tables: Tables) -> DescribedWork:
    """`former` are the identities that the work's records would have had alone."""
    vocabulary, mentions = vocabulary_of(tables), SharedMentions(tables)
    work_iri, page = iris.work_iri(identity, base), iris.work_page(identity)
    subject = "w:id" if work_iri.endswith("#id") else f"<{work_iri}>"
    kind = work.kind or "other"
    form, facts, provenance, predictions = vocabulary.works[kind], NodeWriter(), NodeWriter(), NodeWriter()
    parts = Parts(facts, mentions, vocabulary)
    is_grant = tables.kinds[kind].node == "grant-record"
    fields = {
        "page": f"<{page}>",
        **_titles(work),
        **_identifiers(work, subject, [iris.work_iri(other, base) for other in former], is_grant, mentions),
        **_dates(work, is_grant, parts),
        **parts.contributors(work.contributors),
        **_publishing(work, is_grant, tables, parts, mentions),
        **_links(work, subject, base, tables, parts, form),
    }
    facts.add(form, subject, **fields)
    # The work's node is made last, because it lists its parts. Move it to the top of the block.
    facts.texts.insert(0, facts.texts.pop())
    _provenance(provenance, work, subject, tables, mentions)
    _predictions(predictions, work.predictions, subject, tables, mentions)
    start = work_block_start(base, page)
    written = {"works": facts, "provenance": provenance, "predictions": predictions}
    return DescribedWork(
        work_iri,
        page,
        {name: "".join([start, *nodes.texts]) for name, nodes in written.items() if nodes.texts},
        facts.forms + provenance.forms + predictions.forms,
        mentions.found,
        [field for field in form.unfit if fields.get(field)],
        parts.organizations,
    )


def _titles(work: Work) -> Fields:
    return {
        "title": literal(work.title),
        "subtitle": literal(work.subtitle),
        "other_title": literals([title for title in work.other_titles if title != work.title]),
        "status": RETRACTED if work.retracted else None,
        "abstract": literal(work.abstract),
        "description": literal(work.description),
        "language": literal(work.language),
    }


def _identifiers(work: Work, subject: str, former: Sequence[str], is_grant: bool, mentions: SharedMentions) -> Fields:
    values: defaultdict[str, list[str]] = defaultdict(list)
    same_as = list(map(iri, former))
    for found in sorted(work.identifiers):
        scheme, value = found.scheme, found.value
        if scheme in SAME_AS:
            same_as.append(iri(SAME_AS[scheme] + value))
        if scheme in OWN_PROPERTY:
            values[scheme].append(value)
        elif scheme not in SAME_AS:
            values["other_identifier"].append(value if scheme in ("text", "url") else f"{scheme}:{value}")
    if work.doi:
        values["other_identifier" if is_grant else "doi"].append(f"doi:{work.doi}" if is_grant else work.doi)
    if work.as_venue:
        same_as.append(mentions.venue(work.as_venue, work.year))
        values["issn"], values["isbn"] = list(work.as_venue.issns), list(work.as_venue.isbns)
    return {
        **{field: literals(values[field]) for field in sorted(values)},
        "same_as": objects(sorted({term for term in same_as if term and term != subject})),
        "url": iri(work.url),
    }


def _dates(work: Work, is_grant: bool, parts: Parts) -> Fields:
    return {
        "issued": date(work.issued),
        "issued_year": None if is_grant else date(work.issued and work.issued[:4]),
        "year": integer(work.year),
        "embodiment": None if is_grant else parts.embodiments(work.printed, work.online),
    }


def _publishing(work: Work, is_grant: bool, tables: Tables, parts: Parts, mentions: SharedMentions) -> Fields:
    pages = work.pages
    awards = [award.number for funding in work.funding for award in funding.awards]
    return {
        "authors_truncated": "true" if work.authors_truncated else None,
        "institution": objects([parts.organization("institution", found) for found in work.institutions]),
        **mentions.containers(work),
        "page_range": literal(pages.range) if pages else None,
        "first_page": literal(pages.first) if pages else None,
        "last_page": literal(pages.last) if pages else None,
        "article_number": literal(work.article_number),
        "publisher": mentions.named_organization(work.publisher),
        "provider": mentions.named_organization(work.provider),
        **_declared(work, tables, mentions),
        "event": parts.event(work.event),
        "funder": parts.funders(work.funding) if work.funding else None,
        **({"number": literals(awards)} if is_grant else {"grant": parts.grants(work.funding) if awards else None}),
        "licence": objects([iri(licence.in_force) for licence in work.licences]),
        "licence_term": parts.licences(work.licences) if work.licences else None,
        "is_open": boolean(work.is_open),
        "open_status": literal(work.open_status),
        "link": parts.links(work.links) if work.links else None,
        "topic": objects(map(mentions.term, work.topics)),
        "keyword": objects(map(mentions.term, work.keywords)),
    }


def _declared(work: Work, tables: Tables, mentions: SharedMentions) -> Fields:
    return {
        name: objects(
            mentions.term(Term(name, text)) if field.kind == "term" else OF_KIND[field.kind](text) for text in texts
        )
        for name, field in tables.fields.items()
        if (texts := values_of(work, field))
    }


def _links(work: Work, subject: str, base: str, tables: Tables, parts: Parts, form: Form) -> Fields:
    """The fields that lead to other works."""
    terms: defaultdict[str, list[str | None]] = defaultdict(list)
    for update in work.updates:
        terms["update"].append(parts.update(update, subject))
        if update.on_notice and update.target and update.target != work.doi:
            terms[tables.effect(update.type)].append(iri(iris.doi_iri(update.target)))
    for relation in work.relations:
        terms["relation"].append(parts.relation(relation.type, relation.target, relation.asserted_by))
        terms["related"].append(related_iri(relation.target))
        if f"relation {relation.type}" in form.leads:
            terms[f"relation {relation.type}"].append(related_iri(relation.target))
    references, cited = parts.references(work.references)
    cited += [f"<{iris.work_iri(f'{found.scheme}:{found.value}', base)}>" for found in work.cites]
    return {
        **{field: objects(found) for field, found in terms.items()},
        "reference": references,
        "cites": objects(cited),
    }


def _provenance(nodes: NodeWriter, work: Work, subject: str, tables: Tables, mentions: SharedMentions) -> None:
    forms = vocabulary_of(tables).forms
    for record in work.records:
        described = nodes.add(
            forms["source-record"],
            f"w:record-{record.name}",
            work=subject,
            source=mentions.source(record.source),
            type=literal(record.type),
            indexed=date(record.indexed),
            deposited=date(record.deposited),
            member=literal(record.member),
            route=literals(record.routes),
            note=literal(record.note),
            sha256=literal(record.sha256),
        )
        if record.citation_count is not None:
            nodes.add(
                forms["citation-count"],
                f"w:citations-{record.name}",
                work=subject,
                variable='"citation count"',
                count=integer(record.citation_count),
                date=date(record.indexed),
                record=described,
            )


def _predictions(
    nodes: NodeWriter, predictions: Sequence[Prediction], subject: str, tables: Tables, mentions: SharedMentions
) -> None:
    vocabulary = vocabulary_of(tables)
    taken: set[str] = set()
    for number, prediction in enumerate(predictions, 1):
        is_label = prediction.score is None and prediction.scores is None
        name = f"{prediction.facet} {prediction.predictor} {'' if is_label else prediction.label or ''}"
        name = "prediction-" + _NOT_IN_FRAGMENT.sub("-", name.lower()).strip("-")
        while name in taken:
            name += f"-{number}"
        taken.add(name)
        nodes.add(
            vocabulary.forms["prediction"],
            f"w:{name}",
            motivation=vocabulary.individuals["label" if is_label else "score"],
            work=subject,
            facet=literal(prediction.facet),
            predictor=literal(prediction.predictor),
            label=literal(prediction.label),
            score=decimal(prediction.score),
            scores=literal(prediction.scores),
            note=literal(prediction.note),
            status=literal(prediction.status),
            model=mentions.model(prediction.model),
        )
