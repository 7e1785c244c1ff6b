"""The main paths in Firefox. Playwright drives only its own build of it, so this uses Selenium and geckodriver."""

import pytest

from tests.support import program
from tests.web.hosts import ORCID

webdriver = pytest.importorskip("selenium.webdriver")
pytestmark = pytest.mark.browser

# Firefox is to reach nothing but the test's server, which has no host name.
OFFLINE = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.update.disabledForTesting": True,
    "app.normandy.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "dom.push.connection.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "toolkit.telemetry.enabled": False,
}
KITE, POTS = "Kite: a scheduler", "Cold pots"
NOTE = f"Note: person carberry is taken as Josiah Carberry (https://orcid.org/{ORCID})."


@pytest.fixture(scope="module")
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox")
    options.add_argument("--headless")
    for name, value in OFFLINE.items():
        options.set_preference(name, value)
    # With both paths given, Selenium looks for no download.
    with webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"))) as driver:
        driver.implicitly_wait(60)
        driver.set_window_size(1280, 900)
        yield driver


def find(firefox, selector):
    return firefox.find_element("css selector", selector)


def expect(firefox, selector, texts):
    from selenium.webdriver.support.wait import WebDriverWait

    script = "return [...document.querySelectorAll(arguments[0])].map((found) => found.textContent.trim())"
    WebDriverWait(firefox, 60, 0.1).until(lambda _: firefox.execute_script(script, selector) == texts, selector)


def test_search_filter_and_open_a_work(firefox, site):
    firefox.get(site)
    find(firefox, "input[name=q]").send_keys("carberry", webdriver.Keys.ENTER)
    expect(firefox, "#results a", [POTS, KITE])
    find(firefox, "[data-filter=year] input[value='1999']").click()
    expect(firefox, "#results a", [KITE])
    find(firefox, "#results a").click()
    expect(firefox, "h1", [KITE])
    assert "Zoë Weißberg" in find(firefox, "main").text
    firefox.back()
    expect(firefox, "#results a", [KITE])


def test_a_form_suggests_and_answers(firefox, server):
    firefox.get(server.url + "api/by-year?until=2000")
    find(firefox, "#field-person").send_keys("carberry")
    expect(firefox, "#offers-person option", ["Josiah Carberry · 2 works"])
    find(firefox, "#field-person").send_keys(webdriver.Keys.ENTER)
    expect(firefox, "#result [role=status]", [NOTE])
    expect(firefox, "#result td", ["1999", "1"])


def test_the_editor_mends_a_query_and_keeps_a_draft(firefox, server):
    firefox.get(server.url + "sparql")
    find(firefox, "#query").clear()
    find(firefox, "#query").send_keys("ASK { ?s rdf:type ?o }", webdriver.Keys.CONTROL, webdriver.Keys.ENTER)
    find(firefox, "#mend").click()
    expect(firefox, "#result td", ["true"])
    find(firefox, "#query").send_keys(" # not yet run")
    firefox.refresh()
    assert "# not yet run" in find(firefox, "#query").get_property("value")
