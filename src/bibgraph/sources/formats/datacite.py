"""DataCite's records: API resources, and their bare attributes.

The Json classes declare the fields that are read, and `typed` counts the others.
"""

import re
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import replace

from bibgraph.errors import RecordError
from bibgraph.model import dates, identifiers, names
from bibgraph.model.degrees import names_thesis
from bibgraph.model.identity import key_hash
from bibgraph.model.name_lists import names_in_line
from bibgraph.model.text import clean_name, clean_text, fold, plain_text
from bibgraph.model.urls import web_iri
from bibgraph.model.work import (
    Award,
    Contributor,
    Funding,
    Identifier,
    Licence,
    Link,
    Organization,
    Reference,
    Relation,
    Term,
    Work,
)
from bibgraph.sources import parts, privacy
from bibgraph.sources.flat import ids
from bibgraph.sources.flat.funding import is_no_funder
from bibgraph.sources.interface import JsonFormat
from bibgraph.sources.parts import type_key
from bibgraph.sources.reading import Deletion, Reading
from bibgraph.sources.typed import typed

_CONTAINERS = {"Journal": "journal", "Book": "book", "ConferenceProceeding": "proceedings"}
_PUBLIC_STATES = ("findable", "true", "1", "\x01", "")
_UNIVERSITY = re.compile(r"^(?!.*(?:librar|biblio|repositor)).*(?:univ|college|schule|school|école|institut)", re.I)
_ISSNS = ("ISSN", "LISSN", "PISSN", "EISSN")
# What the schema tells depositors to write in a mandatory field that has no value, such as (:unav).
_NO_VALUE = re.compile(r"\(?:(?:un(?:ac|al|ap|as|av|kn)|none|null|tba)\)?")
_ROLES = {"Editor": "editor", "Translator": "translator"}


class JsonFields(msgspec.Struct, frozen=True, gc=False, rename="camel"):
    pass


class JsonNameIdentifier(JsonFields, frozen=True):
    name_identifier: str | None = None
    name_identifier_scheme: str | None = None


class JsonAffiliation(JsonFields, frozen=True):
    name: str | None = None
    affiliation_identifier: str | None = None


class JsonCreator(JsonFields, frozen=True):
    name: str | None = None
    name_type: str | None = None
    given_name: str | None = None
    family_name: str | None = None
    contributor_type: str | None = None
    name_identifiers: tuple[JsonNameIdentifier, ...] = ()
    affiliation: tuple[JsonAffiliation, ...] = ()


class JsonTitle(JsonFields, frozen=True):
    title: str | None = None
    title_type: str | None = None


class JsonPublisher(JsonFields, frozen=True):
    name: str | None = None


class JsonTypes(JsonFields, frozen=True):
    resource_type_general: str | None = None
    resource_type: str | None = None


class JsonSubject(JsonFields, frozen=True):
    subject: str | None = None
    subject_scheme: str | None = None
    scheme_uri: str | None = None
    value_uri: str | None = None


class JsonDate(JsonFields, frozen=True):
    date: str | None = None
    date_type: str | None = None


class JsonIdentifier(JsonFields, frozen=True):
    identifier: str | None = None
    identifier_type: str | None = None


class JsonAlternateIdentifier(JsonFields, frozen=True):
    alternate_identifier: str | None = None
    alternate_identifier_type: str | None = None


class JsonRelatedIdentifier(JsonFields, frozen=True):
    related_identifier: str | None = None
    related_identifier_type: str | None = None
    relation_type: str | None = None


class JsonItemIdentifier(JsonFields, frozen=True):
    related_item_identifier: str | None = None
    related_item_identifier_type: str | None = None


class JsonLocated(JsonFields, frozen=True):
    volume: str | None = None
    issue: str | None = None
    first_page: str | None = None
    last_page: str | None = None


class JsonRelatedItem(JsonLocated, frozen=True):
    relation_type: str | None = None
    related_item_type: str | None = None
    related_item_identifier: JsonItemIdentifier | None = None
    titles: tuple[JsonTitle, ...] = ()


class JsonContainer(JsonLocated, frozen=True):
    type: str | None = None
    title: str | None = None
    identifier: str | None = None
    identifier_type: str | None = None


class JsonRights(JsonFields, frozen=True):
    rights: str | None = None
    rights_uri: str | None = None
    rights_identifier: str | None = None


class JsonDescription(JsonFields, frozen=True):
    description: str | None = None
    description_type: str | None = None


