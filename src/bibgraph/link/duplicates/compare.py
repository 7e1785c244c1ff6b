"""Whether two works are one."""

from enum import IntEnum
from typing import NamedTuple

from rapidfuzz.distance import Indel

from bibgraph.link.duplicates.outline import AuthorName, Outline
from bibgraph.link.duplicates.titles import TitleFit, numbers, title_fit
from bibgraph.model.name_matching import generations_differ, given_names_fit
from bibgraph.model.venue_names import VenueFit, venue_fit

_TELLING_LETTERS = 20
"""A shorter title may be that of many works."""


class Grade(IntEnum):
    UNLIKE = 0
    NEAR = 1  # worth a person's look
    LIKE = 2  # one work
    CERTAIN = 3  # one work, down to the volume and page


class Resemblance(NamedTuple):
    grade: Grade
    reason: str = ""


_UNLIKE = Resemblance(Grade.UNLIKE)


def compare(one: Outline, other: Outline) -> Resemblance:
    if one.year and other.year and abs(one.year - other.year) > 1:
        return _UNLIKE
    title, same_place = fit_of_titles(one, other), at_same_place(one, other)
    if title == "different" and not same_place:
        return _UNLIKE
    authors = shared_authors(one.authors, other.authors)
    verdict = _at_one_place(one, other, title, authors) if same_place else _by_title(one, other, title, authors)
    if verdict.grade >= Grade.NEAR and (cause := conflict(one, other)):
        return Resemblance(Grade.NEAR, cause) if verdict.grade >= Grade.LIKE and not one.is_heading else _UNLIKE
    return verdict


def conflict(one: Outline, other: Outline) -> str:
    """Why two works cannot be one, however alike they are otherwise. Empty if they can."""
    ids = dict(one.ids)
    for scheme, value in other.ids:
        if scheme in ids and (scheme, value) not in one.ids:
            return differing("DOIs" if scheme == "doi" else f"{scheme} ids", ids[scheme], value)
    if (one.form == "preprint") != (other.form == "preprint"):
        return "one is a preprint"
    if one.notice != other.notice or (one.form != other.form and {one.form, other.form} & {"erratum", "retraction"}):
        return "one is a notice or a reply"
    if _differ(one.form, other.form):
        return differing("types", one.kind, other.kind)
    if _differ(one.edition, other.edition) or (one.edition != other.edition and one.year != other.year):
        return differing("editions", one.edition, other.edition)
    if at_same_place(one, other):
        return ""
    if (authors := shared_authors(one.authors, other.authors)) is not None and authors < 0.5:
        return "their authors differ"
    if _differ(one.volume, other.volume):
        return differing("volumes", one.volume, other.volume)
    if _differ(one.first_page, other.first_page) and not _pages_may_agree(one, other):
        return differing("pages", one.first_page, other.first_page)
    if _differ(one.issue, other.issue) and not _same(one.first_page, other.first_page):
        return differing("issues", one.issue, other.issue)
    if one.year and other.year and one.year != other.year and not _same(one.volume, other.volume):
        return differing("years", one.year, other.year)
    if _venue_fit(one, other) == "different" and not _same_numbers(one, other):
        return "their venues differ"
    return ""


def differing(what: str, *values: str | int) -> str:
    """The values are sorted, so that the reason does not depend on the order of the records."""
    return f"their {what} differ ({' and '.join(sorted(str(value or 'none') for value in values))})"


def _at_one_place(one: Outline, other: Outline, title: TitleFit, authors: float | None) -> Resemblance:
    """For works with the same volume and first page. A page can hold several letters or abstracts."""
    in_one_venue = _venue_fit(one, other) == "same"
    if one.is_heading or other.is_heading:
        return Resemblance(Grade.NEAR, "the title recurs") if title == "equal" and in_one_venue else _UNLIKE
    by_same_authors = authors is not None and authors >= 0.5
    if title != "different":
        if by_same_authors or (
            in_one_venue and have_telling_titles(one, other) and (authors is None or fill_same_pages(one, other))
        ):
            return Resemblance(Grade.CERTAIN, "same title, volume and page")
        return Resemblance(Grade.NEAR, "their authors differ") if in_one_venue and title != "part" else _UNLIKE
    if not by_same_authors or _differ(one.issue, other.issue):
        return _UNLIKE
    if not one.title or not other.title:
        return Resemblance(Grade.NEAR, "one has no title")
    similarity = Indel.normalized_similarity(one.bare_title, other.bare_title)
    if fill_same_pages(one, other) and one.year == other.year and (in_one_venue or similarity >= 0.7):
        return Resemblance(Grade.CERTAIN, "same authors, volume and pages")
    return Resemblance(Grade.NEAR, "their titles differ") if in_one_venue and similarity >= 0.7 else _UNLIKE


