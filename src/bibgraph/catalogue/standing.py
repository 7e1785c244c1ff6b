"""Whether a work still stands, by the notices that were published about it."""

import re
from collections.abc import Iterable
from typing import NamedTuple


class Standing(NamedTuple):
    label: str  # in a list
    heading: str  # on the work's page
    is_void: bool = False  # whether the whole work is taken back


RETRACTED = Standing("Retracted", "This work has been retracted", is_void=True)
_BY_NOTICE = {
    "removal": Standing("Removed", "This work has been removed", is_void=True),
    "withdrawal": Standing("Withdrawn", "This work has been withdrawn", is_void=True),
    "partial retraction": Standing("Partly retracted", "Part of this work has been retracted"),
    "expression of concern": Standing("Expression of concern", "There is an expression of concern about this work"),
}
STANDINGS = (RETRACTED, *_BY_NOTICE.values())
"""The gravest first."""
VOID = tuple(standing.label for standing in STANDINGS if standing.is_void)


def standing_of(is_retracted: bool, notice_types: Iterable[str]) -> Standing | None:
    """None for a work that was at most corrected. The build has already weighed the notices of retraction."""
    types = {re.sub("[-_]", " ", type.lower()) for type in notice_types}
    return RETRACTED if is_retracted else next((found for type, found in _BY_NOTICE.items() if type in types), None)
