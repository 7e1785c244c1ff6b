"""Findings as problems, worded for a person."""

from collections.abc import Mapping

from pyoxigraph import RdfFormat, parse

from bibgraph.check.findings import Finding
from bibgraph.model.problem import Place, Problem, problem_at


def as_problem(
    finding: Finding, place: Place, work: str, own_prefix: str | None, prefixes: Mapping[str, str]
) -> Problem:
    """`own_prefix` is what the IRIs of the work's parts begin with, so that a part is named in short."""
    focus, path = plain(finding.focus), plain(finding.path)
    part = focus.removeprefix(own_prefix) if own_prefix and focus.startswith(own_prefix) else ""
    path = next((f"{name}:{path[len(iri) :]}" for name, iri in prefixes.items() if path.startswith(iri)), path)
    field = " ".join(filter(None, ("" if part == "id" else part, path)))
    kind = finding.shape.replace("#", "/").rpartition("/")[2]
    return problem_at(
        place, finding.severity, kind, finding.message, work=work, field=field, value=plain(finding.value)
    )


def plain(term: str) -> str:
    """An N-Triples term without its syntax."""
    if term.startswith('"'):
        return str(next(parse(f"<a:a> <a:a> {term} .", RdfFormat.N_TRIPLES, lenient=True)).object.value)
    return term[1:-1] if term.startswith("<") else term
