"""Contributors as catalogues give them: one name to a field, with MARC's relator codes or words."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from bibgraph.model import identifiers, names
from bibgraph.model.text import clean_name, fold
from bibgraph.model.work import Contributor, Organization
from bibgraph.sources import parts
from bibgraph.sources.flat.record import ROLES, FieldTarget, tags
from bibgraph.sources.flat.repository_record import RepositoryRecord

_SEVERAL_ROLES = re.compile(r"[,;/&]| (?:and|und|et|y|e) ")
# The feminine and the plural, as in autora, Verfasser*in, editor(es) and redaktorka.
_ENDING = re.compile(r" ?(?:as?|e?s|e|in(?:nen)?|ka|ка)$")
_ALPHABETS = re.compile("[\x00-\u058f\u1e00-\u206f]*")  # Latin, Greek, Cyrillic and Armenian, which spell out vowels


def relator(record: RepositoryRecord, text: str) -> FieldTarget | None:
    """What a code, a word or a URI leads to, by [relators] in tags.toml."""
    known = tags(record.reading.tables, "relators")
    word = fold(text.strip().rstrip("/").rpartition("/")[2].removesuffix(".html") if "://" in text else text)
    # A code has three letters and no ending: `eds` is in the table, and `aus` is not `au`.
    return known.get(word) or (known.get(_ENDING.sub("", word)) if len(word) > 5 else None)


def field_of_relators(record: RepositoryRecord, relators: Iterable[str], default: str) -> str:
    """Of several roles, the one that stands first in [relators] counts."""
    given = [text for text in relators if text.strip()]
    words = (word for text in given for word in ([text] if relator(record, text) else _SEVERAL_ROLES.split(text)))
    found = [target for word in words if (target := relator(record, word))]
    return min(found, key=lambda target: target.rank).field if found else "contributors" if given else default


def put_name(
    record: RepositoryRecord,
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
        orcid = None if name.is_organization else next(filter(None, orcids), name.orcid)
        record.people.append(parts.with_affiliations(replace(name, role=ROLES[field], orcid=orcid), affiliations))


def _bare_orcid(text: str) -> str:
    """It is written as an address, or after `(orcid)`, `ORCID:` or `orcid.org=`."""
    return text if identifiers.orcid(text) else text.lower().rpartition("orcid")[2].removeprefix(".org").strip("):=/ ")


def body(name: str) -> Contributor:
    return Contributor("author", clean_name(name), is_organization=True)


def person(
    record: RepositoryRecord, whole: str, given: str = "", family: str = "", suffix: str = ""
) -> Contributor | None:
    if family:
        return parts.person("author", given, family, suffix)
    found = names.named("author", clean_name(whole or given) or "", record.words)
    return replace(found, suffix=suffix) if found and suffix else found


def suffix_among(record: RepositoryRecord, texts: Iterable[str]) -> str:
    """The Jr. or III among the titles and other words that go with a name."""
    words = (word for text in texts for word in re.split(r"[ ,()]+", text))
    known = {suffix.lower() for suffix in record.words.suffixes} | {"junior", "senior", "jun", "filho", "fils", "pere"}
    return next((word for word in words if fold(word) in known), "")


def organizations(texts: Iterable[str]) -> list[Organization]:
    return [Organization(clean_name(text)) for text in texts]


def repeated_names(given: Sequence[tuple[str, str]]) -> set[int]:
    """The places of the names that only repeat others in another language. `given` has a language and a name each."""
    by_language: defaultdict[str, list[int]] = defaultdict(list)
    for place, (language, _) in enumerate(given):
        by_language[re.split("[-_]", language.lower().strip("* "))[0]].append(place)
    repeated: set[int] = set()
    earlier: dict[str, list[str]] = {}
    for language, places in by_language.items() if len(by_language) > 1 else ():
        texts = [names.without_ids(given[place][1])[0].partition(";")[0] for place in places]
        # A whole list can be given again in translation. A name with no language is not known to be one.
        lists = (other for tag, other in earlier.items() if language and tag and len(other) == len(texts))
        if any(all(map(_may_be_one_name, other, texts)) for other in lists):
            repeated.update(places)
        else:
            seen = {_spelling(text) for other in earlier.values() for text in other}
            repeated.update(place for place, text in zip(places, texts, strict=True) if _spelling(text) in seen)
        earlier[language] = texts
    return repeated


def _spelling(name: str) -> str:
    from anyascii import anyascii

    return " ".join(sorted(fold(anyascii(name)).split()))


def _may_be_one_name(one: str, other: str) -> bool:
    """Of two names that have the same place in the lists of two languages."""
    from rapidfuzz.fuzz import ratio

    is_latin = [all(letter < "\u0370" or "\u1e00" <= letter <= "\u206f" for letter in name) for name in (one, other)]
    if is_latin[0] != is_latin[1] and not _ALPHABETS.fullmatch(one + other):
        return True  # Chinese or Arabic letters do not show how the name is spelt in Latin ones
    fewer, more = sorted((_spelling(name).split() for name in (one, other)), key=len)
    least = 75 if is_latin[0] == is_latin[1] else 50

    def is_like(word: str, second: str) -> bool:
        return word[0] == second[0] if 1 in (len(word), len(second)) else ratio(word, second) >= least

    unlike = [word for word in fewer if not any(is_like(word, second) for second in more)]
    # Transliterations differ most in initials, as Iu. and Y. do.
    return not unlike or (is_latin[0] != is_latin[1] and len(unlike) < len(fewer) and max(map(len, unlike)) < 3)
