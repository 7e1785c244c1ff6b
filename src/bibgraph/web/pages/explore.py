"""The Explore page, what it calls each value, and the files of its downloads. The catalogue makes its index."""

import re
import zlib
from collections import defaultdict
from collections.abc import Mapping

import msgspec

from bibgraph.bibliography.export import entry_of, frame_of
from bibgraph.bibliography.item import item_of
from bibgraph.catalogue.explore_index import FOLDER, WORKS_PER_FILE, packed
from bibgraph.catalogue.lookup import TYPE_PART, Catalogue
from bibgraph.config.tables import built_in_tables
from bibgraph.model.facets import facets_of
from bibgraph.sparql.cross_tables import value_name
from bibgraph.web.pages.page import Page, PageRequest
from bibgraph.web.pages.work_page import BIBTEX, CSL_JSON, RIS

VALUES = f"{FOLDER}values.bin"
FORMATS = {"csv": "CSV", "bibtex": "BibTeX", "ris": "RIS", "csl": "CSL-JSON"}

_SAVED_AS = {
    "csv": ("works.csv", "text/csv"),
    "bibtex": ("works.bib", BIBTEX),
    "ris": ("works.ris", RIS),
    "csl": ("works.json", CSL_JSON),
}
_FRAMES = f"{FOLDER}formats.bin"
_ENTRIES = re.compile(re.escape(FOLDER) + r"entries-(0|[1-9][0-9]{0,8})\.bin")


def explore_page(request: PageRequest) -> Page:
    return Page(request.path, "explore", "Explore", {"formats": FORMATS})


def values_file(catalogue: Catalogue) -> bytes:
    """By facet and then by value: its label, followed by the other words that a stored query takes for it.

    Beside the facets are the words for a part of a type, which have lists of their own in the index.
    """
    values: dict[str, object] = {TYPE_PART: sorted({word for part in catalogue.type_parts.values() for word in part})}
    for name, facet in facets_of(catalogue.tables.own_fields.values()).items():
        if name == "unit":
            entries = filter(None, map(catalogue.entry, catalogue.counts(name)))
            values[name] = {unit.path: ["", *catalogue.thing(unit.iri).every("unit_id")] for unit in entries}
        elif facet.kind == "class":
            values[name] = {label: ["", *words] for label, words in _type_words(catalogue).items()}
        elif facet.kind in ("text", "boolean") and name != "lacks":  # the index has the labels of `lacks`
            known = ("true", "false") if facet.kind == "boolean" else catalogue.counts(name)
            labels = ((value, value_name(facet, value)) for value in known)
            values[name] = {value: [label] for value, label in labels if label != value}
    return packed(values)


def _type_words(catalogue: Catalogue) -> dict[str, list[str]]:
    """By a type's label: its class, and its kind of work. Kinds that share a type are in `Catalogue.type_parts`."""
    kinds, present = defaultdict(list), catalogue.counts("type")
    for name in catalogue.tables.kinds:
        kinds[catalogue.tables.type_of(name)].append(name)
    return {
        label: [iri, iri.rpartition("/")[2], *(names if len(names) == 1 else ())]
        for iri, names in kinds.items()
        if (label := catalogue.class_labels.get(iri, "Other")) in present and label != "Other"
    }


def entry_paths(catalogue: Catalogue) -> list[str]:
    return [_FRAMES, *(f"{FOLDER}entries-{number}.bin" for number in catalogue.slot_files(WORKS_PER_FILE))]


def slots_in(path: str, catalogue: Catalogue) -> list[tuple[int, str, str]]:
    """The works whose entries a file has, as `Catalogue.slots` gives them."""
    found = _ENTRIES.fullmatch(path)
    return catalogue.slots(int(found[1]) * WORKS_PER_FILE, WORKS_PER_FILE) if found else []


def unpacked_entries(content: bytes) -> dict[int, msgspec.Raw]:
    return msgspec.json.decode(zlib.decompress(content), type=dict[int, msgspec.Raw])


def entry_file(path: str, catalogue: Catalogue, known: Mapping[int, msgspec.Raw] = {}) -> bytes | None:
    """`known` are entries that need not be made again, by their slots."""
    if path == _FRAMES:
        frames = {
            format: {"name": name, "type": type, **frame_of(format, catalogue)._asdict()}
            for format, (name, type) in _SAVED_AS.items()
        }
        return packed(frames)
    entries = {slot: known.get(slot) or entries_of(page, catalogue) for slot, page, _ in slots_in(path, catalogue)}
    return packed(entries) if entries else None


def entries_of(page: str, catalogue: Catalogue) -> dict[str, str]:
    """A work's formats stand together, so that what they share compresses to almost nothing."""
    item = item_of(catalogue.work(page), catalogue, built_in_tables())
    return {format: entry_of(item, format) for format in FORMATS}
