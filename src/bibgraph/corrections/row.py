"""One row of corrections.csv, and how provenance and problems.csv show it."""

from typing import Any

from bibgraph.model.identity import key_hash
from bibgraph.model.problem import Place, Problem, problem_at
from bibgraph.model.work import ROLES, Part, SourceRecord

CLAIMS = ("claim", "reject")
"""The actions that say whether an author is a member of staff."""

TIES = ("tie", "untie")
"""The actions that say whether a work is a version of another."""


class Correction(Part, frozen=True):
    """A row, checked and normalised."""

    place: Place
    action: str
    work: str  # an identity; empty where a person is hidden in every work
    field: str  # as the row names it; empty for an action on a whole work or person
    author: str
    text: str  # the value in its normal spelling; for merge, separate, tie and untie, the other identity
    values: dict[str, Any]  # what it becomes, by the fields of Work or Contributor
    sha256: str

    def record(self) -> SourceRecord:
        """How provenance shows it. The row's note is for colleagues, and is not published."""
        # A former name, or one that was removed, must not live on here.
        author = "" if self.field in ("name", *ROLES) else self.author
        what = " ".join(filter(None, (self.action, self.field, author and f"of {author}")))
        note = f"{what}: {self.text}" if self.text else what
        return SourceRecord("corrections", key_hash("content", self.sha256), self.sha256, type=self.action, note=note)

    def problem(self, kind: str, message: str) -> Problem:
        field = f"{self.field} of {self.author}" if self.author and self.field not in ("", *ROLES) else self.field
        work = self.work.removeprefix("doi:")
        return problem_at(self.place, "warning", kind, message, work=work, field=field, value=self.text)


class Unmatched(Exception):
    """The work does not have the person, funder or award that a row is about."""
