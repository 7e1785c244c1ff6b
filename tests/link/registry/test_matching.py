import json

import pytest

from bibgraph.link.registry.index import index_registry
from bibgraph.link.registry.lookup import Registry
from bibgraph.link.registry.match import AFFILIATION, FUNDER, match_affiliation, match_funder
from tests.link.registry import dumps as ror
from tests.support import crossref, shared


def indexed(folder, records):
    (folder / "ror.json").write_text(json.dumps(records))
    return Registry(index_registry(folder / "ror.json"))


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    return indexed(tmp_path_factory.mktemp("registry"), ror.RECORDS)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Department of Kites, University of Kiteford, Kiteford, UK", [ror.KITEFORD]),
        ("Department of KitesUniversity of KitefordKiteford UK", [ror.KITEFORD]),
        ("UNIV KITEFORD,DEPT PHYS,KITEFORD,ENGLAND", [ror.KITEFORD]),
        ("University of Kitefrod, United Kingdom", [ror.KITEFORD]),
        ("Tech Univ Drachenau, Inst Phys, Drachenau, Germany", [ror.TECHNICAL]),
        ("Institut für Physik, Technische Universität Drachenau, Deutschland", [ror.TECHNICAL]),
        ("Université technique de Drachenau, Allemagne", [ror.TECHNICAL]),
        ("风筝大学物理学院", [ror.EASTERN]),
        ("Kiteford Royal Hospital, Kiteford, UK; TU Drachenau, Germany", [ror.HOSPITAL, ror.TECHNICAL]),
        ("Windmere University, Australia", [ror.WINDMERE_AU]),
        ("Windmere University, Galeton, OH 44101", [ror.WINDMERE_US]),
        ("Univ S Gustland, Zephyr, FL USA", [ror.COAST_SOUTH]),
        ("Univ Aeolia, Dept Chem, Spoolhill, USA", [ror.HILL]),
    ],
)
def test_an_affiliation_is_matched(registry, text, expected):
    assert list(match_affiliation(registry, text).rors) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Windmere University",
        "University of Aeolia",
        "University of Kiteford, Brazil",
        "Kiteford, UK",
        "Department of Physics",
        "Tailwind Fund",
        "",
        " ;, ",
    ],
)
def test_split_or_weak_evidence_gives_no_match(registry, text):
    assert match_affiliation(registry, text).rors == ()


def test_a_near_miss_has_a_guess(registry):
    assert match_affiliation(registry, "Windmere University").guess in (ror.WINDMERE_US, ror.WINDMERE_AU)
    assert match_affiliation(registry, "Department of Physics").guess is None


def test_the_end_of_a_long_list_is_read(registry):
    text = "University of Kiteford, UK; " * 200 + "Windmere University, Australia"
    assert match_affiliation(registry, text).rors == (ror.KITEFORD, ror.WINDMERE_AU)


@pytest.mark.parametrize(
    "name", ["The Tailwind Research Foundation", "Tailwind Research Foundation (TWRF)", "TWRF", "Tailwind Res. Fdn."]
)
def test_a_funder_is_matched(registry, name):
    assert match_funder(registry, name).rors == (ror.FOUNDATION,)


NAMESAKES = {
    "Lofty NZ": ("Lofty University", "NZ", "Lofty", None),
    "Lofty PA": ("Lofty University - Pennsylvania", "US", "Spooltown", "PA"),
    "Gale OH": ("Gale University", "US", "Squall", "OH"),
    "Gale FL": ("University of Gale", "US", "Coral Strings", "FL"),
    "Reel NE": ("Reel University", "US", "Reel", "NE"),
    "Reel GB": ("University of Reel", "GB", "Reel", None),
    "Tether IL": ("Tether College", "US", "Tether", "IL"),
    "Milan": ("University of Milan", "IT", "Milan", None),
    "Paris": ("Université de Paris", "FR", "Paris", None),
    "Paris 8": ("Université Paris 8", "FR", "Saint-Denis", None),
    "Medical": ("Fengzheng Medical University", "CN", "Fengzheng", None),
    "Second": ("Second Affiliated Hospital of Fengzheng Medical University", "CN", "Fengzheng", None),
    "People's": ("Fengzheng People's Hospital", "CN", "Fengzheng", None),
}


@pytest.fixture(scope="module")
def namesakes(tmp_path_factory):
    keys = {f"00ccccc{number:02}": key for number, key in enumerate(NAMESAKES)}
    records = [ror.record(found, *NAMESAKES[key][:3], region=NAMESAKES[key][3]) for found, key in keys.items()]
    registry = indexed(tmp_path_factory.mktemp("namesakes"), records)
    return lambda text: {keys[found] for found in match_affiliation(registry, text).rors}


