"""Dublin Core, plain or qualified. Its fifteen plain elements each hold many things, told apart by their form."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from xml.etree.ElementTree import Element

from bibgraph.model import identifiers, names
from bibgraph.model.dates import unpadded
from bibgraph.model.text import clean_name
from bibgraph.model.work import Award, Funding, Organization, Work
from bibgraph.sources.flat import ids, roles
from bibgraph.sources.flat.lists import items
from bibgraph.sources.flat.people import is_affiliation, is_employer
from bibgraph.sources.flat.record import PEOPLE
from bibgraph.sources.flat.repository_record import RepositoryRecord, without_life_dates
from bibgraph.sources.formats.citation_lines import put_citation, put_cited_year, put_issue_line, put_pure_citation
from bibgraph.sources.formats.xml.tree import text_of
from bibgraph.sources.reading import Claim, Reading

SOURCE = "dublin-core"

_SCHEMA_AND_LANGUAGE = re.compile(r"^(?:dc|dcterms)[.:]| ?\[[^\[\]]{0,20}\]$", re.I)
# With a qualifier that tags.toml lacks, these still mean what the element means. A date or a description may not.
_WIDE = ("contributor", "creator", "subject", "identifier", "rights", "type", "language")
# For a record with no date of issue, the nearest to it first.
_OTHER_DATES = ("date.copyright", "datecopyrighted", "date.accepted", "dateaccepted", "date.created", "created")
# DSpace's log of who deposited and approved an item. Where it is set up to show that, it is a plain description.
_PROVENANCE = re.compile(
    r"No\. of bitstreams|\(\S+@\S+\) on [0-9]{4}-|Made available in DSpace on|\bchecksum: [0-9a-f]{32}"
    r"|^(?:Submitted|Approved|Rejected|Step: |Item (?:withdrawn|reinstated|was in))\b.{0,300} on [0-9]{4}-[0-9-]{5}T"
)
# In DSpace, a controlled value is followed by its authority key and a confidence, as in `Tester, Ada::5d1c::600`.
_AUTHORITY = re.compile(r"::(?:virtual::)?[^\s:]{1,200}(?::[^\s:]{1,200})?::-?[0-9]{1,3}\s*\Z")
_GRANT = re.compile(r"info:eu-repo/grantAgreement/([^/]+)/[^/]*/([^/]*).*")
_GALLEY = re.compile(r"/article/(?:view|download)/[^/]+/[0-9]+")
_SERIAL_NUMBER = re.compile(r"(?:urn:)?(?:[ep]?issn|isbn)?[: ]{0,3}([0-9][0-9Xx-]{7,17})", re.I)
_SHORT_YEAR = re.compile(r"[0-9]{1,2}[/.][0-9]{1,2}[/.][0-9]{2}")  # as Excel saves a date
_THESES = re.compile(r"\b(?:theses|dissertations)\b", re.I)
_CONTAINED = ("journal-article", "article", "review", "proceedings-article", "book-chapter")
# These list the DOIs of their papers as relations.
_WITH_PAPERS = ("dissertation", "dataset", "software", "presentation", "poster", "report")
_ABOUT_ANOTHER = ("book-review", "peer-review", "erratum", "retraction", "supplementary-materials")
_PARTS = ("book-chapter", "book-section", "reference-entry")
_CHAPTER_DOI = re.compile(r"(?:_|[./-]ch-?)[0-9]{1,3}$")

_Values = list[tuple[str, str]]

_LAST_PART = re.compile(r"(.+?)(?:,? ?[(\[]([^()\[\]]{2,50})[)\]]|, ([^,()\[]{2,50}))\.?")
# HAL: Sample Laboratory (SL) ; Sample University - CNRS
_WITH_PARENTS = re.compile(r"([^;]+\( ?[A-Z][^();]{1,40}\)) ; .+")
_LONGEST = 1000
# These follow a name in lower case, as a role does.
_NO_ROLES = re.compile(
    r"baron|bishop|comte|conde|conte|count|doctor|earl|freiherr|junior|marqu|pere|père|prin[cz]|prof|pseud|saint|senior"
    r"|filho|sobrinho|active|approx|vicomte|viscount|chevalier|sieur|seigneur"
)

_TIME = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:")
_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_YEAR = re.compile(r"(?<![0-9])[12][0-9]{3}")


def read_xml(element: Element, reading: Reading) -> Work:
    """From oai_dc, qualified Dublin Core, ETD-MS, or DSpace's dim and dublin_core.xml."""
    return work_of_terms(_terms_in_xml(element), reading)


