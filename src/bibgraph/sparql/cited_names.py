"""A person's name as citations write it: `Piwowar HA`, `Piwowar, H. A.` or `H. Piwowar`."""

from typing import NamedTuple

from bibgraph.config.tables import built_in_tables
from bibgraph.model.names import is_initials, named
from bibgraph.model.text import fold


class CitedName(NamedTuple):
    family: str
    initials: str  # folded, with nothing between them


def cited_name(text: str) -> CitedName | None:
    """None unless the text is a family name with initials."""
    capitalised = " ".join(word.upper() if len(word.strip(".,")) == 1 else word for word in text.split())
    person = named("author", capitalised, built_in_tables().name_words)
    if person and person.family and person.given and all(map(is_initials, person.given.split())):
        return CitedName(person.family, _initials(person.given))
    return None


def fits(cited: CitedName, name: str) -> bool:
    """Whether a citation could shorten `name` so. Either may lack the later initials."""
    family = fold(cited.family)
    if family not in fold(name) or not (person := named("author", name, built_in_tables().name_words)):
        return False
    initials = _initials(person.given or "")
    is_family = f" {fold(person.family or '')}".endswith(f" {family}")
    return is_family and bool(initials) and (initials.startswith(cited.initials) or cited.initials.startswith(initials))


def _initials(given: str) -> str:
    words = (
        fold(word).replace(" ", "") if is_initials(word) else fold(word)[:1] for word in given.replace("-", " ").split()
    )
    return "".join(words)