class JsonFundingReference(JsonFields, frozen=True):
    funder_name: str | None = None
    funder_identifier: str | None = None
    award_number: str | None = None
    award_title: str | None = None
    award_uri: str | None = None


class JsonRecord(JsonFields, frozen=True):
    doi: str | None = None
    url: str | None = None
    content_url: tuple[str, ...] = ()
    types: JsonTypes | None = None
    titles: tuple[JsonTitle, ...] = ()
    creators: tuple[JsonCreator, ...] = ()
    contributors: tuple[JsonCreator, ...] = ()
    publisher: JsonPublisher | None = None
    publication_year: str | None = None
    dates: tuple[JsonDate, ...] = ()
    language: str | None = None
    version: str | None = None
    container: JsonContainer | None = None
    subjects: tuple[JsonSubject, ...] = ()
    identifiers: tuple[JsonIdentifier, ...] = ()
    alternate_identifiers: tuple[JsonAlternateIdentifier, ...] = ()
    related_identifiers: tuple[JsonRelatedIdentifier, ...] = ()
    related_items: tuple[JsonRelatedItem, ...] = ()
    rights_list: tuple[JsonRights, ...] = ()
    descriptions: tuple[JsonDescription, ...] = ()
    funding_references: tuple[JsonFundingReference, ...] = ()
    citation_count: int | None = None
    updated: str | None = None


def _in_one_form(attributes: dict[str, Any]) -> dict[str, Any]:
    """The API gives publishers and affiliations as names or as objects, as the request asks. This has objects."""
    record = {name: _with_capitals_lowered(value) for name, value in attributes.items()}
    record["publisher"] = _named(record.get("publisher"), "name")
    record["titles"] = _named(record.get("titles"), "title")
    record["subjects"] = _named(record.get("subjects"), "subject")
    if isinstance(year := record.get("publicationYear"), int):
        record["publicationYear"] = str(year)
    for role in ("creators", "contributors"):
        people = _named(record.get(role), "name")
        record[role] = [
            person | {"affiliation": _named(person["affiliation"], "name")}
            if isinstance(person, dict) and person.get("affiliation")
            else person
            for person in (people if isinstance(people, list) else [people] if people else [])
        ]
    return {name: value for name, value in record.items() if value is not None}


def _named(value: Any, key: str) -> Any:
    if isinstance(value, list):
        return [{key: item} if isinstance(item, str) else item for item in value]
    return {key: value} if isinstance(value, str) else value


def _with_capitals_lowered(value: Any) -> Any:
    """The XML schema spells rightsURI and awardURI, and records converted from it keep that."""
    if not isinstance(value, list):
        return value
    return [{k.replace("URI", "Uri"): v for k, v in item.items()} if isinstance(item, dict) else item for item in value]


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
    record = typed(_in_one_form(attributes), JsonRecord, "datacite", reading)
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
    titles = tuple(title for title in titles if not _NO_VALUE.fullmatch(title))
    word, kind = _kind(record.types or JsonTypes(), reading)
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
        contributors=tuple(_contributors_of(record, words, reading)),
        authors_truncated=any(names.is_et_al(creator.name, words) for creator in record.creators),
        institutions=_hosts(record) if kind == "dissertation" else (),
        publisher=publisher if publisher and not names.is_nobody(publisher, words) else None,
        version=plain_text(record.version),
        funding=tuple(_funding_of(record, reading)),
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


def _hosts(record: JsonRecord) -> tuple[Organization, ...]:
    """The schema has no field for a thesis's university, so depositors give it as the hosting institution."""
    hosts = (clean_name(item.name) for item in record.contributors if item.contributor_type == "HostingInstitution")
    return tuple(Organization(name) for name in dict.fromkeys(hosts) if name and _UNIVERSITY.search(name))


def _kind(types: JsonTypes, reading: Reading) -> tuple[str | None, str | None]:
    general, own = plain_text(types.resource_type_general), privacy.public(types.resource_type)
    word = f"{general}/{own}" if general and own and type_key(own) != type_key(general) else general or own
    # Before schema 4.4, an article or a thesis was a Text, and said more only in free words.
    if own and type_key(general) in ("text", "other", "collection", ""):
        known = (reading.tables.table("types", name, dict[str, str]) for name in ("datacite", "spreadsheet"))
        if names_thesis(own) or any(type_key(own) in table for table in (reading.tables.kinds, *known)):
            return word, reading.kind(["datacite", "spreadsheet"], type_key(own))
    # JOURNALARTICLE and journalarticle do not show where the words part, so compare without hyphens.
    key = type_key(general or own)
    words = (*reading.tables.kinds, *reading.tables.table("types", "datacite", dict[str, str]))
    key = next((known for known in words if known.replace("-", "") == key), key)
    return word, reading.kind(["datacite"], key, type_key(own))


