"""Crossref's works.

The Json classes declare the fields that are read, and `typed` counts the others.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, cast

import msgspec
from msgspec.structs import replace

from bibgraph.model import dates
from bibgraph.model.identifiers import USUAL_DOI
from bibgraph.model.names import full_name, is_et_al, is_nobody
from bibgraph.model.text import clean_name, clean_text, once, plain_text
from bibgraph.model.venue_names import is_preprint_server
from bibgraph.model.work import (
    BOOKLIKE,
    Award,
    Contributor,
    Event,
    Funding,
    Licence,
    Link,
    Organization,
    Reference,
    Relation,
    Update,
    Work,
)
from bibgraph.sources import parts
from bibgraph.sources.flat.record import label_key
from bibgraph.sources.interface import JsonFormat
from bibgraph.sources.reading import Reading
from bibgraph.sources.typed import typed

OWN_FIELDS = ("member", "indexed", "deposited", "is-referenced-by-count", "published-print", "published-online")

_cached_plain = lru_cache(2048)(plain_text)  # for the few short values that references repeat
# Names for authors, dates and venues in EPrints, Zotero's API, BibTeX parsers and sheets, but never in CSL.
_FOREIGN = re.compile(
    r"creators?|authors|author(?:full)?names?|date|datepublished|year|pub(?:lication)?(?:year|date)"
    r"|journal(?:title|name)?|publication(?:title)?|sourcetitle|idnumber|itemtype|entrytype"
)


class JsonFields(msgspec.Struct, frozen=True, gc=False, rename="kebab"):
    pass


class JsonDate(JsonFields, frozen=True):
    date_parts: tuple[tuple[int | None, ...], ...] = ()
    date_time: str | None = None


class JsonId(JsonFields, frozen=True):
    id: str | None = None
    id_type: str | None = None


class JsonInstitution(JsonFields, frozen=True):
    name: str | None = None
    id: tuple[JsonId, ...] = ()


class JsonRole(JsonFields, frozen=True):
    role: str | None = None


class JsonPerson(JsonFields, frozen=True):
    given: str | None = None
    family: str | None = None
    suffix: str | None = None
    name: str | None = None
    orcid: str | None = msgspec.field(default=None, name="ORCID")
    authenticated_orcid: bool | None = None
    affiliation: tuple[JsonInstitution, ...] = ()
    role: tuple[JsonRole, ...] = ()


class JsonTypedNumber(JsonFields, frozen=True):
    type: str | None = None
    value: str | None = None


class JsonEvent(JsonFields, frozen=True):
    name: str | None = None
    acronym: str | None = None
    location: str | None = None
    theme: str | None = None
    start: JsonDate | None = None
    end: JsonDate | None = None
    sponsor: tuple[str, ...] = ()


class JsonAwardInfo(JsonFields, frozen=True):
    award_number: tuple[str, ...] = ()


class JsonFunder(JsonFields, frozen=True):
    name: str | None = None
    doi: str | None = msgspec.field(default=None, name="DOI")
    id: tuple[JsonId, ...] = ()
    award: tuple[str, ...] = ()
    award_info: tuple[JsonAwardInfo, ...] = ()


class JsonLicense(JsonFields, frozen=True):
    url: str | None = msgspec.field(default=None, name="URL")
    start: JsonDate | None = None
    content_version: str | None = None


class JsonLink(JsonFields, frozen=True):
    url: str | None = msgspec.field(default=None, name="URL")
    content_type: str | None = None
    content_version: str | None = None
    intended_application: str | None = None


class JsonReference(JsonFields, frozen=True):
    key: str | None = None
    unstructured: str | None = None
    doi: str | None = msgspec.field(default=None, name="DOI")
    doi_asserted_by: str | None = None
    author: str | None = None
    article_title: str | None = None
    journal_title: str | None = None
    volume_title: str | None = None
    series_title: str | None = None
    year: str | None = None
    volume: str | None = None
    issue: str | None = None
    first_page: str | None = None
    issn: str | None = msgspec.field(default=None, name="ISSN")
    isbn: str | None = msgspec.field(default=None, name="ISBN")


class JsonUpdate(JsonFields, frozen=True):
    doi: str | None = msgspec.field(default=None, name="DOI")
    type: str | None = None
    source: str | None = None
    updated: JsonDate | None = None


class JsonRelation(JsonId, frozen=True):
    asserted_by: str | None = None


class JsonAddress(JsonFields, frozen=True):
    url: str | None = msgspec.field(default=None, name="URL")


class JsonResource(JsonFields, frozen=True):
    primary: JsonAddress | None = None


class JsonNamed(JsonFields, frozen=True):
    name: str | None = None


class JsonVersion(JsonFields, frozen=True):
    version: str | None = None


class JsonProjectTitle(JsonFields, frozen=True):
    title: str | None = None


class JsonProjectFunding(JsonFields, frozen=True):
    funder: JsonFunder | None = None


class JsonProject(JsonFields, frozen=True):
    project_title: tuple[JsonProjectTitle, ...] = ()
    funding: tuple[JsonProjectFunding, ...] = ()
    lead_investigator: tuple[JsonPerson, ...] = ()
    co_lead_investigator: tuple[JsonPerson, ...] = ()
    investigator: tuple[JsonPerson, ...] = ()


class JsonRecord(JsonFields, frozen=True):
    doi: str | None = msgspec.field(default=None, name="DOI")
    type: str | None = None
    subtype: str | None = None
    member: str | None = None
    indexed: JsonDate | None = None
    deposited: JsonDate | None = None
    is_referenced_by_count: int | None = None
    resource: JsonResource | None = None
    title: tuple[str, ...] = ()
    subtitle: tuple[str, ...] = ()
    original_title: tuple[str, ...] = ()
    short_title: tuple[str, ...] = ()
    abstract: str | None = None
    description: str | None = None
    language: str | None = None
    issued: JsonDate | None = None
    published_print: JsonDate | None = None
    published_online: JsonDate | None = None
    published: JsonDate | None = None
    posted: JsonDate | None = None
    approved: JsonDate | None = None
    author: tuple[JsonPerson, ...] = ()
    editor: tuple[JsonPerson, ...] = ()
    translator: tuple[JsonPerson, ...] = ()
    chair: tuple[JsonPerson, ...] = ()
    contributor: tuple[JsonPerson, ...] = ()
    institution: tuple[JsonInstitution, ...] = ()
    group_title: str | None = None
    standards_body: JsonNamed | None = None
    container_title: tuple[str, ...] = ()
    short_container_title: tuple[str, ...] = ()
    issn: tuple[str, ...] = msgspec.field(default=(), name="ISSN")
    issn_type: tuple[JsonTypedNumber, ...] = ()
    isbn: tuple[str, ...] = msgspec.field(default=(), name="ISBN")
    isbn_type: tuple[JsonTypedNumber, ...] = ()
    volume: str | None = None
    issue: str | None = None
    page: str | None = None
    article_number: str | None = None
    publisher: str | None = None
    publisher_location: str | None = None
    edition_number: str | None = None
    version: JsonVersion | None = None
    degree: tuple[str, ...] = ()
    event: JsonEvent | None = None
    funder: tuple[JsonFunder, ...] = ()
    license: tuple[JsonLicense, ...] = ()
    link: tuple[JsonLink, ...] = ()
    reference: tuple[JsonReference, ...] = ()
    update_to: tuple[JsonUpdate, ...] = ()
    updated_by: tuple[JsonUpdate, ...] = ()
    relation: dict[str, tuple[JsonRelation, ...]] = {}
    subject: tuple[str, ...] = ()
    award: str | None = None
    project: tuple[JsonProject, ...] = ()


def recognises(record: dict[str, Any]) -> bool:
    if "DOI" not in record:
        return "member" in record and "indexed" in record
    # CSL-JSON, even Crossref's own, also has a DOI. It differs in having an id, or titles that are not lists.
    plain_titles = isinstance(record.get("title"), str) or isinstance(record.get("container-title"), str)
    if plain_titles:
        return False
    if not record.keys().isdisjoint(OWN_FIELDS):
        return True
    return "id" not in record and "Title" not in record and ("title" in record or not has_foreign_fields(record))


def read(content: dict[str, Any], reading: Reading) -> Work:
    record = typed(content, JsonRecord, "crossref", reading)
    doi, unusable_doi = reading.own_doi("DOI", record.doi)
    unscored = content.copy()
    unscored.pop("score", None)
    source = reading.record(
        "crossref",
        doi,
        unscored,
        type=plain_text(record.type),
        indexed=_timestamp(reading, "indexed", record.indexed),
        deposited=_timestamp(reading, "deposited", record.deposited),
        member=plain_text(record.member),
        citation_count=reading.count("is-referenced-by-count", record.is_referenced_by_count),
    )
    titles = parts.texts([*record.title, *(t.title for project in record.project for t in project.project_title)])
    subtitles = parts.texts(record.subtitle)
    others = parts.texts([*titles[1:], *subtitles[1:], *record.original_title, *record.short_title])
    printed = _date(reading, "published-print", record.published_print)
    online = _date(reading, "published-online", record.published_online)
    contributors, institutions = _contributors(record, reading)
    work = Work(
        records=(source,),
        kind=reading.kind(["crossref"], source.type, record.subtype),
        doi=doi,
        identifiers=unusable_doi,
        url=reading.url("resource", record.resource.primary.url)
        if record.resource and record.resource.primary
        else None,
        title=titles[0] if titles else None,
        subtitle=subtitles[0] if subtitles else None,
        other_titles=tuple(title for title in others if title not in titles[:1]),
        abstract=reading.abstract("abstract", record.abstract),
        description=clean_text(record.description),
        language=reading.language("language", record.language),
        issued=_issued(record, dates.earliest(printed, online), reading),
        printed=printed,
        online=online,
        contributors=contributors,
        authors_truncated=any(
            is_et_al(last.name or full_name(last.given, last.family), reading.tables.name_words)
            for last in record.author[-1:]
        ),
        institutions=institutions,
        volume=plain_text(record.volume),
        issue=plain_text(record.issue),
        pages=parts.pages(record.page),
        article_number=plain_text(record.article_number),
        publisher=clean_name(record.publisher),
        place=clean_name(record.publisher_location),
        edition=clean_text(record.edition_number),
        version=plain_text(record.version.version) if record.version else None,
        degrees=parts.texts(record.degree),
        event=_event(record.event, reading) if record.event else None,
        funding=tuple(_funding(record, reading)),
        licences=tuple(_licences(record.license, source.indexed, reading)),
        links=tuple(_links(record.link, reading)),
        references=tuple([_reference(item, number, reading) for number, item in enumerate(record.reference, 1)]),
        updates=(*_updates(record.update_to, True, reading), *_updates(record.updated_by, False, reading)),
        relations=tuple(_relations(record, reading)),
        topics=parts.terms("crossref-subject", record.subject),
    )
    return _contained(_with_server(work, record, reading), record, reading)


def _issued(record: JsonRecord, first_published: str | None, reading: Reading) -> str | None:
    """Many a thesis or standard has only the day on which it was approved."""
    issued = _date(reading, "issued", record.issued) or first_published or _date(reading, "published", record.published)
    for field, date in (("posted", record.posted), ("approved", record.approved)):
        other = _date(reading, field, date)
        issued = issued or other
        if other and other != issued:
            reading.unmapped.add(field)
    return issued


def _with_server(work: Work, record: JsonRecord, reading: Reading) -> Work:
    """A preprint's server is deposited as its institution, or else as its group, which is more often a subject."""
    group = clean_name(record.group_title)
    if work.kind == "preprint" and record.institution and (name := clean_name(record.institution[0].name)):
        others = tuple(found for found in work.institutions if found.name != name)
        work = replace(work, provider=name, institutions=others)
    elif work.kind == "preprint" and group and is_preprint_server(group):
        work = replace(work, provider=group)
    if group and group != work.provider:
        reading.unmapped.add("group-title")
    return work


