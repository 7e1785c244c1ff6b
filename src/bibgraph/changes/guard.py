"""The check that a refresh makes between building the new publication and switching to it."""

from contextlib import nullcontext
from pathlib import Path

from bibgraph.changes.compare import compared
from bibgraph.changes.output import summary
from bibgraph.errors import BibgraphError, InputError
from bibgraph.publication.folder import Publication, read_report
from bibgraph.system.progress import Progress

_WORKS_SHOWN = 50
_HOW_TO_FORCE = "The old publication stays; if this is meant, run `bibgraph refresh --force`"


class Guard:
    def __init__(self, folder: Path, force: bool, progress: Progress) -> None:
        self._folder, self._force, self._progress = folder, force, progress
        self.summary: list[str] = []

    def approve(self, staged: Path) -> None:
        if read_report(self._folder) is None:
            self.summary = ["This is the first publication, so there is nothing to compare it with."]
            return
        try:
            with (
                Publication(self._folder) as old,
                nullcontext(old) if staged == self._folder else Publication(staged) as new,
                compared(old, new, self._progress) as changes,
            ):
                self.summary, vanished = list(summary(changes, _WORKS_SHOWN)), changes.vanished()
                example = next((change.work for change in changes.of_kind("removed") if not change.now), "")
        except InputError as error:
            if not self._force:
                raise BibgraphError(f"the changes cannot be checked: {error}. {_HOW_TO_FORCE}") from None
            self.summary = ["The last publication was edited or damaged, so the changes cannot be listed."]
            return
        if vanished * 10 > changes.old_works and not self._force:
            raise BibgraphError(
                f"{vanished:,} of {changes.old_works:,} works would vanish, "
                f"which is more than a tenth; one is {example}. {_HOW_TO_FORCE}"
            )
