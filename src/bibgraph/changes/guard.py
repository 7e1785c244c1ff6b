"""A build in a project. It finds the last publication even if that was deleted, and refuses to lose many works."""

from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from bibgraph.addresses.last_publication import keep_copy, restored
from bibgraph.addresses.published import published_moves
from bibgraph.changes.compare import compared
from bibgraph.changes.output import summary
from bibgraph.config.project import Project
from bibgraph.errors import BibgraphError, InputError
from bibgraph.pipeline.build import build
from bibgraph.pipeline.report import BuildResult
from bibgraph.pipeline.settings import Settings
from bibgraph.publication import delta
from bibgraph.publication.delta import require_as_built
from bibgraph.publication.folder import Publication, read_report
from bibgraph.rdf.read_nodes import resolved
from bibgraph.system.progress import Progress

_WORKS_SHOWN = 50
_HOW_TO_FORCE = "The old publication stays; if this is meant, run the command again with --force"


def guarded_build(
    project: Project, settings: Settings, progress: Progress, *, force: bool, lists_changes: bool
) -> tuple[BuildResult, list[str]]:
    """Also gives the lines that say what changed, if they are asked for."""
    output, changes = settings.output, list[str]()

    def approve(staged: Path) -> None:
        if read_report(output) is None:
            changes.append("This is the first publication, so there is nothing to compare it with.")
            return
        try:
            with Publication(output) as old, nullcontext(old) if staged == output else Publication(staged) as new:
                if not force:
                    _refuse_if_many_vanish(old, new)
                if lists_changes:
                    with compared(old, new, progress) as found:
                        changes.extend(summary(found, _WORKS_SHOWN))
        except InputError as error:
            if not force:
                raise BibgraphError(f"the changes cannot be checked: {error}. {_HOW_TO_FORCE}") from None
            changes.append("The last publication was edited or damaged, so the changes cannot be listed.")

    if output.resolve() != Path(project.output).resolve():
        return build(settings, progress, approve), changes
    with restored(output, Path(project.site or "site"), force) as notices:
        result = build(settings, progress, approve)
    return replace(result, notices=(*notices, *result.notices, *keep_copy(output))), changes


def _refuse_if_many_vanish(old: Publication, new: Publication) -> None:
    """A work that lives on under another IRI has not vanished."""
    if old is new:
        return
    require_as_built(old)
    removed = {page for page, is_work, kind in delta.between(old, new).changes if is_work and kind == "removed"}
    if len(removed) * 10 <= old.report["works"]:
        return
    vanished = [move.address for move in published_moves(new) if move.page in removed and not move.successor]
    if len(vanished) * 10 > old.report["works"]:
        raise BibgraphError(
            f"{len(vanished):,} of {old.report['works']:,} works would vanish, which is more than a tenth; "
            f"one is {resolved(f'<{vanished[0]}>', old.base)}. {_HOW_TO_FORCE}"
        )
