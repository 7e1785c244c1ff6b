"""One name as it is written: a person in either order, an organisation, or nobody."""

import re
from collections.abc import Sequence
from functools import lru_cache

import msgspec

from bibgraph.model import identifiers
from bibgraph.model.text import fold
from bibgraph.model.work import Contributor

_ASIDE = re.compile(r" ?\((?:[0-9]{5,15}|[Ee]ds?\.?|[Ee]ditors?|Hrsg\.|[Cc]orresponding(?: [Aa]uthor)?)\)$")
NAME_END = r"(?= ?(?:$|[,;|/(]|and |& ))"
_NAME_START = re.compile(r"[;|/] ?| and | & ")
_LETTERS = re.compile(r"[^\W\d_]+")
# Chinese characters, hiragana and hangul. Katakana alone spells a foreign name, which keeps its own order.
_EAST_ASIAN = "\u3005\u3041-\u309f\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U0003134f"
_FAMILY_FIRST = re.compile(f"[{_EAST_ASIAN}][{_EAST_ASIAN}\u30a1-\u30fa\u30fc]*")
_EAST_ASIAN_GIVEN = re.compile(f"[{_EAST_ASIAN}\u30a1-\u30fa\u30fc]+")
_SIGNS = "*∗⁎＊†‡§¶✉⁰¹²³⁴-⁹"
_HAS_MARK = re.compile(f"[{_SIGNS}#]")
_MARKS = re.compile(rf"(?:\\?[{_SIGNS}]\ufe0f?|(?<=[^\W\d_]{{2}})#|(?<=[{_SIGNS}]),(?=[{_SIGNS}]))+")
# Between a given name and the last word these begin the family name.
# They are no particles, since `Al Tester` is a whole name.
_ARABIC_PREFIXES = frozenset({"abd", "abo", "abou", "abu", "al", "el", "ibn"})
_SAYABLE = re.compile("[^AEIOU]{1,2}[AEIOU]|[^AEIOU][AEIOU].")
_PINYIN = re.compile(
    r"(?:(?:[zcs]h|[b-df-hj-np-tw-z])?"
    r"(?:[iu]?(?:ang|an|ao|ai|a)|i?ong|[ei]ng|[eiu]n|ei|ou|[iu][eo]|iu|ui|[eiou])[-' ]?){1,2}"
)
# What exporters write after a name to identify the person: an ORCID, a GND number, a DAI and the like.
_ORCID = r"(?:[0-9]{4}-){3}[0-9]{3}[0-9X]"
_SCHEMES = (
    r"orcid(?: ?id)?|gnd|pnd|isni|viaf|idref|idhal|lattes|ppn|lccn|wikidata|researcher ?id|ci[eê]ncia ?id|cvu"
    r"|scopus(?: author)?(?: ?id)?|author ?id|dai(?=\W{1,3}(?:nl|info|[0-9]{6}))"
)
_ID = (
    r"(?:https?://|info:|urn:|(?:www\.)?(?:orcid\.org|d-nb\.info|viaf\.org|isni\.org)/)[^\s;|,()<>\[\]]+"
    rf"|\b{_ORCID}\b|\b[0-9]{{4}}(?: [0-9]{{3}}[0-9X]){{2,3}}\b|\((?:DE-[0-9]+\w?|orcid|isni|viaf)\) ?[0-9][0-9X-]+"
)
_LABELLED_ID = rf"\b(?:{_SCHEMES})\b[ :=/#]{{1,3}}(?:{_ID}|[\w/.-]{{0,20}}[0-9]{{4}}[\w-]*)|{_ID}"
# Few builds need it, so it is compiled on first use.
_ID_AND_PUNCTUATION = rf"(?i)[ ,;|#=/-]{{0,5}}(?:[(\[<{{] ?(?:{_LABELLED_ID}) ?[)\]>}}]|(?:{_LABELLED_ID}))"
_MAY_HAVE_ID = re.compile("[0-9]{4}|://")


