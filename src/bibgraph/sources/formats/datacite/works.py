"""DataCite records: API resources, and their bare attributes."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from bibgraph.errors import RecordError
from bibgraph.model import dates, identifiers, names
from bibgraph.model.identity import key_hash
from bibgraph.model.text import clean_name, clean_text, fold, plain_text
from bibgraph.model.urls import web_iri
from bibgraph.model.work import (
    Identifier,
    Licence,
    Link,
    Reference,
    Relation,
    Term,
    Work,
)
from bibgraph.sources import parts, privacy
from bibgraph.sources.flat import ids
from bibgraph.sources.formats.datacite import record as fields
from bibgraph.sources.formats.datacite.funding import funding_of
from bibgraph.sources.formats.datacite.people import contributors_of
from bibgraph.sources.interface import JsonFormat
from bibgraph.sources.parts import type_key
from bibgraph.sources.reading import Deletion, Reading
from bibgraph.sources.typed import typed

_CONTAINERS = {"Journal": "journal", "Book": "book", "ConferenceProceeding": "proceedings"}
_PUBLIC_STATES = ("findable", "true", "1", "\x01", "")
_ISSNS = ("ISSN", "LISSN", "PISSN", "EISSN")


def recognises(record: dict[str, Any]) -> bool:
    if isinstance(record.get("attributes"), dict):
        return record.get("type") == "dois" or "doi" in record["attributes"]
    # EPrints and Zenodo have a doi and creators too, but one title.
    if "title" in record and record.keys().isdisjoint(("titles", "types", "publicationYear")):
        return False
    return sum(name in record for name in ("doi", "creators", "titles", "types", "publicationYear")) >= 2


def _attributes(content: dict[str, Any]) -> dict[str, Any]:
    return content["attributes"] if isinstance(content.get("attributes"), dict) else content


def _read_if_public(content: dict[str, Any], reading: Reading) -> Work | None:
    """Only a findable DOI's metadata is public. A signed-in export also has drafts, and DOIs that were taken down."""
    attributes = _attributes(content)
    states = (attributes.get(name) for name in ("state", "aasm_state", "isActive", "is_active", "is-active"))
    if all(str(state).strip().lower() in _PUBLIC_STATES for state in states if state is not None):
        work = read(content, reading)
        reading.unique_key = key_hash("datacite", work.doi) if work.doi else None
        return work
    reading.unmapped.add(parts.NOT_FINDABLE)
    if doi := identifiers.doi(str(attributes.get("doi") or content.get("id"))):
        # An earlier export, from when the DOI was findable, must not publish it either.
        stamp = dates.timestamp(str(attributes.get("updated")))
        reading.deletions.append(Deletion(key_hash("datacite", doi), stamp))
    return None


def read(content: dict[str, Any], reading: Reading) -> Work:
    attributes = _attributes(content)
    record = typed(fields.in_one_form(attributes), fields.Record, "datacite", reading)
    others = _identifiers(record)
    fallbacks = (content.get("id"), *(value for scheme, value in others if scheme == "doi"))
    own = next((text for text in fallbacks if isinstance(text, str) and identifiers.doi(text)), None)
    doi, unusable_doi = reading.own_doi("doi", record.doi or own)
    titles = parts.texts(
        t.title for t in sorted(record.titles, key=lambda t: bool(t.title_type)) if t.title_type != "Subtitle"
    )
    subtitles = parts.texts(title.title for title in record.titles if title.title_type == "Subtitle")
    if not (doi or titles or unusable_doi):
        raise RecordError("the DataCite record has no DOI and no title; mend or remove it")
    word, kind = _kind(record.types or fields.Types(), reading)
    source = reading.record(
        "datacite",
        doi,
        attributes,
        type=word,
        indexed=reading.timestamp("updated", record.updated),
        citation_count=reading.count("citationCount", record.citation_count),
    )
    abstract, description = _descriptions(record, reading)
    references, relations = _related(record, reading)
    words = reading.tables.name_words
    publisher = clean_name(record.publisher.name) if record.publisher else None
    work = Work(
        records=(source,),
        kind=kind,
        doi=doi,
        identifiers=tuple(sorted({*unusable_doi, *ids.arxiv_of(doi), *_other_ids(others, doi)})),
        url=reading.url("url", record.url),
        title=titles[0] if titles else None,
        subtitle=subtitles[0] if subtitles else None,
        other_titles=(*titles[1:], *subtitles[1:]),
        abstract=abstract,
        description=description,
        language=reading.language("language", record.language),
        issued=_issued(record, reading),
        contributors=tuple(contributors_of(record, words, reading)),
        authors_truncated=any(fold(creator.name or "") in words.and_others for creator in record.creators),
        publisher=publisher if publisher and not names.is_nobody(publisher, words) else None,
        version=plain_text(record.version),
        funding=tuple(funding_of(record, reading)),
        licences=tuple(dict.fromkeys(_licences(record, reading))),
        is_open=parts.open_by_right(item.rights_uri or item.rights or "" for item in record.rights_list),
        links=tuple(
            Link(url) for text in dict.fromkeys(record.content_url) if (url := reading.url("contentUrl", text))
        ),
        references=references,
        relations=relations,
        topics=tuple(dict.fromkeys(_subjects(record))),
        keywords=parts.terms("keyword", (privacy.public(s.subject) for s in record.subjects if not _is_controlled(s))),
    )
    work = _contained(work, record, [value for scheme, value in others if scheme == "isbn"], reading)
    privacy.withhold_from_report(reading)
    return work


