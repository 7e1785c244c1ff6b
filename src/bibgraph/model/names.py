"""One name as it is written: a person in either order, an organisation, or nobody."""

import re
from collections.abc import Sequence

import msgspec

from bibgraph.model.text import fold
from bibgraph.model.work import Contributor

_ASIDE = re.compile(r" ?\((?:[0-9]{5,15}|[Ee]ds?\.?|[Ee]ditors?|Hrsg\.)\)$")
_LETTERS = re.compile(r"[^\W\d_]+")


class NameWords(msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    """The table [words] of names.toml."""

    nobody: frozenset[str]
    and_others: frozenset[str]
    organization: frozenset[str]
    particles: frozenset[str]
    suffixes: frozenset[str]
    honorifics: frozenset[str]


def is_nobody(text: str, words: NameWords) -> bool:
    folded = fold(text)
    # Na and Nan are names; NA and NaN are not.
    return folded in words.nobody or folded in words.and_others or text in words.nobody or not _LETTERS.search(text)


def is_initials(word: str) -> bool:
    """`J`, `JRR`, `J.R.R.` or `J.-P.`"""
    runs = _LETTERS.findall(word)
    if not runs or not word.isupper():
        return False
    return all(len(run) == 1 for run in runs) or (sum(map(len, runs)) <= 3 and "." not in word)


def is_organization(text: str, words: NameWords) -> bool:
    # An affiliation can follow a person's name in brackets.
    text = text.partition(" (")[0] if ", " in text.partition(" (")[0] else text
    before, comma, after = text.partition(",")
    # In "Council, Ada" the word is a family name.
    found = fold(after if comma and " " not in before else text).split()
    if not comma and len(found) > 1 and found[0] == "the":
        return True
    written = text.split()
    if len(written) == 2 and any("." in word and is_initials(word) for word in written):
        return False
    return not words.organization.isdisjoint(found)


def named(role: str, text: str, words: NameWords) -> Contributor | None:
    """The contributor that one clean name stands for, or None for a placeholder."""
    text = _ASIDE.sub("", text.strip(" ;"))
    if is_nobody(text, words):
        return None
    # EndNote marks an organisation with a comma at its end.
    if is_organization(text, words) or (text.endswith(",") and text.count(",") == 1 and " " in text):
        return Contributor(role, text.rstrip(" ,"), is_organization=True)
    return person_of(role, [part.split() for part in text.split(",")], words)


def unsplit(role: str, text: str, words: NameWords) -> Contributor | None:
    """As named, for a field that is meant for organisations, but that exporters also fill with people."""
    found, written = named(role, text, words), text.split()
    if not found or found.is_organization or text.count(",") == 1:
        return found
    plain = all(word[0].isalpha() and (not word[0].islower() or word in words.particles) for word in written)
    acronym = any(word.isupper() and not is_initials(word) for word in written) and not text.isupper()
    if plain and not acronym and (2 <= len(written) <= 4 or any(map(is_initials, written[1:]))):
        return found
    return Contributor(role, text, is_organization=True)


def person_of(role: str, segments: Sequence[Sequence[str]], words: NameWords) -> Contributor:
    """A person from the words of a name, in the groups that commas make."""
    parts = [list(segment) for segment in segments if segment]
    suffix = None
    # Ivanov II has initials, not a suffix.
    if sum(map(len, parts)) > 2:
        for part in parts:
            if suffix is None and part[-1].rstrip(".") in words.suffixes:
                suffix = part.pop()
        parts = [part for part in parts if part]
    if len(parts) == 1:
        given, family = _in_one_run(_without_honorifics(parts[0], 2, words), words)
    else:
        rest = ", ".join(" ".join(_without_honorifics(part, 1, words)) for part in parts[1:])
        given, family = [rest], parts[0]
    first, last = " ".join(given) or None, " ".join(family)
    return Contributor(role, f"{first} {last}" if first else last, first, last, suffix)


def _without_honorifics(written: list[str], least: int, words: NameWords) -> list[str]:
    start = 0
    while len(written) - start > least and written[start].rstrip(".") in words.honorifics:
        start += 1
    return written[start:]


def _in_one_run(written: list[str], words: NameWords) -> tuple[list[str], list[str]]:
    """Given and family names, from `Ada van Tester` or `van Tester AB`."""
    end = len(written)
    while end > 1 and is_initials(written[end - 1]):
        end -= 1
    if end < len(written) and not (is_initials(written[0]) and "." in written[0]):
        return written[end:], written[:end]
    capitalised = not written[-1].islower()
    for place, word in enumerate(written[:-1]):
        if (word.islower() and capitalised and "." not in word) or (place and word.lower() in words.particles):
            return written[:place], written[place:]
    return written[:-1], written[-1:]
