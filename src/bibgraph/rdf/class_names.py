"""What to call a kind of node, in a reader's words."""

import re
from functools import lru_cache

_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PLAINER = {
    "fabio:AcademicProceedings": "Proceedings",
    "fabio:ComputerProgram": "Software",
    "fabio:DataFile": "Dataset",
    "fabio:ReportDocument": "Report",
    "fabio:SpecificationDocument": "Standard",
    "fabio:SupplementaryInformationFile": "Supplementary material",
    "schema:Chapter": "Book section",
    "schema:CreativeWork": "Other",
    "schema:DefinedTerm": "Topic",
    "schema:DefinedTermSet": "Topic scheme",
    "schema:Organization": "Organisation",
}
_VAGUE = ("fabio:Expression", "fabio:ExpressionCollection")


@lru_cache(maxsize=256)
def plain_name(classes: tuple[str, ...]) -> str:
    """A plain name for the most specific of the classes."""
    telling = (name for family in ("fabio:", "schema:") for name in classes if name.startswith(family))
    name = next((name for name in telling if name not in _VAGUE), "schema:CreativeWork")
    return _PLAINER.get(name) or _WORD_START.sub(" ", name.partition(":")[2]).capitalize()


def schema_class(classes: tuple[str, ...]) -> str:
    """The IRI of the first class that Schema.org has."""
    names = (name.removeprefix("schema:") for name in classes if name.startswith("schema:"))
    return "https://schema.org/" + next(names, "CreativeWork")