def _issued(record: JsonRecord, reading: Reading) -> str | None:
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
        if text and text.strip() and not _NO_VALUE.fullmatch(text):
            issued = reading.more_exact(issued, reading.written_date(field, text), field, text)
    approved = next((d.date for d in record.dates if d.date_type == "Accepted" and d.date), None)
    return issued or (reading.written_date("dates", approved) if approved else None)


def _descriptions(record: JsonRecord, reading: Reading) -> tuple[str | None, str | None]:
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


def _licences(record: JsonRecord, reading: Reading) -> Iterator[Licence]:
    for item in record.rights_list:
        if parts.is_access_right(item.rights_uri or item.rights or ""):
            continue
        if url := reading.url("rightsList", item.rights_uri) or web_iri((item.rights or "").replace(" ", "\n")):
            yield parts.licence(reading, url)
        elif name := clean_name(item.rights) or plain_text(item.rights_identifier):
            yield Licence(name=name)


def _is_controlled(item: JsonSubject) -> bool:
    return bool(item.value_uri) or (item.subject_scheme or "").lower() not in ("", "keyword", "keywords")


def _subjects(record: JsonRecord) -> Iterator[Term]:
    for item in record.subjects:
        if _is_controlled(item) and (label := privacy.public(item.subject)):
            uri = web_iri(item.value_uri or "") if item.value_uri != item.scheme_uri else None
            yield Term("datacite-subject", label, key_hash(item.subject_scheme or "", uri or "", fold(label)), uri)


def _identifiers(record: JsonRecord) -> list[tuple[str, str]]:
    given = [(item.identifier_type, item.identifier) for item in record.identifiers]
    given += [(item.alternate_identifier_type, item.alternate_identifier) for item in record.alternate_identifiers]
    return [((plain_text(scheme) or "").lower(), text) for scheme, value in given if (text := privacy.public(value))]


def _other_ids(given: list[tuple[str, str]], doi: str | None) -> Iterator[Identifier]:
    for scheme, text in given:
        if scheme == "isbn" or (doi and identifiers.doi(text) == doi):
            continue
        if scheme in ("pmid", "pmcid", "arxiv", "handle", "openalex") and (
            found := identifiers.WORK_SCHEMES[scheme](text)
        ):
            yield Identifier(scheme, found)
        elif url := web_iri(text):
            yield Identifier("url", url)
        else:
            yield Identifier("text", text if text.lower().startswith(scheme) else f"{scheme}:{text}")


def _related(record: JsonRecord, reading: Reading) -> tuple[tuple[Reference, ...], tuple[Relation, ...]]:
    given = [(i.relation_type, i.related_identifier_type, i.related_identifier) for i in record.related_identifiers]
    for item in record.related_items:
        named = item.related_item_identifier or JsonItemIdentifier()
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


