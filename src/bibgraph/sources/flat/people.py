"""The contributors of a flat record, from its lists of names."""

import re
from collections import defaultdict

from msgspec.structs import replace

from bibgraph.errors import shortened
from bibgraph.model import identifiers, names
from bibgraph.model.name_lists import NameList, names_in_line, split_names, with_separators
from bibgraph.model.text import clean_name, fold
from bibgraph.model.work import Contributor, Organization
from bibgraph.sources import parts
from bibgraph.sources.flat.byline import (
    FlatByline,
    tie_affiliations,
    tie_author_ids,
    tie_id_to_last_author,
    with_profile,
)
from bibgraph.sources.flat.ids import TRIAL
from bibgraph.sources.flat.lists import items
from bibgraph.sources.flat.record import CELL_ERROR, ROLES, FlatRecord, Value, label_key

_ORDER = tuple(ROLES.values())
_SCOPUS_ID = re.compile(r"\(([0-9]{6,13})\)$")

_NOTE = re.compile(rf" ?\([^()]{{1,200}}+\){names.NAME_END}")
_DEGREE_OR_INITIALS = re.compile(r"[^ ,]+ [^ ,]+,? M\.?D\.?")
# How the words for a place of work begin, folded. A study group or an agency can be an author, and is not among them.
_EMPLOYER = re.compile(
    r"\b(?:uni[vw]er[sz]|univ\b|d[ei]part[aei]?ment|dept\b|fa[ck]ul[dt]|facolta|in?st[iy]tut|college\b|school of"
    r"|escuela|escola|ecole|poli?y?te[ck]h?ni|hospital|универс|універс|институт|інститут|академ|кафедр|πανεπιστ"
    r"|جامع|دانشگاه)|hochschule|yliopisto|egyetem|hogeschool|hogskol|大学|大學|学院|學院|研究所"
)
_GROUP = re.compile(r"\b(?:group[e]?|consortium|collaborat\w+|team|investigators|network|committee|grupo|gruppe)\b")
_COUNTRIES_AS_GIVEN_NAMES = ("Chad", "Georgia", "India", "Israel", "Jordan", "Kenya", "Mali", "Togo")


def people_of(flat: FlatRecord) -> tuple[tuple[Contributor, ...], tuple[Organization, ...]]:
    """The contributors, and the affiliations that belong to nobody in particular."""
    byline = FlatByline(flat)
    values = flat.all("authors")
    has_full_names = any(value.field == "authors" for value in values)
    is_alone = sum(value.field == ("authors" if has_full_names else "short-authors") for value in values) == 1
    unowned = []
    for value in values:
        if value.field == "author-address" and byline.authors:
            byline.affiliations[len(byline.authors) - 1].append(value.text)
        elif value.field == "author-address":
            # Older MEDLINE records have one address, which stands before the authors.
            unowned.append(value.text)
        elif value.field == "author-id":
            tie_id_to_last_author(byline, value)
        elif value.field != "short-authors" or not has_full_names:
            byline.authors += _listed(flat, "author", value, is_alone)
    others = [person for person in flat.people if person.role != "author"]
    for field, role in ROLES.items():
        lines = flat.all(field)
        others += [person for value in lines for person in _listed(flat, role, value, len(lines) == 1)]
    byline.authors, others = _without_stand_ins(flat, byline.authors), _without_stand_ins(flat, others)
    institutions = tie_affiliations(byline, unowned)
    tie_author_ids(byline)
    return tuple(sorted([*byline.authors, *others], key=lambda person: _ORDER.index(person.role))), institutions


def _without_stand_ins(flat: FlatRecord, people: list[Contributor]) -> list[Contributor]:
    """Drop what is no name: a spreadsheet's error, or the trial number that Cochrane gives as the author."""
    kept = []
    for person in people:
        name = person.name or ""
        if CELL_ERROR.fullmatch(name):
            flat.warn_of_cell_error(person.role, name)
        elif TRIAL.fullmatch(name):
            flat.put_as("identifiers", person.role, name)
        else:
            kept.append(person)
    return kept


def _listed(flat: FlatRecord, role: str, value: Value, is_alone: bool) -> list[Contributor]:
    text = clean_name(value.text.replace("\n", "; ")) or ""
    if value.field == "group-authors":
        bodies = [name for name in items(names.unmarked(text)) if not names.is_nobody(name, flat.words)]
        # BibTeX can name a collaboration among the authors, and again in its own field.
        named = {fold(body.name or "").removeprefix("the ") for body in flat.people if body.is_organization}
        bodies = [name for name in bodies if named.isdisjoint((fold(name), f"{fold(name)} collaboration"))]
        return [Contributor(role, name, is_organization=True) for name in bodies]
    with_ids = text
    text, orcids = names.without_ids(text)
    if text != with_ids and not (orcids and text):
        flat.unused(value.label)
    places: dict[str, list[str]] = {}
    owners = {text[:place].rstrip(): orcid for place, orcid in orcids.items()}
    if flat.one_name_each and _is_marked_as_organization(text, flat):
        return [Contributor(role, text.replace(",,", ",").rstrip(", "), is_organization=True)]
    text = _without_notes(flat, value.label, text) if "(" in text else text
    if flat.one_name_each:
        lines = items(text)
        if lines[1:]:
            lines, places = _without_affiliations(flat, lines)
        written = [
            name for line in lines for name in people_in_line(flat, role, value.label, line, is_alone and not lines[1:])
        ]
    elif names.is_nobody(text, flat.words):
        written = [text]
    else:
        joined = value.field == "joined-authors" and not re.search("[;,]", text)
        commas = value.label not in flat.with_semicolons
        found = split_names(with_separators(text) if joined else text, flat.words, commas_part_names=commas)
        written = _with_doubts_warned(flat, role, value.label, text, found)
    if written:
        flat.note_et_al(role, written[-1])
    if "MD" in text or "M.D" in text:
        written = _without_doctors_degree(written)
    people = [(name, person) for name in written if (person := names.named(role, name, flat.words))]
    if "orresponding" in text:
        people = [(name, replace(person, is_corresponding="orresponding" in name)) for name, person in people]
    if owners or places:
        people = [(name, _with_own(person, name, owners, places)) for name, person in people]
    for name, person in people:
        parts.warn_of_capitals(flat.reading, value.label, name, person)
        if flat.source == "spreadsheet":
            _warn_of_degree(flat, value.label, name, person)
    if label_key(value.label) != "authorfullnames":
        return [person for _, person in people]
    # Scopus writes "Tester, Ada (57190000001)".
    ids = (_SCOPUS_ID.search(name) for name, _ in people)
    return [with_profile(p, found and identifiers.SCOPUS + found[1]) for (_, p), found in zip(people, ids, strict=True)]


