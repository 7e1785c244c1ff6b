"""fields.toml: checking each declaration, and entering it in the other tables."""

import re
from typing import Any, get_args

from bibgraph.errors import InputError, shortened, suggestion
from bibgraph.model.fields import FieldKind
from bibgraph.model.text import fold, plain_text
from bibgraph.model.urls import web_iri
from bibgraph.model.work import Work

Files = dict[str, dict[str, Any]]

_KEYS = ("label", "property", "kind", "many")
_NAME = re.compile(r"[a-z][a-z0-9]*(?:[_-][a-z0-9]+)*")
_LONGEST_NAME = 40
# Besides the fields of a work: the parameters of queries and of the site's filters, and the fields of corrections.
_RESERVED = frozenset(
    {"type", "date", "from", "until", "person", "open", "license", "orcid", "affiliation", "name", "award", "classes"}
    | {"open-access", "q", "sort", "lacks", "format", "field"}
)


def declare(files: Files, declarations: dict[str, Any], where: str, *, is_own: bool) -> None:
    """Add the fields to `files`, each with its properties and, for a term, its scheme."""
    for name, declared in declarations.items():
        try:
            if is_own:
                _check_name(name, files)
            field = _checked(name, declared)
            properties = _properties(declared.get("property"))
            if any(
                fold(other["label"]) == fold(field["label"]) for key, other in files["fields"].items() if key != name
            ):
                raise InputError(f"another field has the label {field['label']}; give each its own")
        except InputError as error:
            raise InputError(f"{where}: [{shortened(name)}]: {error}") from None
        files["fields"][name] = field | ({"is_own": True} if is_own else {})
        files["properties"]["work"][name] = properties
        if is_own:
            files["properties"]["grant-record"][name] = properties
        if field["kind"] == "term":
            files["sources"]["schemes"][name] = {"name": field["label"]}


def _check_name(name: str, files: Files) -> None:
    if not _NAME.fullmatch(name) or len(name) > _LONGEST_NAME:
        raise InputError(
            f"a field's name is up to {_LONGEST_NAME} small letters, digits, - and _, as in [peer-reviewed]; "
            "put other wording in its label"
        )
    # A library's declaration replaces a built-in one, so a field that a later release adds breaks nothing.
    taken = {*files["properties"]["work"], *files["properties"]["grant-record"]} - files["fields"].keys()
    taken |= {*Work.__struct_fields__, "degree", *files["sources"]["schemes"], *_RESERVED}
    if name in taken or name.replace("-", "_") in taken:
        raise InputError(f"bibgraph has a field of this name; choose another, such as local-{name}, and keep the label")
    if twin := next((key for key in files["fields"] if key != name and fold(key) == fold(name)), None):
        raise InputError(f"this name is too like [{twin}]; choose another")


def _checked(name: str, declared: object) -> dict[str, Any]:
    if not isinstance(declared, dict):
        raise InputError("each field is a table: a line such as [department], and then its label, property and kind")
    for key in sorted(declared.keys() - set(_KEYS)):
        raise InputError(f"{shortened(key)} is not a key{suggestion(key, _KEYS) or '; they are ' + ', '.join(_KEYS)}")
    label, kind, many = (
        declared.get("label", name.capitalize()),
        declared.get("kind", "text"),
        declared.get("many", False),
    )
    if not isinstance(label, str) or not plain_text(label):
        raise InputError('the label is text in quotes, such as "Department"')
    if kind not in get_args(FieldKind):
        raise InputError(f"the kind is one of {', '.join(get_args(FieldKind))}, not {shortened(str(kind))}")
    if not isinstance(many, bool):
        raise InputError("many is true or false, without quotes")
    if many and kind == "boolean":
        raise InputError("a boolean cannot have many values")
    return {"label": plain_text(label), "kind": kind, **({"many": True} if many else {})}


def _properties(given: object) -> list[str]:
    """As properties.toml spells them. The vocabulary checks a prefixed name, once all prefixes are known."""
    names = [given] if isinstance(given, str) else given
    if not names or not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise InputError('it needs a property, such as property = "https://data.example.edu/terms#department"')
    for name in names:
        if "//" in name and web_iri(name) != name:
            raise InputError(f"the property {shortened(name)} is not a plain web address")
    return [f"<{name}>" if "//" in name else name for name in names]
