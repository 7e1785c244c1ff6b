"""Bringing a project up to date: harvest, build, compare with the last publication, and write the site."""

from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from bibgraph.changes.guard import guarded_build
from bibgraph.config.project import Project, build_settings
from bibgraph.errors import BibgraphError
from bibgraph.harvest.run import Harvested, harvest, unclaimed
from bibgraph.link.staff.sheets import ids_to_harvest
from bibgraph.pipeline.report import BuildResult
from bibgraph.pipeline.settings import Settings
from bibgraph.publication.folder import Publication
from bibgraph.system.progress import Progress
from bibgraph.system.switch import locked
from bibgraph.web.pages.appearance import PLAIN_FACE, Face, face_of
from bibgraph.web.site.write import SiteResult, write_site


@dataclass(frozen=True)
class HarvestStep:
    sources: Sequence[Harvested] = ()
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
        with showing() as progress:
            built, changes = guarded_build(project, settings, progress, force=force, lists_changes=True)
        yield BuildStep(built, changes)
        if project.site:
            with showing() as progress:
                written = _write_site(Path(project.site), face, settings, progress)
            yield written


def _harvest(project: Project, force: bool, progress: Progress) -> HarvestStep:
    staff_ids = ids_to_harvest(project, project.sources)
    try:
        sources = harvest(project.sources, project.services, progress, staff_ids) if project.sources else []
    except BibgraphError as error:
        if force:
            return HarvestStep(error=error)
        raise BibgraphError(
            f"{error}. The old publication stays; `bibgraph refresh --force` builds from the last complete harvest"
        ) from None
    return HarvestStep(sources, unclaimed(sources))


def _write_site(folder: Path, face: Face, settings: Settings, progress: Progress) -> SiteStep:
    try:
        with Publication(settings.output) as just_built:
            just_built.trust_report()
        written = write_site(
            settings.output, folder, queries=settings.queries, face=face, jobs=settings.jobs, progress=progress
        )
    except BibgraphError as error:
        return SiteStep(error=error)
    return SiteStep(written)
