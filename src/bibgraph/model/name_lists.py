"""A list of names in one piece of text, cut into single names."""

import re
from typing import NamedTuple

from bibgraph.model.names import NameWords, is_east_asian, is_initials, is_organization, unmarked, without_degrees

_AND_OTHERS = re.compile(
    r"(?:^|[ ,;])(?:et\.? ?al\.?|(?:and|&) (?:others|colleagues|co-?workers|co-?authors)|u\. ?a\.)$", re.I
)
_ELLIPSIS = re.compile(r"…|\. ?\. ?\.")
_HARD = re.compile(r"[;|]| / ")
# The commas and semicolons of Chinese, Japanese and Arabic. 、 only ever parts the items of a list.
_SEPARATORS = str.maketrans({"；": ";", "؛": ";", "、": ";", "，": ",", "،": ","})
# University, college, hospital, institute, centre, laboratory, committee, society and company.
_EAST_ASIAN_BODIES = ("大学", "大學", "学院", "医院", "研究所", "研究院", "中心", "实验室", "委员会", "学会", "公司")
_FOOTNOTE_NUMBERS = re.compile(r"(?<=[^\W\d_A-Z])\^?[0-9]{1,2}(?:, ?[0-9]{1,2}){0,9}(?= ?[,;]|$| and | & )")
_AND = re.compile(r"(?:^| )(?:and|AND|&|und) ")
_SLASH_OR_WITH = re.compile(r"(?<! )/ ?| with ")
# A capital after these is inside one name.
_NAME_PREFIX = re.compile(r"(?:^|[ -])(?:Mc|Mac|De|Di|Du|Da|La|Le|Van|Von|Del|Fitz|Al|El|de|van|al|el)$")


class NameList(NamedTuple):
    names: list[str]
    truncated: bool = False
    doubtful: bool = False  # whether a comma might separate two people as well as a family and a given name


def split_names(text: str, words: NameWords, *, commas_part_names: bool = True) -> NameList:
    """Where semicolons part the names, a comma is inside a name."""
    text = without_degrees(_plainly_separated(text), words)
    shorter = _ELLIPSIS.sub(",", _AND_OTHERS.sub("", text))
    pieces = [piece for piece in _HARD.split(shorter) if piece.strip()]
    listed = len(pieces) > 1
    names, doubtful = [], False
    for piece in pieces:
        for run in [piece.strip()] if listed and is_organization(piece.strip(), words) else _runs(piece, words):
            found, doubt = _split_at_commas(run, words, commas_part_names and not listed)
            names += found
            doubtful |= doubt and not listed
    # PubMed writes initials without dots, and ends the list with one.
    if len(names) > 1 and shorter.count(".") == 1 and is_initials(names[0].rpartition(" ")[2]):
        names[-1] = names[-1].removesuffix(".")
    return NameList(names, shorter != text, doubtful)


def names_in_line(text: str, words: NameWords, *, is_alone: bool = False, commas_part_names: bool = False) -> NameList:
    """A line or field that is meant for one name. It is cut only where it holds several whole names.

    `Ada Tester, Bo Sample` has the form of `Sample Probe, Ada Maria`, so there `commas_part_names` decides.
    `Ada Tester and Bo Sample` has the form of `Wild Life and Clean Water`, and is cut only if the line `is_alone`.
    """
    # EndNote marks an organisation with a comma at its end.
    if text.endswith(",") or (text.isascii() and _is_plainly_one(text)):
        return NameList([text])
    if "(" in text and ";" not in text:
        return NameList([text])  # an affiliation or a role, with commas of its own
    pieces = text.split(", ")
    if len(pieces) == 3 and pieces[1].rstrip(".") in (*words.suffixes, "I", "V") and not _AND.search(text):
        return NameList([text])  # BibTeX's "Tester, III, Ada B."
    found = split_names(text, words)
    if found.truncated and len(found.names) == 1:
        return found
    people = [name for name in found.names if not is_organization(name, words)]
    if len(people) < 2 or not all(" " in name or _is_whole_east_asian(name, words) for name in people):
        return NameList([text])
    if len(found.names) > 2 and not any("," in name for name in found.names):
        return found._replace(doubtful=False)
    first = found.names[0].split()
    has_initials = any(is_initials(word) and word not in words.suffixes for word in first) and not text.isupper()
    if _AND.search(text) and not (has_initials or "," in text or ";" in text):
        return NameList(found.names if is_alone else [text], doubtful=not is_alone)
    one_comma = len(found.names) == 2 and text.count(",") == 1 and not _AND.search(text)
    if found.doubtful or (one_comma and len(first) > 1 and not has_initials):
        return NameList(found.names if commas_part_names else [text], doubtful=True)
    return found


def _is_plainly_one(text: str) -> bool:
    """A short cut for most names: `Tester, Ada B.`"""
    family, _, given = text.partition(", ")
    return family.isalpha() and "," not in given and not _AND.search(given)


def _plainly_separated(text: str) -> str:
    text = unmarked(text if text.isascii() else text.translate(_SEPARATORS))
    # "Ada Tester1,2, Bo Sample2" was copied from a title page. One name alone may really end in a digit.
    without, count = _FOOTNOTE_NUMBERS.subn("", text)
    return without if count > 1 else text


