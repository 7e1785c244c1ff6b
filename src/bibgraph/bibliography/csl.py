"""CSL-JSON, as citeproc, pandoc and Zotero read it."""

from typing import Any

from bibgraph.bibliography.item import Item
from bibgraph.model.bylines import shown_name
from bibgraph.model.work import ROLES, Contributor


def csl(item: Item) -> dict[str, Any]:
    work, (type, _, genre) = item.work, item.types.csl.partition("/")
    own = {field.name: list(values) if field.many else values[0] for field, values in item.own if values}
    arxiv = item.identifier("arxiv")
    fields = {
        "id": item.key,
        "type": type,
        "genre": genre or item.degree,
        "title": item.title,
        **{role: list(map(_name, item.people(role))) for role in ROLES},
        "issued": work.issued and {"date-parts": [list(map(int, work.issued.split("-")))]},
        "container-title": item.venue,
        "collection-title": item.series,
        "volume": work.volume,
        "issue": work.issue,
        "page": item.page_range("-"),
        "number": work.article_number or item.identifier("number"),
        "edition": work.edition,
        "version": work.version,
        # Styles print the publisher of a thesis as its university, and that of a preprint as its server.
        "publisher": {"thesis": item.institution, "article": work.provider}.get(type)
        or work.publisher
        or item.institution,
        "publisher-place": work.place,
        "event-title": work.event and work.event.name,
        "ISSN": ", ".join(item.issns),
        "ISBN": ", ".join(item.isbns),
        "DOI": work.doi,
        "PMID": item.identifier("pmid"),
        "PMCID": item.identifier("pmcid"),
        "URL": work.url or (None if work.doi else item.iri),
        "language": work.language,
        "abstract": work.abstract,
        "status": item.standing.lower(),
        # Zotero shows a note as its Extra field, which is where it keeps an arXiv id.
        "note": "\n".join(filter(None, (item.standing, arxiv and f"arXiv: {arxiv}"))),
        "custom": own,
    }
    return {name: value for name, value in fields.items() if value}


def _name(person: Contributor) -> dict[str, str]:
    if person.is_organization or not person.family:
        return {"literal": shown_name(person)}
    parts = {"family": person.family, "given": person.given, "suffix": person.suffix}
    return {name: part for name, part in parts.items() if part}
