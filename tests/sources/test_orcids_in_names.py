"""An ORCID that was written into a name leaves the name, and stays with the person."""

import json

import pytest

from tests.sources.formats.reading import works
from tests.support import crossref

ORCID = "0000-0002-1825-0097"


def csl(**author):
    return json.dumps([{"type": "book", "id": "a", "title": "Kites", "author": [author]}])


def datacite(**creator):
    record = {"doi": "10.5555/a", "titles": [{"title": "Kites"}], "types": {"resourceTypeGeneral": "Text"}}
    return json.dumps(record | {"publicationYear": 2020, "creators": [creator]})


@pytest.mark.parametrize("written", [f" ({ORCID})", f"; ORCID: {ORCID}", f"; https://orcid.org/{ORCID}", f"; {ORCID}"])
def test_an_orcid_in_a_name_is_the_persons(written):
    name = "Tester, Ada" + written
    for record in (
        csl(literal=name),
        csl(family="Tester", given="Ada" + written),
        csl(family="Tester" + written, given="Ada"),
        datacite(name=name),
        datacite(name=name, givenName="Ada", familyName="Tester"),
        json.dumps(crossref(author=[{"given": "Ada" + written, "family": "Tester"}])),
        f"@book{{a, title = {{Kites}}, author = {{{name}}}}}",
    ):
        assert [(person.name, person.orcid) for person in works(record)[0].contributors] == [("Ada Tester", ORCID)], (
            record
        )


def test_an_orcid_after_a_semicolon_goes_to_the_name_before_it_in_the_same_field():
    [work] = works(f"@book{{a, author = {{Tester, Ada; {ORCID} and Sample, Bo}}, editor = {{{ORCID}}}, title = {{K}}}}")
    assert [(person.name, person.orcid) for person in work.contributors] == [("Ada Tester", ORCID), ("Bo Sample", None)]