def _terms_in_xml(element: Element) -> Iterator[tuple[str, str, str]]:
    for child in element:
        language = child.get("lang") or child.get("language", "")
        if child.tag in ("field", "dcvalue"):
            schema = child.get("mdschema") or element.get("schema", "dc")
            label = ".".join(filter(None, (schema, child.get("element"), child.get("qualifier"))))
            yield label.removesuffix(".none"), text_of(child), language
        elif child.tag == "dublin_core":
            yield from _terms_in_xml(child)  # one of the files of a DSpace item
        elif child.tag == "degree" and len(child):
            yield from ((f"thesis.degree.{part.tag}", text_of(part), "") for part in child)
        else:
            yield f"dc.{child.tag}", text_of(child) or child.get("resource", ""), language


def work_of_terms(
    values: Iterable[tuple[str, str, str]], reading: Reading, day_first: dict[str, bool] | None = None
) -> Work:
    """`values` has a label, a text and a language for each value. A label is as `title` or `dc.date.issued[en]`."""
    record = RepositoryRecord(SOURCE, reading)
    record.day_first = day_first or {}
    by_term: defaultdict[str, _Values] = defaultdict(list)
    languages: defaultdict[str, list[str]] = defaultdict(list)
    for label, text, language in values:
        if text := " ".join((_AUTHORITY.sub("", text) if "::" in text else text).split()):
            by_term[term := _term(record, label)].append((label, text))
            languages[term].append(language)
    for term, given in by_term.items():
        if len(set(languages[term])) > 1 and record.field_of(term) in PEOPLE:
            repeated = roles.repeated_names(list(zip(languages[term], (text for _, text in given), strict=True)))
            given[:] = [value for place, value in enumerate(given) if place not in repeated]

    def taken(*terms: str) -> _Values:
        return [value for term in terms for value in by_term.pop(term, ())]

    titles, dates, types, descriptions = taken("title"), taken("date"), taken("type"), taken("description")
    own = taken("identifier.uri", "identifier", "identifier.citation", "bibliographiccitation")
    relations, sources = taken("relation", "relation.uri"), taken("source")
    if not any(record.field_of(term) == "authors" for term in by_term):
        named = taken("contributor")
        has_others = any(record.field_of(term) in PEOPLE for term in by_term)
        are_authors = _authors_among(record, [text for _, text in named], has_others=has_others)
        for value, is_author in zip(named, are_authors, strict=True):
            by_term["creator" if is_author else "contributor"].append(value)
    if not (dates or any(record.field_of(term) == "date" for term in by_term)):
        by_term["date.issued"] = next(filter(None, map(taken, _OTHER_DATES)), [])[:1]
    accessioned = [text for _, text in by_term["date.accessioned"]]
    by_term["date.issued"] = [(label, unless_day_of_deposit(text, accessioned)) for label, text in taken("date.issued")]
    for place, (label, text) in enumerate(titles):
        record.put(label, text, "title.alternative" if place else "title")
    for term, given in by_term.items():
        for label, text in given:
            _put_term(record, term, label, text)
    _put_date(record, dates)
    if any(_SHORT_YEAR.fullmatch(text) for _, text in by_term["date.issued"]):
        put_cited_year(record, own)
    _put_abstract(record, descriptions)
    _put_own(record, own, titles[0][1] if titles else "")
    sources = [(label, text) for label, text in sources if not put_pure_citation(record, label, text)]
    kind = _put_type(record, types, own, sources)
    _put_venue(record, kind, sources, _put_relations(record, kind, relations, own))
    work = record.work()
    reading.claim = reading.claim if work.doi else None
    return work


