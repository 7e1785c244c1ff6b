"""MODS, alone or in METS."""

import re
from xml.etree.ElementTree import Element

from bibgraph.model import identifiers
from bibgraph.model.work import Contributor, Work
from bibgraph.sources.flat import roles
from bibgraph.sources.flat.catalogue_text import date_in, numbering, trimmed, warn_of_span, with_parts
from bibgraph.sources.flat.repository_record import RepositoryRecord, without_life_dates
from bibgraph.sources.formats.dublin_core import unless_day_of_deposit
from bibgraph.sources.formats.xml.tree import add_by_path, text_of, texts_of
from bibgraph.sources.reading import Reading

_READ_HERE = ("titleInfo", "name", "genre", "typeOfResource", "subject")
# For a record with no date of issue, the nearest to it first.
_OTHER_DATES = (
    "relatedItem[@type='host']/originInfo/dateIssued",
    *(f"originInfo/{name}[@keyDate='yes']" for name in ("copyrightDate", "dateCreated", "dateOther")),
    *("originInfo/copyrightDate", "originInfo/dateCreated"),
)
_FILE_GROUPS = ("original", "content", "download")


def read(mods: Element, reading: Reading, mets: Element | None = None) -> Work:
    record = RepositoryRecord("mods", reading)
    _put_titles(record, mods)
    _drop_what_is_not_published(record, mods)
    for name in _once_each(mods.findall("name")):
        _put_name(record, name)
    for subject in mods.iterfind("subject"):
        for text in [text_of(part) for part in subject if part.tag != "genre" and not len(part)] or [text_of(subject)]:
            record.put("subject[authority]" if subject.get("authority") else "subject", text)
    for note in mods.findall("note"):
        if "version" in note.get("type", "").lower() and record.put_version(text_of(note)):
            mods.remove(note)
    _tidy(mods)
    _tidy_dates(mods, reading)
    rest = [child for child in mods if child.tag not in _READ_HERE and not _put_relation(record, child)]
    add_by_path(record, rest)
    for text in texts_of(mods, "relatedItem[@type='host']/part/text"):
        for field, value in numbering(text).items():
            record.put_as(field, "part/text", value)
    if not (record.has("date") or any(note.kind == "bad-date" for note in reading.notes)):
        _put_other_date(record, mods)
    for condition in mods.iterfind("accessCondition[@href]"):
        record.put("accessCondition", condition.get("href", ""))
    _put_type(record, mods)
    if mets is not None:
        _put_files(record, mets)
    return record.work()


def _put_titles(record: RepositoryRecord, mods: Element) -> None:
    titles = sorted(mods.iterfind("titleInfo"), key=lambda t: (t.get("usage") != "primary", bool(t.get("type"))))
    for place, info in enumerate(titles):
        if place:
            record.put("titleInfo[alternative]", _whole_title(info))
        else:
            record.put("titleInfo/title", _title(info))
            record.put("titleInfo/subTitle", text_of(info, "subTitle"))


def _title(info: Element) -> str:
    start = text_of(info, "nonSort")
    title = start + ("" if start.endswith(("'", "’", "-")) else " ") + (text_of(info, "title") or info.text or "")
    title = with_parts(title.strip(), (text_of(part) for part in info if part.tag in ("partNumber", "partName")))
    return title.removesuffix(" :").removesuffix(" /")


def _whole_title(info: Element) -> str:
    return ": ".join([_title(info), *texts_of(info, "subTitle")])


def _drop_what_is_not_published(record: RepositoryRecord, mods: Element) -> None:
    """What is marked for the local system alone, advice on content, and those who only made or sold the work."""
    for child in list(mods):
        about = f"{child.get('type')} {child.get('displayLabel')}".lower() if child.tag == "abstract" else ""
        if child.get("shareable", "").strip().lower() == "no" or re.search("content (?:advice|warning)", about):
            record.unused(f"{child.tag}[not shareable]" if child.get("shareable") else "abstract[content advice]")
            mods.remove(child)
    for item in (mods, *mods.iterfind("relatedItem")):
        events = {origin: origin.get("eventType", "").lower() for origin in item.iterfind("originInfo")}
        others = {origin for origin, event in events.items() if re.match("manufact|distrib|print|produc", event)}
        is_published = any(texts_of(o, "publisher") or texts_of(o, "agent/namePart") for o in events.keys() - others)
        for origin, event in events.items():
            is_other = origin in others and (is_published or not event.startswith("produc"))
            for child in list(origin):
                is_printer = roles.field_of_relators(record, _relators(child), "publisher") != "publisher"
                if is_printer or (is_other and child.tag in ("publisher", "agent", "place")):
                    record.unused(f"originInfo/{child.tag}")
                    origin.remove(child)
        item[:] = sorted(item, key=others.__contains__)  # so that the date of publication is the first


def _once_each(names: list[Element]) -> list[Element]:
    """Without those that repeat a name in another language or script. They may share an `altRepGroup`."""
    firsts: dict[object, Element] = {}
    for name in names:
        firsts.setdefault(name.get("altRepGroup") or name, name)
    names = list(firsts.values())
    written = [(name.get("lang") or name.get("script", ""), ", ".join(texts_of(name, "namePart"))) for name in names]
    repeated = roles.repeated_names(written)
    kept_roles = [_relators(name) for place, name in enumerate(names) if place not in repeated]
    return [name for place, name in enumerate(names) if place not in repeated or _relators(name) not in kept_roles]


