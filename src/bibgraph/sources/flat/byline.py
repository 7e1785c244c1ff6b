"""Tying what a flat record's other fields say to its authors: affiliations, ids, and who corresponds.

Of a corresponding author only the name is read. Postal and e-mail addresses stay private.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from bibgraph.model import identifiers, names
from bibgraph.model.name_lists import split_names
from bibgraph.model.name_matching import name_words
from bibgraph.model.text import clean_name, fold
from bibgraph.model.work import Contributor, Organization
from bibgraph.sources import parts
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
_NAME_AND_AFFILIATIONS = possessive(rf"([^()]++)({_IN_BRACKETS})?")

_NAMED_ORCID = re.compile(r"([^;/\n]{1,200}+)/ ?([0-9X-]{19})")
_NAMED_RESEARCHER = re.compile(r"([^;/\n]{1,200}+)/ ?([A-Za-z0-9-]{11,13}+)")
_OPENALEX_AUTHOR = re.compile(r"https://openalex\.org/A[0-9]{4,12}|None|")

MARKED = re.compile(r"\((?:corresponding|reprint) author\)", re.I)
"""As Web of Science writes it after a name."""

_MARKED_ADDRESS = re.compile(MARKED.pattern + r"[^;\n]*+", re.I)
_ASIDE = re.compile(r"\([^()]*+\)|<[^<>]*+>")
_IN_AFFILIATION = re.compile(r"\bcorresponding author|\bcorrespondence to\b|\bauthor for correspondence", re.I)
_LONGEST_NAME = 100


class FlatByline:
    """The authors, and what has been tied to each."""

    def __init__(self, flat: FlatRecord) -> None:
        self.flat = flat
        self.authors = [person for person in flat.people if person.role == "author"]
        self.affiliations: defaultdict[int, list[str]] = defaultdict(list)
        self._by_family: defaultdict[str, list[int]] = defaultdict(list)

    def position_of(self, text: str) -> int | None:
        """The position of the only author whom this name fits, in either order, with given names or initials."""
        if not self._by_family:
            for position, author in enumerate(self.authors):
                self._by_family[name_key(author)[0]].append(position)
        person = names.named("author", clean_name(text) or "", self.flat.words)
        if not person:
            return None
        for family, given in _readings(person):
            if namesakes := self._by_family.get(family):
                return self._only_fitting(namesakes, given)
        return None

    def _only_fitting(self, namesakes: list[int], given: list[str]) -> int | None:
        """By the first initial. If several authors share that, by the given names, and then by all initials."""
        known = {position: _given_words(self.authors[position]) for position in namesakes}
        fitting = [position for position in namesakes if not given or _initials(known[position])[:1] == given[0][0]]
        if len(fitting) > 1:
            # "Li, YH" is Yong-Hua Li, but "Li, Y" may be Yong-Hua Li or Yan Li.
            letters = "".join(given)
            same = [position for position in fitting if "".join(known[position]) == letters]
            fitting = same or [position for position in fitting if _initials(known[position]).startswith(letters)]
        return fitting[0] if len(fitting) == 1 else None


def _readings(person: Contributor) -> Iterator[tuple[str, list[str]]]:
    """A family name and given names: as they were read, then as `Ada García López` or `Li Bo` may also be meant."""
    family, given = name_key(person)[0], _given_words(person)
    yield family, given
    words = [*given, *family.split()]
    for cut in range(min(len(words), 6)):
        yield " ".join(words[cut:]), words[:cut]
    for cut in range(1, min(len(words), 6)):
        yield " ".join(words[:cut]), words[cut:]


def _given_words(person: Contributor) -> list[str]:
    return name_words(person.given or "").split()


def _initials(words: list[str]) -> str:
    return "".join(word[0] for word in words)


def name_key(person: Contributor) -> tuple[str, str]:
    """The family name and first initial."""
    return fold(person.family or person.name or ""), fold(person.given or "")[:1]


def tie_affiliations(byline: FlatByline, unowned: list[str]) -> tuple[Organization, ...]:
    """Give the authors their affiliations. The result is those that fit no author, `unowned` among them."""
    flat = byline.flat
    for position, value in enumerate(flat.all("author-affiliations")):
        if position and byline.affiliations:
            flat.unused(value.label)  # Dimensions gives the same affiliations raw and tidied
        elif not _tie_in_brackets(byline, value):
            _tie_by_position(byline, value)
    listed = flat.all("affiliations")
    in_brackets = [value for value in listed if value.text.startswith("(")]  # as in Embase's sheet
    named = [value for value in (*flat.all("named-addresses"), *in_brackets) if _tie_named_addresses(byline, value)]
    tie_corresponding(byline, listed if flat.source == "ris" else [*listed, *named])
    # Vendors that list affiliations by author also list them without names. The second list adds nothing.
    repeated = bool(byline.affiliations)
    loose = [text for value in listed if not repeated for text in _tie_by_name(byline, value)]
    separate = {item for value in listed if repeated for item in items(value.text)}
    loose += unowned
    for position, texts in byline.affiliations.items():
        texts = [single for text in texts for single in _parted(text, separate)]
        byline.authors[position] = replace(byline.authors[position], affiliations=_organizations(texts))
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
            positions = [byline.position_of(name) for name in (match[1] or match[2]).split(";")]
            for position in (position for position in positions if position is not None):
                byline.affiliations[position].append(match[3])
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
    named = any(" ".join(words[position:]) in families for position in range(len(words)))
    return named and not names.is_organization(start, flat.words)


def _tie_in_brackets(byline: FlatByline, value: Value) -> bool:
    """Dimensions writes `Tester, Ada (Sample Univ; Other Univ); Sample, Bo ()`. False if the text is not so."""
    entries = [_NAME_AND_AFFILIATIONS.fullmatch(entry.strip()) for entry in _AUTHOR_ENTRY.findall(value.text)]
    matches = [match for match in entries if match]
    if len(matches) < len(entries) or not any(match[2] for match in matches):
        return False
    people = [names.named("author", clean_name(match[1]) or "", byline.flat.words) for match in matches]
    in_order = [person and name_key(person) for person in people] == [name_key(author) for author in byline.authors]
    positions = list(range(len(matches))) if in_order else [byline.position_of(match[1]) for match in matches]
    # Scopus's "Tester, A., Sample Univ (SU)" also begins with a name.
    if any(match[1].count(",") > 1 and not (p and p.suffix) for match, p in zip(matches, people, strict=True)):
        return False
    if all(position is None for position in positions):
        return False
    for position, match in zip(positions, matches, strict=True):
        if position is None:
            byline.flat.unused(value.label)
        elif match[2]:
            byline.affiliations[position] += items(match[2][1:-1])
    return True


def _tie_by_name(byline: FlatByline, value: Value) -> list[str]:
    """Web of Science writes `[Tester, Ada; Sample, Bo] Sample Univ`. Gives the affiliations that name no author."""
    loose = []
    for item in (part.strip() for found in _ADDRESS.findall(value.text) for part in found.split("|")):
        match = _BRACKETED.fullmatch(item)
        positions = [
            p for name in (match[1].split(";") if match else ()) if (p := byline.position_of(name)) is not None
        ]
        text = match[2] if match else item
        for position in positions:
            byline.affiliations[position].append(text)
        loose += [] if positions else [text]
    return loose


def _tie_by_position(byline: FlatByline, value: Value) -> None:
    listed = [item.strip() for item in re.split(r"(?<!&amp)[;；؛]", value.text)]
    if len(listed) != len(byline.authors):
        byline.flat.unused(value.label)
        return
    for position, (author, item) in enumerate(zip(byline.authors, listed, strict=True)):
        # Scopus begins each with "Tester A.," or "Tester, A.,". IEEE gives the affiliation alone.
        pieces = item.split(", ", 2)
        if author.family and f"{fold(pieces[0])} ".startswith(fold(author.family) + " "):
            pieces = pieces[2 if fold(pieces[0]) == fold(author.family) else 1 :]
        if pieces:
            byline.affiliations[position].append(", ".join(pieces))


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
        found = [(byline.position_of(name), orcid) for name, orcid in named]
    elif len(listed) == len(byline.authors):
        found = [(position, orcid) for position, orcid in enumerate(listed) if orcid.strip() not in ("", "None", "NA")]
    else:
        found = [(None, text) for text in listed]
    tied = {text for position, text in found if position is not None}
    for position, text in found:
        if position is None:
            byline.flat.unused(value.label)
            if text not in tied and (loose := identifiers.orcid(text.strip())):
                message = f"{loose} fits no single author by name or position; published without it"
                reading.warn("unmatched-orcid", value.label, loose, f"{message}; set it in corrections.csv")
        elif orcid := reading.orcid(value.label, text):
            by = "openalex" if value.field == "openalex-orcids" else None
            byline.authors[position] = replace(byline.authors[position], orcid=orcid, asserted_by=by)


def tie_id_to_last_author(byline: FlatByline, value: Value) -> None:
    """MEDLINE writes `ORCID: 0000-0002-1825-0097` below the author's name. Other schemes are for institutions."""
    scheme, _, text = value.text.partition(":")
    last = byline.authors[-1] if byline.authors else None
    if scheme.strip().upper() != "ORCID" or not last or last.orcid or last.is_organization:
        byline.flat.unused(value.label)
    elif orcid := byline.flat.reading.orcid(value.label, text.strip()):
        byline.authors[-1] = replace(last, orcid=orcid)


