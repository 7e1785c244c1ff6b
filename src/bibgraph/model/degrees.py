"""The level of a thesis, from the words that sources use for its type or its degree."""

import re
from functools import lru_cache

from bibgraph.model.text import fold

DOCTORAL, HABILITATION = "Doctoral thesis", "Habilitation thesis"

# Each is matched at the start of a word, without case, accents or dots. c bdcc and the like are COAR's types.
_LEVELS = {
    HABILITATION: r"habil",
    "Licentiate thesis": r"licentia|lisensiaat",
    DOCTORAL: (
        r"do[ck]t+or|doutor|ph ?d|d ?phil\b|ed ?d\b|dr\b|proefschrift|vaitoskirja|c db06|доктор|кандидат|博士|박사"
    ),
    "Master's thesis": (
        r"master|magist|mestr|maestr|maitrise|mathesis|m ?(?:sc?|a|phil|eng|ed|res|fa|ba|ph)\b|ll ?m\b|yuksek lisans"
        r"|laurea magistrale|pro gradu|c bdcc|магист|硕士|碩士|修士|석사"
    ),
    "Bachelor's thesis": (
        r"bachel|bacharel|ba[ck]+ala|bathesis|b ?(?:sc?|a|eng|ed|fa)\b|undergraduate|honou?rs|senior thesis|kandidat"
        r"|licencjack|(?:fin|final) de grado|trabajo de grado|laurea triennale|trabalho de conclusao"
        r"|c 7a1f|бакалавр|学士"
    ),
    "Diploma thesis": r"diplom(?:arb|a thesis|ova)|дипломн",
}
_THESIS = re.compile(
    r"\b(?:thes[ie]s|tesis?|tese|these|dissert\w+|proefschrift|диссертация)\b"
    r"|(?:master|bachelor|diplom|doktor|magister|kandidat) ?(?:arbeit|scriptie|uppsats|oppgave)"
    r"|(?:学位|[硕碩修博学]士)[论論]文"
)
_CAMEL = re.compile("(?<=[a-z]{2})(?=[A-Z])")


def names_thesis(type: str) -> bool:
    """For a type that no table lists, as `Thesis (Masters)` or `Tesis de maestría`."""
    return bool(_THESIS.search(fold(_CAMEL.sub(" ", type[:200]))))


@lru_cache(maxsize=1024)
def level_of(text: str) -> str | None:
    """`masterThesis`, `M.Sc.` and `Mestrado em Física` all give `Master's thesis`. None if no level is named."""
    words = fold(_CAMEL.sub(" ", text[:200]))
    found = ((re.search(rf"\b(?:{signs})", words), level) for level, signs in _LEVELS.items())
    # In "Master of Arts, Doctoral School of Music" the first is the degree.
    return min(((match.start(), level) for match, level in found if match), default=(0, None))[1]