def _date(reading: Reading, field: str, date: JsonDate | None) -> str | None:
    if not date or not date.date_parts:
        return None
    given = date.date_parts[0]
    if len(date.date_parts) > 1 and len(given) == 1:
        # [2005, 4, 12] without its outer list arrives as three dates. [[2005], [2006]] is a range.
        given += tuple(part[0] for part in date.date_parts[1:] if len(part) == 1 and (part[0] or 0) <= 31)
    return reading.date(field, cast("tuple[int, ...]", given[: given.index(None)] if None in given else given))


def _timestamp(reading: Reading, field: str, date: JsonDate | None) -> str | None:
    return (reading.timestamp(field, date.date_time) or _date(reading, field, date)) if date else None


def _contributors(record: JsonRecord, reading: Reading) -> tuple[tuple[Contributor, ...], tuple[Organization, ...]]:
    investigators = [
        p for x in record.project for p in (*x.lead_investigator, *x.co_lead_investigator, *x.investigator)
    ]
    lists = {
        "author": record.author,
        "editor": record.editor,
        "translator": record.translator,
        "contributor": (*record.chair, *record.contributor, *investigators),
    }
    contributors = []
    institutions = [_institution(item, "institution", reading) for item in record.institution]
    if record.standards_body:
        institutions.append(Organization(clean_name(record.standards_body.name)))
    for role, people in lists.items():
        for number, item in enumerate(people, 1):
            field = f"{role} {number}"
            contributor = _contributor(role, item, field, reading)
            if contributor.name or contributor.orcid:
                contributors.append(contributor)
            else:
                reading.warn_of_no_name(field)
                institutions += contributor.affiliations
    return tuple(contributors), tuple(dict.fromkeys(found for found in institutions if found.name or found.ror))


