"""When the next request to a service may start. Any number of threads can ask."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_MOST_AT_ONCE = 8
_MARGIN = 1.05  # requests do not arrive as evenly as they leave


class Pace:
    def __init__(self, first_gap: float) -> None:
        self.at_once = 1
        self._first_gap = first_gap
        self._gaps: dict[bool, float] = {}  # Crossref has one rate for lists, and another for single records
        self._under_way = 0
        self._last = self._paused_until = float("-inf")
        self._changed = threading.Condition()
        self._queue = threading.Lock()

    @contextmanager
    def turn(self, is_list: bool) -> Iterator[None]:
        with self._queue:
            with self._changed:
                self._changed.wait_for(lambda: self._under_way < self.at_once)
            while (wait := self._next_start(is_list) - time.monotonic()) > 0:
                time.sleep(wait)
            with self._changed:
                self._under_way += 1
                self._last = time.monotonic()
        try:
            yield
        finally:
            with self._changed:
                self._under_way -= 1
                if self.at_once == 1:
                    self._last = time.monotonic()
                self._changed.notify()

    def _next_start(self, is_list: bool) -> float:
        return max(self._paused_until, self._last + self._gaps.get(is_list, self._first_gap) * _MARGIN)

    def allow(self, is_list: bool, gap: float | None, at_once: float | None) -> None:
        """What a reply's headers grant."""
        with self._changed:
            if gap:
                self._gaps[is_list] = gap
            if at_once:
                self.at_once = min(max(int(at_once), 1), _MOST_AT_ONCE)

    def pause(self, seconds: float) -> None:
        """A fault holds up every thread, and not only the one that met it."""
        with self._changed:
            self._paused_until = max(self._paused_until, time.monotonic() + seconds)
