"""The values of the fields that fields.toml declares, from a text or from the members of an API's record."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from bibgraph.config.tables import Tables
from bibgraph.errors import InputError, shortened, suggestion
from bibgraph.model.fields import MEMBERS, Field
from bibgraph.model.text import clean_text, fold
from bibgraph.model.work import FieldValue, Work
from bibgraph.sources import parts
from bibgraph.sources.flat.record import unformatted
from bibgraph.sources.interface import REGISTRIES
from bibgraph.sources.reading import Reading

# Data frames write 12 as 12.0, and spreadsheets group digits.
_INTEGER = re.compile(r"([-+]?)([0-9]{1,18}|[1-9][0-9]{0,2}(?:[,.'’ ][0-9]{3}){1,5})(?:[.,]0{1,2})?")
_URN = re.compile(r"urn:[a-z0-9-]{1,32}:[\w()+,.:=@;$!*'/-]+", re.ASCII | re.IGNORECASE)


def declared_values(
    field: Field, label: str, texts: Iterable[str], reading: Reading, day_first: bool | None = None
) -> tuple[FieldValue, ...]:
    """A text can hold several values, with semicolons, if the field can have many."""
    items = [item.strip() for text in texts for item in (re.split("[;；\n]", text) if field.many else [text])]
    found: dict[str, str] = {}
    for text in filter(None, (_normal(field, label, item, reading, day_first) for item in items if item)):
        found.setdefault(fold(text) if field.kind == "term" else text, text)
    values = list(found.values())
    if not field.many and len(values) > 1:
        message = f"{field.label} takes one value, so only {shortened(values[0])} is published"
        reading.warn("several-values", label, "; ".join(values), f"{message}; or declare it with many = true")
        del values[1:]
    return tuple(FieldValue(field.name, text) for text in values)


def _normal(field: Field, label: str, text: str, reading: Reading, day_first: bool | None) -> str | None:
    if unformatted(field.name, text) is None:
        reading.warn_of_lost_digits(label, text)
        return None
    match field.kind:
        case "date":
            return reading.written_date(label, text, None, day_first)
        case "iri":
            return text if _URN.fullmatch(text) else reading.url(label, text)
        case "integer":
            if number := _INTEGER.fullmatch(text):
                return str(int(number[1] + re.sub("[^0-9]", "", number[2])))
            reading.warn("bad-number", label, text, f"{shortened(text)} is not a whole number; published without it")
        case "boolean":
            flag = parts.yes_or_no(reading, label, text)
            return None if flag is None else str(flag).lower()
        case _:
            return clean_text(text)
    return None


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
    for path, name in tables.table("tags", format, dict[str, str]).items() if format in REGISTRIES else ():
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
