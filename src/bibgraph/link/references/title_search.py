"""Finding a work's title in the text of a reference."""

from typing import NamedTuple

from rapidfuzz import fuzz, process

from bibgraph.link.duplicates.titles import without_notes
from bibgraph.link.references.keys import parts_of, stems_of, words_of

TELLING_LETTERS = 25
"""A shorter title may be that of many works."""

_MOST_PARTS = 8  # of one title
# What a form of a title is worth as evidence, where the whole title is worth 1.
_WITHOUT_NOTES = 0.98
_UNPUNCTUATED = 0.94
_PART = 0.92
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
    for form, worth in _forms(title):
        if best := process.extractOne(form, runs, scorer=fuzz.ratio, score_cutoff=60):
            finds.append(found_at(best[2], best[1] * worth))
    letters = "".join(words_of(without_notes(title)))
    if len(letters) >= TELLING_LETTERS and max(finds).score < 100 * _UNPUNCTUATED:
        finds.append(_among_other_words(" ".join(words_of(without_notes(title))), " ".join(parts)))
        shortest = max(TELLING_LETTERS, 0.55 * len(letters))
        cut = {number: run for number, run in enumerate(runs) if shortest <= len(run) < len(letters)}
        if best_cut := process.extractOne(letters, cut, scorer=fuzz.partial_ratio, score_cutoff=90):
            finds.append(found_at(best_cut[2], best_cut[1] * _PART))
        stems = sorted(stems_of(without_notes(title)))
        for number, (start, end) in enumerate(spans):
            if abs(len(runs[number]) - len(letters)) < 10 and sorted(stems_of(" ".join(parts[start:end]))) == stems:
                finds.append(found_at(number, 100 * _REORDERED))
    return max(finds)


def _forms(title: str) -> list[tuple[str, float]]:
    """The letters of each way in which a title is cited."""
    main, _, subtitle = title.partition(":")
    forms = [(title, 1.0), (without_notes(title), _WITHOUT_NOTES)]
    forms += [(part, _PART) for part in (main, subtitle) if len(part) >= TELLING_LETTERS]
    return [("".join(words_of(form)), worth) for form, worth in forms]


def _among_other_words(title: str, text: str) -> FoundTitle:
    """Text from a PDF can lack the punctuation round a title."""
    found = fuzz.partial_ratio_alignment(title, text, score_cutoff=90) if len(title) < len(text) else None
    if not found:
        return FoundTitle(0, "", text)
    start, end = found.dest_start, found.dest_end
    return FoundTitle(found.score * _UNPUNCTUATED, text[start:end], f"{text[:start]} {text[end:]}")
