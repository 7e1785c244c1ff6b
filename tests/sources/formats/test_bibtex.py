# ruff: noqa: E501
import pytest

from tests.sources.formats.reading import ids, outcomes, people, warnings, work, works

GOOD = "@book{good, title = {Good}}\n"


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"Caf\'e {\"u}ber \v{C}ech \c ca na\"{\i}ve \AA ngstr{\o}m", "Café über Čech ça naïve Ångstrøm"),
        (r"The {{DNA}} of \emph{kites} and {\it tails}", "The DNA of kites and tails"),
        (r"H$_2$O and $\alpha$-rays at $10^{3}\,$K, 5$^\circ$", "H2O and α-rays at 103 K, 5°"),
        (r"50% of R&D, 5\% \& more_or_less", "50% of R&D, 5% & more_or_less"),
        (r"From $5 to $10, or \$15", "From $5 to $10, or $15"),
        (r"``Kites''---1990--1999, Fig.~1 at ~5 m", "“Kites”—1990–1999, Fig. 1 at ~5 m"),
        (r"\LaTeX\ and \href{https://example.org}{links}", "LaTeX and links"),
        (r"when $x<y$ and {\textless}b", "when x<y and <b"),
    ],
)
def test_latex_becomes_text(latex, expected):
    [outcome] = outcomes("@book{k, title = {" + latex + "}}")
    assert (outcome.work.title, warnings(outcome)) == (expected, [])


def test_an_unknown_command_keeps_its_words_and_is_reported():
    [outcome] = outcomes(r"@book{k, title = {\shout{Kites} of \today}}")
    assert (outcome.work.title, warnings(outcome)) == ("Kites of today", ["unknown-latex"])


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (r"Ida Wei{\ss}berg and {Example Food and Drug Board}", [("Ida", "Weißberg"), "Example Food and Drug Board"]),
        (r"Ada de la Tester AND de la Sample, Bo", [("Ada", "de la Tester"), ("Bo", "de la Sample")]),
        (r"Ada {Tester Sample} and {Mock and Sons, Oslo}", [("Ada", "Tester Sample"), "Mock and Sons, Oslo"]),
        (r"{\'E}mile~\v Sample and Pe\~na, J.~R.", [("Émile", "Šample"), ("J. R.", "Peña")]),
        (r"Tester, Jr., Ada", [("Ada", "Tester")]),
        (r"{Ada} {Tester}", [("Ada", "Tester")]),
        (r"Ada Tester and others", [("Ada", "Tester")]),
    ],
)
def test_names_follow_bibtex(written, expected):
    found = work("@book{k, title = {Kites}, author = {" + written + "}}")
    assert (people(found), found.authors_truncated) == (expected, written.endswith("others"))


def test_strings_are_expanded_and_joined():
    found = work(
        '@String{sl = "Sample " # {Letters}}\n@preamble{"\\x"}\n@comment{@book{no, title={No}}}\n% @book{no, title={No}}\n'
        '@Article(k, title = "M\\"uller {"}s", journal = SL # " B", year = 2021, month = mar # "~4" % why\n)'
    )
    assert (found.title, found.venue.titles, found.issued) == ('Müller "s', ("Sample Letters B",), "2021-03-04")


def test_an_undefined_string_is_reported_and_not_published_as_a_name():
    [outcome] = outcomes("@article{k, title = {Kites}, journal = jsl}")
    assert (outcome.work.venue, warnings(outcome)) == (None, ["undefined-string"])


def test_a_part_inherits_from_its_whole_but_never_its_identity():
    part, whole = works(
        "@inproceedings{p, title = {Kites}, author = {Ada Tester}, crossref = {W}}\n"
        "@proceedings{w, title = {Kite Days}, editor = {Bo Sample}, year = 2021, doi = {10.5555/w}, url = {https://example.org/w}}"
    )
    assert (part.venue.titles, part.year, people(part, "editor")) == (("Kite Days",), 2021, [("Bo", "Sample")])
    assert (part.title, part.doi, part.url, whole.doi) == ("Kites", None, None, "10.5555/w")


def test_a_missing_or_circular_crossref_costs_nothing_else():
    found = outcomes(
        "@book{a, title={A}, crossref={b}}\n@book{b, title={B}, crossref={a}}\n@book{c, title={C}, crossref={z}}"
    )
    assert [(o.work.title, warnings(o)) for o in found] == [("A", []), ("B", []), ("C", ["missing-crossref"])]


def test_entries_with_one_key_or_on_one_line_are_all_read():
    assert [w.title for w in works("@book{k, title={A}} @book{k, title={B}}@book{, title={C}}")] == ["A", "B", "C"]


@pytest.mark.parametrize(
    "broken",
    [
        "@book{b, title = {Open, year = 2021}\n",
        '@book{b, title = "Open, year = 2021}\n',
        "@book{b, title = {Shut}},\n year = 2021}\n",
        "@book{b, title = {Shut} early}, year = 2021}\n",
        "@book{b, title {None}}\n",
        "@book b,\n title = {No brace}}\n",
        "@book{b, title = " + "{" * 100 + "Deep" + "}" * 100 + "}\n",
    ],
)
def test_a_broken_entry_is_counted_and_spares_its_neighbours(broken):
    found = outcomes(GOOD + broken + GOOD)
    assert [outcome.work and outcome.work.title for outcome in found] == ["Good", None, "Good"]
    assert "@book entry cannot be read" in found[1].error


def test_strings_that_double_each_other_are_stopped():
    strings = "@string{s0 = {kite}}\n" + "".join(f"@string{{s{n + 1} = s{n} # s{n}}}\n" for n in range(18))
    broken, good = outcomes(strings + GOOD)
    assert "longer than the limit" in broken.error and good.work.title == "Good"


def test_a_doi_and_an_address_are_not_typeset():
    found = work(
        r"@book{k, title={K}, doi = {10.5555/a\_b--c}, url = {https://example.org/~a/b\%20c}, file = {C:\kites\}}"
    )
    assert (found.doi, found.url) == ("10.5555/a_b--c", "https://example.org/~a/b%20c")


@pytest.mark.parametrize(
    "fields",
    [
        "eprint = {2101.00001v2}, archivePrefix = {arXiv}",
        "journal = {arXiv preprint arXiv:2101.00001}",
        "url = {https://arxiv.org/abs/2101.00001}",
    ],
)
def test_an_arxiv_id_is_found(fields):
    assert ids(work("@article{k, title = {Kites}, " + fields + "}")) == {"arxiv": "2101.00001"}


def test_a_thesis_has_its_degree_and_school_and_a_report_its_number():
    thesis, report = works(
        "@phdthesis{t, title={T}, school={Sample University}}\n@techreport{r, title={R}, number={TR-7}}"
    )
    assert (thesis.kind, thesis.degrees, thesis.institutions[0].name) == (
        "dissertation",
        ("PhD thesis",),
        "Sample University",
    )
    assert (report.kind, report.issue, ids(report)) == ("report", None, {"number": "TR-7"})
