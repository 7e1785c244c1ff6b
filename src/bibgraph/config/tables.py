"""The tables of mapping/, with a user's overrides laid over them."""

import json
from collections.abc import Mapping
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from bibgraph.config.built_in import data_folder
from bibgraph.errors import InputError, suggestion
from bibgraph.model.fields import Field
from bibgraph.model.text import fold

if TYPE_CHECKING:
    from bibgraph.model.names import NameWords

T = TypeVar("T")

_LAST_RANK = 100
_FABIO = "http://purl.org/spar/fabio/"
# What it takes to read a publication: files, each with its tables, or with None for all of them.
_PUBLISHED = {"fields": None, "properties": None, "sources": None, "types": ["kinds"], "values": ["updates"]}


class Kind(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A row of [kinds] in types.toml."""

    classes: tuple[str, ...]
    container: str = "container"
    venue: str | None = None
    node: str = "work"


class Named(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A source or a term scheme in sources.toml."""

    name: str
    url: str | None = None
    description: str | None = None
    rank: int | None = None


class Tables:
    """Read-only. It pickles as its text, and a worker parses each text once."""

    def __init__(self, encoded: bytes) -> None:
        self.encoded = encoded
        self._files: dict[str, dict[str, Any]] = msgspec.json.decode(encoded)
        self._converted: dict[tuple[str, str, object], Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return decoded_tables, (self.encoded,)

    def names(self, file: str) -> list[str]:
        """The names of the tables in a file."""
        return list(self._files[file])

    def table(self, file: str, name: str, shape: type[T]) -> T:
        """Table `[name]` of `file.toml`, checked against a type. A missing table is empty."""
        if (file, name, shape) not in self._converted:
            try:
                self._converted[file, name, shape] = msgspec.convert(self._files.get(file, {}).get(name, {}), shape)
            except msgspec.ValidationError as error:
                raise InputError(f"mapping {file}.toml: [{name}]: {error}") from None
        found: T = self._converted[file, name, shape]
        return found

    @cached_property
    def kinds(self) -> Mapping[str, Kind]:
        return self.table("types", "kinds", dict[str, Kind])

    @cached_property
    def sources(self) -> Mapping[str, Named]:
        return self.table("sources", "sources", dict[str, Named])

    @cached_property
    def schemes(self) -> Mapping[str, Named]:
        return self.table("sources", "schemes", dict[str, Named])

    @cached_property
    def ranks(self) -> Mapping[str, int]:
        return {key: _LAST_RANK if source.rank is None else source.rank for key, source in self.sources.items()}

    @cached_property
    def prefixes(self) -> Mapping[str, str]:
        return self.table("properties", "prefixes", dict[str, str])

    @cached_property
    def name_words(self) -> "NameWords":
        from bibgraph.model.names import NameWords  # slow to import, and a query has no need of it

        return self.table("names", "words", NameWords)

    @cached_property
    def fields(self) -> Mapping[str, Field]:
        """The plain values of a work, built in and the library's own."""
        properties = self.table("properties", "work", dict[str, Any])
        found = {}
        for name, declared in self._files["fields"].items():
            names = [properties[name]] if isinstance(properties[name], str) else properties[name]
            found[name] = Field(name, property=self.expanded(names[0]) if names else "", **declared)
        return found

    @cached_property
    def own_fields(self) -> Mapping[str, Field]:
        return {name: field for name, field in self.fields.items() if field.is_own}

    def expanded(self, name: str) -> str:
        """The full IRI of a class or property as the tables spell it."""
        prefix, _, local = name.partition(":")
        return name[1:-1] if name.startswith("<") else self.prefixes[prefix] + local

    def type_of(self, kind: str) -> str:
        """The IRI of the FaBiO class by which works of this kind are counted."""
        classes = map(self.expanded, self.kinds[kind].classes)
        return next((found for found in classes if found.startswith(_FABIO)), _FABIO + "Expression")

    def with_sources(self, sources: Mapping[str, Named]) -> "Tables":
        """The same tables, with further sources."""
        file = self._files["sources"]
        return decoded_tables(
            msgspec.json.encode(self._files | {"sources": file | {"sources": file["sources"] | sources}})
        )

    def as_published(self) -> bytes:
        """The tables that a publication carries, as JSON with a line for each."""
        files = []
        for file, names in _PUBLISHED.items():
            tables = ((name, self._files[file][name]) for name in names or self._files[file])
            lines = (f"\n  {json.dumps(name)}: {json.dumps(table, ensure_ascii=False)}" for name, table in tables)
            files.append(f'"{file}": {{{",".join(lines)}\n}}')
        return ("{\n" + ",\n".join(files) + "\n}\n").encode()

    def effect(self, update_type: str) -> str:
        """What a notice of this type does to its target: retracts, corrects or updates."""
        found = self.table("values", "updates", dict[str, str]).get(update_type)
        return found if found in ("retracts", "corrects") else "updates"


@lru_cache(maxsize=4)
def decoded_tables(encoded: bytes) -> Tables:
    return Tables(encoded)


@cache
def built_in_tables() -> Tables:
    """For the tables that a publication does not carry, such as citations.toml and names.toml."""
    return load_tables()


def load_tables(overrides: Path | None = None) -> Tables:
    """The built-in tables. Entries in the files of the same names in `overrides` replace or add to them."""
    from bibgraph.config.declarations import declare

    files = msgspec.json.decode(_built_in())
    built_in, files["fields"] = files["fields"], {}
    declare(files, built_in, "mapping fields.toml", is_own=False)
    if overrides is not None:
        own = sorted(overrides.glob("*.toml"))
        if not own:
            raise InputError(f"{overrides}: no .toml files here; --mapping takes a folder of mapping tables")
        for path in own:
            if path.stem not in files:
                raise InputError(f"{path}: not a mapping file{suggestion(path.name, (f'{n}.toml' for n in files))}")
            if path.stem == "fields":
                declare(files, read_toml(path), str(path), is_own=True)
            else:
                _override(files[path.stem], read_toml(path), path)
    return decoded_tables(msgspec.json.encode(files))


@cache
def _built_in() -> bytes:
    """As JSON, so that each caller gets a copy of its own."""
    return msgspec.json.encode({path.stem: read_toml(path) for path in sorted(data_folder("mapping").glob("*.toml"))})


def type_word(name: str) -> str:
    """A kind of work or a FaBiO class, in the form in which what a user typed is compared with it."""
    return fold(name.strip().removeprefix(_FABIO).removeprefix("fabio:")).replace(" ", "")


def read_toml(path: Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{path}: cannot be read as TOML: {error}") from None


def _override(built_in: dict[str, Any], own: dict[str, Any], path: Path) -> None:
    for name, table in own.items():
        if name not in built_in or not isinstance(table, dict):
            raise InputError(f"{path}: [{name}] is not a table of this file{suggestion(name, built_in)}")
        for key, value in table.items():
            # Python decides which fields a node has, so a new one could only be a slip.
            if path.stem == "properties" and "classes" in built_in[name] and key not in built_in[name]:
                raise InputError(f"{path}: [{name}] has no field {key}{suggestion(key, built_in[name])}")
            old = built_in[name].get(key)
            built_in[name][key] = {**old, **value} if isinstance(old, dict) and isinstance(value, dict) else value
