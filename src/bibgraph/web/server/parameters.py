"""What a stored query's parameters mean, for its form and for OpenAPI."""

from typing import NamedTuple

from bibgraph.sparql.binding import Parameter
from bibgraph.sparql.questions import parameters_taken
from bibgraph.sparql.stored import Query
from bibgraph.web.server.version import ServedVersion, Suggestion

_INSTITUTION = ("Institution", "A name or a ROR id.")
_PERSON = ("Person", "A name or an ORCID.")
_MEANINGS = {
    "doi": ("Work", "A DOI, an OpenAlex id or the address of the work's page."),
    "ror": _INSTITUTION,
    "institution": _INSTITUTION,
    "orcid": _PERSON,
    "person": _PERSON,
    "funder": ("Funder", "A name, a funder DOI or a ROR id."),
    "venue": ("Venue", "The name, ISSN or ISBN of a journal, book or proceedings."),
    "topic": ("Topic", "A name or an IRI."),
    "year": ("Year", "The year of publication."),
    "from": ("From year", "The first year that counts."),
    "until": ("Until year", "The last year that counts."),
    "type": ("Type of work", "One type, or several with commas."),
    "open": ("Open access", "Yes, no, or a status such as gold."),
    "access": ("Access status", "One status, such as gold, closed or not stated."),
    "license": ("Licence", "A code such as cc-by, or another licence's address."),
    "country": ("Country", "A code such as SE, or a country's name."),
    "international": ("International", "Yes for authors in more than one country, or no."),
    "ours": ("Ours", "Yes for the works written at the institution, or no."),
    "unit": ("Unit", "The id or name of a department or another unit."),
    "staff": ("Staff member", "A name or an ORCID."),
    "corresponding": ("Our corresponding author", "Yes if a corresponding author is ours, or no."),
    "versions": ("Versions", "Once to count a preprint and its article as one, or all."),
    "open-version": ("Open version", "Among the works that are not open: yes if another version is, or no."),
    "rows": ("Rows", "A facet, such as unit."),
    "columns": ("Columns", "A facet, such as year."),
    "lacks": ("Lacks", "A fact that the works lack, such as licence or orcid."),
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
}
_OWN_KINDS = {"boolean": "Yes or no.", "date": "A year, month or day, as 2024-03.", "iri": "A full IRI."}


class Explained(NamedTuple):
    parameter: Parameter
    label: str
    help: str
    example: str
    offers: list[Suggestion]
    narrows: bool


def explained(query: Query, version: ServedVersion) -> list[Explained]:
    """Examples of names and ids are from the publication, so that they find something."""
    found = []
    for parameter in parameters_taken(query, version.tables):
        name = parameter.name
        label, help = _MEANINGS.get(name, (name.replace("_", " ").capitalize(), ""))
        if name not in _MEANINGS and (field := version.tables.own_fields.get(name)):
            label, help = field.label, _OWN_KINDS.get(field.kind, "A value of this field of the library's own.")
        offers = [] if parameter.choices else version.suggestions.fitting(name)
        example = next(iter(parameter.choices), "") or (offers[0].value if offers else _EXAMPLES.get(name, ""))
        found.append(Explained(parameter, label, help, example, offers, parameter not in query.parameters))
    return found
