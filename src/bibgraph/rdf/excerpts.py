"""Single triples of a publication, for a page's RDF to include about the nodes that it links to."""

from collections.abc import Iterable

from bibgraph.model.work import Contributor
from bibgraph.rdf import iris
from bibgraph.rdf.read_nodes import Thing
from bibgraph.rdf.read_work import PublishedWork
from bibgraph.rdf.turtle import NEXT_PROPERTY, Form, iri, literal
from bibgraph.rdf.vocabulary import Vocabulary

_Value = tuple[Form, str, str | None]  # a field of that form, and its term


def names(things: Iterable[Thing], vocabulary: Vocabulary, base: str) -> str:
    return "".join(
        _node(thing.iri.removeprefix(base), (vocabulary.forms[thing.form], "name", literal(thing.name)))
        for thing in sorted(things, key=lambda thing: thing.iri)
    )


def authorship(published: PublishedWork, contributor: Contributor, vocabulary: Vocabulary, base: str) -> str:
    """The triples that lead from a work to one of its people."""
    mention, match = published.iri_of(contributor).removeprefix(base), published.match_of(contributor)
    form = vocabulary.forms["organization" if contributor.is_organization else "person"]
    role = "contributor" if contributor.role == "editor" and contributor.is_organization else contributor.role
    work_form = vocabulary.works[published.work.kind or "other"]
    return _node(published.iri, (work_form, role, iri(mention))) + _node(
        mention,
        (form, "name", literal(contributor.name)),
        (form, "same_as", iri(contributor.orcid and iris.ORCID + contributor.orcid)),
        *(_match(match.targets[0].removeprefix(base), match.method, vocabulary) if match else ()),
    )


def resolution(node: str, target: str, method: str | None, vocabulary: Vocabulary) -> str:
    return _node(node, *_match(target, method, vocabulary))


def sameness(published: PublishedWork, former: str, vocabulary: Vocabulary) -> str:
    return _node(published.iri, (vocabulary.works[published.work.kind or "other"], "same_as", iri(former)))


def _match(target: str, method: str | None, vocabulary: Vocabulary) -> list[_Value]:
    form = vocabulary.forms["match"]
    return [(form, "resolves_to", iri(target)), (form, "method", literal(method or None))]


def _node(subject: str, *values: _Value) -> str:
    """Each value stands under its field's first property. One with no term or no property is left out."""
    lines = [f"{name} {term}" for form, field, term in values if term for name in form.properties.get(field, ())[:1]]
    return f"<{subject}> {NEXT_PROPERTY.join(lines)} .\n" if lines else ""
