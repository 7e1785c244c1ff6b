"""Adding and removing rows of a sheet that people also edit by hand. Every other byte of the file stays as it is."""

import codecs
import csv
import io
import os
import secrets
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from bibgraph.errors import InputError, OutputError, naming_errors, shortened
from bibgraph.model.text import fold, plain_text
from bibgraph.sources.files.archives import is_office_file
from bibgraph.sources.files.headed import heading_key
from bibgraph.sources.files.lines import Line
from bibgraph.sources.sheets.delimited import SEPARATORS, rows_of
from bibgraph.system.decoding import wide_encoding
from bibgraph.system.spreadsheets import as_text, csv_lines, without_guard
from bibgraph.system.streams import text_of
from bibgraph.system.switch import locked

T = TypeVar("T")
Row = Mapping[str, str]
"""Cells by their headings, as `heading_key` spells them."""

_NOTE = "note"
_PATIENCE = 5  # seconds to wait for another writer
_ATTEMPTS = 5


class Change(NamedTuple):
    added: Sequence[Row] = ()
    removed: Sequence[Row] = ()

    def reversed(self) -> "Change":
        return Change(self.removed, self.added)


class Sheet(Generic[T]):
    """`read` is the build's reader. No change is saved unless it accepts the result."""

    def __init__(self, path: Path, columns: Sequence[str], encoding: str | None, read: Callable[[Path], T]) -> None:
        self.path, self._columns, self._encoding, self._read = path, columns, encoding, read
        self._last: tuple[bytes, T] | None = None

    def meaning(self) -> T | None:
        """What the reader makes of the file as it is now. None if there is no file."""
        if not self.path.exists():
            return None
        content = self._content()
        if not self._last or self._last[0] != content:
            self._last = content, self._read(self.path)
        return self._last[1]

    def rows_at(self, lines: Sequence[int]) -> list[Row]:
        return [row for line, _, row in self._table(self._content()).rows() if line in lines] if lines else []

    def save(self, plan: Callable[[], Change]) -> Change:
        """Gives the change as written. `plan` is called under the lock, and again if an editor saves meanwhile."""
        try:
            for _ in range(_ATTEMPTS):
                with self._held() as path:
                    if (saved := self._attempt(path, plan)) is not None:
                        return saved
        except OSError as error:
            raise OutputError(f"{self.path}: nothing was saved: {error.strerror or error}") from None
        raise OutputError(f"{self.path}: nothing was saved, because another program keeps changing it; try again")

    @contextmanager
    def _held(self) -> Iterator[Path]:
        """The file behind any symbolic link, locked."""
        path = self.path.resolve()
        if not path.exists():
            first = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
            try:
                # Without the byte-order mark, Excel would save it again in a local encoding.
                _write(first, csv_lines([self._columns]).encode("utf-8-sig"))
                with suppress(FileExistsError):
                    os.link(first, path)  # unlike a rename, it cannot replace a file that another has just made
            finally:
                first.unlink(missing_ok=True)
        while True:
            with path.open("r+b") as file, locked(path, _PATIENCE):  # a read-only file fails here
                # The writer whom this waited for may have put a new file in its place.
                if os.path.samestat(os.fstat(file.fileno()), path.stat()):
                    yield path
                    return

    def _attempt(self, path: Path, plan: Callable[[], Change]) -> Change | None:
        before, draft = self._content(), path.with_name(f".{path.name}.new")
        change, table = plan(), self._table(before)
        done = Change(removed=table.remove(change.removed), added=table.add(change.added))
        after = table.encoded()
        try:
            _write(draft, after, like=path)
            try:
                meaning = self._read(draft)
            except InputError as error:
                raise InputError(f"nothing was saved: {str(error).replace(draft.name, path.name)}") from None
            if self._content() != before:
                draft.unlink()
                return None
            draft.replace(path)  # from here on the lock is void, and the draft's name is the next writer's
        except BaseException:
            draft.unlink(missing_ok=True)
            raise
        self._last = after, meaning
        return done

    def _content(self) -> bytes:
        with naming_errors(self.path):
            content = self.path.read_bytes()
            if is_office_file(content[:8]):
                raise InputError(
                    "answers cannot be saved in a workbook without risk to its formatting; "
                    "save it as CSV, and name that file in bibgraph.toml"
                )
        return content

    def _table(self, content: bytes) -> "_Table":
        with naming_errors(self.path):
            return _Table(content, self._encoding, self._columns[:2])


def _write(path: Path, content: bytes, like: Path | None = None) -> None:
    with path.open("wb") as file:
        if like:
            shutil.copymode(like, path)
            with suppress(PermissionError):
                os.chown(path, -1, like.stat().st_gid)  # colleagues may share the file through its group
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


