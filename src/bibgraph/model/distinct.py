"""Whether two records that share an identifier are plainly two works, or surely one."""

import re
from difflib import SequenceMatcher

from bibgraph.model.identity import first_contributor
from bibgraph.model.name_matching import family_name, names_agree, script_of
from bibgraph.model.text import fold
from bibgraph.model.work import Contributor, Work

_SHARED_WORDS = 0.8
_RESPELT = 0.7  # Müller and Mueller, or Tchaikovsky and Chaikovskii
_SHORTEST_RESPELT = 5  # Wang is not Yang
# Each can have the title of a paper that it holds, supports or is reviewed in.
_NO_PAPERS = ("book", "reference-book", "proceedings", "journal-issue", "dataset", "database", "software")
_ABOUT_ANOTHER = frozenset(("correction", "corrigendum", "erratum", "reply", "response", "comment", "data", "review"))
_SUBTITLE = re.compile(r"[:?.] | [-–—] ")


def is_comparable(work: Work) -> bool:
    first = first_contributor(work)
    return bool(work.title and first and first.name)


def plainly_differ(one: Work, other: Work) -> bool:
    """Whether both the titles and the first authors differ, by more than a translation or transliteration."""
    first, other_first = first_contributor(one), first_contributor(other)
    return bool(first and other_first and _people_differ(first, other_first)) and _titles_differ(one, other)


def surely_alike(one: Work, other: Work) -> bool:
    """Whether kinds and titles agree, but for a subtitle or a word. A translated title needs the same first author."""
    if one.kind and other.kind and (one.kind in _NO_PAPERS) != (other.kind in _NO_PAPERS):
        return False
    if not one.title or not other.title:
        return True
    if _in_other_languages(one, other):
        first, other_first = first_contributor(one), first_contributor(other)
        if first and other_first and not _people_differ(first, other_first):
            return True
    return _has_title_of(one, other) or _has_title_of(other, one)


def _has_title_of(one: Work, other: Work) -> bool:
    """Whether a whole title of one is the other's, with or without the other's subtitle."""
    forms = [*_whole_titles(other), _SUBTITLE.split(other.title or "")[0]]
    pairs = ((fold(title), fold(form)) for title in _whole_titles(one) for form in forms)
    return any(a.replace(" ", "") == b.replace(" ", "") or _nearly(set(a.split()), set(b.split())) for a, b in pairs)


def _whole_titles(work: Work) -> list[str]:
    return [f"{work.title} {work.subtitle or ''}", *work.other_titles[:5]]


def _nearly(one: set[str], other: set[str]) -> bool:
    return _ABOUT_ANOTHER.isdisjoint(one ^ other) and len(one & other) >= _SHARED_WORDS * max(len(one), len(other))


def _in_other_languages(one: Work, other: Work) -> bool:
    if one.language and other.language and one.language.split("-")[0] != other.language.split("-")[0]:
        return True
    return script_of(one.title or "") != script_of(other.title or "")


def _titles_differ(one: Work, other: Work) -> bool:
    if not one.title or not other.title or _in_other_languages(one, other):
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
    if script_of(one.name) != script_of(other.name) or names_agree(one.name, other.name, one.family, other.family):
        return False
    # Chinese, Japanese and Korean names are written with or without a space, and in either order.
    if sorted(fold(one.name).replace(" ", "")) == sorted(fold(other.name).replace(" ", "")):
        return False
    families = family_name(one), family_name(other)
    return min(map(len, families)) < _SHORTEST_RESPELT or SequenceMatcher(None, *families).ratio() < _RESPELT
