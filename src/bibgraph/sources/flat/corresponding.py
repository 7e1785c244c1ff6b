"""Marking a flat record's corresponding authors. Only names are read: postal and e-mail addresses stay private."""

import re

from msgspec.structs import replace

from bibgraph.model.name_lists import split_names
from bibgraph.model.text import clean_name
from bibgraph.sources import parts
from bibgraph.sources.flat.byline import FlatByline
from bibgraph.sources.flat.record import Value

MARKED = re.compile(r"\((?:corresponding|reprint) author\)", re.I)
"""As Web of Science writes it after a name."""

_MARKED_ADDRESS = re.compile(MARKED.pattern + r"[^;\n]*+", re.I)
_IN_BRACKETS = re.compile(r"\([^()]*+\)|<[^<>]*+>")
_IN_AFFILIATION = re.compile(r"\bcorresponding author|\bcorrespondence to\b|\bauthor for correspondence", re.I)
_LONGEST_NAME = 100


def tie_corresponding(byline: FlatByline, addresses: list[Value]) -> None:
    """From the record's own field for them or, without one, from its `addresses`."""
    flat, places = byline.flat, set()
    for value in flat.all("corresponding"):
        flags = [parts.YES_OR_NO.get(text.strip().lower()) for text in re.split("[|;]", value.text)]
        if None not in flags and len(flags) == len(byline.authors):
            # OpenAlex's sheet has True or False for each author.
            places |= {place for place, flag in enumerate(flags) if flag}
        elif found := _places_named(byline, value.text):
            places |= found
        else:
            flat.unused(value.label)
    lines = [line for value in addresses if not places for line in value.text.splitlines()]
    for line in filter(MARKED.search, lines):
        places |= _places_named(byline, MARKED.split(line)[0])
    if not places and flat.source == "ris":
        # Embase and Ovid put a name before the address of the corresponding author alone.
        named = {_place_before_address(byline, line) for line in lines} - {None}
        places = {place for place in named if place is not None} if len(named) == 1 else set()
    _mark(byline, places)


def mark_by_affiliation(byline: FlatByline) -> None:
    """PubMed has no field for it, but some journals say it in the affiliation. Others copy that text to everyone."""
    places = {
        place
        for place, author in enumerate(byline.authors)
        for found in author.affiliations
        if found.name and "orrespond" in found.name and _IN_AFFILIATION.search(found.name)
    }
    if len(places) < max(len(byline.authors), 2):
        _mark(byline, places)


def _mark(byline: FlatByline, places: set[int]) -> None:
    for place in places:
        byline.authors[place] = replace(byline.authors[place], is_corresponding=True)


def _places_named(byline: FlatByline, text: str) -> set[int]:
    """Each piece between semicolons is one name, a list of names, a name with an address, or no name at all."""
    places: set[int | None] = set()
    without_addresses = _MARKED_ADDRESS.sub("", text)
    for name in filter(None, map(clean_name, re.split("[;|\n]", _IN_BRACKETS.sub("", without_addresses)))):
        listed = [byline.place_of(one) for one in split_names(name[:500], byline.flat.words).names]
        if listed and None not in listed:
            places.update(listed)
        elif name.count(",") < 2 and (place := byline.place_of(name[:_LONGEST_NAME])) is not None:
            places.add(place)
        else:
            places.add(_place_before_address(byline, name))
    return {place for place in places if place is not None}


def _place_before_address(byline: FlatByline, text: str) -> int | None:
    """`A. Tester, Sample Univ`, `Tester, A, Sample Univ` or `Tester, Ada: Sample Univ`."""
    pieces = re.split("[,:]", clean_name(text) or "", maxsplit=2)
    for count in (1, 2):
        name = ",".join(pieces[:count]).strip()
        # One word alone may be a town that is also a family name.
        is_name = len(pieces) > count and " " in name and len(name) <= _LONGEST_NAME
        if is_name and (place := byline.place_of(name)) is not None:
            return place
    return None
