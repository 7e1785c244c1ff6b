"""The review's pages, and what each form on them does."""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import urlencode

from jinja2 import ChoiceLoader, Environment, PackageLoader

from bibgraph.catalogue.words import plain
from bibgraph.errors import BibgraphError, InputError, counted
from bibgraph.model import bylines
from bibgraph.rdf import iris
from bibgraph.rdf.read_work import PublishedWork
from bibgraph.web.pages.page import ROOT, Page
from bibgraph.web.pages.render import site_templates
from bibgraph.web.review.evidence import Evidence, fields_of
from bibgraph.web.review.questions import Answer, NameQuestion, Rows, StaffQuestion, about_author, work_name
from bibgraph.web.review.state import ReviewState
from bibgraph.web.server.negotiation import Refusal

_COMING = 12
_FOUND_WORKS = 30
_PATIENCE = 0.7  # seconds that the first page waits for the catalogue


class Fields(dict[str, list[str]]):
    """Of an address's query, or of a form."""

    def one(self, name: str) -> str:
        return self.get(name, [""])[0]


class Author(NamedTuple):
    cell: str  # the name with its position, as corrections.csv takes it
    name: str
    affiliation: str
    member: str  # the reference of the member of staff whom they are, or empty
    standing: str


def address(screen: str, **fields: object) -> str:
    given = {name: value for name, value in fields.items() if value != ""}
    return screen + ("?" + urlencode(given) if given else "")