def _term(record: RepositoryRecord, label: str) -> str:
    term = _SCHEMA_AND_LANGUAGE.sub("", label.strip()).lower().removesuffix(".none")
    element = term.partition(".")[0]
    if element not in _WIDE or record.field_of(term) is not None or term in ("identifier.uri", "identifier.citation"):
        return term
    return "contributor.other" if element == "contributor" and term != element else element


def _put_term(record: RepositoryRecord, term: str, label: str, text: str) -> None:
    field = record.field_of(term)
    relations = record.reading.tables.table("types", "dublin-core-relations", dict[str, str])
    if field is None and (type := relations.get(term.removeprefix("relation."))):
        record.relate(type, label, text)
    elif field is None and term.rpartition(".")[2] == "version":
        if not record.put_version(text):
            record.put(label, text, term)
    elif field == "container" and _SERIAL_NUMBER.fullmatch(text) and record.put_identifier(label, text):
        return
    elif field in ("container", "series") and (identifiers.doi(text) or "://" in text):
        record.relate("is-part-of", label, text)
    elif field == "series":
        name, _, number = text.partition(";")  # as DSpace joins them
        record.put(label, name, term)
        record.put_as("number", label, number)
    elif field == "language":
        codes = text.split() if re.fullmatch("[a-z]{2,3}(?: [a-z]{2,3})+", text) else [text]
        record.put(label, ";".join(codes), term)
    elif _put_grant(record, text):
        return
    elif field in PEOPLE:
        _put_name(record, term, label, text)
    else:
        record.put(label, text, term)


def _put_date(record: RepositoryRecord, dates: _Values) -> None:
    chosen = None if record.has("date") else _date_of_publication([text for _, text in dates])
    if chosen:
        record.put(dates[0][0], chosen, "date")
    for label, text in dates:
        if not (chosen and text.startswith(chosen)):
            record.unused(label)


def _put_abstract(record: RepositoryRecord, descriptions: _Values) -> None:
    """The longest description is the abstract, beside notes such as "Includes bibliographical references"."""
    for label, text in sorted(descriptions, key=lambda value: -len(value[1])):
        if record.has("abstract") or _PROVENANCE.search(text):
            record.unused(label)
        else:
            record.put(label, text, "description")


def _put_own(record: RepositoryRecord, values: _Values, title: str) -> None:
    citations = [(label, text) for label, text in values if not record.put_identifier(label, text)]
    # CyberLeninka gives a citation in pieces: the journal, then its ISSN.
    for name, (_, following) in pairwise(values):
        is_name = name in citations and "bibliographiccitation" in name[0].lower() and not re.search("[0-9]", name[1])
        if is_name and identifiers.issn(following):
            record.put_as("container", *name)
            citations.remove(name)
    for label, text in citations:
        if not (
            text.startswith("oai:") or put_issue_line(record, label, text) or put_citation(record, label, text, title)
        ):
            record.unused(label)


def _put_type(record: RepositoryRecord, types: _Values, own: _Values, sources: _Values) -> str | None:
    # The URI of a vocabulary is surer than a repository's own word.
    words = sorted((text for _, text in types), key=lambda text: not text.startswith(("info:", "http")))
    kind = record.put_type(types[0][0] if types else "type", words)
    if record.has("type"):
        return kind
    # arXiv and Digital Commons call everything text. The latter names the collection as the source.
    if any("arxiv.org/abs/" in text for _, text in own):
        return record.put_type("type", ["preprint"])
    if record.has("degree") or any(_THESES.search(text) for _, text in sources):
        return record.put_type("type", ["thesis"])
    return None


def _put_relations(record: RepositoryRecord, kind: str | None, relations: _Values, own: _Values) -> _Values:
    """Gives those that are no identifier or address."""
    dois = {doi for _, text in relations if (doi := identifiers.doi(text))}
    has_doi = record.has("doi") or any(identifiers.doi(text) for _, text in own)
    # EPrints and DSpace give the publisher's DOI as a relation, and EPrints its own page too.
    is_own_doi = len(dois) == 1 and not has_doi and kind not in _WITH_PAPERS
    is_own_doi &= not any("/altIdentifier/doi/" in text for _, text in relations)
    has_page, rest = bool(record.pages), []
    for label, text in relations:
        if is_own_doi and (doi := identifiers.doi(text)):
            record.put_as("doi", label, text)
            record.reading.claim = Claim(label, _doubt(record, kind, doi))
        elif "/altIdentifier/" in text:
            if not record.put_identifier(label, text):
                record.unused(label)
        elif _GALLEY.search(text):
            record.put_as("full-text", label, text)
        elif not has_page and _can_be_own_page(text, has_doi):
            has_page = record.put_identifier(label, text) and bool(record.pages)
        elif identifiers.doi(text) or text.startswith("http"):
            record.relate("unspecified", label, text)
        elif not _put_grant(record, text):
            rest.append((label, text))
    return rest


