"""The last pass: moved.ttl, the one file that depends on the publication that is replaced."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from bibgraph.addresses.history import HiddenAddresses, next_moves
from bibgraph.addresses.past import Follower, Past
from bibgraph.corrections.row import Correction
from bibgraph.pipeline.files import NewFiles
from bibgraph.pipeline.index import Index
from bibgraph.publication.folder import Publication
from bibgraph.publication.layout import MOVED
from bibgraph.rdf.moves import moved_file
from bibgraph.system.progress import Progress
from bibgraph.system.scratch import scratch_database


@contextmanager
def following(past: Past, index: Index, corrections: Sequence[Correction], scratch: Path) -> Iterator[Follower]:
    with closing(scratch_database(scratch / "followed")) as database:
        yield Follower(past, index, database)


def write_moves(past: Past, hiding: Sequence[Correction], files: NewFiles, scratch: Path, progress: Progress) -> None:
    """`files` must be a publication already, with its report."""
    with closing(scratch_database(scratch / "comparison")) as database, Publication(files.folder) as new:
        files.write(MOVED, moved_file(next_moves(past, new, HiddenAddresses(hiding), database, progress), new.base))
