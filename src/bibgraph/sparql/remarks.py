"""Notes that only one stored query needs: what its answer leaves out, or why it is empty."""

from collections.abc import Iterator, Mapping

from bibgraph.sparql.collection import Collection
from bibgraph.sparql.names import near_authors
from bibgraph.sparql.things import INSTITUTION, AskedThing, thing_of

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
