"""What a page shows of a question: the works on one side, and the candidates on the other."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from bibgraph.catalogue.lookup import Catalogue, Listed
from bibgraph.catalogue.words import plain, words_of
from bibgraph.corrections.people import name_and_position
from bibgraph.errors import counted
from bibgraph.link.authorities import ORGANISATION, VENUE, as_typed
from bibgraph.link.authorities_file import address_of
from bibgraph.link.registry.match import match_affiliation, match_funder
from bibgraph.link.staff.private_lists import Authorship, StaffMember, staff_member
from bibgraph.link.staff.roster import Roster, Unit
from bibgraph.model import bylines
from bibgraph.model.identity import identity_named, short_name, strength
from bibgraph.model.iso_codes import country_name
from bibgraph.rdf import iris
from bibgraph.rdf.read_work import PublishedWork
from bibgraph.web.review.lookups import ReviewCatalogue
from bibgraph.web.review.questions import NameQuestion, PairQuestion, StaffQuestion, work_name
from bibgraph.web.review.state import ReviewState

_SAMPLES = 3
_FOUND = 6
_READ_WHOLE = 12  # of a spelling's works, those whose co-authors are shown
_CO_AUTHORS = 25


class Option(NamedTuple):
    """A candidate, as the page offers it."""

    choice: str
    name: str
    details: Sequence[str] = ()
    reasons: Sequence[str] = ()
    shared: Sequence[str] | None = None  # co-authors, where they were compared
    samples: Sequence[Listed] = ()
    link: str = ""


class Evidence:
    def __init__(self, state: ReviewState, catalogue: ReviewCatalogue | None) -> None:
        """Without the catalogue there is only what the build has listed."""
        self._state, self._catalogue = state, catalogue

    def of_staff(self, question: StaffQuestion, search: str) -> dict[str, Any]:
        decided = self._state.decided
        works = sorted(question.open_works(decided), key=lambda work: work.date or "", reverse=True)
        orcids = {work.orcid for work in works if work.orcid}
        elsewhere = question.open_elsewhere(decided)
        read = {work.page: self._work(work.page) for work in works[:_READ_WHOLE] + elsewhere[:_FOUND]}
        co_authors = {work: _co_authors(work, read.get(work.page)) for work in works + elsewhere}
        lines = [(work, co_authors[work], _venue_name(read.get(work.page))) for work in works + elsewhere]
        names = {plain(name): name for work in works for name in co_authors[work]}
        offered = [(one.member, one.reasons) for one in question.open_candidates(decided)]
        members = [(member, ()) for member in self.staff_called(search)] if search else offered
        options = [self.member_option(member, reasons, names) for member, reasons in members]
        references = [member.reference for member, _ in offered]
        linked = [
            (decided.member(reference).name, count)
            for reference, count in question.spelling.bylines.items()
            if reference and decided.place(reference) is not None
        ]
        return {
            "authorships": lines[: len(works)],
            "elsewhere": lines[len(works) :],
            "orcids": orcids,
            "years": _years(int(work.date[:4]) for work in works if work.date),
            "shared": {name for option in options for name in option.shared or ()},
            "options": options,
            "linked": linked,
            "others": question.others(references[0] if len(references) == 1 and not search else None),
            "rejection": ("Not in the staff list", "Not this person", "Neither", "None of them")[min(len(offered), 3)],
        }

    def staff_called(self, text: str) -> list[StaffMember]:
        """Those whose names, personnel number or ids have the most of its words."""
        roster, words = self._state.roster, words_of(text)
        scored = []
        for place, member in enumerate(roster.members if roster else ()):
            known = " " + plain(" ".join([member.number, *member.ids, *(one.name or "" for one in member.names)]))
            fitting = [len(word) for word in words if " " + word in known]
            # An initial alone says nothing, unless it is all that was typed.
            if (score := sum(fitting)) and (max(fitting) > 1 or len(fitting) == len(words)):
                scored.append((-score, member.name, place))
        best = [place for score, _, place in sorted(scored)[:_FOUND] if 2 * score <= min(scored)[0]]
        return [staff_member(roster, roster.members[place]) for place in best] if roster else []

    def member_option(self, member: StaffMember, reasons: Sequence[str], co_authors: dict[str, str]) -> Option:
        roster, place = self._state.roster, self._state.decided.place(member.reference)
        posts = roster.members[place].appointments if roster and place is not None else []
        dates = [f"on the staff {post.start[:4] or '…'}–{post.end[:4]}" for post in posts if post.start or post.end]
        details = [*member.units, *dates, *([member.reference] if member.reference != member.name else [])]
        why = list(dict.fromkeys(part for reason in reasons for part in reason.split("; ")))
        page = iris.page_of(self._state.private_lists.addresses.get(member.reference, ""))
        if not page or not self._catalogue:
            return Option(member.reference, member.name, details + ["no works here yet"] * (not page), why)
        shared = sorted(co_authors[name] for name in self._catalogue.co_authors_among(page, co_authors))
        samples = self._catalogue.works(page, 1)[:_SAMPLES]
        return Option(
            member.reference, member.name, [*details, self._extent(page)], why, shared if co_authors else None, samples
        )

    def of_name(self, question: NameQuestion, search: str) -> dict[str, Any]:
        kind, text, target, _, role, reason, name = question.unlinked
        address, samples, title = address_of(kind, text), [], text
        if self._catalogue and address:
            title = self._catalogue.thing(address).name or text
            samples = self._catalogue.works(iris.page_of(address) or "", 1)
        elif self._catalogue and kind == VENUE:
            samples = self._catalogue.in_venue(text, _READ_WHOLE)
        elif self._catalogue and role == "funder":
            samples = self._catalogue.funded_by(text, _READ_WHOLE)
        elif self._catalogue:
            samples = self._catalogue.with_affiliation(text, _READ_WHOLE)
        if search:
            options = list(self._things_called(kind, search, role))
        elif target:
            options = [self._thing_option(kind, target, name, reason)]
        else:
            options = [
                option._replace(reasons=["no sure match, but the name is like this one"])
                for option in self._things_called(kind, text, role)
                if option.choice != text
            ][:_SAMPLES]
        return {
            "heading": title,
            "samples": samples[:_READ_WHOLE],
            "options": options,
            "reason": "" if target else reason,
            "rejection": "Not this one" if target else "Leave it unlinked",
        }

    def _things_called(self, kind: str, text: str, role: str) -> Iterator[Option]:
        """A typed identifier; else our units, what the collection has, and what the registry has."""
        state, found, first = self._state, dict[str, str](), list[str]()
        if typed := address_of(kind, text):
            yield self._thing_option(kind, as_typed(typed), "", "")
            return
        if kind == ORGANISATION and state.roster and (words := set(words_of(text))):
            units = list(_units_called(state.roster, words))
            found = {as_typed(unit.address): unit.name for unit in units}
            # A unit's own acronym comes before a stranger's in the registry.
            first = [as_typed(unit.address) for unit in units if words in _words_of_names(unit)]
        for entry in (
            self._catalogue.named("venue" if kind == VENUE else "org", text, _FOUND) if self._catalogue else ()
        ):
            found.setdefault(as_typed(entry.iri.removeprefix(state.edition.base)), entry.name)
        if kind == ORGANISATION and (registry := state.lookups.registry):
            match = (match_funder if role == "funder" else match_affiliation)(registry, text)
            found = {iris.ROR + ror: "" for ror in filter(None, (*match.rors, match.guess))} | found
        choices = [choice for choice in dict.fromkeys([*first, *found]) if address_of(kind, choice)][:_FOUND]
        yield from (self._thing_option(kind, choice, found[choice], "") for choice in choices)

    def _thing_option(self, kind: str, target: str, name: str, reason: str) -> Option:
        address = address_of(kind, target) or ""
        details, samples, registry = [target.removeprefix("https://")], [], self._state.lookups.registry
        if registry and iris.ror_at(address) and (registered := registry.organization(address)):
            name = registered.name
            details[:0] = [*([country_name(registered.country)] if registered.country else []), *registered.types]
        entry = self._catalogue.entry(iris.page_of(address) or "") if self._catalogue else None
        if self._catalogue and entry:
            name, samples = name or entry.name, self._catalogue.works(entry.canonical, 1)[:_SAMPLES]
            details.append(self._extent(entry.canonical))
        link = address if address.startswith("https://") else ""
        return Option(target, name or target, details, [reason] if reason else [], None, samples, link)

    def _extent(self, page: str) -> str:
        years = self._catalogue.years(page) if self._catalogue else {}
        return " ".join([counted(sum(years.values()), "work"), "here", _years(filter(None, years), "({})")]).strip()

    def of_pair(self, question: PairQuestion, search: str) -> dict[str, Any]:
        action, work, other, _, in_words = question.pair
        both = [self._work(page) for page in question.pages]
        sides = [
            fields_of(found, self._catalogue) if found and self._catalogue else {"Work": words, "Identifier": name}
            for found, words, name in zip(both, in_words, (work, other), strict=True)
        ]
        pairs = {label: [side.get(label, "") for side in sides] for label in sides[0] | sides[1]}
        kept, gone = sorted((work, other), key=lambda name: strength(identity_named(name))[0])
        has_choice = strength(identity_named(work))[0] == strength(identity_named(other))[0]
        merges = [
            Option(
                f"merge {one} {two}",
                "The same work",
                [f"one page, under {'A' if one == work else 'B'}'s identifier, {one}"],
            )
            for one, two in [(kept, gone), (gone, kept)][: 1 + has_choice]
        ]
        ties = [
            Option(f"tie {one} {two}", "Versions of one work", [f"two pages; {letter} counts"])
            for one, two, letter in ((work, other, "B"), (other, work, "A"))
        ]
        options = merges + ties if action == "merge" else ties + merges
        if search:
            found = self._catalogue.search(search, _FOUND + 2) if self._catalogue else []
            verb = "A is the same work as" if action == "merge" else "A is a version of"
            options = [
                Option(f"{action} {work} {self._name_of(one.page)}", f"{verb}: {one.title}", [one.people, one.venue])
                for one in found
                if one.page not in question.pages
            ][:_FOUND]
        return {
            "heading": sides[0].get("Title", question.title),
            "differing": [(label, _marked(*cells)) for label, cells in pairs.items() if cells[0] != cells[1]],
            "same": [(label, cells[0]) for label, cells in pairs.items() if cells[0] == cells[1] != ""],
            "addresses": [found.work.url or found.iri if found else "" for found in both],
            "options": options,
            "rejection": "Different works",
        }

    def _name_of(self, page: str) -> str:
        entry = self._catalogue.entry(page) if self._catalogue else None
        return work_name(entry.iri, self._state.edition.base) if entry else ""

    def _work(self, page: str) -> PublishedWork | None:
        return self._catalogue.at(page) if self._catalogue else None


def _units_called(roster: Roster, words: set[str]) -> Iterator[Unit]:
    """Those with a name that has all the words, or whose whole name stands with those of the units above it."""
    for unit in roster.units.values():
        above = (roster.units[address] for address in roster.above(unit.address))
        words_above = {word for one in above for name in (one.name, *one.other_names) for word in words_of(name)}
        if any(words <= name or name <= words <= name | words_above for name in _words_of_names(unit)):
            yield unit


def _words_of_names(unit: Unit) -> list[set[str]]:
    return [set(words_of(name)) for name in (unit.name, unit.id, *unit.other_names)]


def _co_authors(authorship: Authorship, published: PublishedWork | None) -> list[str]:
    own = name_and_position(authorship.author)[0]
    people = published.work.contributors[:_CO_AUTHORS] if published else ()
    return [bylines.shown_name(person) for person in people if person.name and person.name != own]


def _venue_name(published: PublishedWork | None) -> str:
    venue = published.work.venue or published.work.series if published else None
    return venue.titles[0] if venue and venue.titles else ""


def _years(years: Iterable[int], form: str = "{}") -> str:
    found = sorted(set(years))
    return form.format("–".join(map(str, dict.fromkeys(found[:1] + found[-1:])))) if found else ""


def fields_of(published: PublishedWork, catalogue: Catalogue) -> dict[str, str]:
    """What tells one work from another, by its label."""
    work, entry = published.work, catalogue.entry(published.page)
    people = [bylines.shown_name(person) for person in work.contributors]
    more = [f"and {len(people) - _CO_AUTHORS:,} more"] if len(people) > _CO_AUTHORS else []
    found = {
        "Title": bylines.full_title(work),
        "Authors": "; ".join(people[:_CO_AUTHORS] + more),
        "Date": work.issued,
        "Type": entry and entry.type,
        "Published in": _venue_name(published),
        "Volume": work.volume,
        "Issue": work.issue,
        "Pages": work.pages.range if work.pages else work.article_number,
        "Edition": work.edition or work.version,
        "Publisher": work.publisher or work.provider,
        "Identifier": short_name(published.identity),
        "Records from": ", ".join(sorted({record.source for record in work.records})),
    }
    return {label: value or "" for label, value in found.items()}


def _marked(one: str, other: str) -> list[list[tuple[str, bool]]]:
    """The words of each, with whether the other lacks them. Case, accents and punctuation do not count."""
    sides = one.split(), other.split()
    matcher = SequenceMatcher(None, list(map(plain, sides[0])), list(map(plain, sides[1])), autojunk=False)
    blocks = matcher.get_matching_blocks()
    common = [{block[side] + step for block in blocks for step in range(block.size)} for side in (0, 1)]
    return [[(word, at not in common[side]) for at, word in enumerate(sides[side])] for side in (0, 1)]
