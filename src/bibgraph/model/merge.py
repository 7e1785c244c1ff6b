"""Several records of one work become one work."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from msgspec.structs import replace

from bibgraph.model.name_matching import given_names_fit, names_agree
from bibgraph.model.text import fold
from bibgraph.model.work import Contributor, Work

_UNITED = ("records", "other_titles", "licences", "links", "updates", "relations", "topics", "keywords", "predictions")
# Each group comes whole from the best record that has any of it. Uniting them would list one funder twice,
# under its DOI and under its ROR id.
_WHOLE = (("contributors", "authors_truncated"), ("references", "cites"), ("funding",), ("institutions",), ("degrees",))
_SPECIAL = {"identifiers", "retracted", *_UNITED, *chain.from_iterable(_WHOLE)}
_SINGLE = tuple(name for name in Work.__struct_fields__ if name not in _SPECIAL)


def best_first(works: Iterable[Work], ranks: Mapping[str, int]) -> list[Work]:
    """One-record works by their source's rank, then the newer, then the lower hash."""
    ordered = sorted(works, key=lambda work: (work.records[0].sha256, work.records[0].source, work.records[0].key))
    ordered.sort(key=lambda work: work.records[0].indexed or "", reverse=True)
    ordered.sort(key=lambda work: ranks[work.records[0].source])
    return ordered


def merge(works: Sequence[Work], passed_over: Counter[str]) -> Work:
    """Merge works that are in best_first order, and count the values that lost to a better record's."""
    if len(works) == 1:
        return works[0]
    values: dict[str, Any] = {}
    for name in _SINGLE:
        given = [value for work in works if (value := getattr(work, name)) is not None]
        values[name] = given[0] if given else None
        passed_over[name] += sum(value != given[0] for value in given)
    for name in _UNITED:
        values[name] = tuple(dict.fromkeys(chain.from_iterable(getattr(work, name) for work in works)))
    for group in _WHOLE:
        having = [work for work in works if any(getattr(work, name) for name in group)]
        for name in group:
            values[name] = getattr((having or works)[0], name)
        passed_over[group[0]] += max(len(having) - 1, 0)
    values["identifiers"] = tuple(sorted({found for work in works for found in work.identifiers}))
    values["retracted"] = any(work.retracted for work in works)
    values["subtitle"] = _unless_in_title(values["subtitle"], values["title"], works)
    for name in ("venue", "series"):
        # A source that gives only a name cannot say that it is a repository's.
        if values[name] and values[name].titles[:1] == (values["provider"],):
            values[name] = None
    for work in works:
        values["contributors"] = _enriched(values["contributors"], work.contributors)
    return Work(**values)


def _unless_in_title(subtitle: str | None, title: str | None, works: Sequence[Work]) -> str | None:
    """One source's subtitle can be the end of a better source's title."""
    own = any(work.title == title and work.subtitle == subtitle for work in works)
    return None if subtitle and title and not own and fold(title).endswith(fold(subtitle)) else subtitle


def _enriched(chosen: tuple[Contributor, ...], others: tuple[Contributor, ...]) -> tuple[Contributor, ...]:
    if others is chosen:
        return chosen
    by_role = {role: iter([c for c in others if c.role == role]) for role in {c.role for c in chosen}}
    return tuple(_with_ids(contributor, next(by_role[contributor.role], None)) for contributor in chosen)


def _with_ids(own: Contributor, other: Contributor | None) -> Contributor:
    """Add the ids of the contributor at the same position in another record, if the names agree."""
    if not other or not own.name or not other.name or not names_agree(own.name, other.name, own.family, other.family):
        return own
    if not given_names_fit(own.name, other.name):
        return own
    if other.orcid and not own.orcid:
        own = replace(
            own, orcid=other.orcid, orcid_authenticated=other.orcid_authenticated, asserted_by=other.asserted_by
        )
    if other.same_as and not own.same_as and other.orcid == own.orcid:
        own = replace(own, same_as=other.same_as, asserted_by=own.asserted_by if own.orcid else other.asserted_by)
    known = {organization.ror for organization in own.affiliations}
    added = [organization for organization in other.affiliations if organization.ror and organization.ror not in known]
    return replace(own, affiliations=(*own.affiliations, *added)) if added else own
