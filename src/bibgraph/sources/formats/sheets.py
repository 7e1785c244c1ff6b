"""Rows under a header, from CSV or a workbook: finds the header, and reads each row by its columns."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, count
from typing import NamedTuple

import msgspec

from bibgraph import limits
from bibgraph.config.tables import Tables
from bibgraph.errors import InputError, RecordError, shortened
from bibgraph.model import identifiers
from bibgraph.model.work import Work
from bibgraph.model.written_dates import day_comes_first
from bibgraph.sources.files.lines import warn_of_encoding
from bibgraph.sources.files.spill import spilled
from bibgraph.sources.flat.ids import recognised
from bibgraph.sources.flat.record import DATES, FIELDS, PEOPLE, FlatRecord, Target, label_key, tags, targets
from bibgraph.sources.flat.works import work_of
from bibgraph.sources.interface import Entry
from bibgraph.sources.reading import Reading

_IDENTIFYING = frozenset({"title", "doi", "pmid", "arxiv", "openalex"})
_LISTS = (*PEOPLE, "keywords", "index-terms")
_NUMBERED = re.compile(r"(.*[a-z])([0-9]{1,3})")
_TOTAL = (
    r"(?:(?:grand |sub-?|sous-)?totals?|total (?:général|general|geral)|(?:sub)?(?:totale|totaal)|totalt|sum|suma|summa"
    r"|(?:zwischen|gesamt)?summe|somme|gesamt|(?:gesamt|teil)?ergebnis|insgesamt|razem|ogółem|celkem|spolu|összesen"
    r"|i alt|yhteensä|toplam|ukupno|average|count|итого?|всего|разом|усього|合计|总计|小计|合計|小計|합계|소계)"
)
_NO_WORK = re.compile(
    _TOTAL + r" ?:? ?(?:\(?[0-9]+(?: (?:works|records|publications|papers|items))?\)?)?|[-=_`*#]{3,}", re.I
)
_GROUP_TOTAL = re.compile(rf"{_TOTAL}:? (?!\S+ of ).{{1,60}}|.{{1,60}} {_TOTAL}:?", re.I)
_FIGURE = re.compile(r"[0-9][0-9.,'’\s]*(?:E\+[0-9]+)?")
_UNREAD = Target("", 0)
_RANKS = 1000  # room for numbered columns between two aliases
_FROM_THE_LEFT: dict[str, Callable[[str], object]] = {
    "doi": identifiers.doi,
    "year": re.compile(r"[12][0-9]{3}(?:\.0)?").fullmatch,
}
_FROM_THE_RIGHT: dict[str, Callable[[str], object]] = {
    **_FROM_THE_LEFT,
    "issn": identifiers.issn,
    "identifiers": recognised,
}
# Excel's way to keep leading zeros, and the apostrophe that stops a cell from running as a formula.
_GUARDED = re.compile(r'="([^"]*)"|\'([-+=@].*|[0-9][0-9X-]*)', re.DOTALL)


class Row(msgspec.Struct, array_like=True):
    line: int
    cells: list[str]
    encoding: str | None = None
    error: str | None = None


class Column(NamedTuple):
    label: str
    target: Target


class _Record(msgspec.Struct, array_like=True):
    line: int
    cells: list[tuple[str, str, int, str]]  # label, field, rank and text
    encoding: str | None = None
    error: str | None = None
    doubted: str | None = None  # the cells that were left out of a row of the wrong length
    day_first: dict[str, bool] = {}
    with_semicolons: list[str] = []
    has_fuller_rows: bool = False  # whether any row of the sheet fills more than one known column


_DECODER = msgspec.msgpack.Decoder(_Record)


@lru_cache(maxsize=8)
def _aliases(tables: Tables) -> tuple[dict[str, Target], dict[str, dict[str, Target]]]:
    def keyed(table: dict[str, str], name: str) -> dict[str, Target]:
        return {label_key(label): target for label, target in targets(table, f"columns.toml: [{name}]", tables).items()}

    beside = tables.table("columns", "beside", dict[str, dict[str, str]])
    return (
        keyed(tables.table("columns", "columns", dict[str, str]), "columns"),
        {label_key(label): keyed(table, f'beside."{label}"') for label, table in beside.items()},
    )


def columns_of(cells: Sequence[str], tables: Tables) -> list[Column]:
    keys = [label_key(cell) for cell in cells]
    aliases, beside = _aliases(tables)
    if {"pt", "au", "ti"} <= set(keys):
        aliases = aliases | tags(tables, "web-of-science")
    for key in sorted(beside.keys() & keys):
        aliases = aliases | beside[key]
    fields = {aliases.get(key, _UNREAD).field for key in keys}
    # A reading list may call the title Name. Beside a title or an identifier, Name is more likely a person's.
    if {"authors", "year"} <= fields and _IDENTIFYING.isdisjoint(fields):
        aliases = {"name": Target("title", 0)} | aliases
    columns = []
    for place, (cell, key) in enumerate(zip(cells, keys, strict=True), 1):
        field, rank = aliases.get(key, _UNREAD)
        number = 0
        if (
            key not in aliases
            and (match := _NUMBERED.fullmatch(key))
            and aliases.get(match[1], _UNREAD).field in _LISTS
        ):
            (field, rank), number = aliases[match[1]], int(match[2])  # Author 1, Author 2
        columns.append(
            Column(shortened(" ".join(cell.split()), 99) or f"column {place}", Target(field, rank * _RANKS + number))
        )
    return columns


def header_score(cells: Sequence[str], tables: Tables, is_first: bool) -> int:
    """How many known headings a row has, or 0 if it is no header. Only a first row can be one with a single heading."""
    if len(cells) > limits.SHEET_COLUMNS:
        return 0
    fields = [column.target.field for column in columns_of(cells, tables) if column.target.field]
    return len(fields) if not _IDENTIFYING.isdisjoint(fields) and (len(fields) > 1 or is_first) else 0


def header_among(rows: Sequence[Row], tables: Tables) -> tuple[int, int]:
    """The score and the index of the best header in the first rows that hold anything."""
    scores = [header_score(row.cells, tables, not place) for place, row in enumerate(rows)]
    best = max(scores, default=0)
    # A later, wider header begins a second export, and must not hide the first.
    return (best, next(place for place, score in enumerate(scores) if score >= min(best, 3))) if best else (0, 0)


def no_header(rows: Sequence[Row]) -> InputError:
    if broken := next((row for row in rows if row.error), None):
        return InputError(f"it has no header with a Title or DOI column, unless in line {broken.line}: {broken.error}")
    first = shortened(", ".join(cell.strip() for cell in rows[0].cells if cell.strip()), 80) if rows else ""
    return InputError(
        f"it has no header with a Title or DOI column, with at most {limits.ROWS_ABOVE_HEADER} rows above it "
        f"(the first row is: {first}); "
        "rename the columns, add their names to columns.toml in a --mapping folder, or remove the file"
    )


def is_filled(row: Row) -> bool:
    return bool(row.error) or any(cell and not cell.isspace() for cell in row.cells)


def entries_of(
    rows: Iterator[Row], tables: Tables, *, counted: bool, sheet: int | None = None, unread: Sequence[str] = ()
) -> Iterator[Entry]:
    """`rows` begin with the header. `counted` says that the length of a row shows whether its cells are in place."""
    orders: dict[str, set[bool]] = {}
    semicolons: set[str] = set()
    has_fuller_rows = False

    def with_clues_noted() -> Iterator[_Record]:
        nonlocal has_fuller_rows
        for record in _records(rows, tables, counted):
            has_fuller_rows = has_fuller_rows or len(_filled(record)) > 1
            for label, field, _, text in record.cells:
                if (field in DATES or field not in FIELDS) and (order := day_comes_first(text)) is not None:
                    orders.setdefault(label, set()).add(order)
                elif field in _LISTS and ";" in text:
                    semicolons.add(label)
            yield record

    with spilled(with_clues_noted(), _Record) as records:
        day_first = {label: next(iter(found)) for label, found in orders.items() if len(found) == 1}
        for record in records:
            record.day_first, record.with_semicolons = day_first, sorted(semicolons)
            record.has_fuller_rows = has_fuller_rows
            record.cells += [(name, "", 0, name) for name in unread]
            yield Entry(record.line, sheet, msgspec.msgpack.encode(record), record.error)


def _records(rows: Iterable[Row], tables: Tables, counted: bool) -> Iterator[_Record]:
    columns: list[Column] = []
    aliases, first_heading = _aliases(tables)[0], ""
    for row in rows:
        if row.error:
            yield _Record(row.line, [], error=row.error)
            continue
        first = label_key(next(cell for cell in row.cells if cell.strip()))
        # Exports that were joined have a header each.
        if not columns or ((first == first_heading or first in aliases) and _is_header_again(row, tables)):
            columns, first_heading = columns_of(row.cells, tables), first
            continue
        cells, doubted = row.cells, None
        longer = any(cell.strip() for cell in cells[len(columns) :])
        # A person leaves out the empty cells at the end of a row. A database, with its many columns, does not.
        if counted and (longer or (len(cells) < len(columns) > 20 and cells[-1].strip())):
            cells, doubted = _surely_in_place(columns, cells)
            if not any(c.target.field in _IDENTIFYING and text for c, text in zip(columns, cells, strict=True)):
                fault = f"the row has {len(row.cells)} cells and the header {len(columns)}"
                yield _Record(row.line, [], error=f"{fault}; put quotes round a cell that holds the separator")
                continue
        named = chain(columns, (Column(f"column {place}", _UNREAD) for place in count(len(columns) + 1)))
        filled = [(label, *target, text) for (label, target), text in zip(named, cells, strict=False) if text]
        yield _Record(row.line, filled, row.encoding, doubted=doubted)


def _is_header_again(row: Row, tables: Tables) -> bool:
    filled = sum(bool(cell.strip()) for cell in row.cells)
    return header_score(row.cells, tables, len(row.cells) == 1) >= min(filled, 3)


def _surely_in_place(columns: Sequence[Column], cells: Sequence[str]) -> tuple[list[str], str | None]:
    """A row of the wrong length, with the cells blanked that could be under the wrong heading, and which those are.

    A cell that has the form of its field, such as a DOI, vouches for the cells between it and the row's nearer end.
    """

    def proves(place: int, shift: int, proofs: Mapping[str, Callable[[str], object]]) -> bool:
        proof = proofs.get(columns[place].target.field)
        return bool(proof and 0 <= place + shift < len(cells) and proof(cells[place + shift].strip()))

    width, shift = len(columns), len(cells) - len(columns)
    left = max((place + 1 for place in range(width) if proves(place, 0, _FROM_THE_LEFT)), default=0)
    after = range(max(left, left - shift), width)
    right = min((place for place in after if proves(place, shift, _FROM_THE_RIGHT)), default=width)
    # Scopus numbers a column that repeats, as Funding Text 1, and gives it more cells than headings.
    numbered = [place + 1 for place in range(left, right) if _NUMBERED.fullmatch(label_key(columns[place].label))]
    if shift > 0 and right < width and numbered:
        end = numbered[-1]
        return [*cells[: end - 1], " ".join(cells[end - 1 : end + shift]).strip(), *cells[end + shift :]], None
    doubted = f"after {columns[left - 1].label}" if left else "at its start"
    doubted += f" and before {columns[right].label}" if right < width else ""
    return [*cells[:left], *[""] * (right - left), *cells[right + shift :]][:width], doubted


def _filled(record: _Record) -> list[tuple[str, str]]:
    """The field and text of each cell under a known heading."""
    return [(field, text.strip()) for _, field, _, text in record.cells if field and text.strip()]


def _group_total_label(record: _Record) -> str | None:
    """`Subtotal Chemistry` or `Chemistry Total`, with only sums beside it. A year or an id shows a real title."""
    cells = _filled(record)
    worded = [text for _, text in cells if not _FIGURE.fullmatch(text)]
    if len(worded) != 1 or not _GROUP_TOTAL.fullmatch(worded[0]):
        return None
    figures = [(field, text.strip()) for _, field, _, text in record.cells if _FIGURE.fullmatch(text.strip())]
    is_work = any(field in _IDENTIFYING or (field in DATES and len(text) >= 4) for field, text in figures)
    return worded[0] if figures and record.has_fuller_rows and not is_work else None


def _total_label(record: _Record) -> str | None:
    """The word that marks a row of totals. Its other cells are sums, even under PMID."""
    cells = [(field, text.strip()) for _, field, _, text in record.cells if text.strip()]
    worded = [(field, text) for field, text in cells if not _FIGURE.fullmatch(text)]
    naming = [text for field, text in worded if field in (*_IDENTIFYING, *PEOPLE)]
    if naming:
        return naming[0] if len(naming) == 1 and _NO_WORK.fullmatch(naming[0]) else None
    # The word can stand in a column of any kind.
    return cells[0][1] if cells and cells[0] in worded and _NO_WORK.fullmatch(cells[0][1]) else None


def _decoded(content: bytes, reading: Reading) -> _Record:
    record = _DECODER.decode(content)
    warn_of_encoding(reading, record.encoding)
    if record.doubted:
        fault = f"the row and the header differ in length, so its cells {record.doubted} may be out of place"
        reading.warn("uneven-row", "", "", f"{fault}; published without them; give every row the header's columns")
    return record


def _unguarded(text: str) -> str:
    guarded = _GUARDED.fullmatch(text) if text[0] in "='" else None
    return guarded[guarded.lastindex or 0] if guarded else text


def labelled_cells(content: bytes, reading: Reading) -> tuple[list[tuple[str, str]], dict[str, bool]]:
    """An entry's headings and cells, and by heading whether the column's dates have the day first."""
    record = _decoded(content, reading)
    return [(label, _unguarded(text)) for label, _, _, text in record.cells], record.day_first


def read(content: bytes, reading: Reading) -> Work:
    record = _decoded(content, reading)
    if label := _total_label(record) or _group_total_label(record):
        raise RecordError(f"the row {shortened(label)} is a total or a rule, not a work; remove it")
    if record.has_fuller_rows and [field for field, _ in _filled(record)] == ["title"]:
        message = "the row has only a title, and others have more; published as a work; remove it if it is a heading"
        reading.warn("only-title", "title", "", message)
    flat = FlatRecord("spreadsheet", reading)
    flat.day_first, flat.with_semicolons = record.day_first, record.with_semicolons
    lists: dict[str, tuple[int, str]] = {}
    for label, field, rank, text in sorted(record.cells, key=lambda cell: cell[2]):
        if text == "0" and field in ("doi", "url"):
            continue  # Web of Science exports its links as formulas, with this for their result
        text, target = _unguarded(text), Target(field, rank)
        if field in PEOPLE and field != "group-authors" and text.strip():
            # Two columns for the same people are two spellings of one list.
            alias, used = lists.setdefault(field, (rank // _RANKS, label))
            if alias != rank // _RANKS:
                label, target = f"{label} (beside {used})", _UNREAD
        flat.add(target, label, text)
    return work_of(flat)
