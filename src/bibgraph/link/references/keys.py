"""A work of the collection in brief, and the keys under which a reference finds the few that it may cite.

Most references cite works outside the collection and get no further. For speed, built-in functions do the looping.
"""

import re
import string
import unicodedata
from collections.abc import KeysView
from itertools import chain, filterfalse, pairwise
from operator import itemgetter

from bibgraph.link.duplicates.titles import KEY_FILLERS, is_heading
from bibgraph.model.work import Part, Reference, Work

LONGEST = 1000
_SPACED = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))
_BREAKS = b'.,;:?!()[]"'
_PARTED = bytes(ord(".") if code in _BREAKS else _SPACED[code] for code in range(256))
_WIDE_BREAK = re.compile("[\u2018\u201c\u201d\u00ab\u00bb\u3002]| [\u2013\u2014] ")
_WIDE_SIGN = re.compile(r"[^\x00-\x7f\w]")
_ACCENT = re.compile("[\u0300-\u036f]")
_NUMBER = re.compile(r"[1-9][0-9]*")
# The look-behind stands last, since a pattern that begins with a digit is found several times as fast.
_YEAR = re.compile(r"(?:1[6-9]|20)[0-9][0-9](?![0-9])(?<!\w[0-9]{4})")
_DOI = re.compile(r"\b10\.[0-9]{4,9}/[^\s\"]+")
_is_filler = KEY_FILLERS.__contains__
_start, _end = itemgetter(slice(20)), itemgetter(slice(-20, None))
_stem = itemgetter(slice(5))  # enough to tell words apart, and short of most endings and slips


def words_of(text: str) -> list[str]:
    """Without case, accents or punctuation. Rougher than model.text.fold, and several times as fast."""
    return _translated(text, _SPACED).split()


def parts_of(text: str) -> list[str]:
    """The words between each mark of punctuation and the next."""
    parts = _translated(text.replace(" - ", ".").replace("''", "."), _PARTED).split(".")
    return list(filter(None, map(str.strip, parts)))


def _translated(text: str, signs: bytes) -> str:
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
        text = _WIDE_SIGN.sub(" ", _WIDE_BREAK.sub(".", text))
    return text.encode().translate(signs).decode().lower()


def first_number(text: str | None) -> str:
    if text and text.isascii() and text.isdigit():
        return text.lstrip("0")
    found = _NUMBER.search(text) if text else None
    return found[0] if found else ""


def numbers_in(text: str) -> list[str]:
    return _NUMBER.findall(text)


def years_in(text: str) -> list[str]:
    return _YEAR.findall(text)


def dois_in(text: str) -> list[str]:
    return [doi.rstrip(".,;)]>").lower() for doi in _DOI.findall(text)] if "10." in text else []


def stems_of(text: str) -> list[str]:
    return _stems(words_of(text[:LONGEST]))


def title_keys(title: str) -> set[str]:
    """Runs of three words from several places, so that one survives a slip, and the letters at each end.

    The letters find a short title, and one whose spaces are lost or that is in a script without them.
    """
    words = words_of(title)
    stems, letters = _stems(words), "".join(words)
    last = len(stems) - 3
    runs = [" ".join(stems[start : start + 3]) for start in (0, last // 2, last)] if last >= 0 else []
    return {*runs, _start(letters), _end(letters)} if words and not is_heading(words) else set()


def place_key(year: object, volume: str, page: str) -> str:
    return f"@{year} {volume} {page}"


def reference_keys(reference: Reference, known: KeysView[str]) -> set[str]:
    """Those of the known keys that the reference has."""
    keys = _text_keys(reference.text[:LONGEST], known) if reference.text and not reference.title else set()
    # Publishers deposit the title of a book as a container's.
    if title := reference.title or (not reference.volume and reference.containers and reference.containers[0]):
        letters = "".join(words_of(title[:LONGEST]))
        keys |= known & (_start(letters), _end(letters))
    if reference.volume and reference.page:
        year = int(first_number(reference.year)[:4] or 0)
        volume, page = first_number(reference.volume), first_number(reference.page)
        # A paper that was cited while in press has the year before.
        keys |= known & (place_key(year, volume, page), place_key(year + 1, volume, page))
    return keys


def _text_keys(text: str, known: KeysView[str]) -> set[str]:
    parts = parts_of(text)
    stems = _stems(" ".join(parts).split())
    runs = map(" ".join, zip(stems, stems[1:], stems[2:], strict=False))
    letters = [part.replace(" ", "") for part in parts if len(part) > 3]
    return known & chain(runs, map(_start, letters), map(_end, letters), _places_in(text), dois_in(text))


def _stems(words: list[str]) -> list[str]:
    return list(map(_stem, filterfalse(_is_filler, words)))


def _places_in(text: str) -> list[str]:
    """An issue or the year can stand between the volume and the page."""
    numbers = numbers_in(text)[-8:]
    if len(numbers) < 3:
        return []
    pairs = [*pairwise(numbers), *zip(numbers, numbers[2:], strict=False)]
    return [place_key(year, *pair) for year in years_in(text)[:2] for pair in pairs]


_MOST_AUTHORS = 8
# These carry the title of the work that they belong to, or of their journal.
_NEVER_MEANT = frozenset(
    ["journal", "journal-issue", "journal-volume", "peer-review", "supplementary-materials", "grant"]
)


class Citable(Part, frozen=True):
    iri: str
    doi: str | None
    kind: str | None
    title: str
    families: tuple[str, ...]
    years: tuple[str, ...]  # in print and online
    venues: tuple[str, ...]  # its names
    volume: str
    page: str


def citable_of(work: Work, iri: str) -> Citable:
    container = work.venue or work.series
    return Citable(
        iri=iri,
        doi=work.doi,
        kind=work.kind,
        title=": ".join(filter(None, (work.title, work.subtitle)))[:LONGEST],
        families=tuple([person.family or person.name or "" for person in work.contributors[:_MOST_AUTHORS]]),
        years=tuple(sorted({date[:4] for date in (work.issued, work.printed, work.online) if date})),
        venues=container.titles + container.short_titles if container else (),
        volume=first_number(work.volume),
        page=first_number(work.pages.range if work.pages else work.article_number),
    )


def citable_keys(work: Citable) -> set[str]:
    keys = {work.doi} if work.doi else set()
    if work.kind not in _NEVER_MEANT:
        keys |= title_keys(work.title)
        # Where the volume is the year, many works have the same first page.
        if work.volume and work.page and work.volume not in work.years:
            keys.update(place_key(year, work.volume, work.page) for year in work.years)
    return keys
