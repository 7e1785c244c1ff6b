import pytest

from bibgraph.model.name_matching import can_be_one_person, split_name
from bibgraph.model.work import Contributor


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("Ann B. Tester", ("Ann B.", "Tester", "")),
        ("van Tester, Ann", ("Ann", "van Tester", "")),
        ("Tester AB", ("AB", "Tester", "")),
        ("Ann LEE", ("Ann", "LEE", "")),
        ("A. LI", ("A.", "LI", "")),
        ("Bo Sample, Jr.", ("Bo", "Sample", "Jr.")),
        ("Sample, Sr., Bo", ("Bo", "Sample", "Sr.")),
        ("Bo Sample III", ("Bo", "Sample", "III")),
        ("Ivanov II", ("II", "Ivanov", "")),
        ("Plato", ("", "Plato", "")),
    ],
)
def test_a_name_in_one_piece_is_split(name, parts):
    assert split_name(name) == parts


@pytest.mark.parametrize(
    ("one", "other", "can"),
    [
        ("Beatrix Sample", "Sample BA", True),
        ("Bo Sample", "Sample, Bo, Jr.", True),
        ("Mohammed Sample", "Mohamad Sample", True),
        ("Roberto Sample", "Roberta Sample", False),
        ("Bo Sample", "Beatrix Sample", False),
        ("Ann van Tester", "Bo van Tester", False),
        ("Bo Sample Sr.", "Bo Sample Jr.", False),
    ],
)
def test_given_names_and_suffixes_tell_people_apart(one, other, can):
    assert can_be_one_person(Contributor("author", one), Contributor("author", other)) == can
