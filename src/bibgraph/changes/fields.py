"""A work as a person would list it: fields, each with its values as text, in order."""

from collections.abc import Iterator

from msgspec.structs import astuple

from bibgraph.config.tables import Tables
from bibgraph.model.bylines import shown_name
from bibgraph.model.fields import values_of
from bibgraph.model.work import Contributor, Organization, Pages, Part, Venue
from bibgraph.rdf import iris
from bibgraph.rdf.read_work import PublishedWork
from bibgraph.rdf.vocabulary import vocabulary_of
from bibgraph.rdf.write_work import OWN_PROPERTY

Fields = dict[str, list[str]]

_ROLES = {"author": "authors", "editor": "editors", "translator": "translator", "contributor": "contributor"}
# These say again what another member says, or are no fact about the work.
_UNSPOKEN = frozenset({"key", "asserted_by", "in_force", "on_notice", "sponsors"})


def fields_of(published: PublishedWork, base: str, tables: Tables, with_corresponding: bool) -> Fields:
    """A part is spelt out and not named by its IRI, which is only a position."""
    work, pages = published.work, published.work.pages or Pages("")
    classes = vocabulary_of(tables).works[work.kind or "other"].classes
    cited = [iris.doi_iri(item.doi) for item in work.references if item.doi]
    cited += [iris.work_iri(f"{found.scheme}:{found.value}", "") for found in work.cites]
    found: dict[str, object] = {
        "type": [name.partition(":")[2] for name in classes],
        "title": work.title,
        "subtitle": work.subtitle,
        "other title": work.other_titles,
        "status": "Retracted" if work.retracted else None,
        "abstract": work.abstract,
        "description": work.description,
        "language": work.language,
        "doi": work.doi,
        **{name: [i.value for i in work.identifiers if i.scheme == name] for name in OWN_PROPERTY},
        "other identifier": [f"{i.scheme}:{i.value}" for i in work.identifiers if i.scheme not in OWN_PROPERTY],
        "issn": work.as_venue.issns if work.as_venue else None,
        "isbn": work.as_venue.isbns if work.as_venue else None,
        "same as": [iris.work_iri(identity, "") for identity in published.former],
        "url": work.url,
        "date": work.issued,
        "embodiment": [f"{name} {date}" for name, date in (("print", work.printed), ("online", work.online)) if date],
        **{
            name: [_person(c, with_corresponding) for c in work.contributors if c.role == role]
            for role, name in _ROLES.items()
        },
        "authors truncated": work.authors_truncated or None,
        "institution": list(map(_organization, work.institutions)),
        "venue": _venue(work.venue),
        "container": _venue(work.series),
        "volume": work.volume,
        "issue": work.issue,
        "page range": pages.range,
        "first page": pages.first,
        "last page": pages.last,
        "article number": work.article_number,
        "publisher": work.publisher,
        "provider": work.provider,
        **{name: values_of(work, field) for name, field in tables.fields.items()},
        "event": [*filter(None, [work.event]), *(f"sponsor {place.name}" for place in published.sponsors)],
        "funder": list(dict.fromkeys(_organization(entry.funder) for entry in work.funding if entry.funder)),
        "awards": [
            _spelt(award) + (f", funder {_organization(entry.funder)}" if entry.funder else "")
            for entry in work.funding
            for award in entry.awards
        ],
        "license": list(dict.fromkeys(licence.in_force for licence in work.licences if licence.in_force)),
        "licence term": work.licences,
        "is open": work.is_open,
        "open status": work.open_status,
        "link": work.links,
        "topic": [term.label for term in work.topics],
        "keyword": [term.label for term in work.keywords],
        "update": work.updates,
        "relation": [f"{relation.type} {relation.target.value}" for relation in work.relations],
        "references": work.references,
        "cites": list(dict.fromkeys(cited)),
        "predictions": sorted(" ".join(str(v) for v in astuple(p)[1:] if v is not None) for p in work.predictions),
        "units": [unit.removeprefix(base) for unit in published.summary.get("unit", ())],
        "links": list(dict.fromkeys(_links(published, base))),
    }
    return {name: texts for name, value in found.items() if (texts := _texts(value))}


def _texts(value: object) -> list[str]:
    values = value if isinstance(value, list | tuple) else [] if value in (None, "") else [value]
    return [_spelt(v) if isinstance(v, Part) else str(v).lower() if isinstance(v, bool) else str(v) for v in values]


def _spelt(part: Part) -> str:
    members = zip(part.__struct_fields__, astuple(part), strict=True)
    said = ((name.replace("_", " "), _texts(value)) for name, value in members if name not in _UNSPOKEN)
    return ", ".join(f"{name} {text}" for name, texts in said for text in texts)


def _person(person: Contributor, with_corresponding: bool) -> str:
    details = [
        *(f"suffix {suffix}" for suffix in [person.suffix] if suffix),
        *(["corresponding"] if person.is_corresponding and with_corresponding else []),
        *(f"sameAs {iri}" for iri in (person.orcid and iris.ORCID + person.orcid, *person.same_as) if iri),
        *(f"affiliation {text}" for text in (*map(_organization, person.affiliations), *person.affiliation_texts)),
    ]
    return shown_name(person) + (f" ({', '.join(details)})" if details else "")


def _organization(organization: Organization) -> str:
    """By its identifier if it has one, since a new name of a shared node is listed once, apart from the works."""
    identified = iris.identified_organization(organization)
    return identified[0] if identified else organization.name or ""


def _venue(venue: Venue | None) -> str | None:
    return next(iter((*venue.titles, *venue.issns, *venue.isbns)), "Unnamed") if venue else None


def _links(published: PublishedWork, base: str) -> Iterator[str]:
    work = published.work
    places = (
        *work.institutions,
        *(place for person in work.contributors for place in person.affiliations),
        *(entry.funder for entry in work.funding if entry.funder),
        *published.sponsors,
    )
    mentions: list[tuple[str | None, Part]] = [(part.name, part) for part in work.contributors]
    mentions += [(place.name, place) for place in places]
    mentions += [(reference.text or reference.title or "a reference", reference) for reference in work.references]
    for name, part in mentions:
        if match := published.match_of(part):
            yield from (f"{name} is {target.removeprefix(base)}" for target in match.targets)
