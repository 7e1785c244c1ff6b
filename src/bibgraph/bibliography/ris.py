"""RIS, as EndNote, Zotero and Mendeley read it."""

from bibgraph.bibliography.item import Item, inverted
from bibgraph.model.bylines import shown_name
from bibgraph.model.work import Contributor


def ris(item: Item) -> str:
    work, (type, _, genre) = item.work, item.types.ris.partition("/")
    pages, pmid = work.pages, item.identifier("pmid")
    date = (work.issued or "").split("-")
    lines = [
        ("TY", type),
        ("ID", item.key),
        *(("AU", _name(person)) for person in item.people("author")),
        ("AU", "et al.," if work.authors_truncated and item.people("author") else None),
        *(("ED", _name(person)) for person in item.people("editor")),
        *(("A3", _name(person)) for person in item.people("contributor") if type == "THES"),
        *(("A4", _name(person)) for person in item.people("translator")),
        ("TI", item.title),
        ("T2", item.venue),
        ("T3", item.series),
        ("M3", genre or item.degree),
        ("PY", date[0]),
        ("DA", "/".join(date) if len(date) > 1 else None),
        ("VL", work.volume),
        ("IS", work.issue),
        ("SP", pages and (pages.first or pages.range)),
        ("EP", pages and pages.first and pages.last),
        ("C7", work.article_number),
        ("ET", None if type == "JOUR" else work.edition),
        ("PB", (type == "THES" and item.institution) or work.publisher),
        ("CY", work.place),
        ("SN" if type in ("RPRT", "PAT", "STAND") else "M1", item.identifier("number")),
        *(("SN", number) for number in (*item.isbns, *item.issns)),
        ("DO", work.doi),
        ("AN", pmid),
        ("DB", pmid and "PubMed"),
        ("UR", work.url or (None if work.doi else item.iri)),
        ("LA", work.language),
        ("AB", work.abstract),
        ("N1", item.standing),
        *(("N1", f"{field.label}: {'; '.join(values)}") for field, values in item.own if values),
    ]
    return "".join(f"{tag}  - {value}\r\n" for tag, value in lines if value) + "ER  - \r\n"


def _name(person: Contributor) -> str:
    """EndNote knows an organisation by a comma at its end or, if its name has commas, by the first being doubled."""
    if not person.is_organization:
        return inverted(person)
    name = shown_name(person)
    return name.replace(",", ",,", 1) if "," in name else name + ","
