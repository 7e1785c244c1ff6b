"""What comparing affiliations and comparing funders have in common."""

from collections.abc import Callable, Iterable, Sequence

from bibgraph.model.text import fold
from bibgraph.model.work import Organization

_FILLERS = frozenset({"of", "the", "and", "for", "in", "at", "de", "la", "du", "des", "der", "di", "fur", "und", "y"})
_CONTRACTIONS = {"dept": "department", "natl": "national", "ctr": "center", "centre": "center", "intl": "international"}


def first_match(
    among: Iterable[int],
    known: Sequence[Organization | None],
    wanted: Organization,
    tests: Iterable[Callable[[Organization, Organization], bool]],
) -> int | None:
    """The index of the organisation that passes the earliest test."""
    candidates = [(at, found) for at in among if (found := known[at])]
    return next((at for test in tests for at, found in candidates if test(found, wanted)), None)


def telling_words(text: str) -> list[str]:
    return [_CONTRACTIONS.get(word, word) for word in fold(text).split() if word not in _FILLERS]
