"""Where tasks run, in order and with bounded memory: in this process, in worker processes, or on a Dask cluster.

multiprocessing does not serve here. Its forking is unsafe once the native libraries have started threads, its spawning
runs the caller's script again, and neither can kill one runaway task. Nor can loky, where the death of one worker fails
the tasks of all.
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
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import IO, Any, ParamSpec, TypeVar

from bibgraph.errors import BibgraphError, InputError, shortened

P = ParamSpec("P")
R = TypeVar("R")
T = TypeVar("T")

_START = "import sys; sys.path[:] = sys.argv[1:]; from bibgraph.system.workers import serve; serve()"
_is_our_process = threading.Event()


class WorkerDied(BibgraphError):
    """A worker process ended in the middle of a task."""


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def tune_process() -> None:
    """For a process that is ours alone: a worker or the command line, never a caller's program."""
    # Records are many small objects without cycles, which the default threshold has the collector scan over and over.
    gc.set_threshold(500_000)
    # glibc gives large blocks back to the system, and each batch would fault them in again. Once a block of this size
    # has been freed, it keeps all smaller ones. The block is never touched, so it takes no memory.
    bytes(8 << 20)
    atexit.register(gc.freeze)  # else Python would scan everything once more as it ends
    # A job is one core, so the SHACL engine's own threads would only get in the way.
    os.environ.setdefault("RAYON_NUM_THREADS", "1")
    _is_our_process.set()


def _can_fork() -> bool:
    """A copy of a process is sound only if no other thread can hold a lock. Only Linux lists native threads too."""
    try:
        return _is_our_process.is_set() and len(os.listdir("/proc/self/task")) == 1
    except OSError:
        return False


class _Forked:
    """A worker that begins as a copy of this process, and so need not import anything. It is used like a Popen."""

    def __init__(self) -> None:
        (requests, to_worker), (from_worker, replies) = os.pipe(), os.pipe()
        self.pid = os.fork()
        if not self.pid:
            try:
                _leave_parent(requests, replies)
                serve()
            finally:
                os._exit(1)
        os.close(requests)
        os.close(replies)
        self.stdin, self.stdout = os.fdopen(to_worker, "wb"), os.fdopen(from_worker, "rb")
        self.returncode: int | None = None
        self._reaping = threading.Lock()

    def poll(self, flags: int = os.WNOHANG) -> int | None:
        with self._reaping:
            if self.returncode is None:
                try:
                    ended, status = os.waitpid(self.pid, flags)
                except ChildProcessError:  # whoever started us has SIGCHLD ignored
                    ended, status = self.pid, 0
                self.returncode = os.waitstatus_to_exitcode(status) if ended else None
            return self.returncode

    def wait(self) -> None:
        self.poll(0)

    def kill(self) -> None:
        with self._reaping, suppress(ProcessLookupError):
            if self.returncode is None:
                os.kill(self.pid, signal.SIGKILL)


def _leave_parent(requests: int, replies: int) -> None:
    """Give up the parent's session, signals, files and locks, as a new process would."""
    os.setsid()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    gc.freeze()
    os.dup2(requests, 0)
    os.dup2(replies, 1)
    # The numbers stay taken, since the parent's objects still hold them.
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        if descriptor > 1:
            os.dup2(nothing, descriptor)


class Worker:
    """A process that runs one call at a time, and never outlives its parent."""

    def __init__(self, fork: bool = False) -> None:
        """`fork` starts it faster where that is safe. It suits a caller that does not yet hold much memory."""
        self._process: _Forked | subprocess.Popen[bytes]
        if fork and _can_fork():
            self._process = _Forked()
        else:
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
            code = self._process.returncode or 0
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
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    tasks: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        # The pipe closes when the parent ends, however it ends, and this thread sees that even in mid-task.
        try:
            while True:
                tasks.put(_receive(requests))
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
    def __init__(self, size: int, fork: bool = False) -> None:
        self._workers = [Worker(fork) for _ in range(size)]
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


def local_executor(jobs: int, fork: bool = False) -> Executor:
    return WorkerPool(jobs, fork) if jobs > 1 else Inline()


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


# Below this many bytes of input, starting workers takes longer than the work.
_SMALL_INPUT = 200_000
_CLUSTER_WAIT = 30


@dataclass(frozen=True)
class Runner:
    executor: Executor
    jobs: int

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        return in_order(self.executor, function, items, self.jobs)


@contextmanager
def runner(jobs: int | None, input_size: int | None, scheduler: str | None = None) -> Iterator[Runner]:
    if jobs is not None and jobs < 1:
        raise InputError("the number of jobs must be at least 1")
    if scheduler:
        with _cluster(scheduler, jobs) as on_cluster:
            yield on_cluster
        return
    jobs = jobs or (1 if input_size is not None and input_size < _SMALL_INPUT else core_count())
    with local_executor(jobs, fork=True) as executor:
        yield Runner(executor, jobs)


@contextmanager
def _cluster(address: str, jobs: int | None) -> Iterator[Runner]:
    try:
        import distributed
    except ImportError:
        raise InputError(
            "--scheduler needs Dask: install bibgraph with its extra, as pip install '.[cluster]'"
        ) from None
    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {shortened(str(error))}") from None
    try:
        try:
            client.wait_for_workers(1, timeout=_CLUSTER_WAIT)
        except TimeoutError:
            raise InputError(f"the Dask scheduler at {address} has no workers") from None
        yield Runner(_Cluster(client), jobs or max(2, sum(client.nthreads().values())))
    except (dask.KilledWorker, CancelledError) as error:
        raise BibgraphError(f"the Dask cluster at {address} lost a task: {shortened(str(error))}") from None
    finally:
        client.close()


class _Cluster(Executor):
    """Tasks only read files and return values, so Dask can run one again when its worker dies."""

    def __init__(self, client: Any) -> None:
        self._client = client

    def submit(self, fn: Callable[..., R], /, *args: Any, **kwargs: Any) -> Any:
        # Dask searches arguments for tasks of its own, which is slow for large ones and rebuilds tuples.
        task = pickle.dumps(partial(fn, *args, **kwargs))
        return _Watched(self._client, self._client.submit(_run, task, pure=False))


def _run(task: bytes) -> Any:
    return pickle.loads(task)()


@dataclass(frozen=True)
class _Watched:
    """A future that does not wait for ever when the last worker has gone."""

    client: Any
    future: Any

    def result(self) -> Any:
        while True:
            try:
                return self.future.result(timeout=_CLUSTER_WAIT)
            except TimeoutError:
                if not self.client.nthreads():
                    raise BibgraphError("the Dask cluster has no workers left; start some and build again") from None