class Screens:
    def __init__(self, state: ReviewState) -> None:
        self._state = state
        self._waited_for: object = None

    def show(self, screen: str, fields: Fields) -> str:
        state, search = self._state, fields.one("q").strip()
        if (is_running := state.is_rebuilding) or screen == "apply":
            if not is_running:
                with suppress(BibgraphError):  # the build has met the same fault, and this page tells of it
                    state.catch_up()
            return self.rendered("apply", "apply", "Apply", fields, rebuild=state.rebuild, is_running=is_running)
        state.catch_up()
        catalogue = state.lookups.catalogue(0 if self._waited_for is state.lookups else _PATIENCE)
        self._waited_for, evidence = state.lookups, Evidence(state, catalogue)
        screen = screen or next((name for name, queue in state.queues.items() if queue.left), "staff")
        values: dict[str, Any] = {"search": search, "is_reading": not catalogue}
        if screen in state.queues:
            template, title, more = self._queue(screen, fields.one("item"), search, evidence)
            return self.rendered(template, screen, title, fields, **values, **more)
        if screen == "answers":
            return self.rendered(screen, screen, "Your answers", fields)
        if screen == "works" or (screen == "work" and not catalogue):
            found = catalogue.search(search, _FOUND_WORKS + 1) if catalogue and search else []
            more = {"found": found[:_FOUND_WORKS], "has_more": len(found) > _FOUND_WORKS}
            return self.rendered("works", "works", "Find a work", fields, **values, **more)
        if screen != "work":
            raise Refusal(404, "there is no such page")
        published = self._work(fields)
        more = self._work_values(published, fields.one("author"), search, evidence)
        return self.rendered("work", "works", bylines.full_title(published.work), fields, **values, **more)

    def _queue(self, name: str, id: str, search: str, evidence: Evidence) -> tuple[str, str, dict[str, Any]]:
        state, queue = self._state, self._state.queues[name]
        if not (ids := queue.open_from(id)):
            return "empty", queue.label, {"queue": queue}
        question = queue.questions[ids[0]]
        search = search if ids[0] == id else ""
        if isinstance(question, StaffQuestion):
            template, values = "staff", evidence.of_staff(question, search)
        elif isinstance(question, NameQuestion):
            template, values = "name", evidence.of_name(question, search)
        else:
            template, values = "pair", evidence.of_pair(question, search)
        coming = [(queue.questions[one], queue.questions[one].works_left(state.decided)) for one in ids[:_COMING]]
        values |= {"queue": queue, "question": question, "coming": coming, "works": coming[0][1]}
        return template, queue.label, values | {"following": ids[1 % len(ids)], "previous": ids[-1]}

    def _work(self, fields: Fields) -> PublishedWork:
        if not (published := self._state.lookups.ready_catalogue().at(fields.one("page"))):
            raise Refusal(404, "this work is not in the publication")
        return published

    def _work_values(self, published: PublishedWork, chosen: str, search: str, evidence: Evidence) -> dict[str, Any]:
        authors = self._authors(published)
        author = next((one for one in authors if one.cell == chosen), None)
        others = {plain(one.name): one.name for one in authors if one is not author}
        members = evidence.staff_called(search or author.name) if author else []
        return {
            "published": published,
            "facts": fields_of(published, self._state.lookups.ready_catalogue()),
            "authors": authors,
            "author": author,
            "next_author": authors[(authors.index(author) + 1) % len(authors) if author else 0] if authors else None,
            "options": [evidence.member_option(member, (), others) for member in members],
            "is_excluded": self._state.decided.is_excluded(published.page),
        }

    def _authors(self, published: PublishedWork) -> list[Author]:
        """With whom each is: by the last build, unless a row has been saved since."""
        state, decided, authors = self._state, self._state.decided, []
        references = {iris.page_of(found): reference for reference, found in state.private_lists.addresses.items()}
        for person in published.work.contributors:
            if person.is_organization or not person.name:
                continue
            cell = f"{person.name} #{published.anchor_of(person).rpartition('-')[2]}"
            pages = (iris.page_of(target, state.edition.base) for target in published.targets_of(person))
            member, standing = next((references[page] for page in pages if page in references), ""), ""
            for row in sorted(decided.claims(published.page, cell), key=lambda row: row.action == "claim"):
                if decided.place(reference := row.values["staff"]) is None:
                    continue
                if row.action == "claim":
                    member = reference
                elif not member or decided.place(member) == decided.place(reference):
                    member, standing = "", f"not {decided.member(reference).name}"
            member = member if decided.place(member) is not None else ""
            places = [*person.affiliation_texts] or [place.name or "" for place in person.affiliations]
            standing = decided.member(member).name if member else standing
            authors.append(Author(cell, bylines.shown_name(person), "; ".join(places), member, standing))
        return authors

    def act(self, action: str, fields: Fields) -> str:
        """Gives the address of the page to show next."""
        state = self._state
        if action == "apply":
            if not state.is_rebuilding:
                state.apply()
            return "apply"
        if action == "undo":
            number = fields.one("number")
            if number not in map(str, range(len(state.decisions))):
                raise InputError("there is no such answer to undo")
            return f"{state.undo(int(number)).back}&undone={number}"
        if action in state.queues:
            choice, back = fields.one("choice"), address(action, item=fields.one("item"))
            answer = Answer(choice, fields.one(f"name {choice}"), fields.get("work", ()), "everyone" in fields)
            return f"{back}&saved={state.answer(action, fields.one('item'), answer, back).number}"
        if action not in ("claim", "reject", "exclude"):
            raise Refusal(404, "there is no such page")
        published = self._work(fields)
        work, back = work_name(published.iri, state.edition.base), address("work", page=published.page)

        def rows() -> Rows:
            if action == "exclude" and state.decided.is_excluded(published.page):
                raise InputError("the corrections exclude this work already")
            if action == "exclude":
                return Rows(f"{work} is excluded", (), [{"action": action, "work": work}])
            return about_author(state.decided, action, work, published.page, fields.one("author"), fields.one("choice"))

        return f"{back}&saved={state.decide(rows, back).number}"

    def status(self) -> Mapping[str, object]:
        """What a page that waits asks for."""
        state = self._state
        if (rebuild := state.rebuild) and rebuild.is_running:
            return {"rebuilding": True, "stage": rebuild.stage, "done": rebuild.done, "total": rebuild.total}
        return {"reading": state.lookups.is_reading}

    def rendered(self, template: str, screen: str, title: str, fields: Fields, **values: object) -> str:
        state = self._state
        standing = [decision for decision in state.decisions if not decision.is_undone]
        numbered = {str(decision.number): decision for decision in state.decisions}
        told = numbered.get(fields.one("saved") or fields.one("undone"))
        last = told if told and not told.is_undone else standing[-1] if standing else None
        values |= {"page": Page("", "review", f"{title} · Review"), "edition": state.edition, "state": state}
        values |= {"screen": screen, "title": title, "told": told, "last": last}
        return _environment().get_template(f"review/{template}.html").render(values).replace(ROOT, "./")


@lru_cache(maxsize=1)
def _environment() -> Environment:
    """The site's, with these templates beside its own."""
    site = site_templates()
    assert site.loader
    environment = site.overlay(loader=ChoiceLoader([PackageLoader("bibgraph.web.review"), site.loader]))
    environment.globals = {**site.globals, "address": address, "counted": counted}
    return environment
