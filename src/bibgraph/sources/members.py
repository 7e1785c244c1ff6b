"""Declared fields from the members of an API's record, by the lines that tags.toml has for its format."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from bibgraph.config.tables import Tables
from bibgraph.errors import InputError, suggestion
from bibgraph.model.fields import MEMBERS, Field
from bibgraph.model.work import Work
from bibgraph.sources.declared import declared_values
from bibgraph.sources.reading import Reading

FORMATS = ("crossref", "datacite", "openalex", "metacan")


def with_members(work: Work, record: dict[str, Any], format: str, reading: Reading) -> Work:
    for field, paths in _paths(reading.tables, format).items():
        texts = [text for path in paths for text in _texts(record, path.split("."))]
        work = replace(work, values=work.values + declared_values(field, paths[0], texts, reading))
        reading.unmapped -= {name for name in reading.unmapped if any(f"{name}.".startswith(f"{p}.") for p in paths)}
    return work


@lru_cache(maxsize=32)
def _paths(tables: Tables, format: str) -> dict[Field, list[str]]:
    known = {name: field for name, field in tables.fields.items() if name not in MEMBERS}
    paths: dict[Field, list[str]] = {}
    for path, name in tables.table("tags", format, dict[str, str]).items() if format in FORMATS else ():
        if name not in known:
            advice = suggestion(name, known)
            raise InputError(f"mapping tags.toml: [{format}]: {path} leads to {name}, which fields.toml lacks{advice}")
        paths.setdefault(known[name], []).append(path)
    return paths


def _texts(value: Any, path: list[str]) -> Iterator[str]:
    if isinstance(value, list):
        yield from (text for item in value for text in _texts(item, path))
    elif isinstance(value, dict) and path:
        yield from _texts(value.get(path[0]), path[1:])
    elif isinstance(value, dict) and isinstance(dates := value.get("date-parts"), list):
        yield from ("-".join(map(str, filter(None, parts))) for parts in dates[:1] if isinstance(parts, list))
    elif isinstance(value, str | int | float) and not path:
        yield str(value)
