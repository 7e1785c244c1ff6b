"""Evidence that two records are two works, though they look alike. It outweighs any likeness.

`compare` alone is lenient enough to recognise a work whose record was edited between two builds. Records that stand
side by side in one build must pass the tests here as well.
"""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import product

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA, Hamming, Prefix

from bibgraph.link.duplicates.compare import (
    Grade,
    Resemblance,
    at_same_place,
    compare,
    conflict,
    differing,
    fill_same_pages,
)
from bibgraph.link.duplicates.outline import Outline
from bibgraph.link.duplicates.titles import NUMBER_WORDS, numbers

# Among shorter words, one letter more often makes another word, as in county and country.
_SHORTEST_MISSPELT = 7
_SHORTEST_JUMBLED = 5
# Words that a slip makes of addition, alteration, board, causal, compete, contact, dairy, exiting, marital and so on.
_ONE_SLIP_APART = re.compile(
    "addict|alternat|broad|casual|complet|contract|diar[yi]|existing|infract|inflect|martial|prostrat|scared|sliver"
)
# Databases drop or change these. "amp" is what is left of an ampersand that was escaped twice.
_MINOR_WORDS = re.compile(r"\b(?:amp|at|for|in|on|pp|und|et|der|die|das|de|del|des|du|el|la|le|les)\b")
_PART_WORDS = frozenset(
    {"part", "pt", "vol", "volume", "appendix", "teil", "band", "tome", "partie", "parte", "tomo", "deel", "том"}
)
_SPELLINGS = (
    (r"ies$", "y"),
    (r"(?<=ss|[cs]h|.x)es$|(?<=...)(?<!s)s$", ""),
    (r"our", "or"),
    (r"re$", "er"),
    (r"z", "s"),
    (r"(\D)\1", r"\1"),
)
_ALPHABETS_END = "\u0530"  # of Latin, Greek and Cyrillic. In other scripts one character can be a word
# Two addresses of one page differ in no more than these.
_ADDRESS_WORDS = re.compile(r"\b(?:abs|abstract|download|full|html?|index|pdf|php|view)\b|[?&]utm_.*|#.*")


def compare_records(one: Outline, other: Outline) -> Resemblance:
    verdict = compare(one, other)
    cause = difference(one, other) if verdict.grade >= Grade.LIKE else ""
    return Resemblance(Grade.NEAR, cause) if cause else verdict


def evidence_against(one: Outline, other: Outline) -> str:
    """Why two records cannot be one work. Empty if they can."""
    return conflict(one, other) or difference(one, other)


def difference(one: Outline, other: Outline) -> str:
    same_place = at_same_place(one, other)
    if same_place and fill_same_pages(one, other):
        return ""
    if titles_differ(one, other, same_place):
        return "their titles differ in a word"
    if one.isbns and other.isbns and set(one.isbns).isdisjoint(other.isbns):
        return differing("ISBNs", min(one.isbns), min(other.isbns))
    theirs = dict(other.numbering)
    for what, text in one.numbering:
        # Where pages are counted through a volume, the page says more than the issue.
        if what == "issues" and len(one.first_page) > 1 and one.first_page == other.first_page:
            continue
        if _numberings_differ(text, theirs.get(what, "")):
            return differing(what, text, theirs[what])
    # Within one issue, another date is that of the online version, and another address that of another copy.
    causes = [cause for cause in (_other_dates(one, other), _other_addresses(one, other)) if cause]
    in_one_issue = bool(one.volume and one.issue) and (one.volume, one.issue) == (other.volume, other.issue)
    # Every issue can have a page 1.
    is_placed = in_one_issue or (same_place and len(one.first_page) > 1)
    if len(causes) >= (2 if is_placed else 1):
        return causes[0]
    if not same_place and _teams_differ(one, other):
        return "their authors differ"
    return ""


def titles_differ(one: Outline, other: Outline, same_place: bool) -> bool:
    """Titles agree if they differ only in spelling, or if one lacks a subtitle or a note that names no part."""
    if not one.title or not other.title or one.title == other.title:
        return False
    for short, long in ((one, other), (other, one)):
        # Where the page agrees, a title may have been cut off anywhere, or have a footnote's mark or a citation added.
        if same_place and f" {short.title} " in f" {long.title} " and not _ends_in_label(short, long):
            return False
        # There, a single wrong letter in a long title is a slip too.
        if same_place and _differ_by_one_letter_far_into_a_word(short.title, long.title):
            return False
        whole = " ".join(short.title_parts)
        forms = (" ".join(long.title_parts), long.bare_title, *_shortened(long.title_parts))
        if any(_spelt_alike(whole, form) for form in forms):
            return False
    return True


def _ends_in_label(short: Outline, long: Outline) -> bool:
    """The A of "Hepatitis A" is dropped as an article, which makes "Hepatitis B" look like a longer form of it."""
    return bool(re.fullmatch("[a-z]", long.title.removeprefix(short.title).strip()))


def _differ_by_one_letter_far_into_a_word(title: str, other: str) -> bool:
    start = title[: Prefix.similarity(title, other)]
    return bool(re.search("[a-z]{6}$", start)) and title[len(start) + 1 :] == other[len(start) + 1 :]


