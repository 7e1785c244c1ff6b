"""A project under review: its queues, the answers of this sitting, and the rebuild that applies them."""

import threading
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from bibgraph.catalogue.lookup import Catalogue
from bibgraph.catalogue.making import catalogue_folder
from bibgraph.config.project import AUTHORITIES_FILE, CORRECTIONS_FILE, PROJECT_FILE, build_settings, load_project
from bibgraph.config.tables import load_tables
from bibgraph.corrections import file as corrections_file
from bibgraph.corrections.row import Correction
from bibgraph.corrections.safeguards import refuse_missing_corrections
from bibgraph.errors import BibgraphError, InputError
from bibgraph.link import authorities as authorities_table
from bibgraph.link.authorities import VENUE, Authorities
from bibgraph.link.authorities_file import read_authorities
from bibgraph.link.duplicates.listing import doubtful_pairs
from bibgraph.link.review import Unlinked, read_unlinked
from bibgraph.link.staff.correction_rows import with_staff
from bibgraph.link.staff.private_lists import PrivateLists, read_private_lists
from bibgraph.link.staff.sheets import read_roster
from bibgraph.pipeline.settings import Settings
from bibgraph.publication.folder import Publication
from bibgraph.publication.layout import DUPLICATES, REPORT, REVIEW
from bibgraph.rdf import iris
from bibgraph.system import switch
from bibgraph.web.pages.appearance import face_of
from bibgraph.web.pages.page import edition_of
from bibgraph.web.review.lookups import Lookups
from bibgraph.web.review.questions import (
    Answer,
    Decided,
    NameQuestion,
    PairQuestion,
    Queue,
    Rows,
    StaffQuestion,
)
from bibgraph.web.review.sheet import Change, Sheet

_Step = tuple[Sheet[Any], Callable[[], Change]]


@dataclass
class Decision:
    number: int
    said: str
    back: str  # the page on which it was made
    changes: list[tuple[Path, Change]]
    is_undone: bool = False


@dataclass
class Rebuild:
    stage: str = "Starting"
    done: int = 0
    total: int | None = None
    is_running: bool = True
    error: str = ""
    changes: Sequence[str] = ()
    shares: list[tuple[str, int, int, int]] = field(default_factory=list)  # each kind, linked before and now, of all
    idle_rows: Sequence[str] = ()

    def progress(self, stage: str, unit: str, done: int, total: int | None) -> None:
        self.stage, self.done, self.total = stage, done, total


