"""Messages and progress on standard error, and tables on standard output."""

import io
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from bibgraph.system.progress import Progress, no_progress

if TYPE_CHECKING:
    from bibgraph.model.problem import Problem


def printable(text: str) -> str:
    """One line, with nothing that a terminal would obey."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def say(message: str) -> None:
    click.echo(printable(message), err=True)


def say_notices(notices: Iterable[str]) -> None:
    for notice in notices:
        say(f"Note: {notice}.")


def refuse_terminal(format: str | None) -> None:
    if (what := {"xlsx": "a workbook", "docx": "a Word document"}.get(format or "")) and sys.stdout.isatty():
        raise click.UsageError(f"{what} cannot be shown in a terminal; add > FILE.{format}")


def problem_line(problem: "Problem") -> str:
    # A shape's message is the same for every value.
    value = f" (the value is {problem.value})" if problem.severity == "violation" and problem.value else ""
    return printable(f"{problem.severity}: {problem}{value}")


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar with rate and time left for each stage. In a pipe, nothing."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    from rich import progress as rich
    from rich.console import Console

    bars = rich.Progress(
        rich.TextColumn("{task.description}"),
        rich.BarColumn(bar_width=20),
        rich.TaskProgressColumn(),
        rich.TextColumn("{task.fields[rate]}"),
        rich.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=4,
        redirect_stdout=False,
    )
    tasks: dict[str, rich.Task] = {}

    def show(stage: str, unit: str, done: int, total: int | None) -> None:
        if stage not in tasks:
            bars.start()  # not sooner, because its thread would keep the workers from being forked
            bars.add_task(stage, total=total, rate="")
            tasks[stage] = bars.tasks[-1]
        speed = tasks[stage].speed or 0
        rate = f"{speed / 1e6:,.1f} MB/s" if unit == "bytes" else f"{speed:,.0f} {unit}/s"
        bars.update(tasks[stage].id, completed=done, total=total, rate=rate)

    try:
        yield show
    finally:
        bars.stop()


def print_table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Fitted to a terminal. In a pipe each row stays on one line, for grep."""
    cells = [[printable(cell) for cell in row] for row in rows]
    if sys.stdout.isatty() and len(cells) <= 2000:
        from rich import box
        from rich.console import Console
        from rich.table import Column, Table
        from rich.text import Text

        table = Table(
            *(Column(name, overflow="fold") for name in columns), box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False
        )
        for row in cells:
            table.add_row(*map(Text, row))
        Console().print(table)
        return
    # One very long cell runs over, so that it does not push every other row apart.
    lengths = [sorted(map(len, column)) for column in zip(columns, *cells, strict=True)]
    widths = [min(column[-1], max(100, column[len(column) // 2])) for column in lengths]
    for line in (columns, ["-" * width for width in widths], *cells):
        sys.stdout.write("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip() + "\n")
    sys.stdout.flush()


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
