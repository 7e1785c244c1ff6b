"""What is derived from a publication: kept in the user's cache folder, and disposable.

Each publication has a slot there, named after its path. A folder in it is named after the checksums of the data
files, so it can never be taken for one that was made from other data.
"""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import platformdirs

from bibgraph.errors import InputError, OutputError
from bibgraph.model.identity import key_hash
from bibgraph.publication.folder import Publication
from bibgraph.system.progress import Progress
from bibgraph.system.switch import Busy, locked

_READY = "ready.json"
_ABOUT = "publication.json"

Make = Callable[[Publication, Path, Progress], None]


def cache_folder() -> Path:
    return Path(os.environ.get("BIBGRAPH_CACHE") or platformdirs.user_cache_dir("bibgraph")).absolute() / "publications"


def slot_of(path: Path) -> Path:
    return cache_folder() / key_hash(os.fsencode(path.resolve()).hex())


def memory_of(path: Path) -> Path:
    """A folder for what the last run learnt while it wrote to this path. It goes when the path does."""
    slot = slot_of(path)
    slot.mkdir(parents=True, exist_ok=True)
    if not (slot / _ABOUT).exists():
        (slot / _ABOUT).write_text(json.dumps({"path": str(path.resolve())}))
    return slot


def derived(publication: Publication, kind: str, make: Make, progress: Progress, *, home: Path | None = None) -> Path:
    """A folder that `make` fills from the publication: once, and again if the data changes or it is damaged."""
    home = (home or publication.folder).resolve()
    slot = slot_of(home)
    stamp, about = publication.stamp(), _read_json(slot / _ABOUT)
    content = about.get("content") if about.get("stamp") == stamp else publication.version()
    folder = slot / f"{kind}-{content}"
    if about.get("stamp") == stamp and _is_whole(folder):
        return folder
    try:
        slot.mkdir(parents=True, exist_ok=True)
        with locked(slot, patience=float("inf")):
            (slot / _ABOUT).write_text(json.dumps({"path": str(home), "stamp": stamp, "content": content}))
            if not _is_whole(folder):
                shutil.rmtree(folder, ignore_errors=True)
                _clear(slot, kind, last_made(folder))
                _make(publication, folder, make, progress)
                _clear(slot, kind, folder)
                if publication.stamp() != stamp and publication.version() != content:
                    discard(folder)
                    raise InputError(f"{publication.folder} was edited while it was being loaded; try again")
    except (OSError, RuntimeError) as error:
        raise OutputError(
            f"{slot}: cannot write to the cache: {error}; BIBGRAPH_CACHE names another folder for it"
        ) from None
    return folder


def discard(folder: Path) -> None:
    """Have a damaged folder made again, and with it those of the same data, since they share the copy of the blocks."""
    for ready in folder.parent.glob(f"*-{folder.name.rpartition('-')[2]}/{_READY}"):
        ready.unlink(missing_ok=True)


@contextmanager
def kept(folder: Path) -> Iterator[None]:
    """Keep a derived folder through a rebuild. The next rebuild after this ends removes it."""
    with ExitStack() as held:
        # If it is being removed just now, its reader finds it damaged and has it made again.
        with suppress(Busy, FileNotFoundError):
            held.enter_context(locked(folder, shared=True))
        yield


def last_made(folder: Path) -> Path | None:
    """For a `make`: the folder of the same kind that was made from an earlier publication. It must not be changed."""
    kind = folder.name.rpartition("-")[0] + "-"
    return next((old for old in reversed(whole_folders(folder.parent)) if old.name.startswith(kind)), None)


def whole_folders(slot: Path) -> list[Path]:
    """The derived folders that are as they were made, with the newest last."""
    return sorted(filter(_is_whole, slot.iterdir()), key=lambda folder: folder.stat().st_mtime_ns)


def empty(folder: Path) -> None:
    """For a `make` that begins again."""
    shutil.rmtree(folder)
    folder.mkdir()


def _make(publication: Publication, folder: Path, make: Make, progress: Progress) -> None:
    try:
        folder.mkdir()
        make(publication, folder, progress)
        (folder / _READY).write_text(json.dumps(_listing(folder)))
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def _listing(folder: Path) -> dict[str, list[int]]:
    files = (path for path in folder.iterdir() if path.name != _READY and not path.name.startswith("LOG"))
    return {path.name: [(state := path.stat()).st_size, state.st_mtime_ns] for path in files}


def _is_whole(folder: Path) -> bool:
    ready = _read_json(folder / _READY)
    try:
        return bool(ready) and ready == _listing(folder)
    except FileNotFoundError:
        return False


def _clear(slot: Path, kind: str, spared: Path | None) -> None:
    """Remove the other folders of this kind that are not kept, and the slots of publications that are gone."""
    for old in slot.iterdir():
        if old.is_dir() and old != spared and old.name.startswith(kind.rstrip("0123456789.")):
            with suppress(Busy), locked(old, patience=0):
                shutil.rmtree(old)
    clear_gone(slot)


def clear_gone(slot: Path) -> None:
    """Remove the other slots whose publications are gone."""
    for other in slot.parent.iterdir():
        path = _read_json(other / _ABOUT).get("path")
        if other != slot and path and not os.path.exists(str(path)):
            with suppress(Busy, OSError), locked(other, patience=0):
                shutil.rmtree(other)


def _read_json(path: Path) -> dict[str, object]:
    try:
        found = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}