def _contained(work: Work, record: JsonRecord, isbns: list[str], reading: Reading) -> Work:
    container = record.container or JsonContainer()
    item = next((item for item in record.related_items if item.relation_type == "IsPublishedIn"), JsonRelatedItem())
    named = item.related_item_identifier or JsonItemIdentifier()
    numbers = [
        (named.related_item_identifier_type, named.related_item_identifier),
        (container.identifier_type, container.identifier),
        # OpenAIRE's records have the journal's ISSN only here.
        *(
            (related.related_identifier_type, related.related_identifier)
            for related in record.related_identifiers
            if related.relation_type == "IsPartOf" and related.related_identifier_type in _ISSNS
        ),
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


def _contributors_of(record: JsonRecord, words: names.NameWords, reading: Reading) -> Iterator[Contributor]:
    roles = [("author", item) for item in record.creators]
    roles += [
        (_ROLES.get(i.contributor_type or "", "contributor"), i)
        for i in record.contributors
        if i.contributor_type != "Funder"
    ]
    numbered = ((number, role, one) for number, (role, item) in enumerate(roles, 1) for one in _people_in(item, words))
    for number, role, item in numbered:
        field = f"creator {number}" if role == "author" else f"contributor {number - len(record.creators)}"
        if role == "contributor" and item.contributor_type not in (None, "Other"):
            reading.unmapped.add("contributors.contributorType")
        found = _contributor(role, item, words)
        if not found:
            reading.warn_of_no_name(field, item.name or "")
            continue
        if not item.family_name:
            parts.warn_of_capitals(reading, field, clean_name(item.name) or "", found)
        orcid, same_as = None, []
        for given in item.name_identifiers:
            text = (given.name_identifier or "").strip()
            if "orcid" in f"{given.name_identifier_scheme} {text}".lower():
                orcid = orcid or reading.orcid(field, text)
            elif "ror" in f"{given.name_identifier_scheme} {text}".lower() and (ror := identifiers.ror(text)):
                same_as.append("https://ror.org/" + ror)
            elif url := web_iri(text):
                same_as.append(url)
            elif text:
                reading.unmapped.add(f"name identifier of scheme {given.name_identifier_scheme}"[:100])
        identified = replace(found, orcid=orcid or found.orcid, same_as=tuple(dict.fromkeys(same_as)))
        yield parts.with_affiliations(identified, [_affiliation(place, reading) for place in item.affiliation])


def _people_in(item: JsonCreator, words: names.NameWords) -> list[JsonCreator]:
    """Some depositors put a whole byline into one name, each person's affiliation in brackets."""
    if item.name_type == "Organizational" or item.name_identifiers or item.affiliation:
        return [item]
    found = names_in_line(clean_name(item.name) or "", words).names
    if len(found) < 2:
        return [item]
    people = []
    for text in found:
        name, _, place = text.partition(" (") if text.endswith(")") else (text, "", "")
        places = (JsonAffiliation(name=place[:-1]),) if place else ()
        people.append(replace(item, name=name, given_name=None, family_name=None, affiliation=places))
    return people


def _contributor(role: str, item: JsonCreator, words: names.NameWords) -> Contributor | None:
    person = parts.person(role, item.given_name, item.family_name)
    whole = names.unmarked(clean_name(item.name) or person.name or "")
    if names.is_nobody(whole, words):
        return None
    # DataCite marks any name with a comma as Personal, so a word such as University overrules that mark.
    if item.name_type == "Organizational" or (
        names.is_organization(whole, words) and ("," in whole or not person.given)
    ):
        return Contributor(role, whole, is_organization=True)
    if person.family and (person.given or whole == person.family):
        in_name = parts.apart_from_orcid(whole)[1]
        return replace(person, orcid=in_name) if in_name else person
    is_person = item.name_type == "Personal" or any("orcid" in (i.name_identifier or "") for i in item.name_identifiers)
    return (names.named if is_person else names.unsplit)(role, whole, words)


def _affiliation(item: JsonAffiliation, reading: Reading) -> Organization:
    ror = identifiers.ror(item.affiliation_identifier or "")
    if item.affiliation_identifier and not ror:
        reading.unmapped.add("affiliation identifier that is no ROR id")
    return Organization(clean_name(item.name), ror)


def _funder_name(text: str | None, reading: Reading) -> str | None:
    """The schema requires a funder's name, so some repositories write there that they have none."""
    name = clean_name(text)
    if name and is_no_funder(name):
        reading.unmapped.add("fundingReferences.funderName")
        return None
    return name


def _funding_of(record: JsonRecord, reading: Reading) -> Iterator[Funding]:
    for item in record.funding_references:
        given = item.funder_identifier or ""
        doi, ror = identifiers.doi(given), identifiers.ror(given)
        funder = Organization(_funder_name(item.funder_name, reading), ror, doi, None if doi or ror else web_iri(given))
        award = Award(plain_text(item.award_number), clean_text(item.award_title), web_iri(item.award_uri or ""))
        if given.strip() and not (doi or ror or funder.same_as):
            reading.unmapped.add("fundingReferences.funderIdentifier")
        if item.award_uri and not award.url:
            reading.unmapped.add("fundingReferences.awardUri")
        funding = Funding(funder if funder.name or doi or ror else None, (award,) if award != Award(None) else ())
        if funding != Funding(None):
            yield funding
    for other in record.contributors:
        if other.contributor_type == "Funder" and (name := _funder_name(other.name, reading)):
            yield Funding(Organization(name))


FORMAT = JsonFormat(recognises, _read_if_public)
