"""The query store: a publication's data files in Oxigraph, kept in the cache."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

import pyoxigraph

from bibgraph.publication.cache import derived, slot_of
from bibgraph.publication.folder import Publication
from bibgraph.publication.layout import FORMAT
from bibgraph.sparql.details import may_match_details
from bibgraph.system.progress import Progress


def query_store(
    publication: Publication, progress: Progress, queries: Iterable[str] | None = None, *, home: Path | None = None
) -> Path:
    """A store that can answer these queries, or any. `home` is where the publication will be, if it is being staged.

    Once a query has needed the details, the store keeps them.
    """
    whole, lean = (f"store{FORMAT}.{pyoxigraph.__version__}.{has_details}" for has_details in (1, 0))
    is_whole = (
        queries is None
        or any(slot_of(home or publication.folder).glob(f"{whole}-*"))
        or any(map(may_match_details, queries))
    )
    if publication.report["format"] < FORMAT:
        from bibgraph.link.earlier_formats import summarised  # slow to import

        publication = summarised(publication)
    return derived(publication, whole if is_whole else lean, partial(_make, is_whole), progress, home=home)


def _make(is_whole: bool, publication: Publication, folder: Path, progress: Progress) -> None:
    from bibgraph.sparql.loading import make_store  # slow to import, and most questions find the store made

    make_store(is_whole, publication, folder, progress)
