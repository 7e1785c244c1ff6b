"""What exporters write after a name, in the name's own field: the person's identifiers, and an affiliation."""

import re

from bibgraph.model import identifiers, names
from bibgraph.model.names import NameWords
from bibgraph.model.text import fold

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
_WITH_ITS_PUNCTUATION = re.compile(
    rf"[ ,;|#=/-]{{0,5}}(?:[(\[<{{] ?(?:{_LABELLED_ID}) ?[)\]>}}]|(?:{_LABELLED_ID}))", re.I
)
_MAY_HAVE_ID = re.compile("[0-9]{4}|://")
# How the words for a place of work begin, folded. A study group or an agency can be an author, and is not among them.
_EMPLOYER = re.compile(
    r"\b(?:uni[vw]er[sz]|univ\b|d[ei]part[aei]?ment|dept\b|fa[ck]ul[dt]|facolta|in?st[iy]tut|college\b|school of"
    r"|escuela|escola|ecole|poli?y?te[ck]h?ni|hospital|универс|універс|институт|інститут|академ|кафедр|πανεπιστ"
    r"|جامع|دانشگاه)|hochschule|yliopisto|egyetem|hogeschool|hogskol|大学|大學|学院|學院|研究所"
)
_GROUP = re.compile(r"\b(?:group[e]?|consortium|collaborat\w+|team|investigators|network|committee|grupo|gruppe)\b")


def without_ids(text: str) -> tuple[str, dict[int, str]]:
    """The names alone, and each ORCID by the place in them at which it stood."""
    if not _MAY_HAVE_ID.search(text):
        return text, {}
    rest, orcids, place = "", {}, 0
    for match in _WITH_ITS_PUNCTUATION.finditer(text):
        rest, place = rest + text[place : match.start()], match.end()
        found = re.search(_ORCID, match[0], re.I)
        if found and "isni" not in match[0].lower() and (orcid := identifiers.orcid(found[0])):
            orcids.setdefault(len(rest), orcid)
    return rest + text[place:], orcids


def is_affiliation(text: str, name: str, words: NameWords, *, is_usual: bool) -> bool:
    """Whether a text that follows a name and a semicolon is where that person works, and not a further author.

    `is_usual` says that the format's exporters do write affiliations there, as Open Journal Systems does.
    """
    folded = fold(text)
    if names.is_organization(name, words) or _EMPLOYER.search(fold(name)):
        return False
    if names.is_inverted(text) and not _EMPLOYER.search(fold(text.partition(",")[2])):
        # `College, Ada` is a person, and `Universitas, Jakarta` cannot be told from one.
        return is_usual and names.is_organization(text, words)
    if _EMPLOYER.search(folded):
        return True
    if not is_usual or _GROUP.search(folded) or names.is_nobody(text, words):
        return False
    if names.is_organization(text, words):
        return True
    # Among names that are written `Tester, Ada`, what is not written so is no name.
    has_initials = any(names.is_initials(word) and ("." in word or len(word) == 1) for word in text.split())
    return ", " in name and "," not in text and not has_initials and not names.is_east_asian(text)
