"""BibTeX and BibLaTeX."""

import re
from collections.abc import Iterator
from typing import BinaryIO

import msgspec

from bibgraph.config.tables import Tables
from bibgraph.model import names
from bibgraph.model.latex import latex_text, verbatim, without_conditionals
from bibgraph.model.name_lists import split_names
from bibgraph.model.text import clean_name, fold
from bibgraph.model.work import Contributor, Work
from bibgraph.sources import parts
from bibgraph.sources.files.lines import head_lines, lines_of, warn_of_encoding
from bibgraph.sources.files.spill import spilled
from bibgraph.sources.flat.declared import is_declared
from bibgraph.sources.flat.people import in_line
from bibgraph.sources.flat.record import ROLES, VERBATIM, FlatRecord, Target, tag_target, tags
from bibgraph.sources.flat.works import work_of
from bibgraph.sources.formats.bibtex.entries import START, BibEntry, entries_of
from bibgraph.sources.interface import Entry, FileFormat
from bibgraph.sources.reading import Reading

_WHEN = frozenset({"year", "month", "day", "date"})
# What a part shares with its whole. Never an identifier, which would merge the two.
_INHERITED = _WHEN | {
    *("booktitle", "editor", "publisher", "address", "location", "series", "volume", "number", "edition", "isbn"),
    *("issn", "journal", "journaltitle", "organization", "institution", "eventtitle", "eventdate", "venue", "language"),
}
_ONE_PER_LINE = ("references", "orcids")
_DEGREES = {"phdthesis": "PhD thesis", "mastersthesis": "Master's thesis", "mathesis": "Master's thesis"}
_BETWEEN_NAMES = re.compile(r"\\.|[{}]|((?<= )and(?= )|;(?= ))", re.I)
_BETWEEN_COMMAS = re.compile(r"\\.|[{}]|(,)")
_BETWEEN_WORDS = re.compile(r"\\[A-Za-z]+ ?|\\. ?(?<=[\"'`^~=.] )|\\.|[{}]|([ ~])")
_NAME_PART = re.compile(r" ?(family|given|prefix|suffix) ?= ?(.*)")
# Biber's way to put a comma into one part of a name.
_QUOTED_PART = re.compile(r'(?<!\\)" ?(family|given|prefix|suffix) ?= ?((?:\\.|[^"\\]){0,500})"')
_COMMAND_BRACE = re.compile(r"\{\\|\\(?:[A-Za-z]+|.)\{")
_EMPHASISED = re.compile(r"(?:\\(?:textbf|textit|textsc|emph|underline)\{|\{\\(?:bf|it|em|bfseries) )(.*)\}")
_ARXIV = re.compile(r"arxiv(?: preprint| e-prints?)?,? (?:arxiv: ?)?([0-9]{4}\.[0-9]{4,5})(?:v[0-9]+)?", re.I)
_DECODER = msgspec.msgpack.Decoder(BibEntry)


def recognises(head: bytes, tables: Tables) -> bool:
    lines = head_lines(head)
    return any(START.match(f"{line}\n{after[:80]}") for line, after in zip(lines, [*lines[1:], ""], strict=False))


def split(stream: BinaryIO, tables: Tables) -> Iterator[Entry]:
    wanted: set[str] = set()

    def noted() -> Iterator[BibEntry]:
        for entry in entries_of(lines_of(stream)):
            wanted.update(key for _, key in _parent_keys(entry))
            yield entry

    # BibTeX asks for a parent to stand after its parts.
    with spilled(noted(), BibEntry) as entries:
        parents = {entry.key.lower(): entry for entry in entries if entry.key.lower() in wanted} if wanted else {}
        for entry in entries:
            if entry.error:
                yield Entry(entry.line, None, b"", entry.error)
            elif entry.type != "xdata":
                yield Entry(entry.line, None, msgspec.msgpack.encode(_inheriting(entry, parents, 3)))


def _parent_keys(entry: BibEntry) -> list[tuple[str, str]]:
    links = [(name, value) for name, value in entry.fields if name in ("crossref", "xdata")]
    keys = [(name, key.strip().lower()) for name, value in links for key in value.split(",") if key.strip()]
    return keys[:8]


def _inheriting(entry: BibEntry, parents: dict[str, BibEntry], levels: int) -> BibEntry:
    for link, key in _parent_keys(entry) if levels else ():
        if key not in parents:
            fault = ("missing-crossref", link, f"no entry has the key {key[:60]}; published without its fields")
            entry = msgspec.structs.replace(entry, faults=[*entry.faults, fault])
            continue
        given = dict(_inheriting(parents[key], parents, levels - 1).fields)
        own = {name for name, value in entry.fields if value.strip()}
        if link == "crossref":
            whole = "journal" if parents[key].type == "periodical" else "booktitle"
            title = ": ".join(given[name] for name in ("title", "subtitle") if name in given)
            shared = _INHERITED | ({"author"} if entry.type == "inbook" else set())
            given = {name: value for name, value in given.items() if name in shared}
            given |= {whole: title} if whole not in given and entry.type != "article" else {}
            given |= (
                {"journal": title} if entry.type == "article" and not given.keys() & {"journal", "journaltitle"} else {}
            )
        own |= _WHEN if own & {"year", "date"} else set()
        added = [(name, value) for name, value in given.items() if name not in own]
        entry = msgspec.structs.replace(entry, fields=[*entry.fields, *added])
    return entry


