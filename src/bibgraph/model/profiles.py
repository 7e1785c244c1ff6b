"""The ids that Scopus and Web of Science give authors. A work has each as the address of the author's profile."""

import re

SCOPUS = "https://www.scopus.com/authid/detail.uri?authorId="
RESEARCHER_ID = "https://www.webofscience.com/wos/author/record/"

_SCOPUS = re.compile(
    r"(?:scopus: ?|(?:https?://)?(?:www\.)?scopus\.com/authid/detail\.ur[il]\?authorId=)([1-9][0-9]{5,12})", re.I
)
_RESEARCHER_ID = re.compile(
    r"(?:researcherid: ?|(?:https?://)?(?:www\.)?(?:webofscience\.com/wos/author/(?:record|rid)|researcherid\.com/rid)/)?"
    r"([A-Z]{1,3}-[0-9]{4}-(?:19|20)[0-9]{2})",
    re.I,
)


def profile(value: str) -> str | None:
    """The address, from any spelling of one, from a ResearcherID, or from `scopus:` and an author id."""
    if found := _SCOPUS.fullmatch(value.strip()):
        return SCOPUS + found[1]
    return RESEARCHER_ID + found[1].upper() if (found := _RESEARCHER_ID.fullmatch(value.strip())) else None
