"""Fills a record from a tree, by a table of tags.toml whose keys are paths such as `originInfo/place/placeTerm`."""

from collections.abc import Iterable
from functools import lru_cache
from xml.etree.ElementTree import Element

from bibgraph.config.tables import Tables
from bibgraph.sources.flat.deep import DeepRecord
from bibgraph.sources.flat.record import tags
from bibgraph.sources.formats.xml.tree import text_of

# The attributes that say what an element holds. `identifier[doi]` is tried before `identifier`.
_QUALIFIERS = ("type", "IdType", "EIdType", "IssnType", "access", "point", "unit", "eventType")


def add_by_path(record: DeepRecord, elements: Iterable[Element], above: str = "") -> None:
    """What the table does not lead to is counted at the first step of its path that the table lacks."""
    known, branches = tags(record.reading.tables, record.source), _branches(record.reading.tables, record.source)
    for element in elements:
        qualifier = next(filter(None, map(element.get, _QUALIFIERS)), None)
        plain = above + element.tag
        paths = [f"{plain}[{qualifier[:40]}]", plain] if qualifier else [plain]
        path = next((path for path in paths if path.lower() in known or path.lower() in branches), plain)
        if path.lower() in branches and len(element):
            add_by_path(record, element, path + "/")
        else:
            record.put(path, text_of(element))


@lru_cache(maxsize=8)
def _branches(tables: Tables, source: str) -> frozenset[str]:
    return frozenset(path[:place] for path in tags(tables, source) for place, sign in enumerate(path) if sign == "/")