def _contributor(role: str, item: JsonPerson, field: str, reading: Reading) -> Contributor:
    contributor = parts.person(role, item.given, item.family, item.suffix)
    if not contributor.name and (name := clean_name(item.name)):
        contributor = Contributor(role, name, is_organization=True)
    if contributor.name and is_nobody(contributor.name, reading.tables.name_words):
        contributor = Contributor(role, None)
    for stated in item.role:
        if stated.role and stated.role.lower().startswith("corresponding"):
            contributor = replace(contributor, is_corresponding=True)
        elif stated.role not in (None, role):
            reading.unmapped.add(f"{role}.role")
    if not item.orcid and not item.affiliation:
        return contributor
    if orcid := reading.orcid(field, item.orcid):
        contributor = replace(contributor, orcid=orcid, orcid_authenticated=item.authenticated_orcid)
    return parts.with_affiliations(contributor, [_institution(found, field, reading) for found in item.affiliation])


def _institution(item: JsonInstitution, field: str, reading: Reading) -> Organization:
    return Organization(
        clean_name(item.name), reading.ror(field, _id(item.id, "ROR", field, reading)) if item.id else None
    )


def _id(ids: Sequence[JsonId], wanted: str, field: str, reading: Reading, *also_read: str) -> str | None:
    for other in ids:
        if other.id and (other.id_type or "").upper() not in (wanted, *also_read):
            reading.unmapped.add(f"{field.split()[0]} id of type {other.id_type}"[:100])
    return next((found.id for found in ids if (found.id_type or "").upper() == wanted), None)


