"""The query store: a publication's data files, loaded into Oxigraph."""

from pathlib import Path

import pyoxigraph

from bibgraph.publication.cache import derived
from bibgraph.publication.folder import Publication
from bibgraph.system.progress import Progress


def query_store(publication: Publication, progress: Progress, *, home: Path | None = None) -> Path:
    """`home` is where the publication will be, if it is still being staged."""
    return derived(publication, f"store{pyoxigraph.__version__}", _load, progress, home=home)


def _load(publication: Publication, folder: Path, progress: Progress) -> None:
    store, count = pyoxigraph.Store(folder), publication.counter(progress, "Loading the query store")
    for data in publication.data_files():
        with publication.turtle(data, count) as stream:
            store.bulk_load(stream, pyoxigraph.RdfFormat.TURTLE, base_iri=publication.base)
    store.optimize()
    store.flush()
