"""Putting a stored query to a collection: its parameters are looked up, and it is narrowed and run."""

from collections.abc import Mapping, Sequence
from functools import partial

import msgspec

from bibgraph.config.tables import Tables
from bibgraph.sparql.binding import Parameter, bind, iri_for, refuse_unknown
from bibgraph.sparql.cited_names import cited_name
from bibgraph.sparql.collection import Collection, in_full
from bibgraph.sparql.evaluate import Answer
from bibgraph.sparql.mistakes import hints
from bibgraph.sparql.narrowing import Narrowing, narrowing_of, narrowing_parameters
from bibgraph.sparql.remarks import own_family, why_no_rows
from bibgraph.sparql.rewriting import narrowed, refuse_idle_marker, with_scans, with_sort_keys
from bibgraph.sparql.stored import Query
from bibgraph.sparql.subjects import subject_of
from bibgraph.sparql.things import FUNDER

# So that `institution-works -p institution=KTH` needs no `ror`.
_OTHER_NAMES = {"ror": "institution", "orcid": "person", "doi": "work"}


def parameters_taken(query: Query, tables: Tables) -> tuple[Parameter, ...]:
    """The query's own parameters, and then those that narrow it."""
    own = {parameter.name for parameter in query.parameters}
    narrowing = narrowing_parameters(tables) if query.narrows else ()
    return (*query.parameters, *(parameter for parameter in narrowing if parameter.name not in own))


def answer(collection: Collection, query: Query, values: Mapping[str, str]) -> Answer:
    if query.narrows:
        refuse_idle_marker(query.name, query.text)
    own, others = _own_and_narrowing(query, values, collection.tables)
    subjects = {
        parameter.name: subject
        for parameter in query.parameters
        if (value := own.get(parameter.name) or parameter.default)
        and (subject := subject_of(collection, parameter, value))
    }
    looked_up = {name: subject.iris for name, subject in subjects.items()}
    text = bind(query.name, query.text, query.parameters, own, {name: s.terms for name, s in subjects.items()})
    narrowing = narrowing_of(collection, others)
    works = narrowing.few_works(collection) if narrowing else None
    if query.narrows and not collection.is_remote:
        text = with_sort_keys(with_scans(text) if works is None and not subjects else text)
    found = collection.ask(narrowed(text, partial(_among, collection, narrowing, works)) if narrowing else text)
    if query.name == "name-works" and is_empty(found) and (cited := cited_name(own.get("name", ""))):
        # The query takes initials only after a comma.
        inverted = f"{cited.family}, {cited.initials.upper()}"
        if "," not in own["name"] and not is_empty(again := answer(collection, query, {**values, "name": inverted})):
            return again
    notes = [*(note for subject in subjects.values() for note in subject.notes), *narrowing.notes]
    about = next((subject.thing for subject in subjects.values() if subject.thing), None)
    if about and about.kind is FUNDER:
        notes += narrowing.funded_by_units(collection, about)
    if about and query.name in ("institution-partners", "partner-countries"):
        notes += own_family(collection, about)
    if works == [] or ((own or narrowing) and is_empty(found)):
        cause = why_no_rows(collection, query.name, own, about) if works != [] else None
        notes.append(cause or _why_empty(collection, query, own, looked_up, bool(narrowing.things)))
    return found._replace(notes=(*hints(query.text, collection.tables.prefixes), *notes))


def _own_and_narrowing(
    query: Query, values: Mapping[str, str], tables: Tables
) -> tuple[dict[str, str], dict[str, str]]:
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


def _among(collection: Collection, narrowing: Narrowing, works: Sequence[str] | None, variable: str) -> str:
    if works is not None:
        return collection.among_works(variable, works)
    pattern = in_full(narrowing.pattern)
    return pattern if variable == "work" else f"{{ SELECT (?work AS ?{variable}) WHERE {pattern} }}"


def is_empty(found: Answer) -> bool:
    if found.is_graph or len(found.content) > 4096:
        return not found.content
    return bool(msgspec.json.decode(found.content).get("results", {}).get("bindings") == [])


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