def _event(item: JsonEvent, reading: Reading) -> Event | None:
    event = Event(
        name=clean_text(item.name),
        acronym=clean_text(item.acronym),
        location=clean_text(item.location),
        start=_date(reading, "event start", item.start),
        end=_date(reading, "event end", item.end),
        theme=clean_text(item.theme),
        sponsors=tuple(dict.fromkeys(once(name) for sponsor in item.sponsor if (name := clean_name(sponsor)))),
    )
    return None if event == Event() else event


def _funding(record: JsonRecord, reading: Reading) -> Iterator[Funding]:
    of_projects = [funding.funder for project in record.project for funding in project.funding if funding.funder]
    for number, item in enumerate((*record.funder, *of_projects), 1):
        field = f"funder {number}"
        given_doi = item.doi or _id(item.id, "DOI", field, reading, "ROR")
        doi = reading.doi(field, given_doi)
        ror = reading.ror(field, _id(item.id, "ROR", field, reading, "DOI"))
        name = clean_name(item.name) or (None if doi else plain_text(given_doi))
        numbers = (*item.award, *(n for info in item.award_info for n in info.award_number), record.award)
        awards = tuple(Award(award) for award in dict.fromkeys(map(plain_text, numbers)) if award)
        yield Funding(Organization(name, ror, doi) if name or ror or doi else None, awards)
    if record.award and not record.funder and not of_projects:
        yield Funding(None, (Award(plain_text(record.award)),))


def _licences(items: Sequence[JsonLicense], indexed: str | None, reading: Reading) -> Iterator[Licence]:
    for number, item in enumerate(items, 1):
        field = f"license {number}"
        start, version = _date(reading, field, item.start), plain_text(item.content_version)
        if url := reading.url(field, item.url):
            yield parts.licence(reading, url, version=version, start=start, as_of=indexed)
        elif text := plain_text(item.url):
            yield Licence(name=text, start=start, version=version)


