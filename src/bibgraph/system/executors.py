"""Where the passes run: in this process, in worker processes, or on a Dask cluster."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from bibgraph.errors import BibgraphError, InputError, shortened
from bibgraph.system.workers import core_count, in_order, local_executor

R = TypeVar("R")
T = TypeVar("T")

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
