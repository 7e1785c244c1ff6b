"""Whether two records that share an identifier are plainly two works."""

import unicodedata
from collections import Counter
from difflib import SequenceMatcher

from bibgraph.model.identity import first_contributor
from bibgraph.model.name_matching import family_name, names_agree
from bibgraph.model.text import fold
from bibgraph.model.work import Contributor, Work

_SHARED_WORDS = 0.8
_RESPELT = 0.7  # Müller and Mueller, or Tchaikovsky and Chaikovskii
_SHORTEST_RESPELT = 5  # Wang is not Yang


def is_comparable(work: Work) -> bool:
    first = first_contributor(work)
    return bool(work.title and first and first.name)


def plainly_differ(one: Work, other: Work) -> bool:
    """Whether both the titles and the first authors differ, by more than a translation or transliteration."""
    first, other_first = first_contributor(one), first_contributor(other)
    return bool(first and other_first and _people_differ(first, other_first)) and _titles_differ(one, other)


def _titles_differ(one: Work, other: Work) -> bool:
    if not one.title or not other.title:
        return False
    if one.language and other.language and one.language.split("-")[0] != other.language.split("-")[0]:
        return False
    if _script(one.title) != _script(other.title):
        return False
    return not any(
        _same_title(title, other_title)
        for title in (one.title, *one.other_titles)
        for other_title in (other.title, *other.other_titles)
    )


def _same_title(one: str, other: str) -> bool:
    fewer, more = sorted((set(fold(one).split()), set(fold(other).split())), key=len)
    return fewer <= more or len(fewer & more) >= _SHARED_WORDS * len(more)


def _people_differ(one: Contributor, other: Contributor) -> bool:
    if not one.name or not other.name or (one.orcid and one.orcid == other.orcid):
        return False
    if _script(one.name) != _script(other.name) or names_agree(one.name, other.name, one.family, other.family):
        return False
    # Chinese, Japanese and Korean names are written with or without a space, and in either order.
    if sorted(fold(one.name).replace(" ", "")) == sorted(fold(other.name).replace(" ", "")):
        return False
    families = family_name(one), family_name(other)
    return min(map(len, families)) < _SHORTEST_RESPELT or SequenceMatcher(None, *families).ratio() < _RESPELT


def _script(text: str) -> str:
    """The script of most of the letters, as LATIN, CYRILLIC or CJK."""
    if text.isascii():
        return "LATIN"
    scripts = Counter(unicodedata.name(letter, "").partition(" ")[0] for letter in text[:200] if letter.isalpha())
    commonest = scripts.most_common(1)[0][0] if scripts else "LATIN"
    return "CJK" if commonest in ("HIRAGANA", "KATAKANA") else commonest