def _links(items: Sequence[JsonLink], reading: Reading) -> Iterator[Link]:
    for number, item in enumerate(items, 1):
        if url := reading.url(f"link {number}", item.url):
            media_type = None if item.content_type == "unspecified" else plain_text(item.content_type)
            yield Link(url, plain_text(item.content_version), media_type, plain_text(item.intended_application))


def _reference(item: JsonReference, number: int, reading: Reading) -> Reference:
    # Most of a build's reading time is spent here, so a field that is absent costs no call.
    text = once(found) if item.unstructured and (found := clean_text(item.unstructured)) else None
    doi = item.doi or None
    if doi:
        doi = doi.lower() if USUAL_DOI.fullmatch(doi) else reading.doi(f"reference {number}", doi)
    others: tuple[str, ...] = ()
    if item.issn or item.isbn or (item.doi and not doi):
        unusable_doi = None if doi else plain_text(item.doi)
        others = tuple(dict.fromkeys(filter(None, (unusable_doi, plain_text(item.issn), plain_text(item.isbn)))))
        text = text or unusable_doi
    if item.volume_title or item.series_title:
        containers = parts.texts((item.journal_title, item.volume_title, item.series_title))
    else:
        containers = (journal,) if item.journal_title and (journal := clean_text(item.journal_title)) else ()
    return Reference(
        plain_text(item.key),
        text,
        doi,
        _cached_plain(item.doi_asserted_by) if doi else None,
        clean_name(item.author) if item.author else None,
        clean_text(item.article_title) if item.article_title else None,
        containers,
        _cached_plain(item.year) if item.year else None,
        _cached_plain(item.volume) if item.volume else None,
        _cached_plain(item.issue) if item.issue else None,
        plain_text(item.first_page) if item.first_page else None,
        others,
    )


def _updates(items: Sequence[JsonUpdate], on_notice: bool, reading: Reading) -> Iterator[Update]:
    for number, item in enumerate(items, 1):
        field = f"{'update-to' if on_notice else 'updated-by'} {number}"
        other = reading.doi(field, item.doi)
        if on_notice and not other:
            reading.warn("bad-update", field, item.doi or "", "the update names no work by DOI; published without it")
            continue
        yield Update(
            type=(plain_text(item.type) or "unspecified").lower(),
            target=other if on_notice else None,
            notice=None if on_notice else other,
            on_notice=on_notice,
            asserted_by=plain_text(item.source),
            date=_date(reading, field, item.updated),
        )


def _relations(record: JsonRecord, reading: Reading) -> Iterator[Relation]:
    for name, items in sorted(record.relation.items()):
        for item in items:
            if target := parts.related(reading, f"relation {name}", item.id_type, item.id):
                yield Relation(plain_text(name) or "unspecified", target, plain_text(item.asserted_by))


def _contained(work: Work, record: JsonRecord, reading: Reading) -> Work:
    titles = parts.texts(record.container_title)
    # A chapter has the titles of its book and its series, in either order. The last is taken as the book's.
    in_book = reading.tables.kinds[work.kind or "other"].container in BOOKLIKE or bool(record.isbn)
    issns = reading.issns("ISSN", [number for group in _print_first(record.issn_type, record.issn) for number in group])
    isbns = [n for group in _print_first(record.isbn_type, record.isbn) for n in sorted(reading.isbns("ISBN", group))]
    return parts.contained(
        work,
        reading,
        titles[::-1] if in_book else titles,
        short_titles=parts.texts(record.short_container_title),
        issns=issns,
        isbns=tuple(dict.fromkeys(isbns)),
    )


def _print_first(with_types: Sequence[JsonTypedNumber], plain: Sequence[str]) -> list[list[str]]:
    if not with_types:
        return [list(plain)] if plain else []
    printed = [number.value for number in with_types if number.value and number.type == "print"]
    others = [number.value for number in with_types if number.value and number.value not in printed]
    return [printed, others, [number for number in plain if number not in printed and number not in others]]


def has_foreign_fields(record: dict[str, Any]) -> bool:
    """Whether JSON that resembles CSL or Crossref would lose its authors or date if it were read as either."""
    return any(_FOREIGN.fullmatch(label_key(name)) for name in record)


FORMAT = JsonFormat(recognises, read)
