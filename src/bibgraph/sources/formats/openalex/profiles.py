"""What an OpenAlex work says of its institutions and funders themselves."""

import re
from collections import defaultdict

from bibgraph.model import identifiers
from bibgraph.model.text import clean_name, plain_text
from bibgraph.model.work import OrganizationProfile
from bibgraph.sources.formats.openalex import record as fields

_COUNTRY = re.compile("[A-Za-z]{2}")


def profiles_of(record: fields.Record) -> tuple[OrganizationProfile, ...]:
    institutions: dict[str | None, fields.Organization] = {}
    texts: defaultdict[str | None, set[str]] = defaultdict(set)
    for authorship in record.authorships:
        institutions.update({found.id or found.ror: found for found in authorship.institutions})
        for affiliation in authorship.affiliations:
            for institution in filter(None, affiliation.institution_ids):
                texts[institution].add(affiliation.raw_affiliation_string or "")
    profiles = [
        *(_profile(found, texts[key], is_funder=False) for key, found in institutions.items()),
        *(_profile(found, set(), is_funder=True) for found in record.funders),
    ]
    return tuple(filter(None, profiles))


def _profile(found: fields.Organization, texts: set[str], *, is_funder: bool) -> OrganizationProfile | None:
    if not (ror := identifiers.ror(found.ror or "")):
        return None
    own_id = identifiers.openalex(found.id or "")
    lineage = (identifiers.openalex(other) for other in found.lineage if other and other != found.id)
    return OrganizationProfile(
        ror,
        name=clean_name(found.display_name),
        openalex=own_id,
        is_funder=is_funder,
        country=found.country_code.upper() if found.country_code and _COUNTRY.fullmatch(found.country_code) else None,
        type=plain_text(found.type),
        lineage=tuple(filter(None, lineage)),
        texts=tuple(sorted(filter(None, map(clean_name, texts)))),
    )