def _tie_scopus_ids(byline: FlatByline, value: Value) -> None:
    if any(profile.startswith(identifiers.SCOPUS) for author in byline.authors for profile in author.same_as):
        return  # the full names had them
    if value.text == "[No author id available]":
        return
    listed = [identifiers.profile("scopus:" + text.strip()) for text in value.text.rstrip("; ").split(";")]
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
    for position, text in enumerate(listed):
        if text.startswith("https"):
            byline.authors[position] = with_profile(byline.authors[position], text)


def _tie_researcher_ids(byline: FlatByline, value: Value) -> None:
    """Web of Science writes `Tester, Ada/A-1234-2008`, for some authors and in any order."""
    named = _NAMED_RESEARCHER.findall(value.text)
    found = [(byline.position_of(name), identifiers.profile(text)) for name, text in named]
    for position, profile in found or [(None, None)]:
        if position is None or not profile:
            byline.flat.unused(value.label)
        else:
            byline.authors[position] = with_profile(byline.authors[position], profile)


def tie_corresponding(byline: FlatByline, addresses: list[Value]) -> None:
    """From the record's own field for them or, without one, from its `addresses`."""
    flat, positions = byline.flat, set()
    for value in flat.all("corresponding"):
        flags = [parts.YES_OR_NO.get(text.strip().lower()) for text in re.split("[|;]", value.text)]
        if None not in flags and len(flags) == len(byline.authors):
            # OpenAlex's sheet has True or False for each author.
            positions |= {position for position, flag in enumerate(flags) if flag}
        elif found := _positions_named(byline, value.text):
            positions |= found
        else:
            flat.unused(value.label)
    lines = [line for value in addresses if not positions for line in value.text.splitlines()]
    for line in filter(MARKED.search, lines):
        positions |= _positions_named(byline, MARKED.split(line)[0])
    if not positions and flat.source == "ris":
        # Embase and Ovid put a name before the address of the corresponding author alone.
        named = {_position_before_address(byline, line) for line in lines} - {None}
        positions = {position for position in named if position is not None} if len(named) == 1 else set()
    _mark(byline, positions)