def _by_title(one: Outline, other: Outline, title: TitleFit, authors: float | None) -> Resemblance:
    if one.is_heading or other.is_heading:
        return _UNLIKE
    in_one_venue = _venue_fit(one, other) == "same" and one.year is not None and one.year == other.year
    is_telling = have_telling_titles(one, other)
    if authors is None:
        if title != "equal" or not is_telling:
            return _UNLIKE
        if in_one_venue and (_same_numbers(one, other) or len(one.bare_title) >= 2 * _TELLING_LETTERS):
            return Resemblance(Grade.LIKE, "same title, year and venue")
        return Resemblance(Grade.NEAR, "one names no author")
    if authors < 0.5:
        return Resemblance(Grade.NEAR, "their authors differ") if authors and is_telling and in_one_venue else _UNLIKE
    if title == "part" and not (in_one_venue and authors == 1 and _adds_no_number(one, other)):
        return Resemblance(Grade.NEAR, "one title is longer") if is_telling else _UNLIKE
    if not is_telling and not in_one_venue and not (one.venue and other.venue and authors == 1):
        return Resemblance(Grade.NEAR, "the title is short")
    if not (one.year and other.year) and _venue_fit(one, other) != "same":
        return Resemblance(Grade.NEAR, "one has no year")
    return Resemblance(Grade.LIKE, "same title and authors")


def fit_of_titles(one: Outline, other: Outline) -> TitleFit:
    fit = title_fit(one.title, other.title)
    if fit in ("equal", "close") or (one.title == one.bare_title and other.title == other.bare_title):
        return fit
    if one.title_parts and "".join(one.title_parts).replace(" ", "") == "".join(other.title_parts).replace(" ", ""):
        return "close"
    bare_fit = title_fit(one.bare_title, other.bare_title)
    if bare_fit == "different":
        return fit
    notes, other_notes = (set(o.title.split()) - set(o.bare_title.split()) for o in (one, other))
    notes_differ = notes and other_notes and notes.isdisjoint(other_notes)
    return "part" if notes_differ or not _adds_no_number(one, other) else bare_fit


def _adds_no_number(one: Outline, other: Outline) -> bool:
    """The year of publication, as in a conference's short name, tells no part from another."""
    own, theirs = ([number for number in numbers(o.title.split()) if number != str(o.year)] for o in (one, other))
    return own == theirs


def have_telling_titles(one: Outline, other: Outline) -> bool:
    return min(len(one.bare_title), len(other.bare_title)) >= _TELLING_LETTERS


def fill_same_pages(one: Outline, other: Outline) -> bool:
    """Whether both fill the same three or more pages, which no other work can then start on."""
    return _same(one.last_page, other.last_page) and _page_count(one) >= 3


def _page_count(outline: Outline) -> int:
    first, last = outline.first_page, outline.last_page
    return int(last[-9:]) - int(first[-9:]) + 1 if first and last else 0


def at_same_place(one: Outline, other: Outline) -> bool:
    if not _same(one.first_page, other.first_page):
        return False
    if not _same(one.volume, other.volume):
        in_one_venue = one.year == other.year and _venue_fit(one, other) == "same"
        return in_one_venue and not _differ(one.volume, other.volume) and fill_same_pages(one, other)
    # Where each issue starts at page 1, the issue is part of the place.
    return not _differ(one.issue, other.issue) or fill_same_pages(one, other)


def _same_numbers(one: Outline, other: Outline) -> bool:
    return fill_same_pages(one, other) or (_same(one.volume, other.volume) and one.issue == other.issue)


def _pages_may_agree(one: Outline, other: Outline) -> bool:
    """One database gives an article's number or the pages of its PDF, where another gives those of the issue."""
    if _same(one.last_page, other.last_page) and max(_page_count(one), _page_count(other)) >= 3:
        return True
    if _same(one.volume, other.volume) and _is_numbered(one) != _is_numbered(other):
        return not _differ(one.issue, other.issue)
    return _same(one.volume, other.volume) and any(o.first_page == "1" and _page_count(o) >= 3 for o in (one, other))


def _is_numbered(outline: Outline) -> bool:
    """Whether an article's number stands in the place of its pages."""
    return len(outline.first_page) >= 5 and not outline.last_page


def _venue_fit(one: Outline, other: Outline) -> VenueFit:
    if set(one.issns) & set(other.issns):
        return "same"
    fit = venue_fit(one.venue, other.venue)
    if fit != "same" and {one.kind, other.kind} == {"journal-article", "proceedings-article"}:
        return "different"
    return fit


def shared_authors(one: tuple[AuthorName, ...], other: tuple[AuthorName, ...]) -> float | None:
    """The share of the shorter list that is in the longer, in any order. None if either is empty."""
    if not one or not other:
        return None
    if one == other:
        return 1
    fewer, more = sorted((one, other), key=lambda authors: (len(authors), [author.name for author in authors]))
    return sum(any(_is_one_person(author, candidate) for candidate in more) for author in fewer) / len(fewer)


def _is_one_person(one: AuthorName, other: AuthorName) -> bool:
    if generations_differ(one.generation, other.generation):
        return False
    if len(one.ascii_letters) >= 8 and one.ascii_letters == other.ascii_letters:
        return True
    # Given and family names change places, and accents get lost with their letters.
    if one.family in other.name.split() or other.family in one.name.split():
        is_misspelt = one.name.count(" ") > 1 and Indel.normalized_similarity(one.name, other.name) >= 0.9
        return is_misspelt or given_names_fit(one.name, other.name)
    return one.name[0] == other.name[0] and Indel.normalized_similarity(one.family, other.family) >= 0.8


def _same(one: str, other: str) -> bool:
    return bool(one) and one == other


def _differ(one: str, other: str) -> bool:
    return bool(one and other) and one != other
