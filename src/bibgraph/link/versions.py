"""Versions of one work, such as a preprint and its article, and which of them counts.

Each stays a work of its own. Works that share a key are compared, and the ties between them are made strongest first.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from itertools import combinations, groupby
from typing import NamedTuple

import msgspec

from bibgraph.link.duplicates.compare import fit_of_titles, have_telling_titles, shared_authors
from bibgraph.link.duplicates.differences import titles_differ
from bibgraph.link.duplicates.outline import MOST_AUTHORS, PREPRINT_DOI, Outline, outline_of, title_keys
from bibgraph.link.duplicates.titles import title_words, without_notes
from bibgraph.link.stage import AcceptedWork, Facts, Linker, Stage, VersionPair
from bibgraph.model.identity import aliases, short_name
from bibgraph.model.venue_names import is_preprint_server
from bibgraph.model.work import Contributor, Work
from bibgraph.rdf import iris

_SCHEMA = """
CREATE TABLE version_work (page PRIMARY KEY, iri, work);
CREATE TABLE version_key (key, page, is_seeking);
"""
_CROWD = 50  # works under one key. Beyond this, each is compared with its neighbours alone
_NEIGHBOURS = 4
_MOST_YEARS_BEFORE = 5  # that a preprint comes before its article
_MOST_YEARS_AFTER = 1

_PAPERS = ("journal-article", "article", "review", "letter", "proceedings-article", "book-chapter")
_ARTICLES = ("journal-article", "review")
_DRAFTS = ("preprint", "manuscript", "report", "other", "web-content", "")
_NO_VERSIONS = ("grant", "journal", "journal-volume", "journal-issue", "peer-review", "conference-abstract")
_EARLIER = ("is-preprint-of", "is-manuscript-of", "is-previous-version-of")
_LATER = ("has-preprint", "has-manuscript", "is-new-version-of")
_PARALLEL = ("is-version-of", "has-version", "is-identical-to", "is-same-as")
_RELATIONS = frozenset((*_EARLIER, *_LATER, *_PARALLEL))
# After a bare full stop, most publishers number chapters or articles. F1000, eLife, ESS Open Archive, Qeios and
# Mendeley Data number versions there.
_NUMBERED = re.compile(
    r"(.+/.+)[./_-]v([0-9]{1,3})"
    r"|(10\.12688/\w+\.\d+|10\.7554/elife\.\d+|10\.1002/essoar\.\d+|10\.(?:32388|17632)/\w+)\.([1-9][0-9]?)"
)
_ARXIV = re.compile(r"arxiv(?::|\.org/abs/) ?(?:arxiv:)?(\S+?)(?:v[0-9]+)?$", re.I)
# Crossref and OpenAlex have the abstracts of Copernicus's meetings as posted content, like its preprints.
_MEETING_ABSTRACT = re.compile(r"10\.5194/(?:egusphere-[a-z]|(?:ems|epsc|icg|iahs)[a-z-]*20)")
_FIGSHARE = "10.6084/"

_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Work).decode


class Evidence(IntEnum):
    DOUBTFUL = 0
    SIMILAR_TITLE = 1
    SAME_TITLE = 2
    RELATION = 3
    NUMBERED_DOI = 4
    CORRECTION = 5


class Version(NamedTuple):
    page: str
    iri: str
    work: Work  # only what `_compared_part` keeps
    outline: Outline
    is_early: bool  # a preprint or a repository's copy


class Tie(NamedTuple):
    evidence: Evidence
    earlier: str  # a page
    later: str
    reason: str
    supersedes: bool = False  # whether the evidence itself says which of the two is the later


def _facts(works: Sequence[AcceptedWork]) -> Facts:
    """Every work comes this way, so its outline is left until it has something to be compared with."""
    compared, keys = [], list[tuple[str, str, bool]]()
    for work, page, iri, _ in works:
        part = _compared_part(work)
        compared.append((page, iri, _encode(part)))
        if work.kind not in _NO_VERSIONS and not _MEETING_ABSTRACT.match(work.doi or ""):
            keys += [(key, page, is_seeking) for key, is_seeking in _keys(part).items()]
    return {"version_work": compared, "version_key": keys}


def _compared_part(work: Work) -> Work:
    people = work.contributors[:MOST_AUTHORS]
    return Work(
        records=(),
        kind="journal-article" if work.kind == "preprint" and _is_in_journal(work) else work.kind,
        doi=work.doi,
        identifiers=work.identifiers,
        title=work.title and work.title.replace("\\n ", " "),  # OpenAlex spells out the line breaks of arXiv's titles
        subtitle=work.subtitle,
        issued=work.issued,
        contributors=tuple([Contributor(one.role, one.name, one.given, one.family, one.suffix) for one in people]),
        venue=work.venue or work.series,
        provider=work.provider or (None if work.venue else _repository(work)),
        version=work.version,
        relations=tuple([relation for relation in work.relations if relation.type in _RELATIONS]),
    )


def _is_in_journal(work: Work) -> bool:
    """OpenAlex calls some articles preprints, because it first met them as such."""
    names = work.venue.titles if work.venue and work.venue.issns and work.volume else ()
    return bool(names) and not any(is_preprint_server(name) or name.endswith("Discussions") for name in names)


def _repository(work: Work) -> str | None:
    """DataCite has the repository as the publisher."""
    return work.publisher if work.records and work.records[0].source == "datacite" else None


def _keys(work: Work) -> dict[str, bool]:
    """Each key, and whether the work looks for others under it. Works that only wait under a key are not compared."""
    keys = {}
    if work.title and (work.kind or "") in (*_PAPERS, *_DRAFTS):
        letters = "".join(title_words(without_notes(f"{work.title} {work.subtitle or ''}")))
        may_be_early = not work.venue or work.kind == "preprint" or any(map(is_preprint_server, work.venue.titles))
        may_be_early = may_be_early or bool(PREPRINT_DOI.match(work.doi or ""))
        keys = dict.fromkeys(title_keys(letters), may_be_early)
    if work.doi:
        stem, number = _numbered(work.doi)
        keys[stem] = bool(number)
    return keys | {_numbered(doi)[0]: True for _, doi in _related(work)}


def _numbered(doi: str) -> tuple[str, int]:
    """The DOI without its version, and that version or else 0."""
    found = _NUMBERED.fullmatch(doi) if doi[-1].isdigit() and ("." in doi[-3:] or "v" in doi[-4:]) else None
    return (found[1] or found[3], int(found[2] or found[4])) if found else (doi, 0)


def _related(work: Work) -> Iterator[tuple[str, str]]:
    """The type and the DOI of each relation to another version."""
    for relation in work.relations:
        if relation.target.scheme == "doi":
            yield relation.type, relation.target.value
        elif found := _ARXIV.search(relation.target.value):
            yield relation.type, f"10.48550/arxiv.{found[1].lower()}"
    for scheme, value in ((found.scheme, found.value) for found in work.identifiers):
        if scheme == "arxiv" and work.venue:
            yield "has-preprint", f"10.48550/arxiv.{value.lower()}"


def _version(page: str, iri: str, encoded: bytes) -> Version:
    work = _decode(encoded)
    outline = outline_of(work)
    is_copy = bool(work.provider) and not work.venue and outline.kind in (*_PAPERS, "manuscript")
    return Version(page, iri, work, outline, outline.form == "preprint" or is_copy)


def _tie(one: Version, other: Version) -> Tie | None:
    if one.outline.notice != other.outline.notice:
        return None
    earlier, later = sorted((one, other), key=_standing)
    return _by_number(earlier, later) or _by_relation(earlier, later) or _by_description(earlier, later)


def _standing(version: Version) -> tuple[bool, str, bool, str]:
    """The version of record sorts last, and else the newest."""
    return not version.is_early, version.work.issued or "", bool(version.work.doi), version.page


def _by_number(one: Version, other: Version) -> Tie | None:
    (stem, number), (other_stem, other_number) = (_numbered(found.work.doi or found.page) for found in (one, other))
    if stem != other_stem or not _are_alike(one.outline, other.outline):
        return None
    # A DOI without a number stands for the newest version.
    if not number or 0 < other_number < number:
        one, other = other, one
    return Tie(Evidence.NUMBERED_DOI, one.page, other.page, "numbered versions of one DOI", supersedes=True)


def _by_relation(earlier: Version, later: Version) -> Tie | None:
    own, theirs = set(_related(earlier.work)), set(_related(later.work))
    forward = {type for type, doi in own if doi == later.work.doi}
    backward = {type for type, doi in theirs if doi == earlier.work.doi}
    # Zenodo's versions each name a DOI for them all, which need not be here.
    name_one_work = any(type in ("is-version-of", "is-preprint-of") for type, _ in own & theirs)
    if not (forward or backward or name_one_work) or not _kinds_can_be_versions(earlier, later):
        return None
    if not _are_alike(earlier.outline, later.outline):
        return Tie(Evidence.DOUBTFUL, earlier.page, later.page, "a record relates them, but titles and authors differ")
    if not (forward or backward) and fit_of_titles(earlier.outline, later.outline) == "different":
        return Tie(Evidence.DOUBTFUL, earlier.page, later.page, "both lead to one work, but their titles differ")
    in_order = not (forward.isdisjoint(_EARLIER) and backward.isdisjoint(_LATER))
    is_reversed = not (forward.isdisjoint(_LATER) and backward.isdisjoint(_EARLIER))
    if is_reversed and not in_order:
        earlier, later = later, earlier
    return Tie(Evidence.RELATION, earlier.page, later.page, "a record relates them", in_order != is_reversed)


def _kinds_can_be_versions(one: Version, other: Version) -> bool:
    """A conference paper is no version of its journal article, nor a data set of its paper."""
    kinds = {one.outline.kind, other.outline.kind}
    if "preprint" in (one.outline.form, other.outline.form):
        return kinds <= {*_PAPERS, *_DRAFTS}
    return len(kinds) == 1 or kinds <= {*_ARTICLES, "article", "letter", *_DRAFTS} or "article" in kinds <= {*_PAPERS}


def _are_alike(one: Outline, other: Outline) -> bool:
    """Enough for works that their DOIs or relations join. The title or the authors can change between versions."""
    authors = shared_authors(one.authors, other.authors)
    return fit_of_titles(one, other) != "different" or (authors is not None and authors >= 0.5)


def _by_description(earlier: Version, later: Version) -> Tie | None:
    one, other = earlier.outline, later.outline
    if not earlier.is_early or not (later.is_early or other.kind in _PAPERS) or one.is_heading:
        return None
    if not _kinds_can_be_versions(earlier, later) or (title := fit_of_titles(one, other)) == "different":
        return None
    authors = shared_authors(one.authors, other.authors)
    if authors == 0 or (authors != 1 and not have_telling_titles(one, other)):
        return None
    if title == "part":
        doubt = "one title is longer"
    elif titles_differ(one, other, same_place=False):
        doubt = "their titles differ in a word"
    elif not have_telling_titles(one, other):
        doubt = "the title is short"
    elif authors is None or authors < 0.5:
        doubt = "their authors differ" if authors else "one names no author"
    elif one.form != "preprint" and (earlier.work.doi or "").startswith(_FIGSHARE):
        doubt = "publishers put an article's supplements on figshare under its title"
    elif not (one.year and other.year):
        doubt = "one has no year"
    elif not -_MOST_YEARS_AFTER <= other.year - one.year <= _MOST_YEARS_BEFORE:
        doubt = "their years are far apart"
    elif later.is_early and "preprint" not in (one.form, other.form):
        return None  # two copies in repositories are a matter for the search for duplicates
    else:
        evidence = Evidence.SAME_TITLE if title == "equal" else Evidence.SIMILAR_TITLE
        return Tie(evidence, earlier.page, later.page, "same title and authors")
    return Tie(Evidence.DOUBTFUL, earlier.page, later.page, doubt)


class _Sets:
    """The sets of versions, as ties join them."""

    def __init__(self, versions: Mapping[str, Version], apart: Iterable[tuple[str, str]]) -> None:
        """In `apart`, an empty second page keeps the first from every work."""
        self._versions, self._apart = versions, defaultdict[str, set[str]](set)
        for page, other in apart:
            self._apart[page].add(other)
        self._sets = {page: frozenset([page]) for page in versions}
        self.made: list[Tie] = []
        self._doubts: list[Tie] = []

    def join(self, ties: Iterable[Tie]) -> None:
        for _, group in groupby(sorted(ties, key=lambda tie: (self._order(tie), tie)), key=self._order):
            equal = [tie for tie in group if tie.evidence == Evidence.CORRECTION or self._is_open(tie)]
            rivals = defaultdict(set)
            for tie in equal:
                if self._versions[tie.earlier].is_early and self._is_published(tie.later):
                    rivals[self._sets[tie.earlier]].add(self._sets[tie.later])
            torn = {page for members, found in rivals.items() if len(found) > 1 for page in members}
            for tie in equal:
                if tie.evidence == Evidence.CORRECTION:
                    self._join(tie)
                elif tie.evidence == Evidence.DOUBTFUL:
                    self._doubts.append(tie)
                elif tie.earlier in torn:
                    self._doubts.append(tie._replace(reason="it fits several works equally"))
                elif self._is_open(tie):
                    self._join(tie)

    def doubts(self) -> list[Tie]:
        return [tie for tie in self._doubts if self._is_open(tie)]

    def ranked(self) -> list[list[Version]]:
        """Each set, from the version that counts down to the oldest."""
        declared = [tie for tie in self.made if tie.evidence == Evidence.CORRECTION]
        yielding, named = {tie.earlier for tie in declared}, {tie.later for tie in declared}
        superseded = {tie.earlier for tie in self.made if tie.supersedes}

        def rank(version: Version) -> tuple[object, ...]:
            page = version.page
            return page not in yielding, not version.is_early, page in named, page not in superseded, _standing(version)

        sets = sorted(sorted(members) for members in set(self._sets.values()) if len(members) > 1)
        return [sorted((self._versions[page] for page in pages), key=rank, reverse=True) for pages in sets]

    def _order(self, tie: Tie) -> tuple[int, bool, bool]:
        """On equal evidence, a preprint goes to a journal's article before a conference paper or another preprint."""
        later = self._versions[tie.later]
        return -tie.evidence, later.is_early, later.outline.kind not in _ARTICLES

    def _is_open(self, tie: Tie) -> bool:
        """Whether nothing has settled it: no correction, and no published version that each side has already."""
        own, theirs = self._sets[tie.earlier], self._sets[tie.later]
        if own == theirs:
            return tie.supersedes
        if self._keeps_apart(own, theirs) or self._keeps_apart(theirs, own):
            return False
        joins_published = not (self._versions[tie.earlier].is_early or self._versions[tie.later].is_early)
        return joins_published or not (self._is_published(tie.earlier) and self._is_published(tie.later))

    def _keeps_apart(self, own: frozenset[str], theirs: frozenset[str]) -> bool:
        return any(not other or other in theirs for page in own & self._apart.keys() for other in self._apart[page])

    def _is_published(self, page: str) -> bool:
        return not all(self._versions[member].is_early for member in self._sets[page])

    def _join(self, tie: Tie) -> None:
        joined = self._sets[tie.earlier] | self._sets[tie.later]
        self._sets.update(dict.fromkeys(joined, joined))
        self.made.append(tie)


