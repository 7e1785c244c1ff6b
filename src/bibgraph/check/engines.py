"""The SHACL engines behind one function. pySHACL is the authority; a native engine does the bulk."""

from bibgraph.check.findings import Finding
from bibgraph.check.native_engine import compiled, installed_package, native_findings
from bibgraph.check.pyshacl_engine import pyshacl_findings
from bibgraph.check.shapes import Shapes
from bibgraph.errors import InputError, shortened

NATIVE = "native"
PYSHACL = "pyshacl"


def choose_engine(wanted: str, shapes: Shapes) -> tuple[str, str | None]:
    """The engine for `auto` or `pyshacl`, and a notice if the slow one is used unasked."""
    if wanted not in ("auto", PYSHACL):
        raise InputError(f"the engine is auto or pyshacl, not {wanted}")
    if wanted == PYSHACL:
        return PYSHACL, None
    if not (package := installed_package()):
        return PYSHACL, slow_notice("the native SHACL engine is not installed")
    if feature := shapes.needs_pyshacl:
        return NATIVE, f"a shape uses {feature}, so pySHACL checks the house rules, which is much slower"
    try:
        compiled(package, shapes.ntriples)
    except ValueError as error:
        cause = shortened(" ".join(str(error).split()), 100)
        return PYSHACL, slow_notice(f"the native SHACL engine cannot use a shape ({cause})")
    return NATIVE, None


def slow_notice(cause: str) -> str:
    return f"{cause}, so pySHACL checks everything, which is much slower"


def missed_notice(missed: Finding) -> str:
    return slow_notice(f"the native SHACL engine missed a finding of {missed.shape}")


def check(turtle: str, shapes: Shapes, engine: str) -> list[Finding]:
    """The findings in a fixed order. NATIVE leaves house rules that it is not trusted with to pySHACL."""
    if engine == PYSHACL:
        findings = pyshacl_findings(turtle, shapes)
    elif shapes.needs_pyshacl:
        built_in, house_rules = shapes.split()
        findings = pyshacl_findings(turtle, house_rules)
        findings += native_findings(turtle, built_in) if built_in.targets else []
    else:
        findings = native_findings(turtle, shapes)
    return sorted(set(findings))


def missed_by_native(turtle: str, shapes: Shapes) -> list[Finding]:
    """What pySHACL finds and the native engine does not. The engines can spell a value differently."""
    native = {(f.focus, f.shape, f.component, f.severity) for f in check(turtle, shapes, NATIVE)}
    return [f for f in check(turtle, shapes, PYSHACL) if (f.focus, f.shape, f.component, f.severity) not in native]
