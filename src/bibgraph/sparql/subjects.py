"""A query's own parameters that say whom or what it is about. Each takes a name or an address as well as an id."""

import re
from typing import NamedTuple

from pyoxigraph import Literal

from bibgraph.errors import QueryError, shortened, suggestion
from bibgraph.model import identifiers
from bibgraph.model.text import fold
from bibgraph.rdf import iris
from bibgraph.sparql.binding import Parameter, full_iri
from bibgraph.sparql.collection import Collection, among_iris
from bibgraph.sparql.names import checked_iri, find
from bibgraph.sparql.things import INSTITUTION, KINDS, PERSON, AskedThing, ThingKind, thing_of
from bibgraph.sparql.typed_ids import is_id

_KINDS = KINDS | {"ror": INSTITUTION, "orcid": PERSON}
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
    name, value = parameter.name, value.strip()
    if parameter.type != "iri":
        return None
    if name == "doi":
        return _work(collection, value)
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
    advice = suggestion(value, fields) or f"; it has {', '.join(fields) or 'none'}"
    raise QueryError(f"this publication has no field of its own called {shortened(value)}{advice}")
