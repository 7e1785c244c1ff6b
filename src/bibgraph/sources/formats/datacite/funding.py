"""The funders and awards of a DataCite record."""

from collections.abc import Iterator

from bibgraph.model import identifiers
from bibgraph.model.text import clean_name, clean_text, plain_text
from bibgraph.model.urls import web_iri
from bibgraph.model.work import Award, Funding, Organization
from bibgraph.sources.flat.funding import is_no_funder
from bibgraph.sources.formats.datacite import record as fields
from bibgraph.sources.reading import Reading


def _name(text: str | None, reading: Reading) -> str | None:
    """The schema requires a funder's name, so some repositories write there that they have none."""
    name = clean_name(text)
    if name and is_no_funder(name):
        reading.unmapped.add("fundingReferences.funderName")
        return None
    return name


def funding_of(record: fields.Record, reading: Reading) -> Iterator[Funding]:
    for item in record.funding_references:
        given = item.funder_identifier or ""
        doi, ror = identifiers.doi(given), identifiers.ror(given)
        funder = Organization(_name(item.funder_name, reading), ror, doi, None if doi or ror else web_iri(given))
        award = Award(plain_text(item.award_number), clean_text(item.award_title), web_iri(item.award_uri or ""))
        if given.strip() and not (doi or ror or funder.same_as):
            reading.unmapped.add("fundingReferences.funderIdentifier")
        if item.award_uri and not award.url:
            reading.unmapped.add("fundingReferences.awardUri")
        funding = Funding(funder if funder.name or doi or ror else None, (award,) if award != Award(None) else ())
        if funding != Funding(None):
            yield funding
    for other in record.contributors:
        if other.contributor_type == "Funder" and (name := _name(other.name, reading)):
            yield Funding(Organization(name))
