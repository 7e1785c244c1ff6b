"""Standard streams whose reader can go away, as with `| head`, without changing a command's outcome."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class _Lines(io.TextIOWrapper):
    """Drops what nobody reads any more. Bytes written to its `buffer` still raise, which ends a long export early."""

    ignored: type[OSError] = BrokenPipeError

    def write(self, text: str) -> int:
        with self._dropping():
            super().write(text)
        return len(text)

    def flush(self) -> None:
        with self._dropping():
            super().flush()

    @contextmanager
    def _dropping(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), self.fileno())
            if not isinstance(error, self.ignored):
                raise


def guard_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        # A stream that was closed from the start leaves its number free, which a data file would get.
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    if sys.stdout is sys.__stdout__:
        sys.stdout = _guarded(sys.__stdout__, BrokenPipeError)
    if sys.stderr is sys.__stderr__:
        sys.stderr = _guarded(sys.__stderr__, OSError)


def _guarded(stream: io.TextIOWrapper, ignored: type[OSError]) -> _Lines:
    # backslashreplace is for a terminal that is not UTF-8.
    lines = _Lines(stream.buffer, stream.encoding, "backslashreplace", line_buffering=stream.line_buffering)
    lines.ignored = ignored
    return lines