def _kind(types: fields.Types, reading: Reading) -> tuple[str | None, str | None]:
    general, own = plain_text(types.resource_type_general), privacy.public(types.resource_type)
    word = f"{general}/{own}" if general and own and type_key(own) != type_key(general) else general or own
    # Before schema 4.4, an article or a thesis was a Text, and said more only in free words.
    if own and type_key(general) in ("text", "other", "collection", ""):
        known = (reading.tables.table("types", name, dict[str, str]) for name in ("datacite", "spreadsheet"))
        if type_key(own) in reading.tables.kinds or any(type_key(own) in table for table in known):
            return word, reading.kind(["datacite", "spreadsheet"], type_key(own))
    # JOURNALARTICLE and journalarticle do not show where the words part, so compare without hyphens.
    key = type_key(general or own)
    words = (*reading.tables.kinds, *reading.tables.table("types", "datacite", dict[str, str]))
    key = next((known for known in words if known.replace("-", "") == key), key)
    return word, reading.kind(["datacite"], key, type_key(own))


def _issued(record: fields.Record, reading: Reading) -> str | None:
    """The publication year is the one that DataCite cites. The date of issue makes it more exact, if it agrees."""
    issued = None
    reading.unmapped.update(
        f"dates of type {d.date_type}"[:100] for d in record.dates if d.date and d.date_type != "Issued"
    )
    given = [
        ("publicationYear", record.publication_year),
        *(("dates", d.date) for d in record.dates if d.date_type == "Issued"),
    ]
    for field, text in given:
        if text and text.strip():
            issued = reading.more_exact(issued, reading.written_date(field, text), field, text)
    approved = next((d.date for d in record.dates if d.date_type == "Accepted" and d.date), None)
    return issued or (reading.written_date("dates", approved) if approved else None)


def _descriptions(record: fields.Record, reading: Reading) -> tuple[str | None, str | None]:
    """All of this prose may be under copyright, so it is published only where abstracts are."""
    abstracts = [
        item.description for item in record.descriptions if item.description and item.description_type == "Abstract"
    ]
    others = [
        item.description for item in record.descriptions if item.description and item.description not in abstracts[:1]
    ]
    abstract, rest = (
        reading.abstract("descriptions", privacy.without_addresses(" ".join(t))) for t in (abstracts[:1], others)
    )
    return abstract, rest


def _licences(record: fields.Record, reading: Reading) -> Iterator[Licence]:
    for item in record.rights_list:
        if parts.is_access_right(item.rights_uri or item.rights or ""):
            continue
        if url := reading.url("rightsList", item.rights_uri) or web_iri((item.rights or "").replace(" ", "\n")):
            yield parts.licence(reading, url)
        elif name := clean_name(item.rights) or plain_text(item.rights_identifier):
            yield Licence(name=name)


