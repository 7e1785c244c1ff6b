"""BibTeX and BibLaTeX.

A file is cut into entries, with `@string`, `#`, `crossref` and `xdata` resolved. A broken entry ends where the next
begins. In a list of names, braces and commas show the parts of each name.
"""

import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO

import msgspec

from bibgraph import limits
from bibgraph.config.tables import Tables
from bibgraph.errors import RecordError
from bibgraph.model import names
from bibgraph.model.degrees import level_of
from bibgraph.model.latex import latex_text, verbatim, without_conditionals
from bibgraph.model.name_lists import split_names
from bibgraph.model.text import clean_name
from bibgraph.model.work import Contributor, Work
from bibgraph.sources import parts
from bibgraph.sources.files.lines import Line, head_lines, lines_of
from bibgraph.sources.files.spill import spilled
from bibgraph.sources.flat.people import people_in_line
from bibgraph.sources.flat.record import ROLES, VERBATIM, FieldTarget, FlatRecord
from bibgraph.sources.flat.to_work import work_of
from bibgraph.sources.interface import Entry, FileFormat
from bibgraph.sources.reading import Reading
from bibgraph.system.patterns import possessive

_START = re.compile(r"[ \t]*+@[ \t]*+([A-Za-z][\w-]*+)\s*+([{(])")
_AT_LINE_START = re.compile(r"[ \t]*+@[ \t]*+[A-Za-z][\w-]*+[ \t]*+(?:[{(]|$)")
# A comment, the start of an entry, or the start of one that has lost its brace.
_NEXT = re.compile(r"%[^\n]*+|(?<![\w.])@[ \t]*+([A-Za-z][\w-]*+)(?:\s*+([{(])|[^\n,{(@]{0,200}+,\s*+[\w-]++\s*+=)")
_COMMENT = re.compile(r"[ \t]*+@[ \t]*+comment[ \t]*+\{", re.I)
_BRACE = re.compile("[{}]")
_GAP = r"(?:[\s,]|%[^\n]*+)*+"
_KEY = re.compile(r"\s*+([^,={}\n]*+)\s*+(?=[,}])|\s*+([^,={}()\s]*+)\s*+(?=\))")
_NAME = possessive(_GAP + r"(?:([^\s=,{}()\"#%@][^=,{}\"#%@\n]{0,100}+)\s*+=|([})]))")
_PIECE = re.compile(r"\s*+(?:([{\"])|([^\s,#{}()\"%]++)|(?=[,})]))")
_MORE = re.compile(r"\s*+#")
_AFTER_VALUE = re.compile(r"[ \t]*+(?:[,})%\n]|$)")
_STRAY_FIELD = re.compile(r"\s*+,?\s*+[A-Za-z][\w-]*+\s*+=\s*+[{\"\w]")
_MARK = re.compile(r'\\"|[{}"]')
_MARK_OR_ESCAPE = re.compile(r'\\.|[{}"]', re.DOTALL)
_MONTH = re.compile("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.I)
_DATE_FIELDS = frozenset({"year", "month", "day", "date"})
# What a chapter or paper takes from its book. Never an identifier, which would merge the two.
_INHERITED = _DATE_FIELDS | {
    *("booktitle", "editor", "publisher", "address", "location", "series", "volume", "number", "edition", "isbn"),
    *("issn", "journal", "journaltitle", "organization", "institution", "eventtitle", "eventdate", "venue", "language"),
}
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
_ONE_PER_LINE = ("references", "orcids", "researcher-ids", "corresponding", "named-addresses")
_DEGREES = {
    "phdthesis": "PhD thesis",
    **dict.fromkeys(("mastersthesis", "masterthesis", "mathesis"), "Master's thesis"),
    **dict.fromkeys(("bachelorsthesis", "bachelorthesis", "bathesis"), "Bachelor's thesis"),
    "candthesis": "Candidate thesis",
}
_ARXIV = re.compile(r"arxiv(?: preprint| e-prints?)?,? (?:arxiv: ?)?([0-9]{4}\.[0-9]{4,5})(?:v[0-9]+)?", re.I)


class BibEntry(msgspec.Struct, array_like=True):
    line: int
    type: str = ""
    key: str = ""
    fields: list[tuple[str, str]] = []  # names in lower case, values in LaTeX
    faults: list[tuple[str, str, str]] = []  # kind, field and message of each warning
    error: str | None = None


def _entries_of(lines: Iterable[Line]) -> Iterator[BibEntry]:
    strings: dict[str, str] = {}
    commented: list[tuple[list[Line], int]] = []  # the blocks since a `@comment{` that is not yet closed
    depth = 0
    for block, size in _blocks(lines):
        if commented or _COMMENT.match(block[0].text):
            commented.append((block, size))
            text = "\n".join(line.text for line in block)
            for brace in _BRACE.finditer(text):
                depth += 1 if brace[0] == "{" else -1
                if not depth:
                    # What follows the comment is read, with its own line numbers.
                    last = text.count("\n", 0, brace.end())
                    rest = block[last]._replace(text=text[brace.end() :].partition("\n")[0])
                    yield from _in_block([rest, *block[last + 1 :]], size, strings)
                    commented = []
                    break
        else:
            yield from _in_block(block, size, strings)
    # A comment that is never closed must not swallow the rest of the file.
    for block, size in commented:
        yield from _in_block(block, size, strings)


def _blocks(lines: Iterable[Line]) -> Iterator[tuple[list[Line], int]]:
    """The lines from one that begins with an entry to the next such line, and their size."""
    block: list[Line] = []
    size = 0
    for line in lines:
        if block and "@" in line.text and _AT_LINE_START.match(line.text):
            yield block, size
            block, size = [], 0
        size += len(line.text) + 1
        if size <= limits.RECORD_BYTES or not block:
            block.append(line)
    if block:
        yield block, size


def _in_block(block: list[Line], size: int, strings: dict[str, str]) -> Iterator[BibEntry]:
    if size > limits.RECORD_BYTES:
        yield BibEntry(block[0].number, error=limits.RECORD_TOO_LARGE)
        return
    text = "\n".join(line.text for line in block)
    line, counted, position = block[0].number, 0, 0
    while start := _NEXT.search(text, position):
        position = start.end()
        if not start[1]:
            continue
        line, counted = line + text.count("\n", counted, start.start()), start.start()
        entry = BibEntry(line, start[1].lower())
        if entry.type in ("comment", "preamble"):
            position = _after_comment(text, position) if start[2] == "{" else position
            continue
        try:
            if not start[2]:
                raise RecordError("its opening brace is missing")
            position = _read_fields(text, position, entry, strings)
        except RecordError as error:
            yield BibEntry(line, error=f"the @{entry.type[:30]} entry cannot be read: {error}; mend or remove it")
            continue
        if entry.type == "string":
            strings.update(entry.fields)
        else:
            yield entry


def _after_comment(text: str, position: int) -> int:
    try:
        return _closing(text, position, "}", _MARK)
    except RecordError:
        return position


def _read_fields(text: str, position: int, entry: BibEntry, strings: dict[str, str]) -> int:
    if entry.type != "string" and (key := _KEY.match(text, position)):
        entry.key, position = (key[1] or key[2] or "").strip(), key.end()
    size = 0
    while (name := _NAME.match(text, position)) and name[1]:
        field = name[1].strip().lower()
        value, position = _value(text, name.end(), field, entry, strings)
        entry.fields.append((field, value))
        size += len(value)
        if size > limits.RECORD_BYTES:
            raise RecordError(limits.RECORD_TOO_LARGE)
        if not _AFTER_VALUE.match(text, position) and not _NAME.match(text, position):
            raise RecordError(f"text follows the value of {field[:30]}, so a brace, quote or comma is wrong")
    if not name:
        after = f" after {entry.fields[-1][0][:30]}" if entry.fields else ""
        raise RecordError(f"a field or the closing brace is missing{after}")
    if _STRAY_FIELD.match(text, name.end()):
        raise RecordError("it has one closing brace too many")
    return name.end()


def _value(text: str, position: int, field: str, entry: BibEntry, strings: dict[str, str]) -> tuple[str, int]:
    pieces, size = [], 0
    while piece := _PIECE.match(text, position):
        position, word = piece.end(), piece[2] or ""
        if piece[1]:
            closer = "}" if piece[1] == "{" else '"'
            try:
                # An escaped brace is skipped. If the value then never closes, as in {C:\papers\}, count it.
                position = _closing(text, position, closer, _MARK_OR_ESCAPE)
                if "\\}" in text[piece.end() : position] and not _NAME.match(text, position):
                    position = _closing(text, piece.end(), closer, _MARK)
            except RecordError:
                position = _closing(text, piece.end(), closer, _MARK)
            word = text[piece.end() : position - 1]
        elif word.lower() in strings:
            word = strings[word.lower()]
        elif word and not (word[0].isdigit() or (field in ("month", "date") and _MONTH.match(word))):
            entry.faults.append(
                ("undefined-string", field, f"no @string defines {word[:30]} above; published without it")
            )
            word = ""
        pieces.append(word)
        size += len(word)
        more = _MORE.match(text, position)
        if size > limits.FIELD_CHARACTERS:
            raise RecordError(limits.FIELD_TOO_LONG)
        if not more:
            return "".join(pieces), position
        position = more.end()
    raise RecordError(f"{field[:30]} has no value")


def _closing(text: str, position: int, closer: str, marks: re.Pattern[str]) -> int:
    """The position after the brace or quote that closes a value."""
    depth = 0
    for mark in marks.finditer(text, position):
        if mark[0] == closer and not depth:
            return mark.end()
        depth += (mark[0] == "{") - (mark[0] == "}")
        if depth > limits.NESTING:
            raise RecordError(f"its braces nest deeper than the limit of {limits.NESTING}")
        if depth < 0:
            break
    raise RecordError("a brace or quote is never closed")


def _parent_keys(entry: BibEntry) -> list[tuple[str, str]]:
    """Each field that names a parent, with that parent's key."""
    links = [(name, value) for name, value in entry.fields if name in ("crossref", "xdata")]
    keys = [(name, key.strip().lower()) for name, value in links for key in value.split(",") if key.strip()]
    return keys[:8]


def _with_inherited(entry: BibEntry, parents: dict[str, BibEntry], levels: int = 3) -> BibEntry:
    """`parents` are by key. A parent can have parents of its own, up to `levels` deep."""
    for link, key in _parent_keys(entry) if levels else ():
        if key not in parents:
            fault = ("missing-crossref", link, f"no entry has the key {key[:60]}; published without its fields")
            entry = msgspec.structs.replace(entry, faults=[*entry.faults, fault])
            continue
        given = dict(_with_inherited(parents[key], parents, levels - 1).fields)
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
        own |= _DATE_FIELDS if own & {"year", "date"} else set()
        added = [(name, value) for name, value in given.items() if name not in own]
        entry = msgspec.structs.replace(entry, fields=[*entry.fields, *added])
    return entry


def _add_people(flat: FlatRecord, role: str, value: str, unknown: set[str]) -> None:
    entries = _outside_braces(_QUOTED_PART.sub(r"\1={\2}", value), _BETWEEN_NAMES)
    others = len(flat.people)
    for written in map(_without_emphasis, entries):
        text = names.unmarked(clean_name(latex_text(written, unknown)) or "")
        is_plain = "=" not in text and "{" not in _COMMAND_BRACE.sub("", written)
        rest, orcids = names.without_ids(text)
        if orcids and not rest and len(flat.people) > others and not flat.people[-1].is_organization:
            # As in `Tester, Ada; ORCID: 0000-0002-1825-0097`.
            flat.people[-1] = msgspec.structs.replace(flat.people[-1], orcid=flat.people[-1].orcid or orcids[0])
        elif names.is_nobody(text, flat.words):
            flat.note_et_al(role, text)
        elif is_plain and rest != text:
            flat.people += filter(None, [names.named(role, text, flat.words)])
        elif is_plain and text.count(",") > 2:
            # A list with commas in place of "and", which BibTeX itself refuses.
            flat.people += _listed(flat, role, text)
        elif is_plain and len(listed := people_in_line(flat, role, role, text, len(entries) == 1)) > 1:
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


def recognises(head: bytes, tables: Tables) -> bool:
    lines = head_lines(head)
    return any(_START.match(f"{line}\n{after[:80]}") for line, after in zip(lines, [*lines[1:], ""], strict=False))


def split(stream: BinaryIO, tables: Tables) -> Iterator[Entry]:
    wanted: set[str] = set()

    def noted() -> Iterator[BibEntry]:
        for entry in _entries_of(lines_of(stream)):
            wanted.update(key for _, key in _parent_keys(entry))
            yield entry

    # A parent usually stands after the entries that name it, so the file is gone through again.
    with spilled(noted(), BibEntry) as entries:
        parents = {entry.key.lower(): entry for entry in entries if entry.key.lower() in wanted} if wanted else {}
        for entry in entries:
            if entry.error:
                yield Entry(entry.line, None, b"", entry.error)
            elif entry.type != "xdata":
                yield Entry(entry.line, None, msgspec.msgpack.encode(_with_inherited(entry, parents)))


_DECODER = msgspec.msgpack.Decoder(BibEntry)


def read(content: bytes, reading: Reading) -> Work:
    entry = _DECODER.decode(content)
    flat, given = FlatRecord("bibtex", reading), dict(entry.fields)
    archive = verbatim(given.get("eprinttype") or given.get("archiveprefix") or "")
    qualifiers = [entry.type, archive, *(["web-of-science"] if "unique-id" in given else [])]
    for kind, field, message in entry.faults:
        reading.warn(kind, field, "", message)
    flat.add(FieldTarget("type", 0), "entry type", entry.type)
    if degree := _DEGREES.get(given.get("type") or entry.type):
        flat.add(FieldTarget("degree", 0), "type", degree)
    elif entry.type in _DEGREES and entry.type != "phdthesis" and not level_of(given["type"]):
        # The field replaces the words "Master's thesis" with others that name no level, as "Final project".
        flat.add(FieldTarget("degree", 0), "type", latex_text(given["type"], set()))
        flat.add(FieldTarget("degree", 0), "entry type", _DEGREES[entry.type])
    seen: set[str] = set()
    for name, written in entry.fields:
        value = without_conditionals(written)
        target = flat.target_of(name, qualifiers)
        if name == "keywords" and "mendeley-tags" in given:
            # Mendeley mixes the owner's private tags into the keywords.
            value = ",".join(word for word in value.split(",") if word not in given["mendeley-tags"].split(","))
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


def _add(flat: FlatRecord, target: FieldTarget, name: str, value: str, unknown: set[str]) -> None:
    if not target.field and not flat.is_declared(name):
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
            flat.add(FieldTarget("arxiv", target.rank), name, match[1])
            flat.add(FieldTarget("genre", -1), name, "preprint")
        elif name == "collaboration":
            flat.add(target, name, text.replace(",", ";"))  # INSPIRE writes "ATLAS, CMS"
        else:
            flat.add(target, name, text)


FORMAT = FileFormat(recognises, split, read, (".bib",))
