"""Which of a few works a reference cites, if any, by finding the work's title and other facts in it."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz, process

from bibgraph.link.duplicates.titles import is_heading, notice_words, numbers, without_notes
from bibgraph.link.references.keys import (
    LONGEST,
    Citable,
    dois_in,
    first_number,
    numbers_in,
    parts_of,
    stems_of,
    words_of,
    years_in,
)
from bibgraph.model.name_matching import split_name
from bibgraph.model.venue_names import is_preprint_server, names_venue, venue_fit
from bibgraph.model.work import Reference

TELLING_LETTERS = 25
"""A shorter title may be that of many works."""

_MOST_PARTS = 8  # of one title
# What a form of a title is worth as evidence, where the whole title is worth 1.
_WITHOUT_NOTES = 0.98
_UNPUNCTUATED = 0.94
_PART_OF_TITLE = 0.92
_REORDERED = 0.92


class FoundTitle(NamedTuple):
    score: float  # of 100
    title: str  # the words of the text that were taken for the title
    rest: str  # its other words


def find_title(title: str, text: str) -> FoundTitle:
    parts = parts_of(text)
    spans = [(a, b) for a in range(len(parts)) for b in range(a + 1, min(a + _MOST_PARTS, len(parts)) + 1)]
    runs = ["".join(parts[a:b]).replace(" ", "") for a, b in spans]

    def found_at(number: int, score: float) -> FoundTitle:
        start, end = spans[number]
        return FoundTitle(score, " ".join(parts[start:end]), " ".join(parts[:start] + parts[end:]))

    finds = [FoundTitle(0, "", " ".join(parts))]
    for form, worth in _cited_forms(title):
        if best := process.extractOne(form, runs, scorer=fuzz.ratio, score_cutoff=60):
            finds.append(found_at(best[2], best[1] * worth))
    letters = "".join(words_of(without_notes(title)))
    if len(letters) >= TELLING_LETTERS and max(finds).score < 100 * _UNPUNCTUATED:
        finds.append(_among_other_words(" ".join(words_of(without_notes(title))), " ".join(parts)))
        shortest = max(TELLING_LETTERS, 0.55 * len(letters))
        cut = {number: run for number, run in enumerate(runs) if shortest <= len(run) < len(letters)}
        if best_cut := process.extractOne(letters, cut, scorer=fuzz.partial_ratio, score_cutoff=90):
            finds.append(found_at(best_cut[2], best_cut[1] * _PART_OF_TITLE))
        stems = sorted(stems_of(without_notes(title)))
        for number, (start, end) in enumerate(spans):
            if abs(len(runs[number]) - len(letters)) < 10 and sorted(stems_of(" ".join(parts[start:end]))) == stems:
                finds.append(found_at(number, 100 * _REORDERED))
    return max(finds)


def _cited_forms(title: str) -> list[tuple[str, float]]:
    """The letters of each way in which a title is cited."""
    main, _, subtitle = title.partition(":")
    forms = [(title, 1.0), (without_notes(title), _WITHOUT_NOTES)]
    forms += [(part, _PART_OF_TITLE) for part in (main, subtitle) if len(part) >= TELLING_LETTERS]
    return [("".join(words_of(form)), worth) for form, worth in forms]


def _among_other_words(title: str, text: str) -> FoundTitle:
    """Text from a PDF can lack the punctuation round a title."""
    found = fuzz.partial_ratio_alignment(title, text, score_cutoff=90) if len(title) < len(text) else None
    if not found:
        return FoundTitle(0, "", text)
    start, end = found.dest_start, found.dest_end
    return FoundTitle(found.score * _UNPUNCTUATED, text[start:end], f"{text[:start]} {text[end:]}")


_THESIS = re.compile(r"\b(?:thesis|dissertation)\b")
_BOOK_PUBLISHER = re.compile(r"\b(?:(?<!in )press|publishers?|publishing|books|verlag|routledge|wiley|springer)\b")
_VOLUME_AND_PAGE = re.compile(r"\b(\d{1,3}) ?(?:\([\d -]{1,9}\))? ?[:,] ?(?:pp?\. ?)?(\d{1,6}) ?[-\u2013]{1,2} ?\d")
_PART = re.compile(r"\bpart (?:\d|[ivx]+\b)", re.IGNORECASE)
_UNIQUE_LETTERS = 45  # two works hardly ever share so long a title
_AT_PLACE = 200  # above any score for a title
_MARGIN = 3
# The score that a title needs beside an author, when none, one or both of the year and the venue agree.
_LEAST_SCORES = (92.5, 86, 80)
# How far the year may be off, when none, one or both of the exact title and the venue agree.
_YEARS_OFF = (0, 1, 3)


class _Evidence(NamedTuple):
    """What a reference has of one work."""

    found: FoundTitle
    authors: int
    years_off: int | None  # None if either gives no year
    in_venue: bool


def cited_work(reference: Reference, works: Iterable[Citable]) -> tuple[Citable, str] | None:
    """The work and the method. None if no work fits, or two fit about equally."""
    if dois := dois_in(reference.text or ""):
        works = [work for work in works if not work.doi or any(doi.startswith(work.doi) for doi in dois)]
        if named := [work for work in works if work.doi in dois]:
            return (named[0], "identifier") if len(named) == 1 else None
    text = _whole_text(reference)
    words = words_of(text)
    scored = [(score, work) for work in works if (score := _score(reference, text, words, work))]
    scored.sort(key=lambda entry: -entry[0])
    if not scored or (len(scored) > 1 and scored[0][0] - scored[1][0] < _MARGIN):
        return None
    return scored[0][1], "citation"


def _whole_text(reference: Reference) -> str:
    if reference.text and not reference.title:
        return ". ".join(filter(None, (reference.text[:LONGEST], reference.author, reference.year)))
    parts = (reference.author, reference.title, *reference.containers, reference.year, reference.volume, reference.page)
    return ". ".join(filter(None, parts))[:LONGEST]


def _score(reference: Reference, text: str, words: list[str], work: Citable) -> float:
    """Zero for a work that is not meant."""
    at_place = _gives_place(reference, text, work)
    if not at_place and not _is_worth_a_search(reference, words, work):
        return 0
    found = find_title(work.title, reference.title or text)
    if not at_place and found.score < _LEAST_SCORES[-1]:
        return 0
    evidence = _evidence(reference, text, found, work)
    if at_place and _fits_by_place(reference, evidence, work):
        return _AT_PLACE + evidence.found.score + 10 * bool(evidence.authors)
    if not _fits_by_title(evidence, work) or _is_other_version(reference, text, evidence, work):
        return 0
    share = evidence.authors / len(work.families) if work.families else 0
    return evidence.found.score + 10 * (evidence.years_off == 0) + 10 * evidence.in_venue + 5 * share


def _is_worth_a_search(reference: Reference, words: list[str], work: Citable) -> bool:
    """Cheap tests that nearly every wrong candidate fails."""
    letters, names = "".join(words), map(_compared_name, work.families)
    has_author = any(name in words if len(name) <= 4 else name[:4] in letters or name[-4:] in letters for name in names)
    if work.families and not has_author and (reference.author or not any(year in words for year in work.years)):
        return False
    stems = stems_of(without_notes(work.title))
    share = sum(stem in letters for stem in stems) / max(len(stems), 1)
    return share >= 0.55 if has_author else share >= 0.8 and len(stems) >= 3


def _evidence(reference: Reference, text: str, found: FoundTitle, work: Citable) -> _Evidence:
    if reference.title:
        found = found._replace(rest=" ".join(words_of(text.replace(reference.title, "", 1))))
    years_off = [abs(int(given) - int(own)) for given in years_in(found.rest) for own in work.years]
    names = reference.containers or parts_of(text)
    in_venue = any(
        names_venue(found.rest, venue) or any(venue_fit(name, venue) == "same" for name in names)
        for venue in work.venues
    )
    return _Evidence(found, _authors_named(found.rest.split(), work), min(years_off, default=None), in_venue)


def _fits_by_place(reference: Reference, evidence: _Evidence, work: Citable) -> bool:
    """Chemists and physicists cite without a title, and some publishers deposit no author either."""
    if evidence.years_off is None or evidence.years_off > 1:
        return False
    if evidence.found.score >= 80:
        return bool(evidence.authors or evidence.in_venue)
    if not evidence.in_venue or (reference.title and not evidence.found.score):
        return False
    if reference.author or reference.text or evidence.authors:
        return bool(evidence.authors)
    # In some journals every issue has a page 1.
    return evidence.years_off == 0 and work.page != "1"


def _fits_by_title(evidence: _Evidence, work: Citable) -> bool:
    found, in_year = evidence.found, evidence.years_off == 0
    # A year is often miscopied, but one that differs can also mean a later version of the paper.
    if (evidence.years_off or 0) > _YEARS_OFF[(found.score >= 97) + evidence.in_venue]:
        return False
    words = words_of(work.title)
    if is_heading(words) or notice_words(work.title) != notice_words(found.title):
        return False
    own_numbers, cited_numbers = numbers(words), numbers(found.title.split())
    if own_numbers and cited_numbers and own_numbers != cited_numbers:
        return False
    support = in_year + evidence.in_venue
    if not evidence.authors:
        if work.families:
            return support == 2 and found.score >= 95 and len(found.title) >= TELLING_LETTERS
        is_unique = len(found.title) >= (TELLING_LETTERS if support else _UNIQUE_LETTERS)
        return is_unique and found.score >= 91 and not evidence.years_off
    if len(found.title) < TELLING_LETTERS:
        return found.score >= 100 - 5 * min(support + (evidence.authors >= 2), 2)
    return found.score >= _LEAST_SCORES[support]


def _is_other_version(reference: Reference, text: str, evidence: _Evidence, work: Citable) -> bool:
    """Whether the reference is to a preprint, a thesis, a book or a paper elsewhere that has the work's title."""
    rest = evidence.found.rest
    if _PART.search(reference.title or "") and not _PART.search(work.title):
        return True
    written = _VOLUME_AND_PAGE.search(text)
    volume = first_number(reference.volume or (written and written[1]))
    page = first_number(reference.page or (written and written[2]))
    if work.kind == "preprint" or any(map(is_preprint_server, work.venues)):
        return bool((volume and page) or (reference.title and reference.containers)) and not is_preprint_server(rest)
    agree = [given == own for given, own in ((volume, work.volume), (page, work.page)) if given and own]
    if agree:
        return not any(agree) or (not all(agree) and evidence.found.score < 95)
    if evidence.in_venue or not work.venues:
        return False
    if work.kind == "journal-article" and (reference.containers or _BOOK_PUBLISHER.search(rest)):
        return True
    return is_preprint_server(rest) or bool(_THESIS.search(rest))


def _authors_named(words: list[str], work: Citable) -> int:
    return sum(_is_named(_compared_name(family), words) for family in work.families)


def _is_named(name: str, words: list[str]) -> bool:
    if len(name) <= 4:
        return name in words
    return name in "".join(words) or process.extractOne(name, words, scorer=fuzz.ratio, score_cutoff=80) is not None


@lru_cache(maxsize=4096)
def _compared_name(name: str) -> str:
    """The last word of the family name, spelt as the words of a reference are."""
    return next(reversed(words_of(split_name(name).family)), name)


def _gives_place(reference: Reference, text: str, work: Citable) -> bool:
    if not work.volume or not work.page or work.volume in work.years:
        return False
    if reference.volume and reference.page:
        return (first_number(reference.volume), first_number(reference.page)) == (work.volume, work.page)
    given = numbers_in(text)
    return any(number == work.volume and work.page in given[at + 1 : at + 3] for at, number in enumerate(given))
