"""The words that matter when titles are compared, folded."""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


TITLE_FILLERS = _set("a an and of the")
KEY_FILLERS = TITLE_FILLERS | _set("as at by for from in is on to with")
NEGATIONS = _set("no non not without")
# A title that has no other words heads a section of every issue.
HEADING = _set(
    """about abstract abstracts acknowledgement acknowledgements acknowledgment acknowledgments advertisement
    afterword announcement announcements annual appendix author authors back bibliography board book books
    brief calendar call calls chair chairs chief column comment commentary comments committee conclusion
    conclusions content contents contributors copyright corner correction corrections correspondence
    corrigendum cover desk discussion editor editorial editorials editors einleitung epilogue errata erratum
    events for foreword from front glossary guest highlights in index information inhalt inside instructions
    introduccion introduction issue keynote letter letters list masthead matter meeting meetings memoriam
    message news no note notes notice notices obituaries obituary opening page panel papers preface
    presentacion presentation president prologue publications publisher received references remarks reply
    report reports response retraction review reviewers reviews s section special subject summary table this
    to untitled volume vorwort welcome"""
)
