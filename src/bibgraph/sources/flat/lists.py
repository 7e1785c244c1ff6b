"""The lists of a flat record: keywords, licences and references."""

import re
from collections.abc import Iterable

from bibgraph.model import identifiers
from bibgraph.model.text import clean_text, plain_text
from bibgraph.model.urls import web_iri
from bibgraph.model.work import Licence, Reference, Term
from bibgraph.sources import parts, privacy
from bibgraph.sources.flat.record import FlatRecord, Value
from bibgraph.sources.interface import PERSONAL_LIBRARIES
from bibgraph.system.patterns import possessive

_KEPT_WHOLE = r"&#?\w{1,10};|\([^()\n]{0,300}+\)|\[[^\[\]\n]{0,2000}+\]"
_ITEM = possessive(rf"(?:{_KEPT_WHOLE}|[^;；؛|\n])++")
_BETWEEN_COMMAS = possessive(rf"(?:{_KEPT_WHOLE}|,(?=[0-9])|[^,])++")
_OTHER_COMMAS = re.compile("[，、،]")  # of Chinese, Japanese and Arabic
# Plug-ins begin their tags with a sign or a picture, as in "/unread" and "⛔ No DOI found".
_PRIVATE_SIGN = re.compile(r"[_/!]|#(?:no|broken|duplicate)|[★☆⛔✅❓⭐\U0001f300-\U0001faff]")
_BARE_NAME = re.compile(r"[^,;0-9]{1,50} (?:[^\W\d_]\.-?){1,5}")
_CITED_DOI = re.compile(r"(?:\bDOI:? \[?(?:DOI )?|\bdoi: ?|doi\.org/)(10\.\S+)")


def items(text: str) -> list[str]:
    """The text split at semicolons, bars and line ends that are outside brackets."""
    return [item for found in _ITEM.findall(text) if (item := found.strip())]


def terms_of(flat: FlatRecord, field: str, scheme: str) -> tuple[Term, ...]:
    labels: list[str] = []
    for value in flat.all(field):
        found = items(value.text)
        if len(found) == 1 and value.label not in flat.with_semicolons:
            found = _OTHER_COMMAS.split(found[0])
        commas = not flat.one_item_each and field != "mesh" and value.label not in flat.with_semicolons
        labels += _BETWEEN_COMMAS.findall(found[0]) if len(found) == 1 and commas else found
    if field == "keywords" and flat.source in PERSONAL_LIBRARIES:
        labels = [label for label in labels if not _is_private_tag(label.strip(), flat)]
    # MEDLINE stars a major topic.
    return parts.terms(scheme, (label.replace("*", "") if field == "mesh" else label for label in labels))


def _is_private_tag(label: str, flat: FlatRecord) -> bool:
    """Reference managers export their owner's tags as keywords. `to read` and `_tablet` say nothing of the work."""
    private = flat.reading.tables.table("values", "keywords", dict[str, frozenset[str]])["private"]
    is_private = label.lower().replace("-", " ").replace("_", " ") in private or bool(_PRIVATE_SIGN.match(label))
    if is_private:
        flat.reading.unmapped.add("private tags among the keywords")
    return is_private


def licences_of(flat: FlatRecord, rights: Iterable[Value]) -> tuple[Licence, ...]:
    found = []
    for value in rights:
        if parts.is_access_right(value.text):
            continue
        if " " not in value.text and (url := web_iri(value.text)):
            found.append(parts.licence(flat.reading, url))
        elif value.field == "licence" or value.text.lower().startswith(("cc", "creative commons")):
            found += [Licence(name=name) for name in parts.texts([value.text])]
        else:
            flat.unused(value.label)  # a copyright line grants nothing
    return tuple(dict.fromkeys(found))


def references_of(flat: FlatRecord) -> tuple[Reference, ...]:
    found = []
    for value in flat.all("references"):
        authors: list[str] = []
        # A DOI can hold a semicolon, but no space after it.
        for piece in re.split(r";?\n|; ", value.text):
            if _BARE_NAME.fullmatch(piece):
                authors.append(piece)  # Scopus separates the authors of one reference with semicolons too
                continue
            found.append("; ".join([*authors, piece]))
            authors = []
        found.append("; ".join(authors))
    return tuple(
        _reference(text) for piece in found if not privacy.is_local_path(piece) and (text := clean_text(piece))
    )


def _reference(text: str) -> Reference:
    match = _CITED_DOI.search(text)
    doi = identifiers.doi(match[1].rstrip(".,]") if match else text)
    return Reference(text=plain_text(text), doi=doi)
