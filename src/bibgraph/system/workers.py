"""Worker processes, and running tasks on them in order with bounded memory.

multiprocessing does not serve here. Forking is unsafe once the native libraries have started threads, spawning runs
the caller's script again, and neither can kill one runaway task.
"""

import atexit
import fcntl
import gc
import os
import pickle
import queue
import select
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import IO, ParamSpec, TypeVar

from bibgraph.errors import BibgraphError

P = ParamSpec("P")
R = TypeVar("R")
T = TypeVar("T")

_START = "import sys; sys.path[:] = sys.argv[1:]; from bibgraph.system.workers import serve; serve()"


class WorkerDied(BibgraphError):
    """A worker process ended in the middle of a task."""


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def tune_process() -> None:
    """For a process that is ours alone: a worker or the command line, never a caller's program."""
    # Records are many small objects without cycles, which the default threshold has the collector scan over and over.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)  # else Python would scan everything once more as it ends
    # A job is one core, so the SHACL engine's own threads would only get in the way.
    os.environ.setdefault("RAYON_NUM_THREADS", "1")


class Worker:
    """A process that runs one call at a time, and never outlives its parent."""

    def __init__(self) -> None:
        # Its own session keeps Ctrl-C from it: the parent decides when it ends.
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        # A task or result is about a megabyte, and with the default pipe both sides would wait on each 64 KB of it.
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            if sys.platform == "linux":
                with suppress(OSError):
                    fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 1 << 20)

    def call(self, task: Callable[[], R], timeout: float | None = None) -> R:
        """Run a task that pickles, such as a partial of a module's function. On TimeoutError the worker is dead."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        try:
            _send(requests, task)
            waiting = select.poll()
            waiting.register(replies, select.POLLIN)
            if not waiting.poll(None if timeout is None else min(timeout * 1000, 2**31 - 1)):
                raise TimeoutError
            succeeded, outcome = pickle.loads(_receive(replies))
        except (BrokenPipeError, EOFError):
            self.close()
            code = self._process.returncode
            cause = f"signal {signal.Signals(-code).name}" if code < 0 else f"exit code {code}"
            raise WorkerDied(
                f"a worker process died ({cause}), perhaps for lack of memory; try again with fewer jobs"
            ) from None
        except BaseException:
            self.close()
            raise
        if not succeeded:
            raise outcome
        result: R = outcome
        return result

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def kill(self) -> None:
        """Safe from any thread. A call that is under way raises WorkerDied."""
        self._process.kill()

    def close(self) -> None:
        self.kill()
        self._process.wait()
        for pipe in (self._process.stdin, self._process.stdout):
            with suppress(OSError):
                if pipe:
                    pipe.close()


def serve() -> None:
    """The worker's side."""
    tune_process()
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    tasks: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        # The pipe closes when the parent ends, however it ends, and this thread sees that even in mid-task.
        try:
            while True:
                tasks.put(_receive(sys.stdin.buffer))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        try:
            outcome = True, pickle.loads(tasks.get())()
        except Exception as error:
            outcome = False, error
        _send(replies, outcome)
        del outcome


def _send(pipe: IO[bytes], value: object) -> None:
    message = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    pipe.write(len(message).to_bytes(8))
    pipe.write(message)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes:
    size = int.from_bytes(pipe.read(8))
    message = pipe.read(size)
    if not size or len(message) < size:
        raise EOFError
    return message


class WorkerPool(Executor):
    def __init__(self, size: int) -> None:
        self._workers = [Worker() for _ in range(size)]
        self._idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(size)

    def submit(self, fn: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> Future[R]:
        return self._threads.submit(self._call, partial(fn, *args, **kwargs))

    def _call(self, task: Callable[[], R]) -> R:
        worker = self._idle.get()
        try:
            if not worker.is_alive():
                raise WorkerDied("a worker process died, perhaps for lack of memory; try again with fewer jobs")
            return worker.call(task)
        finally:
            self._idle.put(worker)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Stops at once, whatever the arguments: by now every result that was wanted has been taken."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.kill()
        self._threads.shutdown()
        for worker in self._workers:
            worker.close()


class Inline(Executor):
    """Runs each task at once, in this process."""

    def submit(self, fn: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> Future[R]:
        future: Future[R] = Future()
        future.set_result(fn(*args, **kwargs))
        return future


def local_executor(jobs: int) -> Executor:
    return WorkerPool(jobs) if jobs > 1 else Inline()


def in_order(executor: Executor, function: Callable[[T], R], items: Iterable[T], jobs: int) -> Iterator[R]:
    """Like Executor.map, but it takes only a few items for each job ahead of the results."""
    ahead = 3 * jobs if jobs > 1 else 1
    pending: deque[Future[R]] = deque()
    for item in items:
        pending.append(executor.submit(function, item))
        if len(pending) >= ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def batched(items: Iterable[T], weight: Callable[[T], int], limit: int) -> Iterator[list[T]]:
    """Runs of items, each closed as soon as its weight reaches the limit."""
    batch: list[T] = []
    total = 0
    for item in items:
        batch.append(item)
        total += weight(item)
        if total >= limit:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