def read(content: bytes, reading: Reading) -> Work:
    entry = _DECODER.decode(content)
    warn_of_encoding(reading, entry.encoding)
    flat, known = FlatRecord("bibtex", reading), tags(reading.tables, "bibtex")
    given = dict(entry.fields)
    archive = verbatim(given.get("eprinttype") or given.get("archiveprefix") or "")
    qualifiers = [entry.type, archive, *(["web-of-science"] if "unique-id" in given else [])]
    for kind, field, message in entry.faults:
        reading.warn(kind, field, "", message)
    flat.add(Target("type", 0), "entry type", entry.type)
    if degree := _DEGREES.get(given.get("type") or entry.type):
        flat.add(Target("degree", 0), "type", degree)
    seen: set[str] = set()
    for name, written in entry.fields:
        value = without_conditionals(written)
        target = tag_target(known, name, qualifiers)
        unknown: set[str] = set()
        if target.field in ROLES and name not in seen:
            _add_people(flat, ROLES[target.field], " ".join(value.split()), unknown)
            seen.add(name)
        elif target.field in ROLES:
            flat.unused(name)
        elif not (name == "type" and value in _DEGREES):
            _add(flat, target, name, value, unknown)
        if unknown and target.field not in ("notes", "abstract", "identifiers"):
            commands = " ".join("\\" + command[:30] for command in sorted(unknown)[:5])
            reading.warn("unknown-latex", name, commands, f"{commands} is not known; check the text that was kept")
    return work_of(flat)


def _add(flat: FlatRecord, target: Target, name: str, value: str, unknown: set[str]) -> None:
    if not target.field and not is_declared(name, flat):
        flat.add(target, name, value)
    elif target.field in (*VERBATIM, "licence", "rights"):
        flat.add(target, name, verbatim(value).strip())
    elif journal := flat.journal_of_macro(target, value):
        flat.add(target, name, journal)
    else:
        # Elsewhere a line end is only where the exporter wrapped the text.
        lines = value.split("\n") if target.field in (*_ONE_PER_LINE, "notes") else [value]
        text = "\n".join(latex_text(" ".join(line.split()), unknown).replace("\n", " ") for line in lines)
        if target.field == "journal" and (match := _ARXIV.fullmatch(text)):
            # Google Scholar gives a preprint's id as its journal.
            flat.add(Target("arxiv", target.rank), name, match[1])
            flat.add(Target("genre", -1), name, "preprint")
        elif name == "collaboration":
            flat.add(target, name, text.replace(",", ";"))  # INSPIRE writes "ATLAS, CMS"
        else:
            flat.add(target, name, text)


def _outside_braces(text: str, marks: re.Pattern[str]) -> list[str]:
    """The text, cut at what the first group of `marks` finds outside braces."""
    pieces, depth, start = [], 0, 0
    for mark in marks.finditer(text):
        depth += (mark[0] == "{") - (mark[0] == "}")
        if mark[1] and depth <= 0:
            pieces.append(text[start : mark.start()])
            start = mark.end()
    return [piece.strip() for piece in (*pieces, text[start:]) if piece.strip()]


def _add_people(flat: FlatRecord, role: str, value: str, unknown: set[str]) -> None:
    entries = _outside_braces(_QUOTED_PART.sub(r"\1={\2}", value), _BETWEEN_NAMES)
    for written in map(_without_emphasis, entries):
        text = names.unmarked(clean_name(latex_text(written, unknown)) or "")
        is_plain = "=" not in text and "{" not in _COMMAND_BRACE.sub("", written)
        if names.is_nobody(text, flat.words):
            flat.truncated |= role == "author" and fold(text) in flat.words.and_others
        elif is_plain and text.count(",") > 2:
            # A list with commas in place of "and", which BibTeX itself refuses.
            flat.people += _listed(flat, role, text)
        elif is_plain and len(listed := in_line(flat, role, role, text, len(entries) == 1)) > 1:
            flat.people += filter(None, (names.named(role, name, flat.words) for name in listed))
        else:
            flat.people += filter(None, [_contributor(flat, role, written, text, unknown)])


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
    if keyed := {m[1]: latex_text(m[2], unknown) for segment in segments if (m := _NAME_PART.fullmatch(segment))}:
        family = f"{keyed.get('prefix', '')} {keyed.get('family', '')}"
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


FORMAT = FileFormat("bibtex", recognises, split, read)
