"""Names in Dublin Core, which has no place for a role, life dates or a laboratory's parents but the name's text."""

import re
from collections.abc import Sequence

from bibgraph.model import names
from bibgraph.sources.flat import roles
from bibgraph.sources.flat.deep import DeepRecord, without_life_dates

_LAST_PART = re.compile(r"(.+?)(?:,? ?[(\[]([^()\[\]]{2,50})[)\]]|, ([^,()]{2,50}))\.?")
# HAL: Sample Laboratory (SL) ; Sample University - CNRS
_WITH_PARENTS = re.compile(r"([^;]+\( ?[A-Z][^();]{1,40}\)) ; .+")
_LONGEST = 1000
# These follow a name in lower case, as a role does.
_NO_ROLES = re.compile(
    r"baron|bishop|comte|conde|conte|count|doctor|earl|freiherr|junior|marqu|pere|père|prin[cz]|prof|pseud|saint|senior"
    r"|filho|sobrinho|active|approx|vicomte|viscount|chevalier|sieur|seigneur"
)


def put_name(record: DeepRecord, term: str, label: str, text: str) -> None:
    name, relators = _name_and_relators(record, text)
    field = record.field_of(term) or ""
    if field == "contributors" and (laboratory := _laboratory(record, name)):
        roles.put_name(record, label, field, roles.body(laboratory.replace("( ", "(").replace(" )", ")")))
        if laboratory != name:
            record.unused(label)
    elif (stated := roles.field_of_relators(record, relators, field)) == field:
        record.put(label, name, term)
    elif stated:
        record.put_as(stated, label, name)
    else:
        record.unused(label)


def authors_among(record: DeepRecord, contributors: Sequence[str], *, has_others: bool) -> list[bool]:
    """For a record with no creator, as older DSpace gives. A body is the author only if no person is named."""
    parsed = [_name_and_relators(record, text) for text in contributors]
    bodies = [
        bool(_laboratory(record, name)) or names.is_organization(name.partition(";")[0], record.words)
        for name, _ in parsed
    ]
    has_person = has_others or not all(bodies)
    return [not (relators or (is_body and has_person)) for (_, relators), is_body in zip(parsed, bodies, strict=True)]


def _laboratory(record: DeepRecord, text: str) -> str | None:
    match = _WITH_PARENTS.fullmatch(text[:_LONGEST])
    if match and (names.is_organization(match[1], record.words) or "," not in match[1]):
        return match[1]
    return None


def _name_and_relators(record: DeepRecord, text: str) -> tuple[str, list[str]]:
    """As `Tester, Ada, 1950- (Thesis advisor)` or `Tester, Ada, editor, translator.`"""
    relators = []
    while len(text) < _LONGEST and ";" not in text and (match := _LAST_PART.fullmatch(text)):
        before, word = match[1], match[2] or match[3]
        # In `Tester, Ed` and `Tester, Ada (Ed)` it is a given name. After life dates it is none.
        is_name = word.isupper() or (word.istitle() and len(word) < 5 and not word.endswith("."))
        is_after_dates = without_life_dates(before) != before and word.islower() and not re.search("[0-9]", word)
        if not is_after_dates and (is_name or not _is_role(record, before, word)):
            break
        text = before
        relators.append(word)
    return without_life_dates(text), relators


def _is_role(record: DeepRecord, name: str, word: str) -> bool:
    """A known word, or any in lower case after a whole name, as in `Tester, Ada, wood-engraver.`"""
    if roles.relator(record, word):
        return True
    is_word = word.islower() and re.match(r"[^\W\d_]{5}", word) and not _NO_ROLES.match(word)
    is_whole = name.count(",") >= 1 and not names.is_organization(name, record.words)
    return bool(is_word) and is_whole and word.split()[-1] not in record.words.particles
