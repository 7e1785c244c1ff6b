"""Putting a stored query to a collection: its parameters are looked up, and it is narrowed and run."""

from collections.abc import Mapping

import msgspec

from bibgraph.config.tables import Tables
from bibgraph.sparql.binding import Parameter, bind, iri_for, refuse_unknown
from bibgraph.sparql.collection import Collection, among_iris, in_full
from bibgraph.sparql.evaluate import Answer
from bibgraph.sparql.markers import narrowed, with_lookups
from bibgraph.sparql.narrowing import Narrowing, narrowing_of, narrowing_parameters
from bibgraph.sparql.stored import Query
from bibgraph.sparql.subjects import subject_of

# So that `institution-works -p institution=KTH` needs no `ror`.
_OTHER_NAMES = {"ror": "institution", "orcid": "person", "doi": "work"}
_MOST_LOOKED_UP = 5000  # works; for more, scanning the store is faster


def parameters_taken(query: Query, tables: Tables) -> tuple[Parameter, ...]:
    """The query's own parameters, and then those that narrow it."""
    own = {parameter.name for parameter in query.parameters}
    narrowing = narrowing_parameters(tables) if query.narrows else ()
    return (*query.parameters, *(parameter for parameter in narrowing if parameter.name not in own))


def answer(collection: Collection, query: Query, values: Mapping[str, str]) -> Answer:
    own, others = _parted(query, values, collection.tables)
    subjects = {
        parameter.name: subject
        for parameter in query.parameters
        if (value := own.get(parameter.name) or parameter.default)
        and (subject := subject_of(collection, parameter, value))
    }
    looked_up = {name: subject.iris for name, subject in subjects.items()}
    text = bind(query.name, query.text, query.parameters, own, looked_up)
    narrowing = narrowing_of(collection, others)
    found = collection.ask(_narrowed(collection, text, narrowing) if narrowing else text)
    notes = [*(note for subject in subjects.values() for note in subject.notes), *narrowing.notes]
    has_no_works = narrowing and not collection.is_remote and not narrowing.works(collection)
    if has_no_works or ((own or narrowing) and _is_empty(found)):
        notes.append(_why_empty(collection, query, own, looked_up, bool(narrowing.things)))
    return found._replace(notes=tuple(notes))


def _parted(query: Query, values: Mapping[str, str], tables: Tables) -> tuple[dict[str, str], dict[str, str]]:
    """The values of the query's own parameters, and of those that narrow it."""
    given = dict(values)
    names = {parameter.name for parameter in query.parameters}
    for parameter in query.parameters:
        other = _OTHER_NAMES.get(parameter.name, "")
        if parameter.required and other and other in given and other not in names and not given.get(parameter.name):
            given[parameter.name] = given.pop(other)
    refuse_unknown(f"{query.name} has", given, [parameter.name for parameter in parameters_taken(query, tables)])
    own = {name: value for name, value in given.items() if name in names and value}
    return own, {name: value for name, value in given.items() if name not in names}


def _narrowed(collection: Collection, text: str, narrowing: Narrowing) -> str:
    if collection.is_remote:  # Virtuoso takes only a few thousand VALUES
        pattern = in_full(narrowing.pattern)
        return narrowed(text, lambda name: _for_variable(pattern, name))
    works = narrowing.works(collection)
    return narrowed(with_lookups(text) if len(works) <= _MOST_LOOKED_UP else text, lambda name: among_iris(name, works))


def _for_variable(pattern: str, name: str) -> str:
    return pattern if name == "work" else f"{{ SELECT (?work AS ?{name}) WHERE {pattern} }}"


def _is_empty(found: Answer) -> bool:
    if found.is_graph or len(found.content) > 4096:
        return not found.content
    return msgspec.json.decode(found.content).get("results", {}).get("bindings") == []


def _why_empty(
    collection: Collection,
    query: Query,
    own: Mapping[str, str],
    looked_up: Mapping[str, tuple[str, ...]],
    has_things: bool,
) -> str:
    about = [parameter.name for parameter in query.parameters if parameter.type == "iri" and parameter.name in own]
    for name in about:
        iri = looked_up[name][0] if name in looked_up else iri_for(name, own[name])
        if not collection.has(f"{{ <{iri}> ?p ?o }} UNION {{ ?s ?p <{iri}> }} UNION {{ ?s <{iri}> ?o }}"):
            return f"{iri} is not in this collection"
    if about or has_things:
        return "what was asked about is in this collection, but nothing matches the question"
    return "nothing in this collection matches the question"
