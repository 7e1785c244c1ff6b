"""Tying a flat record's ORCIDs and vendors' ids to its authors, where the owner is certain."""

import re

from msgspec.structs import replace

from bibgraph.model import identifiers, profiles
from bibgraph.model.work import Contributor
from bibgraph.sources.flat.byline import FlatByline
from bibgraph.sources.flat.record import Value

_NAMED_ORCID = re.compile(r"([^;/\n]{1,200}+)/ ?([0-9X-]{19})")
_NAMED_RESEARCHER = re.compile(r"([^;/\n]{1,200}+)/ ?([A-Za-z0-9-]{11,13}+)")
_OPENALEX_AUTHOR = re.compile(r"https://openalex\.org/A[0-9]{4,12}|None|")


def tie_author_ids(byline: FlatByline) -> None:
    flat = byline.flat
    for value in (*flat.all("orcids"), *flat.all("openalex-orcids")):
        _tie_orcids(byline, value)
    for value in flat.all("scopus-authors"):
        _tie_scopus_ids(byline, value)
    for value in flat.all("openalex-authors"):
        _tie_openalex_ids(byline, value)
    for value in flat.all("researcher-ids"):
        _tie_researcher_ids(byline, value)


def with_profile(person: Contributor, profile: str | None) -> Contributor:
    return replace(person, same_as=(*person.same_as, profile)) if profile and profile not in person.same_as else person


def _tie_orcids(byline: FlatByline, value: Value) -> None:
    reading = byline.flat.reading
    found: list[tuple[int | None, str]]
    listed = re.split("[;|,]", value.text)
    if named := [
        match
        for item in re.split("[;\n]", value.text)
        for match in _NAMED_ORCID.findall(item)
        if "orcid.org" not in item
    ]:
        found = [(byline.place_of(name), orcid) for name, orcid in named]
    elif len(listed) == len(byline.authors):
        found = [(place, orcid) for place, orcid in enumerate(listed) if orcid.strip() not in ("", "None", "NA")]
    else:
        found = [(None, text) for text in listed]
    tied = {text for place, text in found if place is not None}
    for place, text in found:
        if place is None:
            byline.flat.unused(value.label)
            if text not in tied and (loose := identifiers.orcid(text.strip())):
                message = f"{loose} fits no single author by name or position; published without it"
                reading.warn("unmatched-orcid", value.label, loose, f"{message}; set it in corrections.csv")
        elif orcid := reading.orcid(value.label, text):
            by = "openalex" if value.field == "openalex-orcids" else None
            byline.authors[place] = replace(byline.authors[place], orcid=orcid, asserted_by=by)


def tie_id_to_last_author(byline: FlatByline, value: Value) -> None:
    """MEDLINE writes `ORCID: 0000-0002-1825-0097` below the author's name. Other schemes are for institutions."""
    scheme, _, text = value.text.partition(":")
    last = byline.authors[-1] if byline.authors else None
    if scheme.strip().upper() != "ORCID" or not last or last.orcid or last.is_organization:
        byline.flat.unused(value.label)
    elif orcid := byline.flat.reading.orcid(value.label, text.strip()):
        byline.authors[-1] = replace(last, orcid=orcid)


def _tie_scopus_ids(byline: FlatByline, value: Value) -> None:
    if any(profile.startswith(profiles.SCOPUS) for author in byline.authors for profile in author.same_as):
        return  # the full names had them
    if value.text == "[No author id available]":
        return
    listed = [profiles.profile("scopus:" + text.strip()) for text in value.text.rstrip("; ").split(";")]
    if len(listed) != len(byline.authors) or not all(listed):
        byline.flat.unused(value.label)
    else:
        byline.authors = list(map(with_profile, byline.authors, listed))


def _tie_openalex_ids(byline: FlatByline, value: Value) -> None:
    """OpenAlex gives one for each author, in their order, and leaves a gap for an author who has none."""
    listed = [text.strip() for text in value.text.split("|")]
    if len(listed) != len(byline.authors) or not all(map(_OPENALEX_AUTHOR.fullmatch, listed)):
        byline.flat.unused(value.label)
        return
    for place, text in enumerate(listed):
        if text.startswith("https"):
            byline.authors[place] = with_profile(byline.authors[place], text)


def _tie_researcher_ids(byline: FlatByline, value: Value) -> None:
    """Web of Science writes `Tester, Ada/A-1234-2008`, for some authors and in any order."""
    named = _NAMED_RESEARCHER.findall(value.text)
    found = [(byline.place_of(name), profiles.profile(text)) for name, text in named]
    for place, profile in found or [(None, None)]:
        if place is None or not profile:
            byline.flat.unused(value.label)
        else:
            byline.authors[place] = with_profile(byline.authors[place], profile)
