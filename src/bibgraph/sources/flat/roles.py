"""Contributors as catalogues give them: one name to a field, with MARC's relator codes or words."""

from collections.abc import Iterable

from msgspec.structs import replace

from bibgraph.model import identifiers, names
from bibgraph.model.text import clean_name, fold
from bibgraph.model.work import Contributor, Organization
from bibgraph.sources import parts
from bibgraph.sources.flat.deep import DeepRecord
from bibgraph.sources.flat.record import ROLES, tags


def field_of_relators(record: DeepRecord, relators: Iterable[str], default: str) -> str:
    """By [relators] in tags.toml. Of several, the one that stands first there counts."""
    known = tags(record.reading.tables, "relators")
    given = [fold(word.rpartition("/")[2]) for word in relators if word.strip()]
    found = [known[word] for word in given if word in known]
    return min(found, key=lambda target: target.rank).field if found else "contributors" if given else default


def put_name(
    record: DeepRecord,
    label: str,
    field: str,
    name: Contributor | None,
    *,
    ids: Iterable[str] = (),
    affiliations: Iterable[Organization] = (),
) -> None:
    """Add a name as a contributor, or to the field that its relator leads to, such as the publisher."""
    if not name or not name.name or names.is_nobody(name.name, record.words):
        record.reading.warn_of_no_name(label)
    elif not field:
        record.unused(label)
    elif field not in ROLES:
        record.put_as(field, label, name.name)
    else:
        orcids = [record.reading.orcid(label, _bare_orcid(text)) for text in ids if "orcid" in text.lower()]
        places = tuple(dict.fromkeys(place for place in affiliations if place.name or place.ror))
        record.people.append(
            replace(
                name,
                role=ROLES[field],
                orcid=None if name.is_organization else next(filter(None, orcids), None),
                affiliations=places,
                affiliation_texts=tuple(place.name for place in places if place.name and place.ror),
            )
        )


def _bare_orcid(text: str) -> str:
    """It is written as an address, or after `(orcid)`, `ORCID:` or `orcid.org=`."""
    return text if identifiers.orcid(text) else text.lower().rpartition("orcid")[2].removeprefix(".org").strip("):=/ ")


def body(name: str) -> Contributor:
    return Contributor("author", clean_name(name), is_organization=True)


def person(record: DeepRecord, whole: str, given: str = "", family: str = "", suffix: str = "") -> Contributor | None:
    if family:
        return parts.person("author", given, family, suffix)
    return names.named("author", clean_name(whole or given) or "", record.words)


def organizations(texts: Iterable[str]) -> list[Organization]:
    return [Organization(clean_name(text)) for text in texts]
