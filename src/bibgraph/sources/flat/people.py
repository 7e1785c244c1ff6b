"""The people of a flat record, with the ids and affiliations that can be tied to them for certain."""

import re
from collections import defaultdict

from msgspec.structs import replace

from bibgraph.errors import shortened
from bibgraph.model import identifiers, names, profiles
from bibgraph.model.name_lists import NameList, names_in_line, split_names, with_separators
from bibgraph.model.text import clean_name, fold
from bibgraph.model.work import Contributor, Organization
from bibgraph.sources.flat.cells import CELL_ERROR
from bibgraph.sources.flat.ids import TRIAL
from bibgraph.sources.flat.lists import items
from bibgraph.sources.flat.record import ROLES, FlatRecord, Value, derived, label_key
from bibgraph.system.patterns import possessive

_ORDER = tuple(ROLES.values())
_NAMED_ORCID = re.compile(r"([^;/\n]{1,200}+)/ ?([0-9X-]{19})")
_NAMED_RESEARCHER = re.compile(r"([^;/\n]{1,200}+)/ ?([A-Za-z0-9-]{11,13}+)")
_OPENALEX_AUTHOR = re.compile(r"https://openalex\.org/A[0-9]{4,12}|None|")
_SCOPUS_ID = re.compile(r"\(([0-9]{6,13})\)$")
_BRACKETED = re.compile(r"\[([^\[\]]++)\] ?(.*)", re.DOTALL)
_ADDRESS = possessive(r"(?:\[[^\[\]]*+\]|&#?\w{1,10};|[^;；؛\n])++")
_IN_BRACKETS = r"\((?:[^()]|\([^()]*+\))*+\)"
_AUTHOR_ENTRY = possessive(rf"(?:{_IN_BRACKETS}|[^;])++")
_NAME_AND_PLACES = possessive(rf"([^()]++)({_IN_BRACKETS})?")

_NOTE = re.compile(rf" ?\([^()]{{1,200}}+\){names.NAME_END}")
_DEGREE_OR_INITIALS = re.compile(r"[^ ,]+ [^ ,]+,? M\.?D\.?")


class _Byline:
    """The authors, and what has been tied to each."""

    def __init__(self, flat: FlatRecord) -> None:
        self.flat = flat
        self.authors = [person for person in flat.people if person.role == "author"]
        self.places: defaultdict[int, list[str]] = defaultdict(list)
        self._by_name: dict[tuple[str, str], int | None] = {}

    def place_of(self, text: str) -> int | None:
        """The position of the only author with this family name and first initial."""
        if not self._by_name:
            for place, author in enumerate(self.authors):
                self._by_name[_key(author)] = None if _key(author) in self._by_name else place
        person = names.named("author", clean_name(text) or "", self.flat.words)
        return self._by_name.get(_key(person)) if person else None


def _key(person: Contributor) -> tuple[str, str]:
    return fold(person.family or person.name or ""), fold(person.given or "")[:1]


def people_of(flat: FlatRecord) -> tuple[tuple[Contributor, ...], tuple[Organization, ...]]:
    """The contributors, and the affiliations that belong to nobody in particular."""
    byline = _Byline(flat)
    values = flat.all("authors")
    has_full_names = any(value.field == "authors" for value in values)
    is_alone = sum(value.field == ("authors" if has_full_names else "short-authors") for value in values) == 1
    unowned = []
    for value in values:
        if value.field == "author-address" and byline.authors:
            byline.places[len(byline.authors) - 1].append(value.text)
        elif value.field == "author-address":
            # Older MEDLINE records have one address, which stands before the authors.
            unowned.append(value.text)
        elif value.field == "author-id":
            _tie_to_last(byline, value)
        elif value.field != "short-authors" or not has_full_names:
            byline.authors += _listed(flat, "author", value, is_alone)
    others = [person for person in flat.people if person.role != "author"]
    for field, role in ROLES.items():
        lines = flat.all(field)
        others += [person for value in lines for person in _listed(flat, role, value, len(lines) == 1)]
    byline.authors, others = _real(flat, byline.authors), _real(flat, others)
    for place, value in enumerate(flat.all("author-affiliations")):
        if place and byline.places:
            flat.unused(value.label)  # Dimensions gives the same affiliations raw and tidied
        elif not _tie_in_brackets(byline, value):
            _tie_by_position(byline, value)
    # A list with no names in it only repeats the one that is in the authors' order.
    repeated = bool(byline.places)
    loose = [text for value in flat.all("affiliations") if not repeated for text in _tie_by_name(byline, value)]
    loose += unowned
    for value in (*flat.all("orcids"), *flat.all("openalex-orcids")):
        _tie_orcids(byline, value)
    for value in flat.all("scopus-authors"):
        _tie_scopus_ids(byline, value)
    for value in flat.all("openalex-authors"):
        _tie_openalex_ids(byline, value)
    for value in flat.all("researcher-ids"):
        _tie_researcher_ids(byline, value)
    for place, texts in byline.places.items():
        byline.authors[place] = replace(byline.authors[place], affiliations=_organizations(texts))
    families = {fold(author.family) for author in byline.authors if author.family} if loose else set()
    return (
        tuple(sorted([*byline.authors, *others], key=lambda person: _ORDER.index(person.role))),
        _organizations([text for text in loose if not _is_for_letters(text, families, flat)]),
    )


