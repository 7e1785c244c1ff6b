"""PubMed's XML: articles, and books with their chapters."""

from xml.etree.ElementTree import Element

from bibgraph.model import identifiers
from bibgraph.model.text import clean_name, clean_text, plain_text
from bibgraph.model.work import Contributor, Funding, Organization, Reference, Work
from bibgraph.sources import parts, privacy
from bibgraph.sources.flat import roles
from bibgraph.sources.flat.repository_record import RepositoryRecord
from bibgraph.sources.formats.xml.tree import add_by_path, text_of, texts_of
from bibgraph.sources.reading import Reading

# These only group a record's fields, so paths in tags.toml leave them out.
_GROUPS = ("MedlineCitation", "Article", "PubmedData", "BookDocument", "PubmedBookData")
_READ_HERE = (
    *("ArticleTitle", "AuthorList", "Abstract", "GrantList", "MeshHeadingList", "ReferenceList"),
    *("PublicationTypeList", "PublicationType"),
)
_DATES = ("PubDate", "ArticleDate", "ContributionDate")


def read(article: Element, reading: Reading) -> Work:
    record = RepositoryRecord("pubmed-xml", reading)
    for date in [element for name in _DATES for element in article.iter(name)]:
        _join_date(date)
    if text_of(article, ".//ContributionDate"):
        for date in article.iterfind(".//Book/PubDate"):
            date.clear()  # a living book is years older than its chapters
    for pmcid in article.iterfind(".//ArticleId[@IdType='pmc']"):
        pmcid.text = text_of(pmcid).partition(".")[0]  # its version can follow
    _put_title(record, article)
    for names in sorted(article.iter("AuthorList"), key=lambda names: names.get("Type") == "editors"):
        _put_names(record, names)
    abstract = (_with_label(part) for part in article.iterfind(".//Abstract/AbstractText"))
    record.put("Abstract", " ".join(abstract))
    for heading in article.iter("MeshHeading"):
        record.put("MeshHeading", "/".join(map(text_of, heading)))
    record.funding += map(_funding, article.iter("Grant"))
    record.references += filter(None, map(_reference, article.iter("Reference")))
    _put_type(record, article)
    add_by_path(record, _fields(article))
    return record.work()


def _fields(group: Element) -> list[Element]:
    found = []
    for child in group:
        if child.tag in _GROUPS:
            found += _fields(child)
        elif child.tag not in _READ_HERE and child.get("ValidYN") != "N":
            found.append(child)
    return found


def _join_date(date: Element) -> None:
    """Year, month and day become one text. A MedlineDate is one already, as `1998 Dec-1999 Jan`."""
    parts = [text for name in ("Year", "Month", "Day") if (text := text_of(date, name))]
    text = ("-" if "".join(parts).isdigit() else " ").join(parts) or text_of(date, "MedlineDate")
    date.clear()
    date.text = text


def _put_title(record: RepositoryRecord, article: Element) -> None:
    title, book = text_of(article, ".//ArticleTitle"), text_of(article, ".//Book/BookTitle")
    if title in ("", "[Not Available]."):
        title = text_of(article, ".//VernacularTitle") or book
    record.put("ArticleTitle", title)


def _put_names(record: RepositoryRecord, names: Element) -> None:
    field = "editors" if names.get("Type") == "editors" else "authors"
    record.truncated |= field == "authors" and names.get("CompleteYN") == "N"
    for author in names.iterfind("Author"):
        if author.get("ValidYN") == "N":
            continue  # a misspelling, which stands beside its correction
        found: Contributor | None
        if group := text_of(author, "CollectiveName"):
            found = roles.body(group)
        else:
            given = text_of(author, "ForeName") or text_of(author, "Initials")
            found = roles.person(record, "", given, text_of(author, "LastName"), text_of(author, "Suffix"))
        roles.put_name(
            record,
            "Author",
            field,
            found,
            ids=[f"{part.get('Source', '')}:{text_of(part)}" for part in author.iterfind("Identifier")],
            affiliations=map(_affiliation, author.iterfind("AffiliationInfo")),
        )


def _affiliation(info: Element) -> Organization:
    rors = map(identifiers.ror, texts_of(info, "Identifier[@Source='ROR']"))
    return Organization(clean_name(text_of(info, "Affiliation")), next(filter(None, rors), None))


def _with_label(part: Element) -> str:
    label = part.get("Label")
    return f"{label}: {text_of(part)}" if label and label != "UNLABELLED" else text_of(part)


def _funding(grant: Element) -> Funding:
    return parts.funding(clean_name(text_of(grant, "Agency")), plain_text(text_of(grant, "GrantID")))


def _reference(cited: Element) -> Reference | None:
    ids = {found.get("IdType", ""): text_of(found) for found in cited.iter("ArticleId")}
    pmid = identifiers.pmid(ids.get("pubmed", ""))
    reference = Reference(
        text=clean_text(privacy.without_addresses(text_of(cited, "Citation"))),
        doi=identifiers.doi(ids["doi"]) if ids.get("doi") else None,
        identifiers=(f"pmid:{pmid}",) if pmid else (),
    )
    return None if reference == Reference() else reference


def _put_type(record: RepositoryRecord, article: Element) -> None:
    """Nearly all have the type Journal Article, so another type that names a kind says more."""
    types = texts_of(article, ".//PublicationType")
    if "Retracted Publication" in types or article.find(".//CommentsCorrections[@RefType='RetractionIn']") is not None:
        record.put_as("retracted", "PublicationType", "yes")
    if article.tag == "PubmedBookArticle":
        record.put_type("PublicationType", ["book chapter" if text_of(article, ".//ArticleTitle") else "book"])
    else:
        record.put_type("PublicationType", [*sorted(types, key="Journal Article".__eq__), "Journal Article"])