def _link(stage: Stage) -> None:
    versions: dict[str, Version] = {}

    def version(page: str) -> Version | None:
        query = "SELECT page, iri, work FROM version_work WHERE page = ?"
        if page not in versions and (row := stage.database.execute(query, [page]).fetchone()):
            versions[page] = _version(*row)
        return versions.get(page)

    groups = stage.database.execute(
        """SELECT json_group_array(page) FROM version_key WHERE key IN (SELECT key FROM version_key WHERE is_seeking)
        GROUP BY key HAVING count(*) > 1"""
    )
    pairs = {pair for (pages,) in groups for pair in _pairs(filter(None, map(version, msgspec.json.decode(pages))))}
    ties = [tie for one, other in pairs if (tie := _tie(versions[one], versions[other]))]
    for row, page, other in stage.declared_versions:
        if row.action == "tie" and version(page) and version(other):
            versions[page] = versions[page]._replace(is_early=True)
            ties.append(Tie(Evidence.CORRECTION, page, other, ""))
        elif row.action == "tie":
            stage.problems.append(row.problem("unmatched-correction", "one is not published; the row does nothing"))
    sets = _Sets(versions, [(page, other) for row, page, other in stage.declared_versions if row.action == "untie"])
    sets.join(ties)

    def listed(earlier: Version, later: Version, reason: str, *, is_tied: bool) -> VersionPair:
        names = [_name(found, stage.base) for found in (earlier, later)]
        return VersionPair(names[0], names[1], is_tied, reason, _in_words(earlier), _in_words(later))

    reasons = {tie.later: tie.reason for tie in sets.made} | {tie.earlier: tie.reason for tie in reversed(sets.made)}
    for counted, *others in sets.ranked():
        stage.versions.append([(found.page, found.iri.removeprefix(stage.base)) for found in (counted, *others)])
        stage.version_pairs += [listed(found, counted, reasons[found.page], is_tied=True) for found in others]
    for tie in sets.doubts():
        stage.version_pairs.append(listed(versions[tie.earlier], versions[tie.later], tie.reason, is_tied=False))