def _relators(name: Element) -> list[str]:
    terms = name.iterfind("role/roleTerm")
    return [text for term in terms for text in (text_of(term), term.get("valueURI", "")) if text]


def _put_other_date(record: RepositoryRecord, mods: Element) -> None:
    for path in _OTHER_DATES:
        if text := text_of(mods, path):
            record.put_as("date", path.partition("[")[0], date_in(record.reading, path.partition("[")[0], text))
            record.reading.unmapped.discard(path.partition("[")[0])
            return


def _put_name(record: RepositoryRecord, name: Element, *, of_host: bool = False) -> None:
    whole = [text for part in name.iterfind("namePart") if not part.get("type") and (text := text_of(part))]
    whole = whole or texts_of(name, "displayForm")
    if name.get("type") == "conference":
        record.put("name[conference]", ", ".join(whole))
        return
    given, family = (" ".join(texts_of(name, f"namePart[@type='{part}']")) for part in ("given", "family"))
    found: Contributor | None
    if name.get("type") == "corporate":
        found = roles.body(". ".join(map(trimmed, whole)))
    else:
        suffix = roles.suffix_among(record, texts_of(name, "namePart[@type='termsOfAddress']"))
        found = roles.person(record, trimmed(without_life_dates(", ".join(whole))), given, family, suffix)
    field = roles.field_of_relators(record, _relators(name), "editors" if of_host else "authors")
    ids = [f"{part.get('type', '')}:{text_of(part)}" for part in name.iterfind("nameIdentifier")]
    roles.put_name(
        record,
        "relatedItem/name" if of_host else "name",
        # A chapter is cited with its book's editors. The book's author did not write it.
        "" if of_host and field in ("authors", "contributors") else field,
        found,
        ids=[*ids, name.get("valueURI", ""), *texts_of(name, "description")],
        affiliations=roles.organizations(texts_of(name, "affiliation")),
    )


def _tidy(mods: Element) -> None:
    """Bring what producers write in several ways into the one form that tags.toml names."""
    is_contained = bool(re.search("article|chapter", " ".join(texts_of(mods, "genre")), re.I))
    for item in mods.findall("relatedItem"):
        is_bare_title = is_contained and [child.tag for child in item] == ["titleInfo"]
        if not item.get("type") and (is_bare_title or item.find("part") is not None):
            item.set("type", "host")
    for info in mods.findall("relatedItem[@type='host']/titleInfo"):
        title = Element("title")
        title.text = _whole_title(info)
        info[:] = [title]
    for origin in mods.iter("originInfo"):
        for name in (*origin.iterfind("publisher"), *origin.iterfind("place/placeTerm")):
            name.text = trimmed(name.text or "", keep_stop=True)
    for identifier in mods.iter("identifier"):
        if identifier.get("invalid") == "yes":
            identifier.set("type", "invalid")


def _tidy_dates(mods: Element, reading: Reading) -> None:
    accessioned = texts_of(mods, "extension/dateAccessioned")
    name = "dateCreated" if mods.find("originInfo/dateIssued") is None else "dateIssued"
    for origin in mods.iter("originInfo"):
        ends = [date for date in origin.iterfind(f"{name}[@point]") if date.get("qualifier")]
        if len(set(map(text_of, ends))) > 1:
            warn_of_span(reading, name, "-".join(map(text_of, ends)))
            origin[:] = [child for child in origin if child not in ends]
        for date in origin.iterfind("dateIssued"):
            date.text = unless_day_of_deposit(date_in(reading, date.tag, date.text or ""), accessioned)


def _put_relation(record: RepositoryRecord, item: Element) -> bool:
    """Gives whether the element is a related item that is not the work's host or series."""
    if item.tag != "relatedItem" or item.get("type") == "series":
        return False
    if item.get("type") == "host":
        for name in item.findall("name"):
            item.remove(name)
            _put_name(record, name, of_host=True)
        return False
    targets = [*texts_of(item, "identifier"), *texts_of(item, "location/url"), item.get("href", "")]
    target = next(filter(identifiers.doi, targets), None) or next((t for t in targets if t.startswith("http")), None)
    types = record.reading.tables.table("types", "dublin-core-relations", dict[str, str])
    record.relate(types.get(item.get("type", "").lower(), "unspecified"), "relatedItem", target or text_of(item))
    return True


def _put_type(record: RepositoryRecord, mods: Element) -> None:
    words = [word for genre in mods.iterfind("genre") for word in (genre.get("valueURI", ""), text_of(genre))]
    words += ["thesis"] if record.has("degree") else []
    host = " ".join(texts_of(mods, "relatedItem[@type='host']/genre")).lower()
    if "conference" in host:
        words.append("conference paper")
    elif re.search("journal|periodical", host):
        words.append("journal article")
    elif re.search("book|collection", host):
        words.append("book chapter")
    elif not record.has("container") and "monographic" in texts_of(mods, "originInfo/issuance"):
        words += ["book"] if text_of(mods, "typeOfResource") in ("text", "") else []
    record.put_type("genre", [*words, *texts_of(mods, "typeOfResource")])


def _put_files(record: RepositoryRecord, mets: Element) -> None:
    for group in mets.iterfind("fileSec/fileGrp"):
        for place in group.iter("FLocat"):
            if group.get("USE", "").lower() in _FILE_GROUPS and place.get("href", "").startswith("http"):
                record.put_as("full-text", "fileSec", place.get("href"))
