"""The creators and contributors of a DataCite record."""

from collections.abc import Iterator

from msgspec.structs import replace

from bibgraph.model import identifiers, names
from bibgraph.model.name_lists import names_in_line
from bibgraph.model.text import clean_name
from bibgraph.model.urls import web_iri
from bibgraph.model.work import Contributor, Organization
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
    numbered = ((number, role, one) for number, (role, item) in enumerate(roles, 1) for one in _people_in(item, words))
    for number, role, item in numbered:
        field = f"creator {number}" if role == "author" else f"contributor {number - len(record.creators)}"
        if role == "contributor" and item.contributor_type not in (None, "Other"):
            reading.unmapped.add("contributors.contributorType")
        found = _name(role, item, words)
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
        identified = replace(found, orcid=orcid, same_as=tuple(dict.fromkeys(same_as)))
        yield parts.with_affiliations(identified, [_affiliation(place, reading) for place in item.affiliation])


def _people_in(item: fields.Creator, words: names.NameWords) -> list[fields.Creator]:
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
    # DataCite marks any name with a comma as Personal, so a word such as University overrules that mark.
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
