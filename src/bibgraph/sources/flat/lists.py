"""The lists of a flat record: keywords, funders, licences and references."""

import re
from collections.abc import Iterator

from bibgraph.model import identifiers
from bibgraph.model.text import clean_name, clean_text, plain_text
from bibgraph.model.urls import web_iri
from bibgraph.model.work import Award, Funding, Licence, Organization, Reference, Term
from bibgraph.sources import parts, privacy
from bibgraph.sources.flat.record import FlatRecord
from bibgraph.system.patterns import possessive

_KEPT_WHOLE = r"&#?\w{1,10};|\([^()\n]{0,300}+\)|\[[^\[\]\n]{0,2000}+\]"
_ITEM = possessive(rf"(?:{_KEPT_WHOLE}|[^;|\n])++")
_BETWEEN_COMMAS = possessive(rf"(?:{_KEPT_WHOLE}|,(?=[0-9])|[^,])++")
# Web of Science, IEEE, Scopus since 2023, and Scopus before.
_AWARDS = re.compile(r"\[([^\[\]]++)\]$|\(grant numbers?: ?([^()]++)\)$|, \(([^()]++)\)$|: ([^:]++)$")
_BARE_NAME = re.compile(r"[^,;0-9]{1,50} (?:[^\W\d_]\.-?){1,5}")
_CITED_DOI = re.compile(r"(?:\bDOI:? \[?(?:DOI )?|\bdoi: ?|doi\.org/)(10\.\S+)")


def items(text: str) -> list[str]:
    """What semicolons, bars and line ends part, outside brackets."""
    return [item for found in _ITEM.findall(text) if (item := found.strip())]


def terms_of(flat: FlatRecord, field: str, scheme: str) -> tuple[Term, ...]:
    labels: list[str] = []
    for value in flat.all(field):
        found = items(value.text)
        commas = not flat.one_item_each and field != "mesh" and value.label not in flat.with_semicolons
        labels += _BETWEEN_COMMAS.findall(found[0]) if len(found) == 1 and commas else found
    # MEDLINE stars a major topic.
    return parts.terms(scheme, (label.replace("*", "") if field == "mesh" else label for label in labels))


def funding_of(flat: FlatRecord) -> tuple[Funding, ...]:
    return tuple(dict.fromkeys(found for text in flat.texts("funding") for found in _funding(text)))


def _funding(text: str) -> Iterator[Funding]:
    for item in filter(None, map(clean_name, items(text))):
        match = _AWARDS.search(item)
        name, numbers = item, ""
        if match and re.search("[0-9]", listed := match[match.lastindex or 0]):
            name, numbers = item[: match.start()].strip(), listed
        elif re.search("[0-9]{3}", item) and not re.search(r"[^\W\dA-Z]{3}", item):
            name, numbers = "", item
        awards = tuple(Award(number) for number in parts.texts(re.split("[,;]", numbers)))
        if name or awards:
            yield Funding(Organization(name) if name else None, awards)


def licences_of(flat: FlatRecord) -> tuple[Licence, ...]:
    found = []
    for value in (*flat.all("licence"), *flat.all("rights")):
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
                authors.append(piece)  # Scopus parts the authors of one reference with semicolons too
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
