"""Running queries on a publication, with a time limit that holds."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Self

from bibgraph.config.tables import load_tables
from bibgraph.errors import InputError, QueryError, QueryTimeout
from bibgraph.publication.cache import discard, kept
from bibgraph.publication.folder import Publication
from bibgraph.rdf.sparql_tokens import refuse_remote, refuse_update
from bibgraph.sparql.collection import Collection
from bibgraph.sparql.evaluate import Answer, DamagedStore, evaluate
from bibgraph.sparql.questions import answer
from bibgraph.sparql.store import query_store
from bibgraph.sparql.stored import Query
from bibgraph.system.processes import Worker, WorkerDied
from bibgraph.system.progress import Progress, no_progress


def run_query(
    query: Query,
    values: Mapping[str, str],
    folder: Path,
    endpoint: str | None,
    timeout: float | None,
    progress: Progress = no_progress,
) -> Answer:
    refuse_update(query.text)
    with opened(folder, endpoint, timeout, progress) as collection:
        return answer(collection, query, values)


@contextmanager
def opened(
    folder: Path, endpoint: str | None = None, timeout: float | None = None, progress: Progress = no_progress
) -> Iterator[Collection]:
    """For any number of questions. With an endpoint, a publication in the folder only lends its base and fields."""
    if not endpoint:
        with Publication(folder) as publication, LocalData(publication, progress) as data:
            yield data.collection(timeout)
        return
    from bibgraph.sparql.endpoint import Endpoint

    base, tables = None, load_tables()
    with suppress(InputError), Publication(folder) as publication:
        base, tables = publication.base, publication.tables()
    with closing(Endpoint(endpoint, base, timeout)) as server:
        yield Collection(server.ask, tables, base, is_remote=True)


class LocalData:
    """A publication's data files as one graph."""

    def __init__(self, publication: Publication, progress: Progress, *, home: Path | None = None) -> None:
        self._publication = publication
        self._prefixes = publication.tables().prefixes
        self._store = partial(query_store, publication, progress, home=home)
        self._worker = Worker(fork=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._worker.close()

    def collection(self, timeout: float | None = None) -> Collection:
        publication, ask = self._publication, partial(self.run, timeout=timeout)
        declared = [f"ASK {{ ?work <{own.property}> ?value }}" for own in publication.tables().own_fields.values()]
        look_up = partial(self._run, declared, timeout=timeout)
        works = publication.report.get("works", 0)
        return Collection(ask, publication.tables(), publication.base, works, look_up=look_up)

    def run(self, text: str, timeout: float | None = None) -> Answer:
        """The time limit does not count the loading of the store."""
        return self._run([text], text, timeout)

    def _run(self, store_for: Sequence[str], text: str, timeout: float | None) -> Answer:
        refuse_remote(text)
        store = self._store(store_for)
        try:
            with kept(store):
                return self._call(store, text, timeout)
        except DamagedStore:
            discard(store)
            with kept(store := self._store(store_for)):
                return self._call(store, text, timeout)

    def _call(self, store: Path, text: str, timeout: float | None) -> Answer:
        if not self._worker.is_alive():
            self._worker = Worker()
        try:
            self._worker.call(partial(evaluate, store, "ASK {}"))  # so that starting up is not on the query's time
            task = partial(evaluate, store, text, base=self._publication.base, prefixes=self._prefixes)
            return self._worker.call(task, timeout)
        except TimeoutError:
            raise QueryTimeout(f"the query was stopped at its time limit of {timeout:g} s") from None
        except WorkerDied:
            raise QueryError("the query's process died: the query needs too much memory, or nests too deeply") from None
