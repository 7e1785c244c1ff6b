"""Putting a stored query to a collection: its parameters are looked up, and it is narrowed and run."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import msgspec
from pyoxigraph import Literal

from bibgraph.config.tables import Tables
from bibgraph.errors import QueryError, choices_for, shortened
from bibgraph.model import identifiers
from bibgraph.model.facets import NEED_HOME
from bibgraph.model.text import fold
from bibgraph.rdf import iris
from bibgraph.sparql.binding import Parameter, bind, full_iri, iri_for, refuse_unknown
from bibgraph.sparql.collection import Collection, among_iris, in_full
from bibgraph.sparql.evaluate import Answer
from bibgraph.sparql.mistakes import hints
from bibgraph.sparql.names import checked_iri, cited_name, find, near_authors
from bibgraph.sparql.narrowing import (
    Condition,
    Narrowing,
    facet_named,
    is_none_stated,
    narrowing_of,
    narrowing_parameters,
    note_on_own_unit,
    require_home,
)
from bibgraph.sparql.results import table_of
from bibgraph.sparql.rewriting import narrowed, refuse_idle_marker, with_minus, with_scans
from bibgraph.sparql.stored import Query
from bibgraph.sparql.things import FUNDER, INSTITUTION, KINDS, PERSON, AskedThing, ThingKind, is_id, thing_of

# So that `institution-works -p institution=KTH` needs no `ror`.
_OTHER_NAMES = {"ror": "institution", "orcid": "person", "doi": "work"}


def parameters_taken(query: Query, tables: Tables) -> tuple[Parameter, ...]:
    """The query's own parameters, and then those that narrow it."""
    own = {parameter.name for parameter in query.parameters}
    narrowing = narrowing_parameters(tables) if query.narrows else ()
    return (*query.parameters, *(parameter for parameter in narrowing if parameter.name not in own))


def answer(collection: Collection, query: Query, values: Mapping[str, str], only: Sequence[Condition] = ()) -> Answer:
    """`only` narrows the query further than its parameters do."""
    if query.narrows:
        refuse_idle_marker(query.name, query.text)
    if collection.is_remote and query.narrows:
        _require_summaries(collection)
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
    narrowing = replace(narrowing, conditions=(*narrowing.conditions, *only))
    works = narrowing.few_works(collection) if narrowing else None
    among = partial(_among, collection, narrowing, works)
    if query.narrows and not collection.is_remote:
        is_about_one = any(name not in ("rows", "columns", "field") for name in subjects)
        text = with_scans(text) if works is None and not is_about_one else text
    to_run = text
    if narrowing:
        to_run = with_minus(text, partial(narrowing.left_out, collection))
        to_run = narrowed(to_run, among, works is None and not collection.is_remote)
    found = collection.ask(to_run)
    if query.name == "name-works" and is_empty(found) and (cited := cited_name(own.get("name", ""))):
        # The query takes initials only after a comma.
        inverted = {**values, "name": f"{cited.family}, {cited.initials.upper()}"}
        if "," not in own["name"] and not is_empty(again := answer(collection, query, inverted, only)):
            return again
    notes = [*(note for subject in subjects.values() for note in subject.notes), *narrowing.notes]
    about = next((subject.thing for subject in subjects.values() if subject.thing), None)
    if about and about.kind is FUNDER:
        notes += narrowing.funded_by_units(collection, about)
    if about and query.name in ("institution-partners", "partner-countries"):
        notes += own_family(collection, about)
    if about and query.name == "institution-works":
        notes += note_on_own_unit(collection, about)
    if query.name == "overview":
        notes += _note_on_references(found)
    if query.name in ("by-unit", "by-staff", "unit-collaboration") and not collection.has("?unit bg:unitId ?id"):
        notes.append("this publication was built without --staff, --units or --home")
    elif works == [] or ((own or narrowing) and is_empty(found)):
        cause = why_no_rows(collection, query.name, own, about) if works != [] else None
        notes.append(cause or _why_empty(collection, query, own, looked_up, bool(narrowing.things)))
    # The list of works may be too long for an editor, so this has the pattern that finds them.
    sparql = narrowed(text, partial(_among, collection, narrowing, None), scan=False) if narrowing else text
    return found._replace(notes=(*hints(query.text, collection.tables.prefixes), *notes), sparql=sparql)


def _note_on_references(overview: Answer) -> Iterator[str]:
    counts = {row.get("measure"): row.get("count") for row in table_of(overview).rows}
    entries, links = counts.get("references"), counts.get("citation links")
    if isinstance(entries, int) and isinstance(links, int) and entries < links:
        yield (
            "references counts the entries of reference lists; "
            "a source that gives only the ids of cited works, as OpenAlex does, adds to citation links alone"
        )


def _require_summaries(collection: Collection) -> None:
    if not collection.has("?work bg:workType ?type") and collection.has("?work a bg:Publication"):
        raise QueryError(
            "this server's works have no summaries, which the query needs; load links.ttl too, "
            "and if the publication is from an earlier release, build it again first"
        )


def _own_and_narrowing(
    query: Query, values: Mapping[str, str], tables: Tables
) -> tuple[dict[str, str], dict[str, str]]:
    """The values of the query's own parameters, and of those that narrow it."""
    given = {name: value.strip() for name, value in values.items()}
    names = {parameter.name for parameter in query.parameters}
    for parameter in query.parameters:
        other = _OTHER_NAMES.get(parameter.name, "")
        if parameter.required and other and other in given and other not in names and not given.get(parameter.name):
            given[parameter.name] = given.pop(other)
    refuse_unknown(f"{query.name} has", given, [parameter.name for parameter in parameters_taken(query, tables)])
    if query.name == "works" and is_none_stated(given.get("year", "")):
        names.discard("year")  # its own parameter takes only a number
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


