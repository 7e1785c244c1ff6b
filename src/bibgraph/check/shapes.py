"""The built-in shapes and a user's own, as one shapes graph."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pyoxigraph import NamedNode, Triple

from bibgraph.check.rdf_files import rdf_files, read_triples
from bibgraph.config.built_in import data_folder
from bibgraph.errors import InputError, QueryError, suggestion
from bibgraph.rdf.namespaces import RDF_TYPE
from bibgraph.sparql.tokens import refuse_remote

SH = "http://www.w3.org/ns/shacl#"
BUILT_IN = "https://w3id.org/bibgraph/shapes#"

_TARGETS = ("targetClass", "targetNode", "targetSubjectsOf", "targetObjectsOf", "target")
_CLASS_TYPES = ("http://www.w3.org/2000/01/rdf-schema#Class", "http://www.w3.org/2002/07/owl#Class")
_BEYOND_CORE = frozenset({"sparql", "target", "rule", "parameter", "expression", "entailment", "select", "ask"})
# Rust's regular expressions have no look-around and no back-references.
_PYTHON_ONLY_PATTERN = re.compile(r"\(\?<?[=!]|\\[1-9Z]")


@dataclass(frozen=True, eq=False)
class Shapes:
    ntriples: str
    targets: dict[str, list[tuple[str, str]]]
    """For each shape that has targets: the kind of each, as targetClass, and its term."""
    parents: dict[str, str]
    """For each blank shape, the node that refers to it."""
    needs_pyshacl: str | None
    """A feature of these shapes that the native engine is not trusted with."""

    def name(self, shape: str) -> str:
        """The IRI of a shape, or of the nearest named shape that holds it."""
        for _ in self.parents:
            if shape not in self.parents:
                break
            shape = self.parents[shape]
        return shape.strip("<>")


def load_shapes(own: Sequence[Path] = ()) -> Shapes:
    built_in = _read(rdf_files(data_folder("shapes")), "b")
    added = []
    for number, file in enumerate(file for path in own for file in rdf_files(path)):
        triples = _read([file], f"u{number}x")
        _check_terms(file, triples)
        added += triples
    triples = built_in + added
    parents = {str(t.object): str(t.subject) for t in triples if str(t.object).startswith("_:")}
    shapes = Shapes("".join(f"{triple} .\n" for triple in triples), _targets(triples), parents, _beyond_core(added))
    if own and not any(str(triple.predicate).startswith(f"<{SH}") for triple in added):
        raise InputError(f"{own[0]}: there are no SHACL shapes here; check the sh: prefix, which is {SH}")
    return shapes


def _read(files: Iterable[Path], label: str) -> list[Triple]:
    return [triple for number, file in enumerate(files) for triple in read_triples(file, f"{label}{number}")]


def _targets(triples: Iterable[Triple]) -> dict[str, list[tuple[str, str]]]:
    targets = defaultdict(list)
    declared, classes, off = set(), set(), set()
    for subject, predicate, value in triples:
        if (kind := predicate.value.removeprefix(SH)) in _TARGETS:
            targets[str(subject)].append((kind, str(value)))
        elif kind == "deactivated" and value.value == "true":
            off.add(str(subject))
        elif predicate.value == RDF_TYPE and value.value in (SH + "NodeShape", SH + "PropertyShape"):
            declared.add(str(subject))
        elif predicate.value == RDF_TYPE and value.value in _CLASS_TYPES:
            classes.add(str(subject))
    for shape in declared & classes:
        targets[shape].append(("targetClass", shape))
    return {shape: targets[shape] for shape in sorted(targets.keys() - off)}


def _check_terms(file: Path, triples: Iterable[Triple]) -> None:
    """Validators pass over a misspelt term, which turns a rule off without a word."""
    from rdflib.namespace import SH as VOCABULARY

    known = {str(term).removeprefix(SH) for term in dir(VOCABULARY)}
    for _, predicate, value in triples:
        for term in (predicate, value):
            if (
                isinstance(term, NamedNode)
                and term.value.startswith(SH)
                and (name := term.value[len(SH) :]) not in {"", *known}
            ):
                raise InputError(f"{file}: sh:{name} is not a SHACL term{suggestion(name, known)}")
        if predicate.value in (SH + "js", SH + "jsFunctionName"):
            raise InputError(f"{file}: shapes in JavaScript are not run; write the rule in SHACL or SPARQL")
        if predicate.value in (SH + "select", SH + "ask", SH + "construct"):
            try:
                refuse_remote(value.value)
            except QueryError as error:
                raise InputError(f"{file}: {error}") from None


def _beyond_core(triples: Iterable[Triple]) -> str | None:
    for _, predicate, value in triples:
        name = predicate.value.removeprefix(SH)
        if name in _BEYOND_CORE:
            return f"sh:{name}"
        if name == "pattern" and _PYTHON_ONLY_PATTERN.search(value.value):
            return "a look-around or back-reference in sh:pattern"
    return None