def _without_affiliations(flat: FlatRecord, pieces: list[str]) -> tuple[list[str], dict[str, list[str]]]:
    """The names in `Tester, Ada; Sample University`, and the affiliations of each."""
    written = pieces[:1]
    places: dict[str, list[str]] = defaultdict(list)
    for piece in pieces[1:]:
        if is_affiliation(flat, piece, written[-1]):
            places[written[-1]].append(piece)
        else:
            written.append(piece)
    return written, places


def is_affiliation(flat: FlatRecord, text: str, name: str) -> bool:
    """Whether a text that follows a name and a semicolon is where that person works, and not a further author."""
    if names.is_organization(name, flat.words) or (is_employer(name) and not names.is_inverted(name)):
        return False
    # `College, Ada` is a person.
    if is_employer(text.partition(",")[2] if names.is_inverted(text) else text):
        return True
    # Only in Dublin Core is it usual to write an affiliation there, as Open Journal Systems does.
    if flat.source != "dublin-core" or _GROUP.search(fold(text)) or names.is_nobody(text, flat.words):
        return False
    if names.is_organization(text, flat.words):
        return True
    if "," in text:
        return _is_country(text.rpartition(",")[2].strip(" ."))
    # One word, a phrase or a long text is no name beside one that is written `Tester, Ada`.
    words = [word for word in text.split() if word not in flat.words.particles]
    is_phrase = any(word.islower() for word in words) and not text.islower()
    return ", " in name and not names.is_east_asian(text) and (is_phrase or not 1 < len(words) < 6)


def is_employer(text: str) -> bool:
    return bool(_EMPLOYER.search(fold(text)))


def _is_country(text: str) -> bool:
    import pycountry

    is_listed = pycountry.countries.get(name=text) and text not in _COUNTRIES_AS_GIVEN_NAMES
    return bool(is_listed) or text in ("USA", "Brasil", "España", "Italia", "Deutschland", "México", "Russia", "Turkey")


def _with_own(person: Contributor, name: str, orcids: dict[str, str], places: dict[str, list[str]]) -> Contributor:
    """`orcids` are by all the text before each, and `places` by the name before them."""
    ends = (name, *places.get(name, ()))
    own = [orcid for before, orcid in orcids.items() if before.endswith(ends) and not person.is_organization]
    person = replace(person, orcid=own[0]) if len(own) == 1 else person
    return parts.with_affiliations(person, map(Organization, ends[1:]))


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


def _is_marked_as_organization(text: str, flat: FlatRecord) -> bool:
    """EndNote doubles the first comma of an organisation's name, or ends it with one. `Tester,` is a person."""
    if ",," in text:
        return " " in text.partition(",,")[0] or names.is_organization(text, flat.words)
    return text.endswith(",") and text[:-1].isalpha() and text.isupper() and len(text) > 2


def _without_doctors_degree(written: list[str]) -> list[str]:
    """In `Ada Tester MD; Bo Sample`, the other names show that the list does not put initials last."""
    others = [name.split() for name in written if not _DEGREE_OR_INITIALS.fullmatch(name)]
    if not others or not all(len(words) > 1 and not names.is_initials(words[-1]) for words in others):
        return written
    return [name.rpartition(" ")[0].rstrip(",") if _DEGREE_OR_INITIALS.fullmatch(name) else name for name in written]


def _warn_of_degree(flat: FlatRecord, label: str, name: str, person: Contributor) -> None:
    """`Ada Tester MD` has the form of `Garcia Lopez MD`."""
    if person.given and _DEGREE_OR_INITIALS.fullmatch(name) and name.split()[0].lower() not in flat.words.particles:
        message = f"{shortened(name)}: MD may be a degree or initials; read as initials; remove it if it is a degree"
        flat.reading.warn("ambiguous-names", label, name, message)


def people_in_line(flat: FlatRecord, role: str, label: str, text: str, is_alone: bool) -> list[str]:
    """The names in a line or field meant for one. Unless it is the record's only one, doubt means one name."""
    found = names_in_line(text, flat.words, is_alone=is_alone, commas_part_names=is_alone and flat.lines_hold_lists)
    return _with_doubts_warned(flat, role, label, text, found) if is_alone or not found.doubtful else found.names


def _with_doubts_warned(flat: FlatRecord, role: str, label: str, text: str, found: NameList) -> list[str]:
    flat.truncated |= found.truncated and role == "author"
    if found.doubtful:
        count = "one name" if len(found.names) == 1 else f"{len(found.names)} names"
        advice = 'put "and" between people' if flat.source == "bibtex" else "put semicolons between people"
        message = f"a comma here may separate two people, or a family and a given name; read as {count}; {advice}"
        flat.reading.warn("ambiguous-names", label, text, f"{shortened(text)}: {message}")
    return found.names
