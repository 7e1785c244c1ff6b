"""Whether two records that share an identifier are plainly two works, or surely one."""

import re
from difflib import SequenceMatcher

from bibgraph.model.identity import first_contributor
from bibgraph.model.name_matching import family_name, names_agree, script_of
from bibgraph.model.text import fold
from bibgraph.model.venue_names import venue_fit
from bibgraph.model.work import Contributor, Work

_SHARED_WORDS = 0.8
_RESPELT = 0.7  # Müller and Mueller, or Tchaikovsky and Chaikovskii
_SHORTEST_RESPELT = 5  # Wang is not Yang
# Each can have the title of a paper that it holds, supports or is reviewed in.
_NO_PAPERS = ("book", "reference-book", "proceedings", "journal-issue", "dataset", "database", "software")
_ABOUT_ANOTHER = frozenset(("correction", "corrigendum", "erratum", "reply", "response", "comment", "data", "review"))
_NUMBER = re.compile(r"[1-9][0-9]*")
_SMALL_WORDS = {
    "en": "the of and for with from",
    "de": "der die das und im von zur zum fur mit bei eine ein uber",
    "nl": "het een van voor bij",
    "fr": "le les des du et dans sur pour une au aux chez de la",
    "es, it, pt": "el los las del y para por una di della dei nel da do dos em na um uma de la",
    "da, no, sv": "och og av af til till pa",
}
_SUBTITLE = re.compile(r"[:?.] | [-–—] ")


def plainly_differ(one: Work, other: Work) -> bool:
    """Whether the titles differ by more than a translation, and something else shows two works as well."""
    if not one.title or not other.title or fold(one.title) == fold(other.title):
        return False
    years_differ = bool(one.year and other.year and abs(one.year - other.year) > 1)
    pages, volumes = _numbers_agree(_first_page(one), _first_page(other)), _numbers_agree(one.volume, other.volume)
    first, other_first = first_contributor(one), first_contributor(other)
    if _in_other_languages(one, other):
        return years_differ and pages is False
    if not _titles_differ(one, other):
        # Part I and Part II, or a title and the same with one word more.
        return pages is False and (years_differ or volumes is False or _have_other_page_ranges(one, other))
    if first and other_first and _people_differ(first, other_first):
        return True
    if pages and volumes is not False:
        return False
    if years_differ or pages is False or volumes is False:
        return True
    languages, other_languages = _languages(one.title), _languages(other.title)
    if (languages | other_languages) - {"en"} and languages.isdisjoint(other_languages):
        return False
    stems, other_stems = _stems(one.title), _stems(other.title)
    if min(len(stems), len(other_stems)) >= 2 and stems.isdisjoint(other_stems):
        return True
    return venue_fit(_venue_name(one), _venue_name(other)) == "different"


def _numbers_agree(one: str | None, other: str | None) -> bool | None:
    """None unless both give a number."""
    own, theirs = (_NUMBER.findall(text or "")[:1] for text in (one, other))
    return own == theirs if own and theirs else None


def _first_page(work: Work) -> str | None:
    """Page 1 says nothing, since a manuscript or an article that is only online begins there."""
    return work.pages.first if work.pages and work.pages.first != "1" else None


def _have_other_page_ranges(one: Work, other: Work) -> bool:
    return bool(one.pages and other.pages and _numbers_agree(one.pages.last, other.pages.last) is False)


def _venue_name(work: Work) -> str:
    return work.venue.titles[0] if work.venue and work.venue.titles and work.venue.kind == "journal" else ""


def _stems(title: str) -> set[str]:
    return {word[:4] for word in fold(title).split() if len(word) > 3}


def _languages(title: str) -> set[str]:
    """The languages that a title may be in, by its small words. Accents alone show only that it is not English."""
    words = set(fold(title).split())
    found = {language for language, small in _SMALL_WORDS.items() if not words.isdisjoint(small.split())}
    return found or ({"other"} if any(letter.isalpha() and not letter.isascii() for letter in title) else set())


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
