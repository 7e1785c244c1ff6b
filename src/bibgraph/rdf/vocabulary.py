"""mapping/properties.toml, compiled for writing."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from bibgraph.config.tables import Tables
from bibgraph.errors import InputError, suggestion
from bibgraph.model.urls import web_iri
from bibgraph.rdf.writer import NEXT_TRIPLE, Form

_PREFIXED_NAME = re.compile(r"([A-Za-z][A-Za-z0-9_-]*):([A-Za-z0-9_](?:[A-Za-z0-9_.-]*[A-Za-z0-9_-])?)")
_NOT_NODES = ("prefixes", "only", "individuals", "relations")
_WORK_NODES = ("work", "grant-record")


class Vocabulary:
    def __init__(self, tables: Tables) -> None:
        self.prefixes = tables.prefixes
        for name, namespace in self.prefixes.items():
            if name == "w" or not _PREFIXED_NAME.fullmatch(f"{name}:x") or web_iri(namespace) != namespace:
                raise InputError(
                    f"mapping properties.toml: [prefixes]: {name} needs a plain name other than w, and a web address"
                )
        self._only = self._table(tables, "only")
        nodes = {name: self._table(tables, name) for name in tables.names("properties") if name not in _NOT_NODES}
        self.forms = {name: self._form(name, table, ()) for name, table in nodes.items() if name not in _WORK_NODES}
        self.individuals = tables.table("properties", "individuals", dict[str, str])
        self._check("properties.toml: [individuals]", self.individuals.values())
        shortcuts = self._table(tables, "relations")
        self.works: dict[str, Form] = {}
        for name, kind in tables.kinds.items():
            self._check(f"types.toml: {name}", kind.classes)
            if kind.node not in _WORK_NODES:
                raise InputError(f"mapping types.toml: {name}: node is either work or grant-record")
            table = {
                **nodes[kind.node],
                **({f"relation {k}": v for k, v in shortcuts.items()} if kind.node == "work" else {}),
            }
            every_field = {*nodes["work"], *(f"relation {relation}" for relation in shortcuts)}
            self.works[name] = self._form(kind.node, table, kind.classes, every_field)

    def expanded(self, name: str) -> str:
        prefix, _, local = name.partition(":")
        return self.prefixes[prefix] + local

    def _table(self, tables: Tables, name: str) -> dict[str, tuple[str, ...]]:
        table = {
            field: _names(name, field, value)
            for field, value in tables.table("properties", name, dict[str, Any]).items()
        }
        for field, names in table.items():
            self._check(f"properties.toml: [{name}] {field}", names)
        return table

    def _check(self, where: str, names: Iterable[str]) -> None:
        for name in names:
            match = _PREFIXED_NAME.fullmatch(name)
            if not match:
                raise InputError(f"mapping {where}: {name} is not a prefixed name such as schema:name")
            if match[1] not in self.prefixes:
                raise InputError(
                    f"mapping {where}: {match[1]} is not in [prefixes]{suggestion(match[1], self.prefixes)}"
                )

    def _form(
        self, name: str, table: Mapping[str, tuple[str, ...]], own_classes: tuple[str, ...], asked: Iterable[str] = ()
    ) -> Form:
        classes = tuple(
            dict.fromkeys((*table["classes"][:1], *own_classes[:1], *table["classes"][1:], *own_classes[1:]))
        )
        if not classes:
            raise InputError(f"mapping properties.toml: [{name}] needs at least one class")
        leads, unfit = {}, set()
        for field in {*table, *asked} - {"classes"}:
            fitting = [
                p
                for p in table.get(field, ())
                if not (own_classes and p in self._only) or set(self._only[p]) & set(classes)
            ]
            leads[field] = (*(f" ;{NEXT_TRIPLE}{name} " for name in fitting), "")
            if not fitting and table.get(field, True):
                unfit.add(field)
        return Form(classes, " a " + ", ".join(classes), leads, frozenset(unfit))


def _names(table: str, field: str, value: Any) -> tuple[str, ...]:
    names = [value] if isinstance(value, str) else value
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise InputError(f'mapping properties.toml: [{table}] {field} must be a list such as ["schema:name"]')
    return tuple(dict.fromkeys(names))


@lru_cache(maxsize=4)
def vocabulary_of(tables: Tables) -> Vocabulary:
    return Vocabulary(tables)