class _Table:
    """A file's lines, each with its own end."""

    def __init__(self, content: bytes, encoding: str | None, required: Sequence[str]) -> None:
        self._encoding, self._codec = encoding, _codec_of(content, encoding)
        text = content.decode(self._codec, "surrogateescape")
        if text.encode(self._codec, "surrogateescape") != content:
            raise InputError(f"it cannot be written back in {self._codec}; save it as UTF-8")
        self._lines = list(io.StringIO(text, newline=""))
        for separator in SEPARATORS:
            self._separator = separator
            for _, below, cells in self._cells(0):
                self._below = below  # the line after the headings
                self._headings = [heading_key(plain_text(cell) or "") for cell in cells]
                if set(required) <= set(self._headings):
                    last = self._lines[self._below - 2]
                    self._end = last.removeprefix(last.rstrip("\r\n")) or "\r\n"
                    self._lacks_last_end = not text.endswith(("\r", "\n"))
                    self._lines[-1] += self._end * self._lacks_last_end
                    return
        raise InputError("there is no row of headings")

    def _cells(self, start: int) -> Iterator[tuple[int, int, list[str]]]:
        """Each row's first line, the line after its last, and its cells."""
        texts = enumerate(self._lines[start:], start + 1)
        rows = rows_of((Line(number, text.strip("\r\n\ufeff\x1a")) for number, text in texts), self._separator)
        for row in rows:
            yield row.line, row.line + 1 + sum(cell.count("\n") for cell in row.cells), row.cells

    def rows(self) -> Iterator[tuple[int, int, Row]]:
        for first, after, cells in self._cells(self._below - 1):
            yield first, after, dict(zip(self._headings, map(without_guard, cells), strict=False))

    def remove(self, rows: Sequence[Row]) -> list[Row]:
        """Wherever they stand now. Of equal rows the last goes, and one whose note was edited is still found."""
        present, removed = list(self.rows()) if rows else [], []
        for row in rows:
            said = {heading: cell.strip() for heading, cell in row.items() if heading != _NOTE}
            same = [one for one in present if all(one[2].get(name, "").strip() == cell for name, cell in said.items())]
            if not same:
                cells = shortened(", ".join(filter(None, said.values())))
                raise InputError(f"nothing was changed, because the row {cells} has since been edited or removed")
            found = max(same, key=lambda one: (one[2].get(_NOTE) == row.get(_NOTE), one[0]))
            present.remove(found)
            first, after, cells_found = found
            self._lines[first - 1 : after - 1] = [""] * (after - first)
            removed.append(cells_found)
        return removed

    def add(self, rows: Sequence[Row]) -> list[Row]:
        """At the end. A column that is missing is added, unless it is only the note."""
        added: list[Row] = []
        for row in rows:
            for heading in [name for name, cell in row.items() if cell and name not in (*self._headings, _NOTE)]:
                self._headings.append(heading)
                last = self._lines[self._below - 2].rstrip("\r\n")
                self._lines[self._below - 2] = last + self._separator + heading + self._end
            cells = [self._encodable(row.get(heading, ""), heading) for heading in self._headings]
            line = io.StringIO()
            csv.writer(line, delimiter=self._separator).writerow(map(as_text, cells))
            self._lines.append(line.getvalue().removesuffix("\r\n") + self._end)
            added.append({heading: cell for heading, cell in zip(self._headings, cells, strict=True) if heading in row})
        return added

    def _encodable(self, cell: str, heading: str) -> str:
        """Names are compared without accents and punctuation, so what a code page lacks can often be spelt plainly."""
        lacking = {letter for letter in cell if not letter.encode(self._codec, "ignore")}
        plainer = cell.translate({ord(letter): fold(letter) if letter.isalnum() else "-" for letter in lacking})
        if heading == _NOTE:
            return plainer.encode(self._codec, "replace").decode(self._codec)
        is_same = heading in ("text", "author") and fold(plainer) == fold(cell) and lacking.isdisjoint(plainer)
        if lacking and not is_same:
            raise InputError(
                f"nothing was saved, because the file is in {self._codec}, which cannot hold {shortened(cell)}; "
                "save it as CSV UTF-8, and answer again"
            )
        return plainer

    def encoded(self) -> bytes:
        text = "".join(self._lines)
        content = (text.removesuffix(self._end) if self._lacks_last_end else text).encode(
            self._codec, "surrogateescape"
        )
        # New accents can change the guess at a code page, and with it what every row says.
        if content.decode(_codec_of(content, self._encoding), "replace") != content.decode(self._codec, "replace"):
            raise InputError(
                "nothing was saved, because the file's code page could no longer be told; save it as CSV UTF-8"
            )
        return content


def _codec_of(content: bytes, encoding: str | None) -> str:
    """One that leaves a byte-order mark in the text, so that it is written back."""
    if wide := wide_encoding(content[:4096]):
        name = codecs.lookup(wide).name
        return name if name.endswith("e") else name + ("-le" if content.startswith(codecs.BOM_LE) else "-be")
    with suppress(UnicodeDecodeError):
        content.decode()
        return "utf-8"
    return encoding or text_of(content).guess or "utf-8"
