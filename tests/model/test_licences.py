import pytest

from bibgraph.model import licences


@pytest.mark.parametrize(
    ("stated", "code"),
    [
        ("http://creativecommons.org/licenses/by-nc-nd/3.0/", "cc-by-nc-nd"),
        ("Creative Commons Attribution-ShareAlike 4.0", "cc-by-sa"),
        ("https://creativecommons.org/publicdomain/zero/1.0/", "cc0"),
        ("https://publisher.example/terms", "https://publisher.example/terms"),
    ],
)
def test_every_spelling_of_a_licence_has_one_code(stated, code):
    assert licences.licence_family(stated) == code


@pytest.mark.parametrize(
    ("path", "label"),
    [("licenses/by-nc/4.0/", "CC BY-NC 4.0"), ("publicdomain/zero/1.0", "CC0 1.0"), ("licenses/by/3.0/de/", None)],
)
def test_a_licence_has_its_usual_label(path, label):
    assert licences.licence_label(f"https://creativecommons.org/{path}") == label
