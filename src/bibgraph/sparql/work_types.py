"""The parameter `type`: a FaBiO class as by-type names it, a kind of work, or a source's word for one."""

from collections.abc import Iterator, Sequence
from functools import cache

from bibgraph.config.tables import Tables, load_tables
from bibgraph.errors import QueryError, shortened, suggestion
from bibgraph.model.text import fold
from bibgraph.sparql.collection import Collection

_FABIO = "http://purl.org/spar/fabio/"


def type_patterns(tables: Tables, value: str) -> tuple[str, ...]:
    """A pattern for each ?work of each type. Commas part several."""
    return tuple(_pattern(_classes(tables, name)) for name in value.split(","))


def related_types(collection: Collection, value: str) -> Iterator[str]:
    """A note on the types here that a word seems to cover and does not, as `article` and `journal-article`."""
    kinds, names = _kinds(collection.tables), value.split(",")
    asked = [set(_classes(collection.tables, name)) for name in names]
    for word in map(_key, names):
        related = [
            name
            for name, classes in kinds.items()
            if name.endswith(f"-{word}") and not any(wanted.issubset(classes) for wanted in asked)
        ]
        if here := [name for name in related if collection.has(_pattern(kinds[name]))]:
            yield f"type {word} leaves out {', '.join(here)}; to take them in, give type={','.join([value, *here])}"


def _key(name: str) -> str:
    return fold(name.removeprefix(_FABIO).removeprefix("fabio:")).replace(" ", "")


def _kinds(tables: Tables) -> dict[str, list[str]]:
    """Each kind of work, with the IRIs of its classes."""
    kinds = tables.kinds.items()
    return {name: list(map(tables.expanded, kind.classes)) for name, kind in kinds if kind.node == "work"}


def _classes(tables: Tables, name: str) -> list[str]:
    """The name is tried as a class, then as a kind, then as a source's word."""
    kinds, key = _kinds(tables), _key(name)
    known = {_key(kind): classes for kind, classes in kinds.items()}
    known |= {_key(found): [found] for classes in kinds.values() for found in classes if found.startswith(_FABIO)}
    if classes := known.get(key) or kinds.get(_source_words().get(key, "")):
        return classes
    advice = suggestion(name.strip().lower(), kinds) or "; by-type lists those that occur"
    raise QueryError(f"type must be a type of work, not {shortened(name.strip())}{advice}")


@cache
def _source_words() -> dict[str, str]:
    """The kind for each word, from the built-in tables, since a publication carries none. A sheet's word wins."""
    tables = load_tables()
    sources = sorted(set(tables.names("types")) - {"kinds"}, key=lambda source: (source == "spreadsheet", source))
    return {
        _key(word): kind
        for source in sources
        for word, kind in tables.table("types", source, dict[str, str]).items()
        if kind in tables.kinds and "/" not in word and source != "datacite-relations"
    }


def _pattern(classes: Sequence[str]) -> str:
    pattern = " ".join(f"?work a <{found}> ." for found in classes)
    if _FABIO + "Expression" in classes:  # which every work is
        narrower = f'STRSTARTS(STR(?class), "{_FABIO}") && ?class != <{_FABIO}Expression>'
        pattern += f" FILTER NOT EXISTS {{ ?work a ?class FILTER({narrower}) }}"
    return pattern