class ReviewState:
    """For the project in the working folder. Whether a question is open is read from the sheets, and kept nowhere else.

    One thread at a time may use it.
    """

    def __init__(self, jobs: int | None = None) -> None:
        self._jobs = jobs
        self._stamps: list[object] = []
        self._meanings: tuple[object, object] | None = None
        self.decisions: list[Decision] = []
        self._applied: set[int] = set()  # the decisions that the last rebuild had
        self.rebuild: Rebuild | None = None
        self.lookups: Lookups
        self._load()
        try:
            self.catch_up()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.lookups.close()

    @property
    def unapplied(self) -> int:
        return len(self._applied ^ self._standing())

    def _standing(self) -> set[int]:
        return {decision.number for decision in self.decisions if not decision.is_undone}

    @property
    def is_rebuilding(self) -> bool:
        return bool(self.rebuild and self.rebuild.is_running)

    def catch_up(self) -> None:
        """With whatever has changed on disk: a build, the project's settings, the staff list or a sheet."""
        if self._stamps != _stamps(self._watched):
            self._load()
        if self._project.corrections and not self.corrections.path.exists():
            # A new one in its place would publish all that it hid and excluded.
            raise InputError(f"{self.corrections.path}: the project's corrections are missing; put the file back")
        if not self.corrections.path.exists():
            refuse_missing_corrections(self.output)
        authorities, corrections = self.authorities.meaning(), self.corrections.meaning()
        if self._meanings and self._meanings[0] is authorities and self._meanings[1] is corrections:
            return
        last = self._said if self._meanings else set()
        self.decided = Decided(authorities or Authorities(), corrections or (), self.roster, self._words)
        self._said: set[tuple[str, ...]] = self.decided.statements()
        subjects = {subject for subject, *_ in last ^ self._said}
        for queue in self.queues.values():
            queue.update(self.decided, subjects)
        self._meanings = authorities, corrections

    def _load(self) -> None:
        project = self._project = load_project(Path(PROJECT_FILE))
        settings = self.settings = Settings(**build_settings(project))
        if not project.link:
            raise InputError(f"{PROJECT_FILE} has link = false, so there are no links to review")
        self.output = settings.output
        listed = [self.output / name for name in (REPORT, REVIEW, DUPLICATES)]
        self._watched = [Path(PROJECT_FILE), *listed, *filter(None, [settings.staff, settings.units])]
        switch.settle(self.output)
        stamps = _stamps(self._watched)
        with Publication(self.output) as publication:
            self.edition = edition_of(publication, is_served=False)
        tables = load_tables(settings.mapping)
        self._words, encoding = tables.name_words, settings.encoding
        roster = self.roster = read_roster(settings.staff, settings.units, settings.home, self._words, encoding)

        def read_corrections(path: Path) -> list[Correction]:
            rows = corrections_file.read_corrections(path, tables, encoding)
            with_staff(rows, roster)  # refuses a name that two of the staff have
            return rows

        self.corrections = Sheet(
            settings.corrections or Path(CORRECTIONS_FILE), corrections_file.COLUMNS, encoding, read_corrections
        )
        self.authorities = Sheet(
            settings.authorities or Path(AUTHORITIES_FILE),
            authorities_table.COLUMNS,
            encoding,
            partial(read_authorities, words=self._words, encoding=encoding, roster=roster),
        )
        self.private_lists = (
            read_private_lists(self.output) if roster and roster.members else PrivateLists(0, (), (), ())
        )
        self.queues = _queues(self.output, self.private_lists, self.edition.base)
        if self._stamps:
            self.lookups.close()
        self.lookups = Lookups(self.output, settings.registry, tables, self._jobs)
        self._stamps, self._meanings = stamps, None

    def answer(self, queue: str, id: str, answer: Answer, back: str) -> Decision:
        def rows() -> Rows:
            question = self.queues[queue].questions.get(id)
            if not question or id in self.queues[queue].closed:
                raise InputError(
                    "nothing was saved, because this was answered meanwhile, in another tab or in the file"
                )
            return question.rows(answer, self.decided)

        return self.decide(rows, back)

    def decide(self, rows: Callable[[], Rows], back: str) -> Decision:
        """`rows` is asked again under the lock, so that it sees what another writer has just saved."""
        self._refuse_while_rebuilding()
        self.catch_up()
        planned = rows()

        def first_change() -> Change:
            self.catch_up()
            if (now := rows())[:3] != planned[:3]:
                raise InputError("nothing was saved, because the file has just changed; look again")
            return Change(now.corrections or now.authorities, self.corrections.rows_at(now.replaced))

        steps: list[_Step] = [(self.corrections if planned.corrections else self.authorities, first_change)]
        if planned.corrections and planned.authorities:
            steps.append((self.authorities, partial(Change, planned.authorities)))
        self.decisions.append(Decision(len(self.decisions), planned.said, back, self._save(steps)))
        return self.decisions[-1]

    def undo(self, number: int) -> Decision:
        self._refuse_while_rebuilding()
        decision = self.decisions[number]
        if decision.is_undone:
            raise InputError("that answer was undone already")
        sheets: dict[Path, Sheet[Any]] = {sheet.path: sheet for sheet in (self.authorities, self.corrections)}
        if any(path not in sheets for path, _ in decision.changes):
            raise InputError("the project now names another file than the one that has this answer")
        self._save([(sheets[path], change.reversed) for path, change in decision.changes])
        decision.is_undone = True
        return decision

    def _save(self, steps: Sequence[_Step]) -> list[tuple[Path, Change]]:
        """If the second file refuses its rows, those of the first are taken back."""
        saved: list[tuple[Sheet[Any], Change]] = []
        try:
            for sheet, plan in steps:
                saved.append((sheet, sheet.save(plan)))
        except BibgraphError:
            for sheet, change in saved:
                sheet.save(change.reversed)
            raise
        return [(sheet.path, change) for sheet, change in saved]

    def _refuse_while_rebuilding(self) -> None:
        if self.is_rebuilding:
            raise InputError("nothing was saved, because your answers are being applied; go on when that is done")

    def apply(self) -> threading.Thread:
        """Starts the rebuild. Ctrl-C may end it at any point, as it may any build."""
        self._refuse_while_rebuilding()
        self.rebuild = Rebuild()
        thread = threading.Thread(target=self._run, args=[self.rebuild], daemon=True)
        thread.start()
        return thread

    def _run(self, rebuild: Rebuild) -> None:
        from bibgraph.changes.guard import guarded_build
        from bibgraph.web.review.applied import changes_in_words
        from bibgraph.web.site.write import write_site

        before, outcome = self.edition.report.get("links", {}), "The last publication stays as it was"
        try:
            project = load_project(Path(PROJECT_FILE))  # which finds a sheet that an answer has created
            settings = Settings(jobs=self._jobs, runs="often", **build_settings(project))
            old_catalogue = self.lookups.ready_catalogue()
            with switch.locked(Path.cwd()), Publication(settings.output) as old:
                result, _ = guarded_build(project, settings, rebuild.progress, force=False, lists_changes=False)
                self._applied, self._stamps = self._standing(), [None]
                outcome = "The publication is new, but the site is still the old one"
                rebuild.shares = [
                    (kind, before.get(kind, share)["linked"], share["linked"], share["total"])
                    for kind, share in result.links.items()
                ]
                sheets = (self.authorities.path.name, self.corrections.path.name)
                rebuild.idle_rows = [str(problem) for problem in result.problems() if problem.file in sheets]
                with (
                    Publication(settings.output) as new,
                    closing(Catalogue(catalogue_folder(new, rebuild.progress, self._jobs))) as catalogue,
                ):
                    rebuild.changes = changes_in_words(old, new, [catalogue, old_catalogue], rebuild.progress)
                if project.site:
                    write_site(
                        settings.output,
                        Path(project.site),
                        queries=settings.queries,
                        face=face_of(project.appearance),
                        jobs=self._jobs,
                        progress=rebuild.progress,
                    )
        except Exception as error:
            cause = error if isinstance(error, BibgraphError | OSError) else f"a fault in bibgraph ({error!r})"
            rebuild.error = f"{outcome}.\n{cause}"
        finally:
            rebuild.is_running = False


