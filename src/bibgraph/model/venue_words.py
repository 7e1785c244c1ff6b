"""The words of venues' names, folded.

journal_names.py compares names strictly, since there a name alone makes a link. venue_fit.py compares them leniently,
since there a title and authors agree already.
"""

from collections.abc import Sequence

from bibgraph.model.text import fold

# Abbreviations leave out articles, prepositions and conjunctions. `a` is kept, as in Physical Review A.
_LEFT_OUT = frozenset({"the", "of", "and", "for", "in", "on", "de", "des", "du", "et", "fur", "und", "der", "la", "y"})
FILLERS = _LEFT_OUT | {"a", "an", "annual", "d", "l", "le"}
"""What the lenient comparison ignores."""
MEETING = frozenset(
    {"conf", "conference", "congress", "meeting", "proc", "proceedings", "symp", "symposium", "workshop"}
)
JOURNAL = frozenset({"bulletin", "j", "journal", "letters", "magazine", "record", "review", "trans", "transactions"})


def name_key(name: str) -> tuple[str, ...]:
    words = fold(name).split()
    return tuple(word for word in words if word not in _LEFT_OUT) or tuple(words)


def initials(words: Sequence[str]) -> str:
    return "".join(word[0] for word in words)
