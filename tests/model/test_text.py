import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bibgraph.model import dates
from bibgraph.model.name_matching import names_agree
from bibgraph.model.text import clean_name, clean_text, fold, once


@pytest.mark.parametrize(
    ("deposited", "published"),
    [
        ("Waves in<mml:math><mml:mi>K</mml:mi></mml:math>-layer films", "Waves in K-layer films"),
        ("Mn<mml:math><mml:msub><mml:mrow /><mml:mn>2</mml:mn></mml:msub></mml:math>VAl", "Mn2VAl"),
        ("<math><semantics><mi>x</mi><annotation encoding='tex'>$x$</annotation></semantics></math> rays", "x rays"),
        ("H<sub>2</sub>O", "H2O"),
        ("when x<y and z>1", "when x<y and z>1"),
        ("a<b and c>d", "a<b and c>d"),
        ("List<T> in use", "List<T> in use"),
        ("see <https://example.org/a>", "see <https://example.org/a>"),
        ("&lt;i&gt;Hypericum&lt;/i&gt; &amp;amp; R&D &notation;", "Hypericum & R&D &notation;"),
        ("<jats:p>One.</jats:p><jats:p>Two.</jats:p>", "One. Two."),
        (" line\r\n\tbreak\u00a0here\x7f ", "line break here"),
        ("1\x962 and â\x80\x9cquoted", "1–2 and “quoted"),
        ("MÃ¼ller on childrenâ€™s books", "Müller on children’s books"),
        ("Ã©tÃ© et été", "été et été"),
        *((right, right) for right in ("20 Å² or 1.5 Å±0.1", "in Å³", "“A IRMÃ”", "„Fuß“", "CAFÉ’S", "VÝŽIVA", "KÖŞE")),
        ("e\u0301", "é"),
        ("\x1b[32mgreen\x1b[0m", "green"),
        ("Fe3O4@ZIF-8.a", "Fe3O4@ZIF-8.a"),
        (" <i></i> ", None),
    ],
)
def test_text_is_cleaned(deposited, published):
    assert clean_text(deposited) == published


@pytest.mark.parametrize(
    ("deposited", "published"),
    [
        ("Example University, Sweden. Electronic address: a.b@example.org.", "Example University, Sweden."),
        ("Example University, USA, tester@ example.edu", "Example University, USA"),
        ("Example Institute, Italy (e-mail: a@example.org)", "Example Institute, Italy"),
        ("Example Lab; {a,b}@example.org; Norway", "Example Lab; Norway"),
        ("a@example.org", None),
        ("Science @ Home", "Science @ Home"),
    ],
)
def test_names_lose_their_email_addresses(deposited, published):
    assert clean_name(deposited) == published


def test_a_text_written_twice_is_kept_once():
    assert once("Tester 2006. A view. Tester 2006. A view.") == "Tester 2006. A view."
    assert once("A Tester . 2006 . A view. A Tester. 2006. A view.") == "A Tester. 2006. A view."
    assert once("Sing Sing") == "Sing Sing"


def test_folding_drops_accents_but_keeps_words_of_other_scripts_apart():
    assert fold("Größe: É-tude!") == fold("GROSSE e tude")
    assert fold("\u0338") and fold("?") != fold("!")
    assert fold("かき") != fold("かぎ")


@pytest.mark.parametrize(
    ("one", "other", "agree"),
    [
        ("A. Müller", "Anna Muller", True),
        ("Tester, Ann", "A. Tester", True),
        ("Ann Li", "Ann Lim", False),
        ("Tester A", "A Sample", False),
    ],
)
def test_names_agree_by_whole_family_names(one, other, agree):
    assert names_agree(one, other) is agree


def test_dates_keep_their_precision():
    assert [dates.from_parts(parts) for parts in ([1999], [1999, 3], [2021, 2, 30], [2021, 22], [0])] == [
        "1999",
        "1999-03",
        "2021-02",
        "2021",
        None,
    ]
    assert [dates.unpadded(day) for day in ("2001-01-01", "2001-03-01", "2001-01-02")] == [
        "2001",
        "2001-03",
        "2001-01-02",
    ]
    assert dates.timestamp("2025-01-01T01:00:00.5+02:00") == "2024-12-31T23:00:00Z"


@given(st.text(st.characters(max_codepoint=127, exclude_characters="+#")))
@pytest.mark.lengthy
def test_ascii_is_folded_to_its_words(text):
    assert fold(text) == (" ".join(re.findall("[a-z0-9]+", text.lower())) or text)
