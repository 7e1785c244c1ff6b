"""A funder's works of ours that are not open, with what is needed to follow each one up."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import msgspec

from bibgraph.errors import QueryError, counted, shortened
from bibgraph.model.facets import DETAILS, FACETS
from bibgraph.rdf.namespaces import XSD
from bibgraph.reports.scope import Answers, Question, Row, Values, about_ours, units_of, whole_number, without
from bibgraph.sparql.collection import Collection
from bibgraph.sparql.evaluate import Answer
from bibgraph.sparql.names import find
from bibgraph.sparql.narrowing import Narrowing, is_none_stated, narrowing_of
from bibgraph.sparql.stored import Query
from bibgraph.sparql.things import FUNDER

COLUMNS = ("work", "title", "year", "award", "access", "license", "open_version", "authors", "units", "corresponding")

_PROPERTIES = {facet.parameter: facet.property for facet in (*FACETS, *DETAILS)}
_MOST_FUNDERS = 8


def not_open(collection: Collection, queries: Mapping[str, Query], given: Values) -> Answer:
    """A row for each work, newest first. A work whose access is not stated is listed too."""
    answers, values = Answers(collection, queries), about_ours(collection, given)
    if "open" in values:
        raise QueryError("compliance lists the works that are not open, so it takes no open; try access=closed")
    _require_funder(answers, values)
    closed = values | {"open": "no"}
    narrowing = narrowing_of(collection, closed)
    works = _by_work(answers.rows(Question("funder-works", closed)))
    authors = _by_work(answers.rows(Question("authorships", closed)))
    access, licences, open_versions = (
        _summarised(collection, narrowing, name) for name in ("access", "license", "open version")
    )
    knows_home = bool(units_of(collection))
    rows = [
        {
            "work": work,
            "title": awards[0]["title"],
            "year": awards[0]["year"],
            "award": _joined(row["award"] for row in awards),
            "access": _joined(access[work]),
            "license": _joined(licences[work]),
            "open_version": _joined(open_versions[work]),
            **_whom_to_ask([author for author in authors[work] if author["unit"] or not knows_home]),
        }
        for work, awards in works.items()
    ]
    funded = whole_number(answers.rows(Question("totals", values))[0]["works"])
    notes = [
        *narrowing.notes,
        *([] if knows_home else ["this publication was built without --units or --home, so all authors count as ours"]),
        f"not open: {len(rows):,} of {counted(funded, 'work')}; "
        f"of those, with an open version: {sum(bool(row['open_version']) for row in rows):,}",
    ]
    return _as_answer(rows)._replace(notes=tuple(notes))


def _require_funder(answers: Answers, values: Values) -> None:
    try:
        if "funder" in values and not is_none_stated(values["funder"]):
            find(answers.collection, FUNDER, " ".join(values["funder"].split()))
            return
        cause = "give a funder by its name or id, as in -p funder=NAME"
    except QueryError as error:
        cause = str(error)
    funders = answers.rows(Question("funders", without(values, "funder")))[:_MOST_FUNDERS]
    names = "; ".join(shortened(str(row["name"] or row["funder"]), 80) for row in funders)
    raise QueryError(f"{cause}. The funders with most works: {names}" if names else f"{cause}. No work has a funder")


def _by_work(rows: Iterable[Row]) -> defaultdict[str, list[Row]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[str(row["work"])].append(row)
    return grouped


def _summarised(collection: Collection, narrowing: Narrowing, facet: str) -> defaultdict[str, list[str]]:
    """Each work's values of a facet or detail of its summary."""
    values = defaultdict(list)
    pattern = f"{narrowing.pattern} ?work <{_PROPERTIES[facet]}> ?value"
    for row in collection.rows(f"SELECT ?work ?value WHERE {{ {pattern} }} ORDER BY STR(?value)"):
        values[row["work"]].append(row["value"])
    return values


def _whom_to_ask(ours: Sequence[Row]) -> Row:
    """Our corresponding authors, or else all of our authors. Staff have the name that the staff list gives."""
    corresponding = [author for author in ours if author["corresponding"] == "yes"]
    asked = corresponding or ours
    return {
        "authors": _joined(author["staff"] or author["name"] for author in asked),
        "units": _joined(unit for author in asked for unit in str(author["unit"] or "").split("; ")),
        "corresponding": "yes" if corresponding else next((author["corresponding"] for author in ours), None),
    }


def _joined(values: Iterable[object]) -> str:
    return "; ".join(dict.fromkeys(str(value) for value in values if value))


def _as_answer(rows: Iterable[Row]) -> Answer:
    """As a query's result, so that it can be written in every format that a query's can."""
    kinds = {"work": {"type": "uri"}, "year": {"type": "literal", "datatype": XSD + "integer"}}
    kinds["open_version"] = kinds["work"]
    bindings = [
        {name: kinds.get(name, {"type": "literal"}) | {"value": str(value)} for name, value in row.items() if value}
        for row in rows
    ]
    return Answer(False, msgspec.json.encode({"head": {"vars": COLUMNS}, "results": {"bindings": bindings}}))
