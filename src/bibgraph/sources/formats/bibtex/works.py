"""From the entries of BibTeX and BibLaTeX to works."""

import re
from collections.abc import Iterator
from typing import BinaryIO

import msgspec

from bibgraph.config.tables import Tables
from bibgraph.model.degrees import level_of
from bibgraph.model.latex import latex_text, verbatim, without_conditionals
from bibgraph.model.work import Work
from bibgraph.sources.files.lines import head_lines, lines_of
from bibgraph.sources.files.spill import spilled
from bibgraph.sources.flat.declared import is_declared
from bibgraph.sources.flat.record import ROLES, VERBATIM, FieldTarget, FlatRecord, tag_target, tags
from bibgraph.sources.flat.works import work_of
from bibgraph.sources.formats.bibtex.entries import START, BibEntry, entries_of
from bibgraph.sources.formats.bibtex.inheritance import parent_keys, with_inherited
from bibgraph.sources.formats.bibtex.people import add_people
from bibgraph.sources.interface import Entry, FileFormat
from bibgraph.sources.reading import Reading

_ONE_PER_LINE = ("references", "orcids", "researcher-ids", "corresponding", "named-addresses")
_DEGREES = {
    "phdthesis": "PhD thesis",
    **dict.fromkeys(("mastersthesis", "masterthesis", "mathesis"), "Master's thesis"),
    **dict.fromkeys(("bachelorsthesis", "bachelorthesis", "bathesis"), "Bachelor's thesis"),
    "candthesis": "Candidate thesis",
}
_ARXIV = re.compile(r"arxiv(?: preprint| e-prints?)?,? (?:arxiv: ?)?([0-9]{4}\.[0-9]{4,5})(?:v[0-9]+)?", re.I)
_DECODER = msgspec.msgpack.Decoder(BibEntry)


def recognises(head: bytes, tables: Tables) -> bool:
    lines = head_lines(head)
    return any(START.match(f"{line}\n{after[:80]}") for line, after in zip(lines, [*lines[1:], ""], strict=False))


def split(stream: BinaryIO, tables: Tables) -> Iterator[Entry]:
    wanted: set[str] = set()

    def noted() -> Iterator[BibEntry]:
        for entry in entries_of(lines_of(stream)):
            wanted.update(key for _, key in parent_keys(entry))
            yield entry

    # A parent usually stands after the entries that name it, so the file is gone through again.
    with spilled(noted(), BibEntry) as entries:
        parents = {entry.key.lower(): entry for entry in entries if entry.key.lower() in wanted} if wanted else {}
        for entry in entries:
            if entry.error:
                yield Entry(entry.line, None, b"", entry.error)
            elif entry.type != "xdata":
                yield Entry(entry.line, None, msgspec.msgpack.encode(with_inherited(entry, parents)))


def read(content: bytes, reading: Reading) -> Work:
    entry = _DECODER.decode(content)
    flat, known = FlatRecord("bibtex", reading), tags(reading.tables, "bibtex")
    given = dict(entry.fields)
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
        target = tag_target(known, name, qualifiers)
        if name == "keywords" and "mendeley-tags" in given:
            # Mendeley mixes the owner's private tags into the keywords.
            value = ",".join(word for word in value.split(",") if word not in given["mendeley-tags"].split(","))
        unknown: set[str] = set()
        if target.field in ROLES and name not in seen:
            add_people(flat, ROLES[target.field], " ".join(value.split()), unknown)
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
            flat.add(FieldTarget("arxiv", target.rank), name, match[1])
            flat.add(FieldTarget("genre", -1), name, "preprint")
        elif name == "collaboration":
            flat.add(target, name, text.replace(",", ";"))  # INSPIRE writes "ATLAS, CMS"
        else:
            flat.add(target, name, text)


FORMAT = FileFormat("bibtex", recognises, split, read)
