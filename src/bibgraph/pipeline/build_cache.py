"""What a build keeps in the cache for the next build of the same publication."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from bibgraph.check.engines import installed_package
from bibgraph.check.shapes import Shapes
from bibgraph.config.built_in import code_stamp
from bibgraph.config.tables import Tables
from bibgraph.pipeline.read_pass import source_of
from bibgraph.pipeline.report import BuildResult, result_of
from bibgraph.pipeline.settings import Settings
from bibgraph.publication.cache import clear_gone, memory_of, slot_of
from bibgraph.publication.folder import read_report
from bibgraph.publication.layout import REPORT
from bibgraph.sources.files.inputs import Inputs
from bibgraph.system.memos import Memos, renewed
from bibgraph.system.switch import is_inside, is_unfinished, locked

if TYPE_CHECKING:
    from bibgraph.sparql.stored import Query

_NOTE, _MEMOS = "last-build.json", "build-memos"


class _Note(msgspec.Struct):
    seal: str  # a hash of what was asked, of report.json and of the notices
    notices: Sequence[str]


class BuildCache:
    """A cache that is missing, damaged or cannot be written only costs time."""

    def __init__(
        self, settings: Settings, inputs: Inputs, tables: Tables, shapes: Shapes, queries: Sequence["Query"]
    ) -> None:
        self._settings, self._output = settings, settings.output
        # A cluster's workers may not see the cache.
        self._is_on = settings.runs != "once" and not settings.scheduler
        self._rules = self._asked = ""
        if not self._is_on:
            return
        self._rules = _hash(code_stamp(), installed_package(), tables.encoded)
        others = filter(None, [*settings.sheets, settings.registry])
        self._paths = [*(file.path for file in inputs.files), *others]
        self._stamps = _stamps(self._paths)
        if self._stamps and not any(map(asks_the_time, [shapes.own_rules, *(query.text for query in queries)])):
            files = [(file.name, file.in_folder, source_of(file.path, settings.named_inputs)) for file in inputs.files]
            with suppress(OSError, UnicodeError):  # the build will say which file cannot be read
                contents = [_checksum(path) for path in self._paths if path]
                given = repr([Path.cwd(), settings, queries, shapes.ntriples, shapes.places])
                self._asked = _hash(self._rules, ascii(given), files, inputs.skipped, contents)

    def last_result(self) -> BuildResult | None:
        """That of the last build, if it was given the same and its files are as it left them."""
        if not self._asked:
            return None
        with suppress(OSError, msgspec.DecodeError, UnicodeError):
            note = msgspec.json.decode((slot_of(self._output) / _NOTE).read_bytes(), type=_Note)
            with locked(self._output):
                if note.seal != self._seal(note.notices) or is_unfinished(self._output):
                    return None
                report = read_report(self._output)
                if report and all(
                    is_inside(name) and _checksum(self._output / name) == checksum
                    for name, checksum in report["files"].items()
                ):
                    return result_of(report, self._output, note.notices)
        return None

    def keep_result(self, result: BuildResult) -> None:
        """After the switch, while the output is still held. An input that was touched meanwhile is not vouched for."""
        if self._asked and _stamps(self._paths) == self._stamps:
            with suppress(OSError, UnicodeError):
                note = _Note(self._seal(result.notices), result.notices)
                (memory_of(self._output) / _NOTE).write_bytes(msgspec.json.encode(note))

    @contextmanager
    def memos(self) -> Iterator[Memos]:
        """While the output is held. Memos are large, so a build that may be the only one keeps none."""
        folder = None
        if self._is_on and (self._settings.runs == "often" or (self._output / REPORT).exists()):
            with suppress(OSError):
                folder = memory_of(self._output) / _MEMOS
                if not folder.exists():
                    clear_gone(folder.parent)
        with renewed(Memos(folder, self._rules)) as memos:
            yield memos

    def _seal(self, notices: Sequence[str]) -> str:
        return _hash(self._asked, _checksum(self._output / REPORT), notices)


def asks_the_time(sparql: str) -> bool:
    """Such a query or rule can give another result on the same data."""
    return bool(re.search(r"now\s*\(", sparql, re.I))


def _hash(*parts: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(parts)).hexdigest()


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _stamps(paths: Iterable[Path | None]) -> list[tuple[int, int, int]] | None:
    """None unless all are plain files, since a pipe can be read only once."""
    stamps = []
    for path in paths:
        try:
            if not path or not path.is_file():
                return None
            state = path.stat()
        except OSError:
            return None
        stamps.append((state.st_ino, state.st_size, state.st_ctime_ns))
    return stamps