def _pairs(under_one_key: Iterable[Version]) -> Iterator[tuple[str, str]]:
    """Thousands of works with one title must not cost the square of their number, so a crowd meets its neighbours."""
    members = sorted(under_one_key, key=lambda found: (found.outline.bare_title, _first_author(found), found.page))
    pages = [found.page for found in members]
    if len(pages) <= _CROWD:
        return combinations(pages, 2)
    return ((page, other) for place, page in enumerate(pages, 1) for other in pages[place : place + _NEIGHBOURS])


def _first_author(version: Version) -> str:
    return version.outline.authors[0].family if version.outline.authors else ""


def _name(version: Version, base: str) -> str:
    """As corrections name it. An IRI holds only the hash of a PubMed or arXiv id."""
    own = [identity for identity in aliases(version.work) if iris.work_page(identity) == version.page]
    return short_name(own[0] if own else iris.identity_at(version.iri, base) or version.iri)


def work_in_words(stage: Stage, page: str) -> str:
    """A published work, as duplicates.csv describes it."""
    row = stage.database.execute("SELECT page, iri, work FROM version_work WHERE page = ?", [page]).fetchone()
    return _in_words(_version(*row)) if row else ""


def _in_words(version: Version) -> str:
    server = None if version.work.venue else version.work.provider
    return f"{version.outline.shown} ({', '.join(filter(None, (version.outline.kind, server))) or 'no type'})"


LINKER = Linker("versions", _SCHEMA, _facts, _link)