def _real(flat: FlatRecord, people: list[Contributor]) -> list[Contributor]:
    """Without what only stands in a name's place: a spreadsheet's error, or a trial's number, as Cochrane has it."""
    kept = []
    for person in people:
        name = person.name or ""
        if CELL_ERROR.fullmatch(name):
            flat.warn_of_cell_error(person.role, name)
        elif TRIAL.fullmatch(name):
            flat.add(derived("identifiers"), person.role, name)
        else:
            kept.append(person)
    return kept


def _organizations(texts: list[str]) -> tuple[Organization, ...]:
    return tuple(Organization(name) for name in dict.fromkeys(map(clean_name, texts)) if name and name != "NA")


def _is_for_letters(text: str, families: set[str], flat: FlatRecord) -> bool:
    """Some vendors put the corresponding author's name and address among the affiliations."""
    start = re.split("[,:]", text[:200], maxsplit=1)[0]
    words = fold(start).split()
    named = any(" ".join(words[place:]) in families for place in range(len(words)))
    return named and not names.is_organization(start, flat.words)


def _listed(flat: FlatRecord, role: str, value: Value, is_alone: bool) -> list[Contributor]:
    text = clean_name(value.text.replace("\n", "; ")) or ""
    if value.field == "group-authors":
        bodies = [name for name in items(names.unmarked(text)) if not names.is_nobody(name, flat.words)]
        # BibTeX can name a collaboration among the authors, and again in its own field.
        named = {fold(body.name or "").removeprefix("the ") for body in flat.people if body.is_organization}
        bodies = [name for name in bodies if named.isdisjoint((fold(name), f"{fold(name)} collaboration"))]
        return [Contributor(role, name, is_organization=True) for name in bodies]
    text = _without_notes(flat, value.label, text) if "(" in text else text
    if flat.one_name_each:
        lines = items(text)
        written = [
            name for line in lines for name in in_line(flat, role, value.label, line, is_alone and not lines[1:])
        ]
    elif names.is_nobody(text, flat.words):
        written = [text]
    else:
        joined = value.field == "joined-authors" and not re.search("[;,]", text)
        commas = value.label not in flat.with_semicolons
        found = split_names(with_separators(text) if joined else text, flat.words, commas_part_names=commas)
        written = _noted(flat, role, value.label, text, found)
    flat.truncated |= role == "author" and any(fold(name) in flat.words.and_others for name in written[-1:])
    people = [(name, person) for name in written if (person := names.named(role, name, flat.words))]
    if flat.source == "spreadsheet":
        for name, person in people:
            _warn_of_degree(flat, value.label, name, person)
    if label_key(value.label) != "authorfullnames":
        return [person for _, person in people]
    # Scopus writes "Tester, Ada (57190000001)".
    ids = (_SCOPUS_ID.search(name) for name, _ in people)
    return [_with_profile(p, found and profiles.SCOPUS + found[1]) for (_, p), found in zip(people, ids, strict=True)]


def _without_notes(flat: FlatRecord, label: str, text: str) -> str:
    """In `Ada Tester (Biology)` the brackets would be the family name. In `Tester, Ada (Addy)` they do no harm."""

    def kept(match: re.Match[str]) -> str:
        name, note = names.name_before(match), match[0].strip()
        if names.is_known_aside(note) or " " not in name or names.is_organization(name, flat.words):
            return match[0]
        stays = names.is_inverted(name) and not names.is_organization(note, flat.words)
        outcome = "read as part of the given name" if stays else "left out of the name"
        message = f"{shortened(note)} after {shortened(name)} is {outcome}; give affiliations and roles a column each"
        flat.reading.warn("name-with-note", label, name + match[0], message)
        return match[0] if stays else ""

    return _NOTE.sub(kept, text)