def _is_whole_east_asian(word: str, words: NameWords) -> bool:
    """Whether a word holds both the family and the given name, as 张三 and 山田太郎 do."""
    if not 2 <= len(word) <= 6 or not is_east_asian(word) or word.endswith(_EAST_ASIAN_BODIES):
        return False
    is_hangul = "\uac00" <= word[0] <= "\ud7a3"
    has_kana = any("\u3041" <= letter <= "\u30ff" for letter in word[:2])
    return word[0] in words.one_character_families or (len(word) >= (3 if is_hangul else 4) and not has_kana)


def _east_asian_names(text: str, words: NameWords, commas_part_names: bool) -> tuple[list[str], bool] | None:
    """Names without spaces, which commas or spaces part. None if the text is no such list."""
    written = text.replace(",", " ").split()
    if len(written) < 2 or not all(len(word) > 1 and is_east_asian(word) for word in written):
        return None
    if all(_is_whole_east_asian(word, words) for word in written):
        return written, False
    return (written, True) if commas_part_names and " " not in text else None


def _runs(text: str, words: NameWords) -> list[str]:
    """A slash or `with` parts people, but only whole names: `Ada Tester/Bo Sample`, and not `Ada Tester/Sample`."""
    pieces = [piece.strip(" ,") for piece in _SLASH_OR_WITH.split(text)]
    if len(pieces) < 2 or is_organization(text, words) or not all(" " in piece for piece in pieces):
        pieces = [text]
    return [run for piece in pieces for run in _split_at_and(piece, words)]


def _split_at_and(text: str, words: NameWords) -> list[str]:
    runs = [run.strip(" ,") for run in _AND.split(text) if run.strip(" ,")]
    bodies = [is_organization(run, words) for run in runs]
    # "Food and Drug Board" is one name; "Ada Tester and the Drug Board" is two.
    if any(bodies) and all(body or " " not in run for body, run in zip(bodies, runs, strict=True)):
        return [text.strip(" ,")]
    return runs


def _split_at_commas(text: str, words: NameWords, commas_part_names: bool) -> tuple[list[str], bool]:
    if not text.isascii() and (found := _east_asian_names(text, words, commas_part_names)):
        return found
    pieces: list[list[str]] = []  # each with its suffix, if one follows
    for piece in filter(None, map(str.strip, text.split(","))):
        if pieces and piece.rstrip(".") in words.suffixes and (" " in pieces[-1][0] or "." in pieces[-1][0] + piece):
            pieces[-1].append(piece)
        else:
            pieces.append([piece])
    cut = [", ".join(piece) for piece in pieces]
    shapes = "".join(_shape(piece[0], words) for piece in pieces)
    if len(cut) < 2 or ("o" in shapes and not set(shapes) & set("in") and shapes.count("w") < 2):
        if shapes not in ("wo", "ow") or not commas_part_names:
            return [text], False
        return (cut, True) if shapes == "wo" else ([text], True)
    if shapes == "ww":
        return (cut if commas_part_names else [text]), True
    if len(cut) == 2 and not set(shapes) <= set("nwo"):
        return [text], False
    if shapes == "wn":
        if is_initials(cut[1].split()[-1]):
            return [text], False
        return (cut if commas_part_names else [text]), True
    if len(cut) == 3 and cut[2] in ("I", "V") and (shapes[0] == "s" or not commas_part_names):
        return [text], False  # Web of Science's "Tester, Jan W., V"
    if "i" in shapes:
        return _with_initials(cut, shapes), False
    if shapes.startswith("ss") and "s" not in shapes[2:]:  # Chicago style inverts only the first name
        return [f"{cut[0]}, {cut[1]}", *cut[2:]], False
    if len(cut) % 2 == 0 and set(shapes[::2]) == {"s"}:
        return [f"{family}, {given}" for family, given in zip(cut[::2], cut[1::2], strict=True)], set(shapes) == {"s"}
    return cut, "s" in shapes


def _shape(piece: str, words: NameWords) -> str:
    """i: initials; o: an organisation; n: a name with initials; s: a single word; w: several words."""
    written = [word for word in piece.split() if word.lower() not in words.particles] or [piece]
    initials = sum(map(is_initials, written))
    if initials == len(written):
        return "i"
    if len(written) > 1 and is_organization(piece, words):
        return "o"
    return "n" if initials else "s" if len(written) == 1 else "w"


def _with_initials(pieces: list[str], shapes: str) -> list[str]:
    """`Tester, A., Sample, Bo`: what follows a bare family name belongs to it."""
    names: list[str] = []
    waiting = ""
    for piece, shape in zip(pieces, shapes, strict=True):
        if (waiting and shape == "i") or (waiting == "s" and shape != "o"):
            names[-1] += ", " + piece
            waiting = ""
        else:
            names.append(piece)
            waiting = shape if shape in "sw" else ""
    return names


def with_separators(text: str) -> str:
    """Springer writes `Ada TesterBo Sample`. This puts a semicolon where a capital follows a small letter."""
    return "".join(
        "; " + letter
        if letter.isupper()
        and text[place - 1 : place].islower()
        and not _NAME_PREFIX.search(text, max(place - 6, 0), place)
        and " " in text[place : place + 40]
        else letter
        for place, letter in enumerate(text)
    )