def _stamps(paths: Sequence[Path]) -> list[object]:
    return [path.exists() and ((state := path.stat()).st_ino, state.st_size, state.st_ctime_ns) for path in paths]


def _queues(output: Path, private_lists: PrivateLists, base: str) -> dict[str, Queue]:
    names: dict[str, list[NameQuestion]] = {"institutions": [], "funders": [], "journals": []}
    for unlinked in read_unlinked(output):
        names[_queue_of(unlinked)].append(NameQuestion(unlinked))
    pairs = doubtful_pairs(output)
    return {
        "staff": Queue("Staff", (StaffQuestion(spelling, base) for spelling in private_lists.doubtful)),
        **{name: Queue(name.capitalize(), questions) for name, questions in names.items()},
        "duplicates": Queue("Duplicates", (PairQuestion(pair) for pair in pairs if pair.action == "merge")),
        "versions": Queue("Versions", (PairQuestion(pair) for pair in pairs if pair.action == "tie")),
        "unlisted": Queue("Unlisted names", (StaffQuestion(spelling, base) for spelling in private_lists.unmatched)),
    }


def _queue_of(unlinked: Unlinked) -> str:
    if unlinked.kind == VENUE:
        return "journals"
    return "funders" if unlinked.role == "funder" or unlinked.text.startswith(iris.DOI) else "institutions"
