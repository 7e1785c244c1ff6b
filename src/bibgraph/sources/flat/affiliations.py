"""Tying a flat record's affiliations to its authors, in each vendor's layout."""

import re

from msgspec.structs import replace

from bibgraph.model import names
from bibgraph.model.text import clean_name, fold
from bibgraph.model.work import Organization
from bibgraph.sources.flat.byline import FlatByline, name_key
from bibgraph.sources.flat.corresponding import MARKED, mark_by_affiliation, tie_corresponding
from bibgraph.sources.flat.lists import items
from bibgraph.sources.flat.record import FlatRecord, Value
from bibgraph.system.patterns import possessive

_BRACKETED = re.compile(r"\[([^\[\]]++)\] ?(.*)", re.DOTALL)
_ADDRESS = possessive(r"(?:\[[^\[\]]*+\]|&#?\w{1,10};|[^;；؛\n])++")
_NAMES_AND_ADDRESS = possessive(
    r"(?:\(([^()]++)\) |((?:[^;]++; )*?[^,;]++, [^,;]++(?:, (?:Jr\.?|Sr\.?|I{2,3})(?=,))?), )(.+)"
)
_IN_BRACKETS = r"\((?:[^()]|\([^()]*+\))*+\)"
_AUTHOR_ENTRY = possessive(rf"(?:{_IN_BRACKETS}|[^;])++")
_NAME_AND_PLACES = possessive(rf"([^()]++)({_IN_BRACKETS})?")


def tie_affiliations(byline: FlatByline, unowned: list[str]) -> tuple[Organization, ...]:
    """Give the authors their affiliations. The result is those that fit no author, `unowned` among them."""
    flat = byline.flat
    for place, value in enumerate(flat.all("author-affiliations")):
        if place and byline.places:
            flat.unused(value.label)  # Dimensions gives the same affiliations raw and tidied
        elif not _tie_in_brackets(byline, value):
            _tie_by_position(byline, value)
    listed = flat.all("affiliations")
    in_brackets = [value for value in listed if value.text.startswith("(")]  # as in Embase's sheet
    named = [value for value in (*flat.all("named-addresses"), *in_brackets) if _tie_named_addresses(byline, value)]
    tie_corresponding(byline, listed if flat.source == "ris" else [*listed, *named])
    # Vendors that list affiliations by author also list them without names. The second list adds nothing.
    repeated = bool(byline.places)
    loose = [text for value in listed if not repeated for text in _tie_by_name(byline, value)]
    separate = {item for value in listed if repeated for item in items(value.text)}
    loose += unowned
    for place, texts in byline.places.items():
        texts = [single for text in texts for single in _parted(text, separate)]
        byline.authors[place] = replace(byline.authors[place], affiliations=_organizations(texts))
    mark_by_affiliation(byline)
    families = {fold(author.family) for author in byline.authors if author.family} if loose else set()
    return _organizations([text for text in loose if not _is_correspondence_address(text, families, flat)])


def _parted(text: str, separate: set[str]) -> list[str]:
    """Scopus joins one author's affiliations with commas. Its list of all affiliations shows where each ends."""
    found, rest = [], text
    while rest not in separate:
        first = max((item for item in separate if rest.startswith(item + ", ")), key=len, default=None)
        if not first:
            return [text]
        found.append(first)
        rest = rest[len(first) + 2 :]
    return [*found, rest]


def _tie_named_addresses(byline: FlatByline, value: Value) -> bool:
    """Embase writes `(Tester A.; Sample B.) Univ`, and Web of Science's BibTeX `Tester, Ada; Sample, Bo, Univ`."""
    is_used = False
    for line in re.split(r"\n|(?<=\.);? (?=\([^()]{1,2000}\.[^()]{0,200}\) )", value.text):
        if MARKED.search(line):
            is_used = True  # a postal address, which stays private
        elif match := _NAMES_AND_ADDRESS.fullmatch(line.strip()):
            places = [byline.place_of(name) for name in (match[1] or match[2]).split(";")]
            for place in (place for place in places if place is not None):
                byline.places[place].append(match[3])
                is_used = True
    if not is_used and value.field == "named-addresses":
        byline.flat.unused(value.label)
    return is_used


def _organizations(texts: list[str]) -> tuple[Organization, ...]:
    return tuple(Organization(name) for name in dict.fromkeys(map(clean_name, texts)) if name and name != "NA")


def _is_correspondence_address(text: str, families: set[str], flat: FlatRecord) -> bool:
    """Some vendors put the corresponding author's name and address among the affiliations."""
    start = re.split("[,:]", text[:200], maxsplit=1)[0]
    words = fold(start).split()
    named = any(" ".join(words[place:]) in families for place in range(len(words)))
    return named and not names.is_organization(start, flat.words)


def _tie_in_brackets(byline: FlatByline, value: Value) -> bool:
    """Dimensions writes `Tester, Ada (Sample Univ; Other Univ); Sample, Bo ()`. False if the text is not so."""
    entries = [_NAME_AND_PLACES.fullmatch(entry.strip()) for entry in _AUTHOR_ENTRY.findall(value.text)]
    matches = [match for match in entries if match]
    if len(matches) < len(entries) or not any(match[2] for match in matches):
        return False
    people = [names.named("author", clean_name(match[1]) or "", byline.flat.words) for match in matches]
    in_order = [person and name_key(person) for person in people] == [name_key(author) for author in byline.authors]
    places = list(range(len(matches))) if in_order else [byline.place_of(match[1]) for match in matches]
    # Scopus's "Tester, A., Sample Univ (SU)" also begins with a name.
    if any(match[1].count(",") > 1 and not (p and p.suffix) for match, p in zip(matches, people, strict=True)):
        return False
    if all(place is None for place in places):
        return False
    for place, match in zip(places, matches, strict=True):
        if place is None:
            byline.flat.unused(value.label)
        elif match[2]:
            byline.places[place] += items(match[2][1:-1])
    return True


def _tie_by_name(byline: FlatByline, value: Value) -> list[str]:
    """Web of Science writes `[Tester, Ada; Sample, Bo] Sample Univ`. Gives the affiliations that name no author."""
    loose = []
    for item in (part.strip() for found in _ADDRESS.findall(value.text) for part in found.split("|")):
        match = _BRACKETED.fullmatch(item)
        places = [p for name in (match[1].split(";") if match else ()) if (p := byline.place_of(name)) is not None]
        text = match[2] if match else item
        for place in places:
            byline.places[place].append(text)
        loose += [] if places else [text]
    return loose


def _tie_by_position(byline: FlatByline, value: Value) -> None:
    listed = [item.strip() for item in re.split(r"(?<!&amp)[;；؛]", value.text)]
    if len(listed) != len(byline.authors):
        byline.flat.unused(value.label)
        return
    for place, (author, item) in enumerate(zip(byline.authors, listed, strict=True)):
        # Scopus begins each with "Tester A.," or "Tester, A.,". IEEE gives the affiliation alone.
        pieces = item.split(", ", 2)
        if author.family and f"{fold(pieces[0])} ".startswith(fold(author.family) + " "):
            pieces = pieces[2 if fold(pieces[0]) == fold(author.family) else 1 :]
        if pieces:
            byline.places[place].append(", ".join(pieces))
