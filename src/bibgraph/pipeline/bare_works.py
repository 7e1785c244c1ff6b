"""A row that was meant to add to another record, and met none."""

from bibgraph.model.problem import Problem, problem_at
from bibgraph.pipeline.assemble import Assembled

_WHAT_IT_LACKS = ("no-type", "work-date", "work-title")
_MESSAGE = "no other record has this identifier, so it may be mistyped; correct it, or add the work's record"


def with_likely_cause(item: Assembled, problems: list[Problem]) -> list[Problem]:
    """For a work that nothing describes, one warning takes the place of those about its type, date and title."""
    work = item.work
    if work.title or work.kind or work.issued or work.contributors or item.identity.startswith("key:"):
        return problems
    others = [problem for problem in problems if problem.kind not in _WHAT_IT_LACKS or problem.severity != "warning"]
    return [problem_at(item.place, "warning", "unmatched-identifier", _MESSAGE, work=item.label), *others]