def _warn_of_degree(flat: FlatRecord, label: str, name: str, person: Contributor) -> None:
    """`Ada Tester MD` has the form of `Garcia Lopez MD`."""
    if person.given and _DEGREE_OR_INITIALS.fullmatch(name) and name.split()[0].lower() not in flat.words.particles:
        message = f"{shortened(name)}: MD may be a degree or initials; read as initials; remove it if it is a degree"
        flat.reading.warn("ambiguous-names", label, name, message)


def _with_profile(person: Contributor, profile: str | None) -> Contributor:
    return replace(person, same_as=(*person.same_as, profile)) if profile and profile not in person.same_as else person


def in_line(flat: FlatRecord, role: str, label: str, text: str, is_alone: bool) -> list[str]:
    """The names in a place that is meant for one. Beside other such places, a doubtful text is one name."""
    found = names_in_line(text, flat.words, is_alone=is_alone, commas_part_names=is_alone and flat.lines_hold_lists)
    return _noted(flat, role, label, text, found) if is_alone or not found.doubtful else found.names


def _noted(flat: FlatRecord, role: str, label: str, text: str, found: NameList) -> list[str]:
    flat.truncated |= found.truncated and role == "author"
    if found.doubtful:
        count = "one name" if len(found.names) == 1 else f"{len(found.names)} names"
        advice = 'put "and" between people' if flat.source == "bibtex" else "put semicolons between people"
        message = f"a comma here may separate two people, or a family and a given name; read as {count}; {advice}"
        flat.reading.warn("ambiguous-names", label, text, f"{shortened(text)}: {message}")
    return found.names


def _tie_in_brackets(byline: _Byline, value: Value) -> bool:
    """Dimensions writes `Tester, Ada (Sample Univ; Other Univ); Sample, Bo ()`. False if the text is not so."""
    entries = [_NAME_AND_PLACES.fullmatch(entry.strip()) for entry in _AUTHOR_ENTRY.findall(value.text)]
    matches = [match for match in entries if match]
    if len(matches) < len(entries) or not any(match[2] for match in matches):
        return False
    people = [names.named("author", clean_name(match[1]) or "", byline.flat.words) for match in matches]
    in_order = [person and _key(person) for person in people] == [_key(author) for author in byline.authors]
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


def _tie_by_name(byline: _Byline, value: Value) -> list[str]:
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


def _tie_by_position(byline: _Byline, value: Value) -> None:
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


def _tie_orcids(byline: _Byline, value: Value) -> None:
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


def _tie_to_last(byline: _Byline, value: Value) -> None:
    """MEDLINE writes `ORCID: 0000-0002-1825-0097` below the author's name. Other schemes are for institutions."""
    scheme, _, text = value.text.partition(":")
    last = byline.authors[-1] if byline.authors else None
    if scheme.strip().upper() != "ORCID" or not last or last.orcid or last.is_organization:
        byline.flat.unused(value.label)
    elif orcid := byline.flat.reading.orcid(value.label, text.strip()):
        byline.authors[-1] = replace(last, orcid=orcid)


def _tie_scopus_ids(byline: _Byline, value: Value) -> None:
    if any(profile.startswith(profiles.SCOPUS) for author in byline.authors for profile in author.same_as):
        return  # the full names had them
    if value.text == "[No author id available]":
        return
    listed = [profiles.profile("scopus:" + text.strip()) for text in value.text.rstrip("; ").split(";")]
    if len(listed) != len(byline.authors) or not all(listed):
        byline.flat.unused(value.label)
    else:
        byline.authors = list(map(_with_profile, byline.authors, listed))


def _tie_openalex_ids(byline: _Byline, value: Value) -> None:
    """OpenAlex gives one for each author, in their order, and leaves a gap for an author who has none."""
    listed = [text.strip() for text in value.text.split("|")]
    if len(listed) != len(byline.authors) or not all(map(_OPENALEX_AUTHOR.fullmatch, listed)):
        byline.flat.unused(value.label)
        return
    for place, text in enumerate(listed):
        if text.startswith("https"):
            byline.authors[place] = _with_profile(byline.authors[place], text)


def _tie_researcher_ids(byline: _Byline, value: Value) -> None:
    """Web of Science writes `Tester, Ada/A-1234-2008`, for some authors and in any order."""
    named = _NAMED_RESEARCHER.findall(value.text)
    found = [(byline.place_of(name), profiles.profile(text)) for name, text in named]
    for place, profile in found or [(None, None)]:
        if place is None or not profile:
            byline.flat.unused(value.label)
        else:
            byline.authors[place] = _with_profile(byline.authors[place], profile)
