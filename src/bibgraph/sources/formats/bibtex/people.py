"""BibTeX's lists of names, where braces and commas show the parts of each name."""

import re

from bibgraph.model import names
from bibgraph.model.latex import latex_text
from bibgraph.model.name_lists import split_names
from bibgraph.model.text import clean_name
from bibgraph.model.work import Contributor
from bibgraph.sources import parts
from bibgraph.sources.flat.people import in_line
from bibgraph.sources.flat.record import FlatRecord

_BETWEEN_NAMES = re.compile(r"\\.|[{}]|((?<= )and(?= )|;(?= ))", re.I)
_BETWEEN_COMMAS = re.compile(r"\\.|[{}]|(,)")
_BETWEEN_WORDS = re.compile(r"\\[A-Za-z]+ ?|\\. ?(?<=[\"'`^~=.] )|\\.|[{}]|([ ~])")
_NAME_PART = re.compile(r" ?(family|given|prefix|suffix) ?= ?(.*)", re.I)
# Between the parts of an extended name. Some exporters leave out the comma, as in `prefix=van useprefix=false`.
_BETWEEN_PARTS = re.compile(r"\\.|[{}]|(,| (?=[A-Za-z][A-Za-z-]{0,20} ?=))")
# Biber's way to put a comma into one part of a name.
_QUOTED_PART = re.compile(r'(?<!\\)" ?(family|given|prefix|suffix) ?= ?((?:\\.|[^"\\]){0,500})"')
_COMMAND_BRACE = re.compile(r"\{\\|\\(?:[A-Za-z]+|.)\{")
_EMPHASISED = re.compile(r"(?:\\(?:textbf|textit|textsc|emph|underline)\{|\{\\(?:bf|it|em|bfseries) )(.*)\}")


def add_people(flat: FlatRecord, role: str, value: str, unknown: set[str]) -> None:
    entries = _outside_braces(_QUOTED_PART.sub(r"\1={\2}", value), _BETWEEN_NAMES)
    for written in map(_without_emphasis, entries):
        text = names.unmarked(clean_name(latex_text(written, unknown)) or "")
        is_plain = "=" not in text and "{" not in _COMMAND_BRACE.sub("", written)
        if names.is_nobody(text, flat.words):
            flat.note_et_al(role, text)
        elif is_plain and names.without_ids(text)[0] != text:
            flat.people += filter(None, [names.named(role, text, flat.words)])
        elif is_plain and text.count(",") > 2:
            # A list with commas in place of "and", which BibTeX itself refuses.
            flat.people += _listed(flat, role, text)
        elif is_plain and len(listed := in_line(flat, role, role, text, len(entries) == 1)) > 1:
            flat.people += filter(None, (names.named(role, name, flat.words) for name in listed))
        else:
            person = _contributor(flat, role, written, text, unknown)
            parts.warn_of_capitals(flat.reading, role, text, person)
            flat.people += filter(None, [person])


def _without_emphasis(written: str) -> str:
    """People set their own name in bold. Those braces do not make it an organisation."""
    match = _EMPHASISED.fullmatch(written)
    return match[1] if match and _is_one_group(written[written.index("{") :]) else written


def _listed(flat: FlatRecord, role: str, text: str) -> list[Contributor]:
    found = split_names(text, flat.words)
    flat.truncated |= found.truncated and role == "author"
    message = f'a name has more than two commas; read as {len(found.names)}; put "and" between names'
    flat.reading.warn("ambiguous-names", role, text, message)
    return [person for name in found.names if (person := names.named(role, name, flat.words))]


def _contributor(flat: FlatRecord, role: str, written: str, text: str, unknown: set[str]) -> Contributor | None:
    segments = _outside_braces(written, _BETWEEN_COMMAS)
    pieces = _outside_braces(written, _BETWEEN_PARTS) if "=" in written else ()
    if keyed := {m[1].lower(): latex_text(m[2], unknown) for piece in pieces if (m := _NAME_PART.fullmatch(piece))}:
        family = parts.with_particles([keyed.get("prefix")], keyed.get("family"))
        person = parts.person(role, keyed.get("given"), family, keyed.get("suffix"))
        if person.name and not person.given and names.is_organization(person.name, flat.words):
            return Contributor(role, person.name, is_organization=True)
        return person if person.name else None
    words = [_outside_braces(segment, _BETWEEN_WORDS) for segment in segments]
    braced = sum(map(len, words)) == 1 and re.fullmatch(r"\{(?!\\[^A-Za-z]).*\}", written) and _is_one_group(written)
    if braced or names.is_organization(text, flat.words):
        return Contributor(role, text, is_organization=True)
    if "@" in written:
        return names.named(role, text, flat.words)
    cleaned = [[names.unmarked(clean_name(latex_text(raw, unknown)) or "") for raw in segment] for segment in words]
    plain = [[word for word in segment if word] for segment in cleaned]
    return names.person_of(role, plain, flat.words) if any(plain) else None


def _is_one_group(text: str) -> bool:
    depth = 0
    for letter in text[:-1]:
        depth += (letter == "{") - (letter == "}")
        if not depth:
            return False
    return True


def _outside_braces(text: str, marks: re.Pattern[str]) -> list[str]:
    """The text, cut at what the first group of `marks` finds outside braces."""
    pieces, depth, start = [], 0, 0
    for mark in marks.finditer(text):
        depth += (mark[0] == "{") - (mark[0] == "}")
        if mark[1] and depth <= 0:
            pieces.append(text[start : mark.start()])
            start = mark.end()
    return [piece.strip() for piece in (*pieces, text[start:]) if piece.strip()]