def _doubt(record: RepositoryRecord, kind: str | None, doi: str) -> str:
    """What speaks against a related DOI being the work's own, if anything does."""
    if doi.startswith(record.reading.tables.table("values", "dois", dict[str, tuple[str, ...]])["of-data"]):
        return "it is a data repository's"
    if kind in _ABOUT_ANOTHER:
        return "it may be that of the work that this one is about"
    return "it may be the whole book's" if kind in _PARTS and not _CHAPTER_DOI.search(doi) else ""


def _can_be_own_page(relation: str, has_doi: bool) -> bool:
    """Beside a DOI, only a numbered page such as EPrints' can. Zenodo gives the pages of its communities."""
    if not relation.startswith("http") or ids.recognised(relation) or "/handle/" in relation:
        return False
    return not has_doi or relation.rstrip("/").rpartition("/")[2].isdecimal()


def _put_grant(record: RepositoryRecord, text: str) -> bool:
    """OpenAIRE's form: info:eu-repo/grantAgreement/funder/programme/number."""
    if match := _GRANT.fullmatch(text):
        number = clean_name(match[2].replace("%2F", "/"))
        record.funding.append(Funding(Organization(clean_name(match[1])), (Award(number),) if number else ()))
    return bool(match)


def _put_venue(record: RepositoryRecord, kind: str | None, sources: _Values, relations: _Values) -> None:
    """A bare name may be a collection's or a supplier's. It is taken as the venue only beside an ISSN or ISBN."""
    names: list[_Values] = [[], []]
    is_source_numbered = False
    for place, values in enumerate((sources, relations)):
        for label, text in values:
            if _SERIAL_NUMBER.fullmatch(text) and record.put_identifier(label, text):
                is_source_numbered |= place == 0
            elif kind in (*_WITH_PAPERS, "book", "preprint") or not put_issue_line(
                record, label, text, is_source=not place
            ):
                names[place].append((label, text))
    source_names, relation_names = names
    likely = relation_names if len(relation_names) == 1 and not is_source_numbered else source_names
    is_numbered = any(map(record.has, ("issn", "eissn", "isbn")))
    if likely and kind in _CONTAINED and is_numbered and not any(map(record.has, ("journal", "container"))):
        record.put_as("container", *likely.pop(0))
    for label, _ in source_names + relation_names:
        record.unused(label)


def _put_name(record: RepositoryRecord, term: str, label: str, text: str) -> None:
    name, affiliation = _name_and_rest(record, text)
    name, relators = _name_and_relators(record, name)
    name += affiliation
    field = record.field_of(term) or ""
    if field == "contributors" and (laboratory := _laboratory(record, text)):
        roles.put_name(record, label, field, roles.body(laboratory.replace("( ", "(").replace(" )", ")")))
        if laboratory != text:
            record.unused(label)
    elif (stated := roles.field_of_relators(record, relators, field)) == field:
        record.put(label, name, term)
    elif stated:
        record.put_as(stated, label, name)
    else:
        record.unused(label)


def _name_and_rest(record: RepositoryRecord, text: str) -> tuple[str, str]:
    """A person's name, and any ids and affiliations after it. The rest begins with its separator."""
    if text.count(",") > 1 and ";" not in text and "(" not in text:
        family, given, place = text.split(",", 2)
        if " " not in family and is_employer(place) and not is_employer(family + given):
            return f"{family},{given}", f";{place}"  # Tester, Ada, Sample University
    name = re.split("[;|]", text, maxsplit=1)[0]
    others = items(names.without_ids(text[len(name) :])[0])
    return (name, text[len(name) :]) if all(is_affiliation(record, x, name) for x in others) else (text, "")


