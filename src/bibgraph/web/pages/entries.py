"""The entries that a list's download is made of, as `export` writes them. static/download.js joins them."""

import re
from collections.abc import Callable

import msgspec

from bibgraph.bibliography.export import entry_of, frame_of
from bibgraph.bibliography.item import item_of
from bibgraph.catalogue.explore.layout import FOLDER, WORKS_PER_FILE, packed
from bibgraph.catalogue.lookup import Catalogue
from bibgraph.config.tables import built_in_tables
from bibgraph.web.pages.work.cite import BIBTEX, CSL_JSON, RIS

FORMATS = {"csv": "CSV", "bibtex": "BibTeX", "ris": "RIS", "csl": "CSL-JSON"}

_SAVED_AS = {
    "csv": ("works.csv", "text/csv"),
    "bibtex": ("works.bib", BIBTEX),
    "ris": ("works.ris", RIS),
    "csl": ("works.json", CSL_JSON),
}
_FRAMES = f"{FOLDER}formats.bin"
_ENTRIES = re.compile(re.escape(FOLDER) + r"entries-(0|[1-9][0-9]{0,8})\.bin")


def entry_paths(catalogue: Catalogue) -> list[str]:
    return [_FRAMES, *(f"{FOLDER}entries-{number}.bin" for number in catalogue.slot_files(WORKS_PER_FILE))]


def work_entries(page: str, catalogue: Catalogue) -> bytes:
    """As JSON. A work's formats stand together, so that what they share compresses to almost nothing."""
    item = item_of(catalogue.work(page), catalogue, built_in_tables())
    return msgspec.json.encode({format: entry_of(item, format) for format in FORMATS})


def entry_file(
    path: str, catalogue: Catalogue, entries: Callable[[str, Catalogue], bytes] = work_entries
) -> bytes | None:
    if path == _FRAMES:
        frames = {
            format: {"name": name, "type": type, **frame_of(format, catalogue)._asdict()}
            for format, (name, type) in _SAVED_AS.items()
        }
        return packed(frames)
    found = _ENTRIES.fullmatch(path)
    if not found or not (pages := catalogue.slots(int(found[1]) * WORKS_PER_FILE, WORKS_PER_FILE)):
        return None
    return packed({slot: msgspec.Raw(entries(page, catalogue)) for slot, page in pages})