class NameWords(msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    """The table [words] of names.toml."""

    nobody: frozenset[str]
    and_others: frozenset[str]
    organization: frozenset[str]
    particles: frozenset[str]
    suffixes: frozenset[str]
    honorifics: frozenset[str]
    one_character_families: str
    degrees: frozenset[str] = frozenset()
    short_families: frozenset[str] = frozenset()


def full_name(given: str | None, family: str | None) -> str | None:
    """Chinese, Japanese and Korean put the family name first, with no space."""
    if not (given and family):
        return given or family
    if not family.isascii() and is_east_asian(family) and _EAST_ASIAN_GIVEN.fullmatch(given):
        return family + given
    return f"{given} {family}"


def is_pinyin(text: str) -> bool:
    """Whether lower-case text is one or two syllables of Chinese in Latin script."""
    return bool(_PINYIN.fullmatch(text))


def is_east_asian(word: str) -> bool:
    return bool(_FAMILY_FIRST.fullmatch(word))


def unmarked(text: str) -> str:
    """Without the stars, daggers and raised numbers that point to a footnote, or that make a name bold."""
    if not _HAS_MARK.search(text):
        return text
    return " ".join(_MARKS.sub(_unless_inside_word, text).split())


def _unless_inside_word(marks: re.Match[str]) -> str:
    """The star of A*STAR is part of the name."""
    before, after = marks.string[marks.start() - 1 : marks.start()], marks.string[marks.end() : marks.end() + 1]
    return marks[0] if before.isalpha() and after.isalpha() else ""


def without_ids(text: str) -> tuple[str, dict[int, str]]:
    """The names alone, and each ORCID by the place in them at which it stood."""
    if not _MAY_HAVE_ID.search(text):
        return text, {}
    rest, place, orcids = "", 0, dict[int, str]()
    for match in re.finditer(_ID_AND_PUNCTUATION, text):
        rest, place = rest + text[place : match.start()], match.end()
        found = re.search(_ORCID, match[0], re.I)
        if found and "isni" not in match[0].lower() and (orcid := identifiers.orcid(found[0])):
            orcids.setdefault(len(rest), orcid)
    return rest + text[place:], orcids


def is_nobody(text: str, words: NameWords) -> bool:
    folded = fold(text)
    has_letters = text[:1].isalpha() or _LETTERS.search(text)
    # Na and Nan are names; NA and NaN are not.
    return folded in words.nobody or folded in words.and_others or text in words.nobody or not has_letters


def is_et_al(text: str | None, words: NameWords) -> bool:
    """Whether a name only says that its list is cut short."""
    return fold(text or "") in words.and_others


def is_initials(word: str) -> bool:
    """`J`, `JRR`, `J.R.R.` or `J.-P.`"""
    runs = _LETTERS.findall(word)
    if not runs or not word.isupper():
        return False
    return all(len(run) == 1 for run in runs) or (sum(map(len, runs)) <= 3 and "." not in word)


def _begins_with_short_family(written: Sequence[str], words: NameWords) -> bool | None:
    """True for `LI Bo`, False for `JB Gross`, and None where the capitals could be either, as in `MA Wei`."""
    first = written[0]
    if not (2 <= len(first) <= 3 and first.isupper() and first.isalpha() and written[1:] and written[1].istitle()):
        return False
    if any(map(is_initials, written[1:])):
        return False
    first = fold(first).upper()
    is_listed, is_sayable = first in words.short_families, bool(_SAYABLE.fullmatch(first))
    if len(first) == 3:
        return True if is_listed else None if is_sayable else False
    # Two letters are often initials, so the rest must look like a Chinese given name as well.
    is_chinese = is_pinyin(" ".join(written[1:]).lower())
    if is_listed and is_chinese:
        return True
    return None if is_listed or (is_sayable and is_chinese) else False


def has_doubtful_initials(text: str, given: str, words: NameWords) -> bool:
    """Whether the capitals that were read as `given` may be the family name, as in `MA Wei` and `Bo LI`."""
    if not given.isupper() or "," in text or text.isupper():
        return False
    if text.endswith(" " + given):
        return given in words.short_families
    return text.startswith(given + " ") and _begins_with_short_family(text.split(), words) is None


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


def name_before(match: re.Match[str]) -> str:
    """What stands before a match in a list of names, back to the last separator that is not a comma."""
    return _NAME_START.split(match.string[max(match.start() - 200, 0) : match.start()])[-1]


def is_inverted(name: str) -> bool:
    """`Tester, Ada B.`"""
    family, comma, given = name.partition(", ")
    return bool(comma) and " " not in family and "," not in given


def is_known_aside(text: str) -> bool:
    """An id or a role in brackets."""
    return bool(_ASIDE.fullmatch(text))


@lru_cache(maxsize=8)
def _degrees(degrees: frozenset[str]) -> re.Pattern[str]:
    spelt = "|".join(r"\.?".join(map(re.escape, degree)) for degree in sorted(degrees)) or "(?!)"
    return re.compile(rf"(?:,? (?:{spelt})\.?){{1,9}}{NAME_END}")


def without_degrees(text: str, words: NameWords) -> str:
    """`Ada Tester, MD, PhD` is Ada Tester. `Smith MD` has initials."""

    def kept(match: re.Match[str]) -> str:
        name, degrees = name_before(match), re.findall(",? [^ ,]+", match[0])
        if is_organization(name, words):
            return match[0]
        could_be_initials = [is_initials(degree.strip(", ")) for degree in degrees]
        last = [word for word in name.rpartition(",")[2].split() if word.lower() not in words.particles]
        has_given_name = (is_inverted(name) and match[0].startswith(",")) or (
            len(last) > 1 and (len(degrees) > 1 or (any(map(is_initials, last)) and not is_initials(last[-1])))
        )
        return degrees[0] if could_be_initials[0] and not has_given_name else ""

    return _degrees(words.degrees).sub(kept, text)


def named(role: str, text: str, words: NameWords) -> Contributor | None:
    """The contributor that one clean name stands for, or None for a placeholder."""
    text, orcids = without_ids(text)
    text = without_degrees(_ASIDE.sub("", unmarked(text).strip(" ;")), words)
    if is_nobody(text, words):
        return None
    # EndNote marks an organisation with a comma at its end.
    if is_organization(text, words) or (text.endswith(",") and text.count(",") == 1 and " " in text):
        return Contributor(role, text.rstrip(" ,"), is_organization=True)
    person = person_of(role, [part.split() for part in text.split(",")], words)
    return msgspec.structs.replace(person, orcid=orcids.popitem()[1]) if len(orcids) == 1 else person


def unsplit(role: str, text: str, words: NameWords) -> Contributor | None:
    """As named, for a field that is meant for organisations, but that exporters also fill with people."""
    found, text = named(role, text, words), unmarked(without_ids(text)[0])
    written = text.split()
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
    # Web of Science takes a last initial I or V for a suffix: "Tester, Jan W., V", and in BibTeX "Tester, V, Jan W."
    if len(parts) == 3 and parts[2] in (["I"], ["V"]):
        parts = [parts[0], parts[1] + parts[2]]
    elif len(parts) == 3 and parts[1] in (["I"], ["V"]):
        parts = [parts[0], parts[2] + parts[1]]
    if len(parts) == 1:
        given, family = _in_one_run(_without_honorifics(parts[0], 2, words), words)
    else:
        rest = ", ".join(" ".join(_without_honorifics(part, 1, words)) for part in parts[1:])
        given, family = [rest], parts[0]
    first, last = " ".join(given) or None, " ".join(family)
    return Contributor(role, full_name(first, last), first, last, suffix)


def _without_honorifics(written: list[str], least: int, words: NameWords) -> list[str]:
    start = 0
    while len(written) - start > least and written[start].rstrip(".") in words.honorifics:
        start += 1
    return written[start:]


def _in_one_run(written: list[str], words: NameWords) -> tuple[list[str], list[str]]:
    """Given and family names, from `Ada van Tester`, `van Tester AB`, `TESTER Ada` or `山田 太郎`."""
    if len(written) == 2 and is_east_asian(written[0]) and _EAST_ASIAN_GIVEN.fullmatch(written[1]):
        one, other = written
        family_last = len(other) == 1 < len(one) and other in words.one_character_families
        return ([one], [other]) if family_last else ([other], [one])
    end = len(written)
    while end > 1 and is_initials(written[end - 1]):
        end -= 1
    if end < len(written) and not (is_initials(written[0]) and "." in written[0]):
        return written[end:], written[:end]
    capitals = next((place for place, word in enumerate(written) if not word.isupper()), 0)
    if any(len(word) > 3 and "." not in word for word in written[:capitals]) and written[capitals].istitle():
        return written[capitals:], written[:capitals]
    if capitals == 1 and _begins_with_short_family(written, words):
        return written[1:], written[:1]
    capitalised = not written[-1].islower()
    for place, word in enumerate(written[:-1]):
        if (word.islower() and capitalised and "." not in word) or (place and word.lower() in words.particles):
            return written[:place], written[place:]
    start = len(written) - 1
    while start > 1 and written[start - 1].lower() in _ARABIC_PREFIXES:
        start -= 1
    # El Din is the end of a name, as in Nasr El Din.
    if start > 1 and re.fullmatch("[ae]l d(?:in|een|ine)", " ".join(written[start:]).lower()):
        start -= 1
    return written[:start], written[start:]