_KINDS = {name: kind for name, kind in KINDS.items() if name not in NEED_HOME} | {"ror": INSTITUTION, "orcid": PERSON}
_WORK_PAGE = re.compile(r"(?:^|/)(work/[^/]+/[^/#?]+)")


class QuerySubject(NamedTuple):
    iris: tuple[str, ...]  # several for an institution or funder that is only a name on some works
    notes: tuple[str, ...] = ()
    thing: AskedThing | None = None

    @property
    def terms(self) -> list[str]:
        """A summary has an organisation that has no id by its name."""
        names = self.thing.spellings if self.thing else ()
        return [*(f"<{iri}>" for iri in self.iris), *(str(Literal(name)) for name in names)]


def subject_of(collection: Collection, parameter: Parameter, value: str) -> QuerySubject | None:
    """None if the value needs no look-up. `bind` then checks it."""
    name = parameter.name
    if parameter.type != "iri":
        return None
    if name == "doi":
        return _work(collection, value)
    if name in ("rows", "columns") and not full_iri(value):
        require_home(collection, facet := facet_named(collection.tables, value))
        return QuerySubject((facet.property,))
    if name == "field" and not full_iri(value):
        return _field(collection, value)
    return _thing(collection, _KINDS[name], name, value) if name in _KINDS else None


def _thing(collection: Collection, kind: ThingKind, parameter: str, value: str) -> QuerySubject | None:
    if is_id(kind, value):
        iri = checked_iri(collection, kind, parameter, value)
        thing = thing_of(collection, kind, iri)
        # The queries about organisations follow the link from a second id themselves.
        return QuerySubject((str(thing.iri) if kind is PERSON else iri,), thing=thing)
    if full_iri(value):
        return None
    thing, notes = find(collection, kind, " ".join(value.split()))
    if kind is PERSON and not thing.iri:
        raise QueryError(f"person {thing.name} has no id here; the query name-works lists the works under a name")
    return QuerySubject((thing.iri,) if thing.iri else thing.nodes, notes, thing)


def _work(collection: Collection, value: str) -> QuerySubject | None:
    if identifiers.doi(value):
        return None
    addresses = _addresses(value, collection.base)
    if not addresses:
        return None
    given = among_iris("address", addresses)
    for link in ("schema:mainEntityOfPage", "schema:sameAs", "schema:url"):
        works = collection.values("work", f"{given} ?work {link} ?address ; schema:mainEntityOfPage ?page")
        if len(works) > 1:
            raise QueryError(
                f"{shortened(value)} is the address of {len(works)} works; give one: {', '.join(works[:8])}"
            )
        if works:
            return QuerySubject((works[0],))
    return None


def _addresses(value: str, base: str | None) -> list[str]:
    """How the graph may spell an address that was copied from a browser or from a page."""
    if openalex := identifiers.openalex(value):
        return [iris.OPENALEX + openalex]
    rest = re.sub(r"(?i)^https?://", "", value)
    bare = rest.partition("#")[0].removesuffix("index.html").removesuffix("/")
    spellings = [scheme + form for scheme in ("https://", "http://") for form in (rest, bare, bare + "/")]
    if base and (page := _WORK_PAGE.search(value)):  # the site may be served at another address than its base
        spellings.append(f"{base}{page[1]}/")
    return sorted({iri for spelling in spellings if (iri := full_iri(spelling))}) if "/" in value else []


def _field(collection: Collection, value: str) -> QuerySubject:
    fields = collection.own_fields
    for field in fields.values():
        if fold(value) in (fold(field.name), fold(field.label)):
            return QuerySubject((field.property,))
    advice = choices_for(value, fields, "it has")
    raise QueryError(f"this publication has no field of its own called {shortened(value)}{advice}")


_MOST_NAMED = 5
_LEADING_WORDS = 2


def own_family(collection: Collection, institution: AskedThing) -> Iterator[str]:
    """The organisations that institution-partners leaves out, and the siblings that it keeps."""
    if not (iri := institution.iri):
        return
    kin = f"{{ <{iri}> schema:parentOrganization+ ?kin }} UNION {{ <{iri}> <http://purl.org/dc/terms/relation> ?kin }}"
    left_out = collection.values("kin", kin)
    if names := [thing_of(collection, INSTITUTION, other).name for other in left_out]:
        yield f"not counted as partners, being its parents or related to it in ROR: {_listed(names)}"
    siblings = collection.rows(
        f"""SELECT DISTINCT ?kin ?name WHERE {{
            <{iri}> schema:parentOrganization ?parent . ?kin schema:parentOrganization ?parent ; schema:name ?name }}"""
    )
    leading = institution.name.split()[:_LEADING_WORDS]
    others = (row["name"] for row in siblings if row["kin"] not in (iri, *left_out))
    if names := [name for name in others if name.split()[:_LEADING_WORDS] == leading]:
        yield f"counted as partners, though they share its parent and the start of its name: {_listed(names)}"


def why_no_rows(collection: Collection, query: str, values: Mapping[str, str], about: AskedThing | None) -> str | None:
    if query == "name-works" and (near := near_authors(collection, values.get("name", ""))):
        return f"no work that was asked for has an author of this name; the nearest: {'; '.join(near)}"
    if query == "person-citations" and about and collection.has(about.pattern):
        return "this person is in this collection, but no source gives a citation count for these works"
    return None


def _listed(names: list[str]) -> str:
    more = f"; and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return "; ".join(sorted(names)[:_MOST_NAMED]) + more