def _is_controlled(item: fields.Subject) -> bool:
    return bool(item.value_uri) or (item.subject_scheme or "").lower() not in ("", "keyword", "keywords")


def _subjects(record: fields.Record) -> Iterator[Term]:
    for item in record.subjects:
        if _is_controlled(item) and (label := privacy.public(item.subject)):
            uri = web_iri(item.value_uri or "") if item.value_uri != item.scheme_uri else None
            yield Term("datacite-subject", label, key_hash(item.subject_scheme or "", uri or "", fold(label)), uri)


def _identifiers(record: fields.Record) -> list[tuple[str, str]]:
    given = [(item.identifier_type, item.identifier) for item in record.identifiers]
    given += [(item.alternate_identifier_type, item.alternate_identifier) for item in record.alternate_identifiers]
    return [((plain_text(scheme) or "").lower(), text) for scheme, value in given if (text := privacy.public(value))]


def _other_ids(given: list[tuple[str, str]], doi: str | None) -> Iterator[Identifier]:
    for scheme, text in given:
        if scheme == "isbn" or (doi and identifiers.doi(text) == doi):
            continue
        if scheme in ("pmid", "pmcid", "arxiv", "handle") and (found := identifiers.WORK_SCHEMES[scheme](text)):
            yield Identifier(scheme, found)
        elif url := web_iri(text):
            yield Identifier("url", url)
        else:
            yield Identifier("text", text if text.lower().startswith(scheme) else f"{scheme}:{text}")


def _related(record: fields.Record, reading: Reading) -> tuple[tuple[Reference, ...], tuple[Relation, ...]]:
    given = [(i.relation_type, i.related_identifier_type, i.related_identifier) for i in record.related_identifiers]
    for item in record.related_items:
        named = item.related_item_identifier or fields.ItemIdentifier()
        title = item.titles[0].title if item.titles and item.relation_type != "IsPublishedIn" else None
        given.append((item.relation_type, named.related_item_identifier_type, named.related_item_identifier or title))
    renamed = reading.tables.table("types", "datacite-relations", dict[str, str])
    references, relations = [], []
    for word, scheme, value in given:
        target = (
            None if privacy.is_local_path(value or "") else parts.related(reading, "relatedIdentifiers", scheme, value)
        )
        if not target or (target.scheme == "text" and privacy.without_addresses(target.value) != target.value):
            continue
        type = renamed.get(type_key(word), type_key(word)) or "unspecified"
        if type == "references":
            references.append(Reference(doi=target.value) if target.scheme == "doi" else Reference(text=target.value))
        else:
            relations.append(Relation(type, target))
    return tuple(dict.fromkeys(references)), tuple(dict.fromkeys(relations))


def _contained(work: Work, record: fields.Record, isbns: list[str], reading: Reading) -> Work:
    container = record.container or fields.Container()
    item = next((item for item in record.related_items if item.relation_type == "IsPublishedIn"), fields.RelatedItem())
    named = item.related_item_identifier or fields.ItemIdentifier()
    numbers = [
        (named.related_item_identifier_type, named.related_item_identifier),
        (container.identifier_type, container.identifier),
    ]
    title = clean_text(item.titles[0].title if item.titles else None) or clean_name(container.title)
    in_repository = container.type == "DataRepository" and not item.titles
    # DataCite makes the container by cutting a free text at its commas, which can leave prose as a page.
    first, last = (
        page if page and len(page) <= 20 else None
        for page in (item.first_page or container.first_page, item.last_page or container.last_page)
    )
    if container.first_page and not first:
        reading.unmapped.add("container.firstPage")
    work = replace(
        work,
        volume=clean_text(item.volume or container.volume),
        issue=clean_text(item.issue or container.issue),
        pages=parts.pages(first, last) if first else None,
        provider=title if in_repository else None,
    )
    return parts.contained(
        work,
        reading,
        [title] if title and not in_repository else [],
        issns=reading.issns("container", (value for scheme, value in numbers if scheme in _ISSNS)),
        isbns=sorted(reading.isbns("ISBN", [*isbns, *(value for scheme, value in numbers if scheme == "ISBN")])),
        container=_CONTAINERS.get(item.related_item_type or container.type or ""),
    )


FORMAT = JsonFormat("datacite", recognises, _read_if_public)
