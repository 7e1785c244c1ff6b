"""The SHACL engines behind one function. pySHACL is the authority; a native engine does the bulk."""

from bibgraph.check.findings import Finding
from bibgraph.check.native_engine import compiled, installed_package, native_findings
from bibgraph.check.pyshacl_engine import pyshacl_findings
from bibgraph.check.shapes import Shapes
from bibgraph.errors import InputError, shortened

NATIVE = "native"
PYSHACL = "pyshacl"


def choose_engine(wanted: str, shapes: Shapes) -> tuple[str, str | None]:
    """The engine for `auto` or `pyshacl`, and a notice if that is the slow one unasked."""
    if wanted not in ("auto", PYSHACL):
        raise InputError(f"the engine is auto or pyshacl, not {wanted}")
    if wanted == PYSHACL:
        return PYSHACL, None
    if shapes.needs_pyshacl:
        return PYSHACL, slow_notice(f"a shape uses {shapes.needs_pyshacl}")
    if not (package := installed_package()):
        return PYSHACL, slow_notice("the native SHACL engine is not installed")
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
    """The findings in a fixed order."""
    return sorted(set(native_findings(turtle, shapes) if engine == NATIVE else pyshacl_findings(turtle, shapes)))


def missed_by_native(turtle: str, shapes: Shapes) -> list[Finding]:
    """What pySHACL finds and the native engine does not. The engines can spell a value differently."""
    native = {(f.focus, f.shape, f.component, f.severity) for f in check(turtle, shapes, NATIVE)}
    return [f for f in check(turtle, shapes, PYSHACL) if (f.focus, f.shape, f.component, f.severity) not in native]