def _authors_among(record: RepositoryRecord, contributors: Sequence[str], *, has_others: bool) -> list[bool]:
    """For a record with no creator, as older DSpace gives. A body is the author only if no person is named."""
    parsed = [_name_and_relators(record, _name_and_rest(record, text)[0]) for text in contributors]
    bodies = [
        bool(_laboratory(record, text)) or names.is_organization(name.partition(";")[0], record.words)
        for text, (name, _) in zip(contributors, parsed, strict=True)
    ]
    has_person = has_others or not all(bodies)
    return [not (relators or (is_body and has_person)) for (_, relators), is_body in zip(parsed, bodies, strict=True)]


def _laboratory(record: RepositoryRecord, text: str) -> str | None:
    match = _WITH_PARENTS.fullmatch(text[:_LONGEST])
    if match and (names.is_organization(match[1], record.words) or "," not in match[1]):
        return match[1]
    return None


def _name_and_relators(record: RepositoryRecord, text: str) -> tuple[str, list[str]]:
    """As `Tester, Ada, 1950- (Thesis advisor)` or `Tester, Ada, editor, translator.`"""
    relators = []
    while len(text) < _LONGEST and ";" not in text and (match := _LAST_PART.fullmatch(text)):
        before, word = match[1], match[2] or match[3]
        # In `Tester, Ed` and `Tester, Ada (Ed)` it is a given name. After life dates it is none.
        is_name = word.isupper() or (word.istitle() and len(word) < 5 and not word.endswith("."))
        is_after_dates = without_life_dates(before) != before and word.islower() and not re.search("[0-9]", word)
        if not is_after_dates and (is_name or not _is_role(record, before, word)):
            break
        text = before
        relators.append(word)
    return without_life_dates(text), relators


def _is_role(record: RepositoryRecord, name: str, word: str) -> bool:
    """A known word, or any in lower case after a whole name, as in `Tester, Ada, wood-engraver.`"""
    if roles.relator(record, word):
        return True
    is_word = word.islower() and re.match(r"[^\W\d_]{5}", word) and not _NO_ROLES.match(word)
    is_whole = name.count(",") >= 1 and not names.is_organization(name, record.words)
    return bool(is_word) and is_whole and word.split()[-1] not in record.words.particles


def unless_day_of_deposit(issued: str, accessioned: Sequence[str]) -> str:
    """DSpace issues an item that has no date on the day of its accession. Of that day only the year is taken."""
    return issued[:4] if any(time[:10] == issued[:10] for time in accessioned if len(time) >= 10) else issued


def _date_of_publication(values: Sequence[str]) -> str | None:
    """Repositories list it among times of deposit, ends of embargoes and words, with nothing to tell them apart.

    Of what may be the day of deposit, only the year is taken, so that it cannot make a publisher's date more exact.
    """
    embargoes = {day for value in values if "embargo" in value.lower() for day in _DAY.findall(value)}
    dated = [value for value in values if _YEAR.search(value) and "embargo" not in value.lower()]
    times = sorted(value for value in dated if _TIME.match(value))
    days = [value for value in dated if not _TIME.match(value) and value not in embargoes]
    days = days if times else [day for day in days if not _is_later_event(day, days)]
    deposited = times[0][:10] if times else None
    if days:
        # A day that is not before the deposit is that of the deposit, or the end of an embargo.
        day = next((day for day in days if not deposited or day < deposited), min(days))
        return day[:4] if day == deposited else day
    # DSpace gives every item two times, of its accession and of its release.
    if not deposited or len(times) == 2:
        return None
    # Digital Commons writes a year or a month as its first midnight.
    return unpadded(deposited) if times[0][14:19] == "00:00" else deposited[:4]


def _is_later_event(day: str, days: Sequence[str]) -> bool:
    """Whether a day is that of accession or release. DSpace gives these twice, and often years after publication."""
    others = [other for other in days if other != day and _YEAR.match(other)]
    if not _DAY.fullmatch(day):
        return False
    if days.count(day) > 1:
        return any(other < day or len(other) < len(day) for other in others)
    return any(other[:4] < day[:4] for other in others)
