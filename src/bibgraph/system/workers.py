"""Where tasks run, in order and with bounded memory: in this process, in worker processes, or on a Dask cluster."""

import os
import pickle
import queue
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, ParamSpec, TypeVar

from bibgraph.errors import BibgraphError, InputError, shortened
from bibgraph.system.processes import Worker, WorkerDied

P = ParamSpec("P")
R = TypeVar("R")
T = TypeVar("T")


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class WorkerPool(Executor):
    def __init__(self, size: int, fork: bool = False) -> None:
        self.size = size
        self._workers = [Worker(fork) for _ in range(size)]
        # Tasks that come one at a time go to one worker, so that only it fills its caches and holds their memory.
        self._idle: queue.LifoQueue[Worker] = queue.LifoQueue()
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
