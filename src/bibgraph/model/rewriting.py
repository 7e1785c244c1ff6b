"""Taking something private out of every text of a work, wherever it stands."""

import re
from collections.abc import Callable
from typing import Any

import msgspec
from msgspec.structs import replace

from bibgraph.model.work import (
    Award,
    Contributor,
    FieldValue,
    Identifier,
    Licence,
    Link,
    Organization,
    OrganizationProfile,
    Relation,
    Term,
    Work,
)

_IDS = frozenset({"doi", "notice", "id", "records", "orcid", "ror", "role", "kind", "scheme", "field", "type"})
_ADDRESSES = frozenset({"url", "same_as", "in_force"})
_IRI = re.compile(r"(?:https?|ftp|urn|mailto):\S+", re.IGNORECASE)

all_text = msgspec.json.Encoder().encode
"""Every text of a value in one string of bytes, for a quick first search."""


class TextRules(msgspec.Struct, frozen=True):
    text: Callable[[str], str | None]  # what a text becomes; None drops it
    is_private: Callable[[str], bool]  # whether to drop an address or identifier, which is no use in part
    identified: "TextRules | None" = None  # for an organisation that has an id, where they differ
    keeps_names: bool = False  # whether contributors' own names and ids stay as they are


def rewritten(value: Any, rules: TextRules) -> Any:
    """A work or any part of one under the rules, or None if nothing of use is left. DOIs stay."""
    if isinstance(value, str):
        return _address(value, rules) if _IRI.fullmatch(value) else rules.text(value)
    if isinstance(value, tuple):
        return tuple(new for item in value if (new := rewritten(item, rules)) is not None)
    if isinstance(value, Identifier):
        return value if value.scheme not in ("url", "text") or rewritten(value.value, rules) == value.value else None
    if not isinstance(value, msgspec.Struct):
        return value
    if rules.identified and isinstance(value, Organization | OrganizationProfile) and _has_id(value):
        name = rewritten(value.name, rules.identified)
        return replace(rewritten(value, replace(rules, identified=None)), name=name)
    is_kept = rules.keeps_names and isinstance(value, Contributor)
    fields = ("affiliations", "affiliation_texts") if is_kept else value.__struct_fields__
    changes = {}
    for field in fields:
        old = getattr(value, field)
        if old and field not in _IDS and not (field == "target" and isinstance(old, str)):
            new = _address(old, rules) if field in _ADDRESSES and isinstance(old, str) else rewritten(old, rules)
            if new != old:
                changes[field] = new
    return _if_of_use(replace(value, **changes)) if changes else value


def _address(address: str, rules: TextRules) -> str | None:
    return None if rules.is_private(address) else address


def _has_id(organization: Organization | OrganizationProfile) -> bool:
    return bool(organization.ror or getattr(organization, "doi", None))


def _if_of_use(part: Any) -> Any:
    match part:
        case Link(url=None) | Relation(target=None) | Term(label=None) | FieldValue(text=None):
            return None
        case Licence(url=None, name=None) | Award(number=None, title=None, url=None):
            return None
        case Organization(name=None, ror=None, doi=None) | Contributor(name=None, orcid=None):
            return None
        case Work():
            funding = tuple(entry for entry in part.funding if entry.funder or entry.awards)
            return replace(part, funding=funding, values=tuple(dict.fromkeys(part.values)))
    return part