def _shortened(parts: tuple[str, ...]) -> Iterator[str]:
    """The title without its first or last parts, where these do not number it."""
    for cut in range(1, len(parts)):
        start, end = " ".join(parts[:cut]).split(), " ".join(parts[cut:]).split()
        for kept, dropped, nearest in ((start, end, end[0]), (end, start, start[-1])):
            is_number = numbers([nearest]) or re.fullmatch("[a-z]", nearest)
            if not is_number and _PART_WORDS.isdisjoint(dropped):
                yield " ".join(kept)


def _spelt_alike(title: str, other: str) -> bool:
    words, others = ([NUMBER_WORDS.get(w, w) for w in _MINOR_WORDS.sub("", text).split()] for text in (title, other))
    if title.replace(" ", "") == other.replace(" ", "") or words == others:
        return True
    if abs(len(title) - len(other)) > 20:
        return False
    for change, start, end, other_start, other_end in SequenceMatcher(None, words, others).get_opcodes():
        these, those = words[start:end], others[other_start:other_end]
        word_by_word = len(these) == len(those) and all(map(_is_same_word, these, those))
        # A letter that an export could not encode leaves a gap in its word.
        has_gap = (
            bool(these and those)
            and len(these) != len(those)
            and Hamming.distance(" ".join(these), " ".join(those)) == 1
        )
        if change != "equal" and not word_by_word and not has_gap and not _is_same_word("".join(these), "".join(those)):
            return False
    return True


def _is_same_word(one: str, other: str) -> bool:
    """Another spelling, a plural, or a slip: one letter missing or two exchanged, inside a long word.

    One letter in the place of another is no slip, since microeconomics and nitrite are words too. Nor is a letter at
    either end, which turns typical into atypical, and in many languages a man into a woman.
    """
    if one == other:
        return True
    if not (one + other).isalpha() or max(one + other) >= _ALPHABETS_END or min(len(one), len(other)) < 3:
        return False
    # Haem is hem, and für is fuer.
    if any(_respelt(one, vowel) == _respelt(other, vowel) for vowel in ("[ao](?=e)", "(?<=[aou])e")):
        return True
    if OSA.distance(one, other) > 1 or one[0] != other[0] or one[-2:] != other[-2:]:
        return False
    if _ONE_SLIP_APART.match(one) or _ONE_SLIP_APART.match(other):
        return False
    if len(one) == len(other):
        return len(one) >= _SHORTEST_JUMBLED and sorted(one) == sorted(other)
    return min(len(one), len(other)) >= _SHORTEST_MISSPELT


def _respelt(word: str, silent_vowel: str) -> str:
    for written, plain in ((silent_vowel, ""), *_SPELLINGS):
        word = re.sub(written, plain, word)
    return word


def _numberings_differ(one: str, other: str) -> bool:
    """As II and III, 12A and 12B, or Spring and Autumn. "2nd" and "Second edition" do not."""
    words, other_words = (re.findall(r"\d+|[^\d ]+", text) for text in (one, other))
    own, theirs = ({int(digits[-9:]) for digits in numbers(found)} for found in (words, other_words))
    if own and theirs and not (own <= theirs or theirs <= own):
        return True
    if own or theirs:
        letters, other_letters = (re.findall(r"\d ?([a-h])\b", text) for text in (one, other))
        return bool(letters and other_letters) and letters != other_letters
    return bool(words and other_words) and words[0][:3] != other_words[0][:3]


def _other_dates(one: Outline, other: Outline) -> str:
    # A repository's date can be the day of the deposit, and two databases seldom agree on the day.
    if (one.is_deposit or other.is_deposit) and _site(one.url) != _site(other.url):
        return ""
    pairs = list(product(one.dates, other.dates))
    if one.source != other.source:
        # Many sources pad a year to 1 January.
        pairs = [(a[:7], b[:7]) for a, b in pairs if "-01-01" not in (a[4:], b[4:])]
    agree = not pairs or any(a.startswith(b) or b.startswith(a) for a, b in pairs)
    return "" if agree else differing("dates", one.dates[0], other.dates[0])


def _other_addresses(one: Outline, other: Outline) -> str:
    """A work has an address at its publisher's and another in each repository, but only one on each site."""
    if not one.url or one.has_page != other.has_page or _site(one.url) != _site(other.url):
        return ""
    short, long = sorted((re.findall(r"\w+", _ADDRESS_WORDS.sub("", _bare(o.url))) for o in (one, other)), key=len)
    return "" if long[: len(short)] == short else differing("addresses", one.url, other.url)


def _bare(url: str) -> str:
    return url.lower().partition("//")[2].removeprefix("www.")


def _site(url: str) -> str:
    """The host, or for a resolver the prefix that it has given to a repository."""
    host, _, path = _bare(url).partition("/")
    is_resolver = host.endswith(("handle.net", "doi.org", "purl.org", "nbn-resolving.org", "nbn-resolving.de"))
    return re.split("/|-", path)[0] if is_resolver else host


def _teams_differ(one: Outline, other: Outline) -> bool:
    """Whether half of the shorter list of authors is plainly not in the longer, however badly names are spelt."""
    fewer, more = sorted((one.authors, other.authors), key=lambda authors: (len(authors), str(authors)))
    names = [author.name for author in more]
    missing = [
        author
        for author in fewer
        if not any(
            fuzz.partial_ratio(author.family, name) >= 75 or fuzz.ratio(author.name, name) >= 70 for name in names
        )
    ]
    return len(fewer) > 1 and 2 * len(missing) >= len(fewer)
