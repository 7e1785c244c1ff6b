"""Bringing a project up to date: harvest, build, compare with the last publication, and write the site."""

from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from bibgraph.changes.guard import guarded_build
from bibgraph.config.project import JSON_SUFFIX, RECORDS_FOLDER, XML_SUFFIX, Project, build_settings
from bibgraph.errors import BibgraphError
from bibgraph.link.staff.sheets import ids_to_harvest
from bibgraph.pipeline.report import BuildResult
from bibgraph.pipeline.settings import Settings
from bibgraph.publication.folder import Publication
from bibgraph.system.progress import Progress
from bibgraph.system.switch import locked
from bibgraph.system.workers import WorkerPool
from bibgraph.web.pages.appearance import PLAIN_FACE, Face, face_of
from bibgraph.web.site.write import SiteResult, early_workers, write_site

if TYPE_CHECKING:
    from bibgraph.harvest.run import Harvested


@dataclass(frozen=True)
class HarvestStep:
    sources: Sequence["Harvested"] = ()
    unclaimed: Sequence[Path] = ()
    error: BibgraphError | None = None

    @property
    def ok(self) -> bool:
        return not self.error and all(source.ok for source in self.sources)


@dataclass(frozen=True)
class BuildStep:
    result: BuildResult
    changes: Sequence[str]

    @property
    def ok(self) -> bool:
        return self.result.ok


@dataclass(frozen=True)
class SiteStep:
    result: SiteResult | None = None
    error: BibgraphError | None = None

    @property
    def ok(self) -> bool:
        return not self.error


Step = HarvestStep | BuildStep | SiteStep


def refresh(
    project: Project, *, force: bool, jobs: int | None, showing: Callable[[], AbstractContextManager[Progress]]
) -> Generator[Step, None, None]:
    """Each step as it ends. An error is raised only while the old publication still stands.

    `showing` is entered for each step, so that no progress bar is on the screen while a step is reported.
    """
    face = face_of(project.appearance) if project.site else PLAIN_FACE
    with locked(Path.cwd()):
        with showing() as progress:
            harvested = _harvest(project, force, progress)
        yield harvested
        settings = Settings(jobs=jobs, runs="often", **build_settings(project))
        with early_workers(settings.output, jobs) if project.site else nullcontext() as workers:
            with showing() as progress:
                built, changes = guarded_build(project, settings, progress, force=force, lists_changes=True)
            yield BuildStep(built, changes)
            if project.site:
                with showing() as progress:
                    written = _write_site(Path(project.site), face, settings, workers, progress)
                yield written


def _harvest(project: Project, force: bool, progress: Progress) -> HarvestStep:
    if not project.sources:
        return HarvestStep((), _unclaimed(()))
    from bibgraph.harvest.run import harvest  # slow to import

    staff_ids = ids_to_harvest(project, project.sources)
    try:
        sources = harvest(project.sources, project.services, progress, staff_ids)
    except BibgraphError as error:
        if force:
            return HarvestStep(error=error)
        raise BibgraphError(
            f"{error}. The old publication stays; `bibgraph refresh --force` builds from the last complete harvest"
        ) from None
    return HarvestStep(sources, _unclaimed(sources))


def _unclaimed(results: Sequence["Harvested"]) -> list[Path]:
    """Harvested files besides these, which a build still reads."""
    found = {path for suffix in (JSON_SUFFIX, XML_SUFFIX) for path in Path(RECORDS_FOLDER).glob("*" + suffix)}
    return sorted(found - {result.path for result in results})


def _write_site(
    folder: Path, face: Face, settings: Settings, workers: WorkerPool | None, progress: Progress
) -> SiteStep:
    try:
        with Publication(settings.output) as just_built:
            just_built.trust_report()
        written = write_site(
            settings.output,
            folder,
            queries=settings.queries,
            face=face,
            jobs=settings.jobs,
            workers=workers,
            progress=progress,
        )
    except BibgraphError as error:
        return SiteStep(error=error)
    return SiteStep(written)
