"""The words that matter when titles and venues are compared, folded."""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


TITLE_FILLERS = _set("a an and of the")
KEY_FILLERS = TITLE_FILLERS | _set("as at by for from in is on to with")
VENUE_FILLERS = TITLE_FILLERS | _set("annual d de der des du et for fur in l la le on und y")
NEGATIONS = _set("no non not without")
MEETING = _set("conf conference congress meeting proc proceedings symp symposium workshop")
JOURNAL = _set("bulletin j journal letters magazine record review trans transactions")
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
