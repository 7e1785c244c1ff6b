"""What a stored query's parameters mean, for its form and for OpenAPI."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from bibgraph.sparql.binding import Parameter
from bibgraph.sparql.names import UnclearName
from bibgraph.sparql.narrowing import narrowing_facets
from bibgraph.sparql.questions import parameters_taken
from bibgraph.sparql.stored import Query
from bibgraph.web.pages.page import PageLink
from bibgraph.web.server.suggestions import Suggestion
from bibgraph.web.server.version import ServedVersion

# A facet's label is in its table. These say what its parameter takes, where the facet's kind does not.
_TAKES = {
    "year": "The year of publication.",
    "type": "One type, or several with commas.",
    "institution": "A name, an acronym or a ROR id.",
    "funder": "A name, an acronym, a funder DOI or a ROR id.",
    "person": "A name or an ORCID.",
    "venue": "The name, ISSN or ISBN of a journal, book or proceedings.",
    "topic": "A name or an IRI.",
    "open": "Yes, no, or a status such as gold.",
    "access": "One status, such as gold, closed or not stated.",
    "open-version": "Among the works that are not open: yes if another version is, or no.",
    "license": "A code such as cc-by, or another licence's address.",
    "country": "A code such as SE, or a country's name.",
    "international": "Yes for authors in more than one country, or no.",
    "lacks": "A fact that the works lack, such as licence or orcid.",
    "ours": "Yes for the works written at the institution, or no.",
    "unit": "The id or name of a department or another unit.",
    "staff": "A name or an ORCID.",
    "corresponding": "Yes if a corresponding author is ours, or no.",
}
_KIND_TAKES = {"boolean": "Yes or no.", "date": "A year, month or day, as 2024-03.", "iri": "A full IRI."}
_MEANINGS = {
    "doi": ("Work", "A DOI, an OpenAlex id or the address of the work's page."),
    "ror": ("Institution", _TAKES["institution"]),
    "orcid": ("Person", _TAKES["person"]),
    "from": ("From year", "The first year that counts."),
    "until": ("Until year", "The last year that counts."),
    "versions": ("Versions", "Once to count a preprint and its article as one, or all."),
    "rows": ("Rows", "The facet whose values head the rows."),
    "columns": ("Columns", "The facet whose values head the columns."),
    "name": ("Author's name", "The whole name, with the family name last or before a comma."),
    "text": ("Words", "Any part of a title, in any case."),
    "grant": ("Grant number", "As the funder writes it."),
    "fact": ("Missing fact", "What the works lack."),
    "field": ("Field", "One of the library's own fields."),
    "label": ("Predicted label", "What a machine said of a work."),
    "facet": ("Facet", "What the prediction is about."),
    "predictor": ("Predictor", "The model that made the prediction."),
}
_EXAMPLES = {
    "year": "2021",
    "from": "2020",
    "until": "2024",
    "name": "Carberry, Josiah",
    "text": "climate",
    "grant": "AB-123",
    "columns": "type",
}
_FROM_A_LIST = ("rows", "columns", "field", "versions", "open", "access", "lacks")
# A form shows these at first, and the others on request.
_COMMON = ("from", "until", "type", "unit", "institution", "person")
_MOST_CANDIDATES = 30


class FormField(NamedTuple):
    parameter: Parameter
    label: str
    help: str
    example: str
    offers: list[Suggestion]
    is_list: bool  # whether the offers are all that there is to choose from
    narrows: bool
    is_prominent: bool
    meant: str  # the name of the thing whose id was given


def form_fields(query: Query, version: ServedVersion, given: Mapping[str, str] = {}) -> list[FormField]:
    """Examples are from the publication, so that they find something."""
    suggestions, facets, found = version.suggestions, narrowing_facets(version.tables), []
    for parameter in parameters_taken(query, version.tables):
        name, narrows, facet = parameter.name, parameter not in query.parameters, facets.get(parameter.name)
        value = given.get(name, "")
        if facet and narrows and name not in suggestions.facets and not value:
            continue
        label, help = _MEANINGS.get(name, (name.replace("_", " ").capitalize(), ""))
        if facet and (narrows or name not in _MEANINGS):
            label, help = facet.label, _TAKES.get(facet.parameter) or _KIND_TAKES.get(facet.kind, "One of its values.")
        is_list = name in _FROM_A_LIST or (facet is not None and facet.kind == "boolean")
        # A library's own query may mean something else by a name such as `rows`.
        is_list = is_list and (narrows or parameter.type == "iri")
        offers = suggestions.every(name) if is_list else suggestions.fitting(name)
        if parameter.choices:
            offers, is_list = [Suggestion(choice) for choice in parameter.choices], True
        example = _EXAMPLES.get(name, "") if not offers or name in ("from", "until", "columns") else offers[0].value
        is_prominent = not narrows or bool(value) or (name in _COMMON and not any(p.required for p in query.parameters))
        meant = version.catalogue.thing(value).name or "" if "://" in value else ""
        found.append(FormField(parameter, label, help, example, offers, is_list, narrows, is_prominent, meant))
    return found


def candidates_for(
    unclear: UnclearName, given: Mapping[str, str], address: Callable[[Mapping[str, str]], str]
) -> list[PageLink]:
    """Links that ask the same question about each thing that a name may mean."""
    fitting = [name for name, value in given.items() if value.split() == unclear.value.split()]
    return [
        PageLink(candidate.name, address({name: candidate.value}) + "#result", note=candidate.about)
        for name in ([unclear.kind] if unclear.kind in fitting else fitting[:1])
        for candidate in unclear.candidates[:_MOST_CANDIDATES]
    ]
