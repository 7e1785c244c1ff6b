"""From a JSON object to a typed record, losing nothing silently.

A format declares the fields that it reads as msgspec structs. Whatever else has a value is either listed in
ignored.toml or counted as not mapped. A value of the wrong type is mended if its meaning is plain, else dropped
with a warning.
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec import inspect

from bibgraph.config.tables import Tables
from bibgraph.sources.reading import Reading

R = TypeVar("R", bound=msgspec.Struct)

_DROPPED = object()


class _Fields(NamedTuple):
    """The fields of one kind of object that are accounted for."""

    path: str
    known: frozenset[str]
    nested: "dict[str, _Fields]"


def typed(record: dict[str, Any], shape: type[R], source: str, reading: Reading) -> R:
    _count_unmapped([record], _fields(shape, source, reading.tables), reading.unmapped)
    try:
        return msgspec.convert(record, shape)
    except msgspec.ValidationError:
        return msgspec.convert(_mended(record, _type_info(shape), "", reading), shape)


def unpacked(value: Any) -> Any:
    """The JSON that a table's cell holds as text. Other text stays, and `typed` warns of it."""
    try:
        return msgspec.json.decode(value) if isinstance(value, str) else value
    except (msgspec.DecodeError, RecursionError):
        return value


def scalar_text(value: Any) -> str | None:
    """A string or number as text. Data frames write 12 as 12.0."""
    if type(value) is float and value.is_integer():
        value = int(value)
    return str(value) if type(value) in (str, int, float) else None


@lru_cache(maxsize=32)
def _type_info(shape: type) -> inspect.Type:
    return inspect.type_info(shape)


@lru_cache(maxsize=32)
def _fields(shape: type, source: str, tables: Tables) -> _Fields:
    ignored = [path.rpartition(".") for path in tables.table("ignored", source, dict[str, str])]

    def of(struct: inspect.StructType, path: str) -> _Fields:
        here = path.removesuffix(".")
        known = {
            name
            for parent, _, name in ignored
            if parent == here or (parent[:1] == "*" and f".{here}".endswith(parent[1:]))
        }
        nested = {}
        for field in struct.fields:
            known.add(field.encode_name)
            inner = _without_none(field.type)
            inner = _without_none(inner.item_type) if isinstance(inner, inspect.VarTupleType) else inner
            if isinstance(inner, inspect.StructType):
                nested[field.encode_name] = of(inner, f"{path}{field.encode_name}.")
        return _Fields(path, frozenset(known), nested)

    top = _type_info(shape)
    assert isinstance(top, inspect.StructType)
    return of(top, "")


def _count_unmapped(items: list[Any], fields: _Fields, unmapped: set[str]) -> None:
    path, known, nested = fields
    for item in items:
        if type(item) is not dict:
            continue
        if not known.issuperset(item):
            unmapped.update(path + name[:100] for name in item.keys() - known if item[name] not in (None, "", [], {}))
        if nested:
            for name, inner in nested.items():
                if value := item.get(name):
                    _count_unmapped(value if type(value) is list else [value], inner, unmapped)


def _without_none(expected: inspect.Type) -> inspect.Type:
    if isinstance(expected, inspect.UnionType):
        return next(option for option in expected.types if not isinstance(option, inspect.NoneType))
    return expected


def _mended(value: Any, expected: inspect.Type, path: str, reading: Reading) -> Any:
    expected = _without_none(expected)
    if value is None:
        return _DROPPED
    if isinstance(expected, inspect.AnyType):
        return value
    if isinstance(expected, inspect.VarTupleType):
        items = (
            _mended(item, expected.item_type, path, reading) for item in (value if isinstance(value, list) else [value])
        )
        # In a date's parts, a gap must not move the month into the place of the year.
        keeps_gaps = isinstance(expected.item_type, inspect.UnionType)
        return [None if item is _DROPPED else item for item in items if keeps_gaps or item is not _DROPPED]
    if isinstance(value, list) and len(value) == 1:
        return _mended(value[0], expected, path, reading)
    if isinstance(value, dict) and isinstance(expected, inspect.StructType | inspect.DictType):
        if isinstance(expected, inspect.StructType):
            types = {field.encode_name: field.type for field in expected.fields}
        else:
            types = dict.fromkeys(value, expected.value_type)
        members = {k: _mended(v, types[k], f"{path}.{k}".lstrip("."), reading) for k, v in value.items() if k in types}
        return {name: member for name, member in members.items() if member is not _DROPPED}
    mended = _scalar(value, expected)
    if mended is _DROPPED and value not in ("", [], {}):
        reading.warn_of_type(path, msgspec.json.encode(value).decode())
    return mended


def _scalar(value: Any, expected: inspect.Type) -> Any:
    if isinstance(expected, inspect.StrType):
        return _DROPPED if (text := scalar_text(value)) is None else text
    target = {inspect.IntType: int, inspect.FloatType: float, inspect.BoolType: bool}.get(type(expected))
    try:
        mended = (
            msgspec.convert(value.strip() if isinstance(value, str) else value, target, strict=False)
            if target
            else _DROPPED
        )
    except msgspec.ValidationError:
        return _DROPPED
    return _DROPPED if isinstance(mended, float) and not math.isfinite(mended) else mended