def mark_by_affiliation(byline: FlatByline) -> None:
    """PubMed has no field for it, but some journals say it in the affiliation. Others copy that text to everyone."""
    positions = {
        position
        for position, author in enumerate(byline.authors)
        for found in author.affiliations
        if found.name and "orrespond" in found.name and _IN_AFFILIATION.search(found.name)
    }
    if len(positions) < max(len(byline.authors), 2):
        _mark(byline, positions)


def _mark(byline: FlatByline, positions: set[int]) -> None:
    for position in positions:
        byline.authors[position] = replace(byline.authors[position], is_corresponding=True)


def _positions_named(byline: FlatByline, text: str) -> set[int]:
    """Each piece between semicolons is one name, a list of names, a name with an address, or no name at all."""
    positions: set[int | None] = set()
    without_addresses = _MARKED_ADDRESS.sub("", text)
    for name in filter(None, map(clean_name, re.split("[;|\n]", _ASIDE.sub("", without_addresses)))):
        listed = [byline.position_of(one) for one in split_names(name[:500], byline.flat.words).names]
        if listed and None not in listed:
            positions.update(listed)
        elif name.count(",") < 2 and (position := byline.position_of(name[:_LONGEST_NAME])) is not None:
            positions.add(position)
        else:
            positions.add(_position_before_address(byline, name))
    return {position for position in positions if position is not None}


def _position_before_address(byline: FlatByline, text: str) -> int | None:
    """`A. Tester, Sample Univ`, `Tester, A, Sample Univ` or `Tester, Ada: Sample Univ`."""
    pieces = re.split("[,:]", clean_name(text) or "", maxsplit=2)
    for count in (1, 2):
        name = ",".join(pieces[:count]).strip()
        # One word alone may be a town that is also a family name.
        is_name = len(pieces) > count and " " in name and len(name) <= _LONGEST_NAME
        if is_name and (position := byline.position_of(name)) is not None:
            return position
    return None
