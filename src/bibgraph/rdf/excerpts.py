"""Single triples of a publication, for a page's RDF to include about the nodes that it links to."""

from collections.abc import Iterable

from bibgraph.model.work import Contributor
from bibgraph.rdf import iris
from bibgraph.rdf.read_nodes import Thing
from bibgraph.rdf.read_work import PublishedWork
from bibgraph.rdf.turtle import Form, iri, literal
from bibgraph.rdf.vocabulary import Vocabulary


def names(things: Iterable[Thing], vocabulary: Vocabulary) -> str:
    return "".join(
        _triple(thing.iri, vocabulary.forms[thing.form], "name", literal(thing.name))
        for thing in sorted(things, key=lambda thing: thing.iri)
    )


def authorship(published: PublishedWork, contributor: Contributor, vocabulary: Vocabulary) -> str:
    """The triples that lead from a work to one of its people."""
    mention, match = published.iri_of(contributor), published.match_of(contributor)
    form = vocabulary.forms["organization" if contributor.is_organization else "person"]
    role = "contributor" if contributor.role == "editor" and contributor.is_organization else contributor.role
    lines = [
        _triple(published.iri, vocabulary.works[published.work.kind or "other"], role, iri(mention)),
        _triple(mention, form, "name", literal(contributor.name)),
        _triple(mention, form, "same_as", iri(contributor.orcid and iris.ORCID + contributor.orcid)),
    ]
    if match:
        lines.append(resolution(mention, match.targets[0], match.method, vocabulary))
    return "".join(lines)


def resolution(node: str, target: str, method: str | None, vocabulary: Vocabulary) -> str:
    form = vocabulary.forms["match"]
    return _triple(node, form, "resolves_to", iri(target)) + _triple(node, form, "method", literal(method or None))


def sameness(published: PublishedWork, former: str, vocabulary: Vocabulary) -> str:
    return _triple(published.iri, vocabulary.works[published.work.kind or "other"], "same_as", iri(former))


def _triple(subject: str, form: Form, field: str, term: str | None) -> str:
    """One triple, with the field's first property. Empty if there is no value or property."""
    return "".join(f"<{subject}> {name} {term} .\n" for name in form.properties.get(field, ())[:1] if term)
