"""What the report's page and its workbook both say in words: the heading, the cautions and the method."""

from collections.abc import Iterator
from typing import NamedTuple

from bibgraph.bibliography.formats import date_in_words
from bibgraph.errors import counted
from bibgraph.reports.figures import Report
from bibgraph.reports.headlines import CORRESPONDING
from bibgraph.reports.scope import Question


class Heading(NamedTuple):
    issuer: str  # the institution, or else whoever publishes the collection
    name: str  # of what the report is about
    conditions: list[str]
    period: str
    date: str

    def __str__(self) -> str:
        return f"{', '.join([self.name, *self.conditions])}, {self.period}"


def heading_of(report: Report, collection: str) -> Heading:
    """`collection` names a publication that has no institution."""
    issuer, owner = report.home.name if report.home else collection, report.unit or report.home
    if report.is_ours and owner:
        name, conditions = owner.name, report.subject
    else:
        name, conditions = ", ".join(report.subject) or issuer, []
        if report.home and not report.subject:
            conditions = ["All works in the collection, ours or not"]
    date = f"Data as of {date_in_words(report.date)}" if report.date else "The records give no date for the data"
    return Heading(issuer, name, conditions, str(report.period), date)


def cautions(report: Report) -> Iterator[str]:
    """What a reader must know before quoting the headline figures."""
    last = report.period.last
    if report.date and last and last >= int(report.date[:4]):
        yield f"The data ends before {last} does, so the period is not complete and its figures will still grow."
    if left_out := report.versions_left_out:
        versions = "1 preprint or other version" if left_out == 1 else f"{left_out:,} preprints and other versions"
        yield f"Each work counts once, which leaves out {versions}."
    if unknown := report.access_not_stated:
        yield f"For {counted(unknown, 'work')} the records state no access, which does not count as open."
    if linked := [f"{share.percent}% of {share.what}" for share in report.linked if share.whole]:
        shares = " and ".join(filter(None, (", ".join(linked[:-1]), linked[-1])))
        years = f" ({report.period})" if any(report.period) else ""
        yield f"In the whole collection{years}, {shares} are linked to an id."


def method(report: Report) -> Iterator[tuple[str, str]]:
    """Each term that the report uses, with its meaning."""
    measures = {headline.measure for headline in report.headlines}
    whose = (
        "A work counts if an author gave the institution or one of its units as an affiliation, or gave none and was "
        "on its staff at the time. What staff wrote in an earlier post does not count. "
    )
    yield (
        "Works",
        f"{whose if report.is_ours else ''}A work belongs to the year in which it was published. The figures count "
        "only what the records say, so a work whose affiliation or funder is missing, or not linked, is left out of "
        "the counts for it.",
    )
    if report.versions_left_out is None:
        yield "Versions", "Every version counts, so a preprint and its article are two works."
    else:
        yield (
            "Versions",
            "Of a work’s versions, such as a preprint and its article, only one counts: the version of record, or "
            f"else the newest. Versions left out of this report: {report.versions_left_out:,}.",
        )
    if report.compared:
        later, earlier = report.compared
        why = "the equally long period before it" if later == report.period else "as the last two full years with data"
        yield "Change", f"{later} is compared with {earlier}, {why}. A share changes by percentage points."
    if report.units:
        yield (
            "Units",
            "An author counts for their units at the time, or else for those that the byline names. A unit includes "
            "those below it. Where no unit is known, the work counts for the institution alone.",
        )
    yield (
        "Whole and fractional counts",
        "A whole count gives a work once to each unit, institution or country that has a part in it, so they can add "
        "up to more than the total. A fractional count gives each author an equal share of the work, split evenly "
        "over that author’s affiliations and units. Counts are whole unless they are called fractional.",
    )
    yield (
        "Open access",
        "The status is the one that the records state. With none stated, a Creative Commons licence makes a work "
        "open. Diamond and gold are in open journals, without and with a fee. Hybrid is openly licensed in a "
        "subscription journal, bronze is free to read with no open licence, and green is open in a repository.",
    )
    if "international" in measures:
        yield "International", "The work’s linked institutions are in more than one country."
    if CORRESPONDING in measures and report.is_ours:
        yield (
            "Corresponding author",
            "The share is of the works whose records say who corresponds. The author may be in any of our units.",
        )
    if report.date:
        yield "Date of the data", "The last day on which a source changed one of the collection’s records."


def sources(report: Report) -> dict[str, list[Question]]:
    """For each part of the report, the questions that give its figures."""
    found: dict[str, list[Question]] = {"Headline figures": [], report.by_year.title: [report.by_year.question]}
    found |= {part: list(questions) for part, questions in report.questions.items() if questions}
    for figure in report.figures:
        found.setdefault(figure.title, []).append(figure.question)
    return found
