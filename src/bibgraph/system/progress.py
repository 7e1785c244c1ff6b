"""How long work tells its caller where it is."""

from collections.abc import Callable

Progress = Callable[[str, str, int, int | None], None]
"""Called with the stage, the unit ("bytes" or a plural noun), how much is done, and the total if it is known."""


def no_progress(stage: str, unit: str, done: int, total: int | None) -> None:
    """The default: report to nobody."""
