"""BibTeX that biber and pandoc read too. It is UTF-8, and whatever LaTeX would obey is escaped."""

import re
from itertools import accumulate
from urllib.parse import quote

from bibgraph.bibliography.item import Item
from bibgraph.model.bylines import shown_name
from bibgraph.model.degrees import DOCTORAL, HABILITATION, level_of
from bibgraph.model.work import Contributor

_ESCAPES = str.maketrans(
    {
        **{sign: "\\" + sign for sign in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
    }
)
# BibTeX counts a brace even after a backslash. Not every reader knows these names, so they are for lone braces.
_LONE_BRACES = _ESCAPES | str.maketrans({"{": r"\textbraceleft{}", "}": r"\textbraceright{}"})
_LIGATURE = re.compile(r"([-`'<>,])(?=\1)|[!?](?=`)")
_NOT_VERBATIM = re.compile(r"[{}\\]")
_BREAKS_A_NAME = re.compile(r",|(?:^| )and(?: |$)|^others$", re.IGNORECASE)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def bibtex(item: Item) -> str:
    work, (type, _, genre) = item.work, item.types.bibtex.partition("/")
    is_thesis, level = type == "phdthesis", level_of(item.degree or "")
    # BibTeX has two types of thesis. The field `type` replaces the words that a style prints for either.
    if is_thesis and level not in (None, DOCTORAL, HABILITATION):
        type = "mastersthesis"
    container = {"article": "journal", "inproceedings": "booktitle", "incollection": "booktitle"}.get(type)
    in_journal = work.venue and work.venue.kind == "journal"
    arxiv, issued = item.identifier("arxiv"), work.issued or ""
    fields = {
        "author": _names(item.people("author"), work.authors_truncated),
        "editor": _names(item.people("editor")),
        "translator": _names(item.people("translator")),
        # The inner braces keep a style from changing the case.
        "title": item.title and "{" + _text(item.title) + "}",
        container or ("journal" if in_journal else "booktitle"): _text(item.venue),
        "series": _text(item.series),
        "year": issued[:4],
        "date": issued if len(issued) > 4 else None,
        "volume": _text(work.volume),
        "number": _text(work.issue or item.identifier("number")),
        "pages": _text(item.page_range("–")).replace("–", "--"),
        "eid": _text(work.article_number),
        "edition": _text(work.edition),
        "version": _text(work.version),
        "school" if is_thesis else "institution": _literal(item.institution),
        "publisher": None if is_thesis and work.publisher == item.institution else _literal(work.publisher),
        "address": _literal(work.place),
        "type": _text(genre or item.degree or ("Thesis" if is_thesis else None)),
        "issn": ", ".join(item.issns),
        "isbn": ", ".join(item.isbns),
        "doi": _verbatim(work.doi),
        "pmid": item.identifier("pmid"),
        "pmcid": item.identifier("pmcid"),
        "eprint": arxiv,
        "archiveprefix": arxiv and "arXiv",
        "url": _verbatim(work.url or (None if work.doi else item.iri)),
        "language": work.language,
        "abstract": _text(work.abstract),
        "note": item.standing,
    }
    lines = [f"  {name} = {{{value}}},\n" for name, value in fields.items() if value]
    if len(issued) > 4:
        lines.append(f"  month = {_MONTHS[int(issued[5:7]) - 1]},\n")
    for field, values in item.own:
        name = f"local-{field.name}" if field.name in (*fields, "month", "crossref", "key") else field.name
        lines += [f"  {name} = {{{_text('; '.join(values))}}},\n"] if values else []
    return f"@{type}{{{item.key},\n{''.join(lines)}}}\n"


def _text(text: str | None) -> str:
    depths = [0, *accumulate(1 if brace == "{" else -1 for brace in re.findall("[{}]", text or ""))]
    escapes = _ESCAPES if min(depths) == depths[-1] == 0 else _LONE_BRACES
    return _LIGATURE.sub(r"\g<0>{}", (text or "").translate(escapes))


def _literal(text: str | None) -> str:
    """BibLaTeX would cut such a field at `and`."""
    return _text(text).replace(" and ", " {and} ")


def _verbatim(text: str | None) -> str:
    return _NOT_VERBATIM.sub(lambda sign: quote(sign[0]), text or "")


def _names(people: list[Contributor], is_cut_short: bool = False) -> str:
    return " and ".join([*map(_name, people), *(["others"] if people and is_cut_short else [])])


def _name(person: Contributor) -> str:
    if person.is_organization or not (person.family and person.given):
        return "{" + _text(shown_name(person)) + "}"
    parts = filter(None, (person.family, person.suffix, person.given))
    return ", ".join("{" + _text(part) + "}" if _BREAKS_A_NAME.search(part) else _text(part) for part in parts)
