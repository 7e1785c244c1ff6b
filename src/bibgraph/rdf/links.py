"""The nodes of links.ttl. Most are described in works.ttl already, so they get their links here and no class."""

from collections.abc import Sequence

from bibgraph.rdf.turtle import Form, iri, literal, literals, objects
from bibgraph.rdf.vocabulary import Vocabulary


class LinkWriter:
    """Each method gives the Turtle of one node. A subject is a Turtle term, and a target is an IRI."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._forms = vocabulary.forms
        self._work = vocabulary.works["other"]

    def match(self, subject: str, targets: Sequence[str], method: str) -> str:
        form = self._forms["match"]
        found = _properties(form, resolves_to=objects(map(iri, targets)))
        return _node(subject, found and found + _properties(form, method=literal(method)))

    def reference(self, position: int, target: str, method: str) -> str:
        cited = _properties(self._forms["reference"], cited=iri(target))
        return _node(f"w:ref-{position}", cited and cited + _properties(self._forms["match"], method=literal(method)))

    def citation(self, work: str, target: str) -> str:
        return _node(f"<{work}>", _properties(self._work, cites=iri(target)))

    def thing(self, kind: str, address: str, name: str | None) -> str:
        """A node that works.ttl does not have. `kind` is its table in properties.toml."""
        form = self._forms[kind]
        return f"<{address}>{form.head}{_properties(form, name=literal(name))} .\n"

    def name(self, kind: str, address: str, name: str) -> str:
        return _node(f"<{address}>", _properties(self._forms[kind], name=literal(name)))

    def unit(self, address: str, id: str, name: str, parent: str | None) -> str:
        form = self._forms["organization"]
        return _node(
            f"<{address}>", _properties(form, unit_id=literal(id), unit_name=literal(name), unit_of=iri(parent))
        )

    def staff_member(
        self, address: str, *, name: str, same_as: Sequence[str], institution: str, units: Sequence[str]
    ) -> str:
        form = self._forms["identified-person"]
        found = _properties(
            form,
            name=literal(name),
            same_as=objects(map(iri, same_as)),
            staff_of=iri(institution),
            member_of=objects(map(iri, units)),
        )
        return f"<{address}>{form.head}{found} .\n"

    def authorship(self, subject: str, units: Sequence[str]) -> str:
        return _node(subject, _properties(self._forms["match"], in_unit=objects(map(iri, units))))

    def organization(
        self,
        address: str,
        *,
        name: str | None,
        other_names: Sequence[str],
        same_as: Sequence[str],
        country: str | None,
        types: Sequence[str],
        parents: Sequence[str],
        related: Sequence[str],
    ) -> str:
        found = _properties(
            self._forms["organization"],
            name=literal(name),
            other_name=literals(other_names),
            same_as=objects(map(iri, same_as)),
            country=literal(country),
            type=literals(types),
            parent=objects(map(iri, parents)),
            related=objects(map(iri, related)),
        )
        return _node(f"<{address}>", found)


def _properties(form: Form, **values: str | None) -> str:
    return "".join([value.join(form.leads[field]) for field, value in values.items() if value])


def _node(subject: str, properties: str) -> str:
    return f"{subject}{properties.removeprefix(' ;')} .\n" if properties else ""