@pytest.mark.parametrize(
    ("text", "ruled_out"),
    [
        ("Lofty University, PA", "Lofty NZ"),
        ("Lofty University, Lofty, Pennsylvania", "Lofty NZ"),
        ("Lofty University, Farhaven", "Lofty NZ"),
        ("Gale University, Florida, USA", "Gale OH"),
        ("Gale University, Ohio, PA", "Gale OH"),
        ("Gale University, Coral Strings", "Gale OH"),
        ("Reel University, Heslington, Reel YO10 5DD", "Reel NE"),
        ("Reel University, Reel", "Reel NE"),
        ("Tether College, Norton, MA 02766", "Tether IL"),
        ("Tether College, Tether, Massachusetts", "Tether IL"),
        ("Tether College, Tether, ON K7L 3N6", "Tether IL"),
        ("Université Paris XII, France", "Paris"),
        ("Université de Paris V, Paris, France", "Paris"),
        ("Univ Paris 13, France", "Paris"),
        ("Université Paris XI, France", "Paris 8"),
        ("The Third Affiliated Hospital of Fengzheng Medical University, Fengzheng, China", "Second"),
        ("Affiliated Hospital of Fengzheng Medical University, Fengzheng, China", "Second"),
        ("Fengzheng 10th People's Hospital, Fengzheng, China", "People's"),
        ("Fengzheng No. 3 People's Hospital, Fengzheng, China", "People's"),
    ],
)
def test_a_state_a_town_or_a_number_outweighs_likeness(namesakes, text, ruled_out):
    assert ruled_out not in namesakes(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Lofty University, Lofty, New Zealand", {"Lofty NZ"}),
        ("Gale University, Squall, OH", {"Gale OH"}),
        ("Reel University, Reel, NE 68467", {"Reel NE"}),
        ("Tether College; University of Gale, Coral Strings, FL", {"Tether IL", "Gale FL"}),
        ("University of Milan, Milan, MI", {"Milan"}),
        ("University of Milan 2 Department of Kites, Milan, Italy", {"Milan"}),
        ("Université Paris VIII, Saint-Denis, France", {"Paris 8"}),
        ("2nd Affiliated Hospital of Fengzheng Medical University, Fengzheng, China", {"Second"}),
    ],
)
def test_a_place_or_number_that_fits_rules_nothing_out(namesakes, text, expected):
    assert namesakes(text) == expected


def test_having_a_city_does_not_count(tmp_path):
    namesakes = [
        ror.record("00bbbbb01", "Lofty College", "GB", "Kiteford"),
        ror.record("00bbbbb02", "Lofty College", "GB"),
    ]
    registry = indexed(tmp_path, namesakes)
    assert match_affiliation(registry, "Lofty College, UK").rors == ()
    assert match_affiliation(registry, "Lofty College, Kiteford, UK").rors == ("00bbbbb01",)
    for scale in (AFFILIATION, FUNDER):
        assert all(points < 0 for phrase, points in scale.points.items() if phrase.startswith("other city"))


@pytest.mark.corpus
def test_traps_in_the_real_registry():
    registry = Registry(index_registry(shared("linking", "ror-data.json.gz")))

    def names(match, text):
        return [registry.organization(found).name for found in match(registry, text).rors]

    assert names(match_affiliation, "Graduate School of Science, The Univ. of Tokyo") == ["The University of Tokyo"]
    assert names(match_affiliation, "Texas A&M University, Bryan-College Station, TX, USA") == ["Texas A&M University"]
    assert names(match_affiliation, "Yale School of Medicine, New Haven, CT") == ["Yale University"]
    assert "Université Paris Cité" not in names(match_affiliation, "Univ Paris 06, Paris, France")
    for text in ("University Hospital", "Institute of Physics", "Washington University", "National Research Council"):
        assert names(match_affiliation, text) == names(match_funder, text) == []
    assert names(match_affiliation, "Ministry of Education") == names(match_funder, "Ministry of Education") == []
    assert names(match_funder, "National Science Foundation") == ["U.S. National Science Foundation"]


@pytest.mark.parametrize("unit", ["", "School of Veterinary Medicine ", "Department of Kites, "])
def test_a_name_takes_no_words_from_a_longer_one(tmp_path, unit):
    names = "National Taiwan University", "University of Taipei", "National Taipei University"
    found = indexed(tmp_path, [ror.record(f"00bbbbb0{n}", name, "TW", "Taipei") for n, name in enumerate(names)])
    assert match_affiliation(found, f"{unit}National Taiwan University Taipei Taiwan").rors == ("00bbbbb00",)
    assert match_affiliation(found, f"{unit}University of Taipei Taipei Taiwan").rors == ("00bbbbb01",)


@pytest.mark.parametrize("gap", [", ", " "])
def test_no_name_is_made_of_the_end_of_another_and_its_address(tmp_path, gap):
    names = "Lofty University", "University of New Kiteford"
    found = indexed(tmp_path, [ror.record(f"00bbbbb0{n}", name, "US", "New Kiteford") for n, name in enumerate(names)])
    assert match_affiliation(found, f"Lofty University{gap}New Kiteford OH USA").rors == ("00bbbbb00",)
    assert match_affiliation(found, f"Department of Kites{gap}University of New Kiteford, USA").rors == ("00bbbbb01",)


@pytest.mark.parametrize("head", ["Northern California", "Gustland"])
def test_the_tail_of_a_longer_name_is_no_match(tmp_path, head):
    alias = "Retina Vitreous Associates"
    found = indexed(tmp_path, [ror.record("00bbbbb01", "Lofty Retina", "US", "Squall", kind="healthcare", alias=alias)])
    assert match_affiliation(found, f"{head} {alias}, USA").rors == ()
    assert match_affiliation(found, f"{alias}, USA").rors == ("00bbbbb01",)


def test_review_names_the_guess_and_its_country(publish, tmp_path):
    (tmp_path / "ror.json").write_text(json.dumps(ror.RECORDS))
    author = {"family": "Tester", "affiliation": [{"name": "University of Kiteford, Brazil"}]}
    built = publish(crossref(author=[author]), registry=tmp_path / "ror.json")
    assert "not certain: University of Kiteford (United Kingdom)" in (built.folder / "review.csv").read_text()


def test_one_common_word_of_a_longer_name_is_no_guess():
    phrases = ["common one-word name, within a part", "same spelling", "no namesake"]
    assert FUNDER.score(phrases) < FUNDER.guess < FUNDER.score(phrases[1:])
