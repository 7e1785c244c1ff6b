"""Cuts BibTeX into entries and fields, with `@string` and `#` resolved. A broken entry ends where the next begins."""

import re
from collections.abc import Iterable, Iterator

import msgspec

from bibgraph import limits
from bibgraph.errors import RecordError
from bibgraph.sources.files.lines import Line
from bibgraph.system.patterns import possessive

START = re.compile(r"[ \t]*+@[ \t]*+([A-Za-z][\w-]*+)\s*+([{(])")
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


class BibEntry(msgspec.Struct, array_like=True):
    line: int
    type: str = ""
    key: str = ""
    fields: list[tuple[str, str]] = []  # names in lower case, values in LaTeX
    faults: list[tuple[str, str, str]] = []  # kind, field and message of each warning
    error: str | None = None


def entries_of(lines: Iterable[Line]) -> Iterator[BibEntry]:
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
