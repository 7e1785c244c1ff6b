"""Findings as problems for a person, and as a SHACL report for a program."""

from collections.abc import Mapping

from pyoxigraph import Literal, RdfFormat, parse

from bibgraph.check.findings import Finding
from bibgraph.model.identity import key_hash
from bibgraph.model.problem import Place, Problem, problem_at
from bibgraph.rdf.namespaces import SH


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


def report_start(address: str, conforms: bool) -> str:
    """As SHACL defines it, a graph conforms only if there is no result at all, not even a warning."""
    return (
        f"@base <{address}> .\n@prefix sh: <{SH}> .\n\n<#report> a sh:ValidationReport "
        f";\n    sh:conforms {str(conforms).lower()} .\n"
    )


def report_result(finding: Finding) -> str:
    subject = f"<#result-{key_hash(*finding)}>"
    values = {
        "resultSeverity": f"sh:{finding.severity.title()}",
        "focusNode": finding.focus,
        "resultPath": finding.path,
        "value": finding.value,
        "sourceShape": f"<{finding.shape}>" if not finding.shape.startswith("_:") else "",
        "sourceConstraintComponent": f"sh:{finding.component}ConstraintComponent",
        "resultMessage": str(Literal(finding.message)),
    }
    properties = "".join(f" ;\n    sh:{name} {value}" for name, value in values.items() if value)
    return f"\n<#report> sh:result {subject} .\n{subject} a sh:ValidationResult{properties} .\n"
