"""Who made and who paid for a work, as a DataCite record says it."""

from collections.abc import Iterator

from msgspec.structs import replace

from bibgraph.model import identifiers, names
from bibgraph.model.name_lists import names_in_line
from bibgraph.model.text import clean_name, clean_text, plain_text
from bibgraph.model.urls import web_iri
from bibgraph.model.work import Award, Contributor, Funding, Organization
from bibgraph.sources import parts
from bibgraph.sources.formats.datacite import record as fields
from bibgraph.sources.reading import Reading

_ROLES = {"Editor": "editor", "Translator": "translator"}


def contributors_of(record: fields.Record, words: names.NameWords, reading: Reading) -> Iterator[Contributor]:
    roles = [("author", item) for item in record.creators]
    roles += [
        (_ROLES.get(i.contributor_type or "", "contributor"), i)
        for i in record.contributors
        if i.contributor_type != "Funder"
    ]
    numbered = ((number, role, one) for number, (role, item) in enumerate(roles, 1) for one in _each(item, words))
    for number, role, item in numbered:
        field = f"creator {number}" if role == "author" else f"contributor {number - len(record.creators)}"
        if role == "contributor" and item.contributor_type not in (None, "Other"):
            reading.unmapped.add("contributors.contributorType")
        found = _name(role, item, words)
        if not found:
            reading.warn_of_no_name(field, item.name or "")
            continue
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
        places = [
            place
            for place in dict.fromkeys(_affiliation(a, reading) for a in item.affiliation)
            if place.name or place.ror
        ]
        yield replace(
            found,
            orcid=orcid,
            same_as=tuple(dict.fromkeys(same_as)),
            affiliations=tuple(places),
            affiliation_texts=tuple(place.name for place in places if place.name and place.ror),
        )


def _each(item: fields.Creator, words: names.NameWords) -> list[fields.Creator]:
    """Some depositors put a whole byline into one name, each person's affiliation in brackets."""
    if item.name_type == "Organizational" or item.name_identifiers or item.affiliation:
        return [item]
    found = names_in_line(clean_name(item.name) or "", words).names
    if len(found) < 2:
        return [item]
    people = []
    for text in found:
        name, _, place = text.partition(" (") if text.endswith(")") else (text, "", "")
        places = (fields.Affiliation(name=place[:-1]),) if place else ()
        people.append(replace(item, name=name, given_name=None, family_name=None, affiliation=places))
    return people


def _name(role: str, item: fields.Creator, words: names.NameWords) -> Contributor | None:
    person = parts.person(role, item.given_name, item.family_name)
    whole = names.unmarked(clean_name(item.name) or person.name or "")
    if names.is_nobody(whole, words):
        return None
    # DataCite itself splits any name at a comma and calls it personal, so the words of an organisation count for more.
    if item.name_type == "Organizational" or (
        names.is_organization(whole, words) and ("," in whole or not person.given)
    ):
        return Contributor(role, whole, is_organization=True)
    if person.family and (person.given or whole == person.family):
        return person
    is_person = item.name_type == "Personal" or any("orcid" in (i.name_identifier or "") for i in item.name_identifiers)
    return (names.named if is_person else names.unsplit)(role, whole, words)


def _affiliation(item: fields.Affiliation, reading: Reading) -> Organization:
    ror = identifiers.ror(item.affiliation_identifier or "")
    if item.affiliation_identifier and not ror:
        reading.unmapped.add("affiliation identifier that is no ROR id")
    return Organization(clean_name(item.name), ror)


def funding_of(record: fields.Record, reading: Reading) -> Iterator[Funding]:
    for item in record.funding_references:
        given = item.funder_identifier or ""
        doi, ror = identifiers.doi(given), identifiers.ror(given)
        funder = Organization(clean_name(item.funder_name), ror, doi, None if doi or ror else web_iri(given))
        award = Award(plain_text(item.award_number), clean_text(item.award_title), web_iri(item.award_uri or ""))
        if given.strip() and not (doi or ror or funder.same_as):
            reading.unmapped.add("fundingReferences.funderIdentifier")
        if item.award_uri and not award.url:
            reading.unmapped.add("fundingReferences.awardUri")
        yield Funding(funder if funder.name or doi or ror else None, (award,) if award != Award(None) else ())
    for other in record.contributors:
        if other.contributor_type == "Funder" and (name := clean_name(other.name)):
            yield Funding(Organization(name))
