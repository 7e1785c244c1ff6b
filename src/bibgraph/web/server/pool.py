"""The processes that run the server's queries, within its limits."""

import asyncio
import os
import resource
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TypeVar

from bibgraph.errors import OutputError, QueryError
from bibgraph.limits import MEGABYTE
from bibgraph.sparql.evaluate import DamagedStore, ResultTooLarge, evaluate
from bibgraph.sparql.mistakes import InvalidQuery
from bibgraph.sparql.names import UnclearName
from bibgraph.system.processes import Worker, WorkerDied
from bibgraph.web.server.negotiation import Limits, Refusal
from bibgraph.web.server.version import ServedVersion

R = TypeVar("R")

_STOPPING = "the server is stopping"
_BUSY = "too many queries are waiting; try again shortly"


class _Slot:
    """One worker, replaced after it was killed and whenever the data is new."""

    def __init__(self) -> None:
        self._worker: Worker | None = None
        self._serial = -1

    def call(self, task: Callable[[], R], version: ServedVersion, limits: Limits) -> R:
        worker = self._worker
        if not worker or not worker.is_alive() or self._serial != version.serial:
            self.close()
            self._worker, self._serial = (worker := Worker()), version.serial
            worker.call(partial(_confine, limits.memory_bytes))
            worker.call(partial(evaluate, version.store, "ASK {}"))  # opens the store, outside the time limit
        return worker.call(task, limits.seconds)

    def kill(self) -> None:
        if worker := self._worker:
            worker.kill()

    def close(self) -> None:
        if worker := self._worker:
            worker.close()


class QueryPool:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._slots = [_Slot() for _ in range(limits.running)]
        self._free: asyncio.LifoQueue[_Slot] = asyncio.LifoQueue()
        for slot in self._slots:
            self._free.put_nowait(slot)
        self._threads = ThreadPoolExecutor(limits.running)
        self._admitted = 0
        self._is_stopping = False

    async def run(
        self, task: Callable[[], R], version: ServedVersion, is_abandoned: Callable[[], Awaitable[bool]] | None = None
    ) -> R:
        """The task's result, or a Refusal. A query is killed as soon as nobody waits for it."""
        limits = self._limits
        if self._admitted >= limits.running + limits.waiting:
            raise Refusal(503, _BUSY)
        self._admitted += 1
        try:
            try:
                async with asyncio.timeout(limits.waiting_seconds):
                    slot = await self._free.get()
            except TimeoutError:
                raise Refusal(503, _BUSY) from None
            if self._is_stopping:
                self._free.put_nowait(slot)
                raise Refusal(503, _STOPPING)
            call = asyncio.get_running_loop().run_in_executor(self._threads, slot.call, task, version, limits)
            call.add_done_callback(lambda _: self._free.put_nowait(slot))
            while not (await asyncio.wait([call], timeout=0.25))[0]:
                if self._is_stopping or (is_abandoned and await is_abandoned()):
                    slot.kill()
            return self._outcome(call)
        finally:
            self._admitted -= 1

    def _outcome(self, call: "asyncio.Future[R]") -> R:
        try:
            return call.result()
        except TimeoutError:
            raise Refusal(504, f"the query was stopped at its time limit of {self._limits.seconds:g} s") from None
        except (WorkerDied, MemoryError, RecursionError):
            if self._is_stopping:
                raise Refusal(503, _STOPPING) from None
            allowed = self._limits.memory_bytes // MEGABYTE
            raise Refusal(422, f"the query needs more than {allowed:,} MB of memory, or nests too deeply") from None
        except DamagedStore:
            raise
        except InvalidQuery as error:
            raise Refusal(400, str(error), error.mistake) from None
        except UnclearName as error:
            raise Refusal(400, str(error), unclear=error) from None
        except (ResultTooLarge, OutputError) as error:
            raise Refusal(422, str(error)) from None
        except QueryError as error:
            raise Refusal(400, str(error)) from None

    def stop(self) -> None:
        """Have running queries killed, and waiting ones refused."""
        self._is_stopping = True

    def close(self) -> None:
        for slot in self._slots:
            slot.kill()
        self._threads.shutdown(cancel_futures=True)
        for slot in self._slots:
            slot.close()


def _confine(memory_bytes: int) -> None:
    """Lower a query worker's priority, so that pages stay quick. Cap its memory, and forbid core files."""
    os.nice(10)
    for kind, limit in ((resource.RLIMIT_DATA, memory_bytes), (resource.RLIMIT_CORE, 0)):
        with suppress(ValueError, OSError):  # the limit is lower already, or the system has none of this kind
            resource.setrlimit(kind, (limit, limit))
