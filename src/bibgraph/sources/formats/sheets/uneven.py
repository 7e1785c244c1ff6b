"""Rows with more or fewer cells than their header, as an unquoted separator makes them."""

import re
from collections.abc import Callable, Mapping, Sequence

from bibgraph.model import identifiers
from bibgraph.sources.flat.ids import recognised
from bibgraph.sources.flat.record import label_key
from bibgraph.sources.formats.sheets.header import NUMBERED, Column

_FROM_THE_LEFT: dict[str, Callable[[str], object]] = {
    "doi": identifiers.doi,
    "year": re.compile(r"[12][0-9]{3}(?:\.0)?").fullmatch,
}
_FROM_THE_RIGHT: dict[str, Callable[[str], object]] = {
    **_FROM_THE_LEFT,
    "issn": identifiers.issn,
    "identifiers": recognised,
}


def surely_in_place(columns: Sequence[Column], cells: Sequence[str]) -> tuple[list[str], str | None]:
    """The row with every cell blanked that could be under the wrong heading, and words that say which those are.

    A cell that has the form of its field, such as a DOI, shows that the cells from there to the row's end, or from
    its start, are in place.
    """

    def proves(place: int, shift: int, proofs: Mapping[str, Callable[[str], object]]) -> bool:
        proof = proofs.get(columns[place].target.field)
        return bool(proof and 0 <= place + shift < len(cells) and proof(cells[place + shift].strip()))

    width, shift = len(columns), len(cells) - len(columns)
    left = max((place + 1 for place in range(width) if proves(place, 0, _FROM_THE_LEFT)), default=0)
    after = range(max(left, left - shift), width)
    right = min((place for place in after if proves(place, shift, _FROM_THE_RIGHT)), default=width)
    # Scopus numbers a column that repeats, as Funding Text 1, and gives it more cells than headings.
    numbered = [place + 1 for place in range(left, right) if NUMBERED.fullmatch(label_key(columns[place].label))]
    if shift > 0 and right < width and numbered:
        end = numbered[-1]
        return [*cells[: end - 1], " ".join(cells[end - 1 : end + shift]).strip(), *cells[end + shift :]], None
    doubted = f"after {columns[left - 1].label}" if left else "at its start"
    doubted += f" and before {columns[right].label}" if right < width else ""
    return [*cells[:left], *[""] * (right - left), *cells[right + shift :]][:width], doubted
