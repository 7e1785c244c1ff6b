"""The forms of the stored queries, on a publication with staff, units, namesakes and the library's own fields."""

import io
import re
from concurrent.futures import ThreadPoolExecutor
from html import unescape

import openpyxl
import pytest

from tests.sparql.collection import BO
from tests.sparql.linked import NAMESAKE, publish_linked
from tests.support import wait_until
from tests.web.hosts import RUNAWAY, links_of, serving, text_of

pytestmark = pytest.mark.process


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(publish_linked(tmp_path_factory.mktemp("forms"))) as running:
        yield running


def parameters_of(server):
    return {path: item["get"]["parameters"] for path, item in server.get("openapi.json").json()["paths"].items()}


def works(server, link):
    reply = server.get("api/" + link.partition("#")[0])
    assert reply.status_code == 200, (link, reply.text)
    return [row["work"]["value"] for row in reply.json()["results"]["bindings"]]


def test_every_suggestion_finds_as_many_works_as_it_says(server):
    names = {parameter["name"] for parameter in parameters_of(server)["/api/by-year"]} - {"format"}
    offers = {name: server.get("suggestions", parameter=name).json() for name in names}
    assert all(offers[name] for name in ("country", "license", "lacks", "unit", "staff", "department", "points"))
    for name, offer in [(key, one) for key in names for one in offers[key]]:
        reply = server.get("api/works", **{name: offer["value"]})
        assert reply.status_code == 200, (name, offer, reply.text)
        found, said = len(reply.json()["results"]["bindings"]), re.search(r"· ([0-9]+) works?$", offer["label"])
        assert found == int(said[1]) if said and name not in ("from", "until") else found, (name, offer)


def test_every_example_in_openapi_is_accepted(server):
    for path, parameters in parameters_of(server).items():
        examples = {parameter["name"]: parameter["example"] for parameter in parameters if "example" in parameter}
        required = [parameter["name"] for parameter in parameters if parameter.get("required")]
        if "label" not in required:  # this publication has no predictions
            for values in (examples, {name: examples[name] for name in required}):
                reply = server.get(path[1:], **values)
                assert reply.status_code == 200, (path, values, reply.text)


def test_a_name_that_fits_several_offers_each_as_a_link(server):
    reply = server.get("api/works", "text/html", person="Bo Sample", until=2030)
    assert reply.status_code == 400 and NAMESAKE in text_of(reply.text) and BO in text_of(reply.text)
    links = [link for link in links_of(reply.text) if link.startswith("works?")]
    assert sorted(works(server, link) for link in links) == [
        ["https://doi.org/10.5555/1"],
        ["https://doi.org/10.5555/4"],
    ]
    assert all("until=2030" in link for link in links)


def test_a_misspelt_name_offers_the_nearest(server):
    reply = server.get("api/institution-works", "text/html", ror="Kite Hopsital")
    assert "institution-works?ror=Kite+Hospital#result" in links_of(reply.text)


def test_a_form_shows_few_fields_at_first_and_all_that_are_in_use(server):
    first = server.get("api/by-year", "text/html", country="SE").text.partition("<details")[0]
    shown = re.findall(r'id="field-([a-z]+)"', first)
    assert sorted(shown) == ["country", "from", "institution", "person", "type", "unit", "until"]


@pytest.mark.parametrize(
    "values",
    [
        {"rows": "unit", "columns": "year"},
        {"rows": "country", "columns": "country"},
        {"rows": "institution", "columns": "open", "institution": "Kite Hospital"},
        {"rows": "department", "columns": "points", "from": 2021},
        {"rows": "license", "columns": "type"},
    ],
)
def test_each_number_of_a_grid_opens_its_works_and_the_workbook_is_that_grid(server, values):
    page = server.get("api/cross", "text/html", **values).text
    numbers = re.findall(r'<td class="n">(?:<a href="([^"]+)"[^>]*>)?([0-9]+)', page)
    assert len(numbers) > 3
    for link, number in numbers:
        assert int(number) == (len(works(server, unescape(link))) if link else 0), link
    sheet = openpyxl.load_workbook(io.BytesIO(server.get("api/cross", format="xlsx", **values).content)).active
    lines = list(sheet.values)[1:]
    assert [cell for line in lines for cell in line[1:]] == [int(number) for _, number in numbers]
    assert [line[0] for line in lines] == list(map(unescape, re.findall('<th scope="row">(.*?)</th>', page)))
    assert server.get("api/cross", **values).json()["head"]["vars"][:3] == ["row", "column", "works"]


def test_the_page_behind_a_cell_says_which_it_is_and_keeps_it_for_downloads(server):
    page = server.get("api/works", "text/html", _only=["country=SE", "country=FR"]).text
    assert "Country: Sweden" in text_of(page) and "Country: France" in text_of(page)
    assert works(server, next(link for link in links_of(page) if "format=json" in link)) == [
        "https://doi.org/10.5555/1"
    ]
    assert "yer is not a facet" in server.get("api/works", _only="yer=2024").text


def test_pages_and_suggestions_come_while_slow_queries_take_every_worker(tmp_path):
    with serving(publish_linked(tmp_path), running=1) as server, ThreadPoolExecutor(1) as thread:
        slow = thread.submit(server.ask, RUNAWAY)
        wait_until(server.busy_workers)
        for path in ("quality/", "api/cross", "suggestions?parameter=department"):
            assert server.get(path, "text/html").status_code == 200
        assert not slow.done()
        server.process.terminate()
