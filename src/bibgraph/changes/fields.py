"""A work's block as a person would list it: fields, each with its values as text, in order."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache

from pyoxigraph import Literal, Quad

from bibgraph.config.tables import load_tables
from bibgraph.rdf.namespaces import RDF_TYPE

Fields = dict[str, list[str]]

_NAME = "https://schema.org/name"
# These say again what another field says.
_IMPLIED = ("page", "role", "year", "issued_year", "related")
_UNSPOKEN = ("givenName", "familyName", "position", "key", "assertedBy", "type")
_NAMES = {
    "issued": "date",
    "author": "authors",
    "editor": "editors",
    "reference": "references",
    "grant": "awards",
    "licence": "license",
}


@cache
def _field_names() -> dict[str, str]:
    """For each property of a work, the field of the built-in mapping that writes it."""
    tables, names = load_tables(), {RDF_TYPE: "type"}
    for node in ("work", "grant-record"):
        for field, properties in tables.table("properties", node, dict[str, tuple[str, ...]]).items():
            for prefix, _, local in (name.partition(":") for name in properties):
                names.setdefault(tables.prefixes[prefix] + local, field)
    return names


def fields_of(quads: Sequence[Quad], base: str, shared_name: Callable[[str], str | None]) -> Fields:
    """A part is spelt out and not named by its IRI, which is only a position."""
    about: defaultdict[object, list[Quad]] = defaultdict(list)
    for quad in quads:
        about[quad.subject].append(quad)

    def text(quad: Quad, depth: int) -> str:
        value = str(getattr(quad.object, "value", ""))
        if isinstance(quad.object, Literal):
            return value
        if quad.object not in about or quad.object == quads[0].subject or depth > 2:
            name = shared_name(value)
            return name or value.removeprefix(base) if value.startswith(base) else value
        said = [(local_name(part.predicate.value), part) for part in about[quad.object]]
        names = [text(part, depth + 1) for _, part in said if part.predicate.value == _NAME]
        others = [f"{name} {text(part, depth + 1)}" for name, part in said if name not in ("name", *_UNSPOKEN)]
        return f"{names[0]} ({', '.join(others)})" if names and others else ", ".join(names + others)

    by_property: defaultdict[str, list[str]] = defaultdict(list)
    for quad in about[quads[0].subject] if quads else ():
        by_property[quad.predicate.value].append(
            local_name(text(quad, 0)) if quad.predicate.value == RDF_TYPE else text(quad, 0)
        )
    fields: Fields = {}
    for predicate, values in by_property.items():
        field = _field_names().get(predicate) or local_name(predicate)
        if field not in _IMPLIED:
            fields.setdefault(_NAMES.get(field, field).replace("_", " "), values)
    return fields


def local_name(iri: str) -> str:
    return iri.replace("#", "/").rpartition("/")[2]
