"""Whether two spellings can be the name of one person."""

from bibgraph.model.text import fold
from bibgraph.model.work import Contributor


def names_agree(one: str, other: str, one_family: str | None = None, other_family: str | None = None) -> bool:
    """Whether the family name (or last word) of either occurs as whole words in the other."""
    return _occurs(one_family or _last_word(one), other) or _occurs(other_family or _last_word(other), one)


def given_names_fit(one: str, other: str) -> bool:
    """For names that agree in the family name: whether the rest can be one person's, as A. and Ann can."""
    words, other_words = fold(one).split(), fold(other).split()
    rest, other_rest = [w for w in words if w not in other_words], [w for w in other_words if w not in words]
    if not rest or not other_rest or len(words) - len(rest) > 1:
        return True
    # A word of one or two letters can be initials.
    return any(
        a.startswith(b) or b.startswith(a) or (a[0] == b[0] and min(len(a), len(b)) <= 2)
        for a in rest
        for b in other_rest
    )


def family_name(person: Contributor) -> str:
    """Folded. Of a name that is not split, the word that is most likely the family name."""
    return fold(person.family) if person.family else _last_word(person.name or "")


def _last_word(name: str) -> str:
    words = fold(name.partition(",")[0] or name).split()
    # In "Tester A" the last word is an initial, which would agree with far too much.
    return next((word for word in reversed(words) if len(word) > 1), words[-1] if words else "")


def _occurs(family: str, name: str) -> bool:
    return bool(family) and f" {fold(family)} " in f" {fold(name)} "
