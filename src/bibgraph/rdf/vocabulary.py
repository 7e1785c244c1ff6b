"""mapping/properties.toml, compiled for writing and for reading, and plain names for its classes."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from bibgraph.config.tables import Tables
from bibgraph.errors import InputError, suggestion
from bibgraph.model.urls import web_iri
from bibgraph.rdf.namespaces import RDF_TYPE
from bibgraph.rdf.turtle import NEXT_TRIPLE, Form

_PREFIXED_NAME = re.compile(r"([A-Za-z][A-Za-z0-9_-]*):([A-Za-z0-9_](?:[A-Za-z0-9_.-]*[A-Za-z0-9_-])?)")
_NOT_NODES = ("prefixes", "only", "individuals", "relations")
_WORK_NODES = ("work", "grant-record")


class Vocabulary:
    def __init__(self, tables: Tables) -> None:
        self.prefixes, self.expanded, self._declared = tables.prefixes, tables.expanded, tables.names("fields")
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
        for field in tables.own_fields:
            self._check_unshared(field, nodes["work"] | shortcuts)

    def _check_unshared(self, field: str, table: Mapping[str, tuple[str, ...]]) -> None:
        """Under one property, the values of two fields could not be told apart."""
        own = {self.expanded(name) for name in table[field][:1]}
        if RDF_TYPE in own:
            raise InputError(
                f"mapping fields.toml: [{field}]: rdf:type carries the kind of work; choose another property"
            )
        for other, names in table.items():
            if other != field and (shared := [name for name in names if self.expanded(name) in own]):
                raise InputError(
                    f"mapping fields.toml: [{field}]: {shared[0]} already carries {other}; choose another property"
                )

    def _table(self, tables: Tables, name: str) -> dict[str, tuple[str, ...]]:
        table = {
            field: _names(name, field, value)
            for field, value in tables.table("properties", name, dict[str, Any]).items()
        }
        for field, names in table.items():
            where = f"fields.toml: [{field}]" if name in _WORK_NODES and field in self._declared else None
            full = [found for found in names if found.startswith("<") and f"<{web_iri(found[1:-1])}>" == found]
            self._check(where or f"properties.toml: [{name}] {field}", (found for found in names if found not in full))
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
        if not classes and name != "match":
            raise InputError(f"mapping properties.toml: [{name}] needs at least one class")
        leads, properties, unfit = {}, {}, set()
        for field in [field for field in dict.fromkeys((*table, *sorted(asked))) if field != "classes"]:
            fitting = [
                p
                for p in table.get(field, ())
                if not (own_classes and p in self._only) or set(self._only[p]) & set(classes)
            ]
            properties[field] = tuple(fitting)
            leads[field] = (*(f" ;{NEXT_TRIPLE}{name} " for name in fitting), "")
            if not fitting and table.get(field, True):
                unfit.add(field)
        return Form(name, classes, " a " + ", ".join(classes), properties, leads, frozenset(unfit))


def _names(table: str, field: str, value: Any) -> tuple[str, ...]:
    names = [value] if isinstance(value, str) else value
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise InputError(f'mapping properties.toml: [{table}] {field} must be a list such as ["schema:name"]')
    return tuple(dict.fromkeys(names))


@lru_cache(maxsize=4)
def vocabulary_of(tables: Tables) -> Vocabulary:
    return Vocabulary(tables)


_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PLAINER = {
    "fabio:AcademicProceedings": "Proceedings",
    "fabio:ComputerProgram": "Software",
    "fabio:DataFile": "Dataset",
    "fabio:ReportDocument": "Report",
    "fabio:SpecificationDocument": "Standard",
    "fabio:SupplementaryInformationFile": "Supplementary material",
    "schema:Chapter": "Book section",
    "schema:CreativeWork": "Other",
    "schema:DefinedTerm": "Topic",
    "schema:DefinedTermSet": "Topic scheme",
    "schema:Organization": "Organisation",
}
_VAGUE = ("fabio:Expression", "fabio:ExpressionCollection")


@lru_cache(maxsize=256)
def plain_name(classes: tuple[str, ...]) -> str:
    """A plain name for the most specific of the classes."""
    telling = (name for family in ("fabio:", "schema:") for name in classes if name.startswith(family))
    name = next((name for name in telling if name not in _VAGUE), "schema:CreativeWork")
    return _PLAINER.get(name) or _WORD_START.sub(" ", name.partition(":")[2]).capitalize()


def schema_class(classes: tuple[str, ...]) -> str:
    """The IRI of the first class that Schema.org has."""
    names = (name.removeprefix("schema:") for name in classes if name.startswith("schema:"))
    return "https://schema.org/" + next(names, "CreativeWork")
