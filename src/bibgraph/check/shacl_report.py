"""Findings as a SHACL validation report, in Turtle."""

from pyoxigraph import Literal

from bibgraph.check.findings import Finding
from bibgraph.model.identity import key_hash
from bibgraph.rdf.namespaces import SH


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
