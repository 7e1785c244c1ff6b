"""Kinds of record that repositories and catalogues write, and what each must give."""

import pytest

from tests.sources.formats.reading import people, work
from tests.sources.formats.test_repositories import marc, record, reply, saved, terms, titles  # noqa: F401

ADA, BO = ("Ada", "Tester"), ("Bo", "Sample")
ORCID = "0000-0002-1825-0097"


def dc(xml="", **given):
    return work(f"<dc>{terms(title='Kites', **given)}{xml}</dc>")


def mods(xml, **options):
    return work(f"<mods><titleInfo><title>Kites</title></titleInfo>{xml}</mods>", **options)


def ris(*lines):
    return work("TY  - BOOK\nTI  - Kites\n" + "".join(f"{line[:2]}  - {line[3:]}\n" for line in lines) + "ER  - \n")


def indicated(xml, *pairs):
    """The record with indicators on its first fields."""
    for first, second in pairs:
        xml = xml.replace('ind1=" " ind2=" "', f'ind2="{second}" ind1="{first}"', 1)
    return xml


@pytest.mark.parametrize(
    ("given", "count"),
    [
        ("en=Tester, Ada|en=Sample, Bo|es=Tester, Ada|es=Sample, Bo", 2),
        ("en=Tester, Ada|uk=Тестер, Ада|en=Sample, Yuriy|uk=Сампл, Юрій", 2),
        ("en=Yamada, Taro|ja=山田, 太郎", 1),
        ("en=Muster, Di|de=Müster, D.", 1),
        ("en=Tester, Ada|en=Sample, Bo|es=Tester, Ada", 2),
        ("en=Tester, Ada|es=Sample, Bo", 2),
        ("en=Tester, Ada|es=Tester, Bo", 2),
        ("en=Tester, Ada|ru=Иванов, Пётр", 2),
        ("en=Wang, Y.|en=Wang, Y.", 2),
        ("=Tester, Ada|ja=山田, 太郎", 2),
    ],
)
def test_a_name_in_each_language_is_one_author(given, count):
    names = [name.split("=") for name in given.split("|")]
    creators = "".join(f'<creator xml:lang="{tag}">{name}</creator>' for tag, name in names)
    assert len(people(dc(creators))) == count
    assert len(people(mods("".join(f'<name lang="{t}"><namePart>{n}</namePart></name>' for t, n in names)))) == count


@pytest.mark.parametrize(
    "place",
    [
        "University of Exampleton",
        "Department of Physics, Example College",
        "Uniwersytet Próbny",
        "MIT",
        "Freelance writer",
        "Embrapa, Brazil",
    ],
)
def test_an_affiliation_after_a_name_is_no_author(place):
    [author] = dc(creator=f"Tester, Ada; {place}").contributors
    assert (author.name, author.affiliations[0].name) == ("Ada Tester", place)


def test_a_role_and_life_dates_before_an_affiliation_or_id():
    w = dc(creator=f"Tester, Ada, 1950-; {ORCID}|Sample, Bo [Hrsg.]; Kite Institute|Probe, Cy, Sample University")
    assert (people(w), people(w, "editor")) == ([ADA, ("Cy", "Probe")], [BO])


def test_further_authors_after_a_semicolon_stay():
    assert people(dc(creator="Tester, Ada; Bo Sample; College, Jordan")) == [ADA, BO, ("Jordan", "College")]
    assert people(dc(creator="Tester, Ada; Sample, Bo; Kite Study Group")) == [ADA, BO, "Kite Study Group"]
    assert people(ris("AU Tester, Ada; Sample University", "AU Sample, Bo; Kite Agency")) == [ADA, BO, "Kite Agency"]


@pytest.mark.parametrize(
    ("after", "orcid"),
    [
        (f"; https://orcid.org/{ORCID}; https://d-nb.info/gnd/0000000000", ORCID),
        (f" (ORCID: {ORCID})", ORCID),
        (f" [{ORCID}]", ORCID),
        (f", {ORCID}", ORCID),
        ("|info:eu-repo/dai/nl/000000000", None),
        ("; GND 118540238", None),
        (" (DE-588)118540238", None),
        ("; http://lattes.cnpq.br/0000000000000000", None),
    ],
)
def test_an_identifier_after_a_name_is_no_name(after, orcid):
    name = "Tester, Ada" + after
    for w in (dc(f"<creator>{name}</creator>"), ris(f"AU {name}"), mods(f"<name><namePart>{name}</namePart></name>")):
        assert [(person.name, person.orcid) for person in w.contributors] == [("Ada Tester", orcid)]
    csl = {"id": "a", "type": "book", "title": "Kites", "author": [{"literal": name}]}
    datacite = {"doi": "10.5555/a", "titles": [{"title": "Kites"}], "creators": [{"name": name}]}
    for content in (csl, datacite, f"@book{{a, title={{Kites}}, author={{{name}}}}}"):
        assert people(work(content)) == [ADA]
    w = work(f'Title,Authors\nKites,"{name}; Sample, Bo"\n', name="list.csv")
    assert [(person.name, person.orcid) for person in w.contributors] == [("Ada Tester", orcid), ("Bo Sample", None)]


@pytest.mark.parametrize(
    ("word", "role"),
    [
        *((word, "author") for word in ("autora", "VerfasserIn", "autor/a", "kirjoittaja", "автор")),
        *((word, "editor") for word in ("editor of compilation", "editora", "éditeur intellectuel", "redaktör")),
        *((word, "translator") for word in ("traductora", "Übersetzer")),
        *((word, "contributor") for word in ("printer", "author of introduction", "papermaker")),
    ],
)
def test_a_relator_gives_one_role_in_every_format(word, role):
    name = f"<name><namePart>Tester, Ada</namePart><role><roleTerm>{word}</roleTerm></role></name>"
    for w in (work(marc("245$aKites", f"700$aTester, Ada,$e{word}.")), dc(creator=f"Tester, Ada, {word}."), mods(name)):
        assert people(w, role) == [ADA]


def test_mods_roles_by_uri_and_the_hosts_names():
    name = "<name><namePart>{}</namePart><role><roleTerm valueURI='http://id.loc.gov/vocabulary/relators/{}'/></role></name>"
    host = name.format("Probe, Cy", "aut") + name.format("Muster, Di", "edt")
    w = mods(
        name.format("Tester, Ada", "aut")
        + name.format("Sample, Bo", "ths")
        + f"<relatedItem type='host'>{host}</relatedItem>"
    )
    assert [(c.family, c.role) for c in w.contributors] == [
        ("Tester", "author"),
        ("Muster", "editor"),
        ("Sample", "contributor"),
    ]


@pytest.mark.parametrize(
    ("one", "other", "count"), [("$cSr.", "$cJr.", 2), ("$d1900-", "$d1930-", 2), ("$d1900-", "", 1)]
)
def test_namesakes_in_marc(one, other, count):
    assert len(people(work(marc(f"100$aTester, Ada,{one}", "245$aKites", f"700$aTester, Ada,{other}")))) == count


@pytest.mark.parametrize(
    ("issue", "numbers"),
    [
        *(
            (issue, ("3", "2"))
            for issue in (
                *("Том 3 № 2 (2020)", "Tom 3 Nr 2 (2020)", "Vol. 3 No. 2 (2020): Ropes; cords", "Cilt 3 Sayı 2 (2020)"),
                *("v. 3 n. 2 (2020)", "Évf. 3 szám 2 (2020)", "卷 3 期 2 (2020)", "第3卷第2期", "مجلد 3 عدد 2 (2020)"),
                *("Vol. 3, Núm. 2 (2020)", "Cyfrol 3 Rhif 2 (2020)", "Bd. 3 Nr. 2 (2020): No 5"),
            )
        ),
        ("№ 2 (2020)", (None, "2")),
        ("2020: Ropes", (None, None)),
    ],
)
def test_the_source_line_of_open_journal_systems(issue, numbers):
    w = dc(type="article", source=f"Kite Letters; {issue}; 10-20|1234-5679")
    assert (w.venue.titles, (w.volume, w.issue), w.pages.range) == (("Kite Letters",), numbers, "10-20")


@pytest.mark.parametrize(
    "text",
    [
        "Volume 12, Number 3 (2019), pages 45–67",
        "12 (2019), 3, Seite 45-67",
        "12(3):45-67",
        "t. 12, n° 3, p. 45-67",
        "volume:12$gnumber:3$gpages:45-67",
        "Т. 12, № 3. С. 45-67",
    ],
)
def test_the_place_in_a_marc_host(text):
    w = work(marc("245$aKites", f"773$tKite Letters$g{text}"))
    assert (w.kind, w.volume, w.issue, w.pages.range) == ("journal-article", "12", "3", "45-67")


@pytest.mark.parametrize(
    ("level", "host", "kind"),
    [
        ("a", "$7nnam$tAir$gp. 45-67", "book-chapter"),
        ("a", "$tAir$dLeeds, 2019$gp. 45-67", "book-chapter"),
        ("a", "$tAir$x1234-5679", "journal-article"),
        ("b", "$tAir", "journal-article"),
        ("m", "$tSample eBooks", "book"),
    ],
)
def test_the_kind_of_a_work_with_a_marc_host(level, host, kind):
    w = work(marc("245$aKites", "773" + host).replace("nam a", f"na{level} a"))
    assert (w.kind, w.venue and w.venue.titles, w.series) == (kind, None if kind == "book" else ("Air",), None)


def test_a_citation_is_no_journals_name():
    citation = "Tester A. Kites. Kite Lett 2020; 3(2): 10-20"
    assert dc(type="article", identifier=citation).venue is dc(type="article", source=citation).venue is None


def test_a_part_of_a_title():
    w = work(marc("245$aMarsh birds :$ba field guide.$nVolume 1,$pEurope /$cAda Tester."))
    assert (w.title, w.subtitle) == ("Marsh birds. Volume 1, Europe", "a field guide")
    assert work(marc("245$aSpecies not identified$nPart A")).title == "Species not identified. Part A"


@pytest.mark.parametrize(
    "text",
    [
        *("[s.n.]", "[S.l. : s.n.]", "[sine nomine]", "[Verlag nicht ermittelbar]", "[éditeur non identifié]"),
        *("[Lugar de publicación no identificado]", "[б. и.]", "[出版者不明]", "[publisher unknown]"),
    ],
)
def test_a_placeholder_is_no_publisher_or_place(text):
    csl = {"type": "book", "id": "a", "title": "Kites", "publisher": text, "publisher-place": text}
    crossref = {"DOI": "10.5555/a", "type": "book", "title": ["Kites"], "publisher": text}
    found = [ris(f"PB {text}", f"CY {text}"), work(marc("245$aKites", f"260$a{text} :$b{text},")), dc(publisher=text)]
    assert {(w.publisher, w.place) for w in (*found, work(csl), work(crossref))} == {(None, None)}


def test_what_stands_beside_a_placeholder_stays():
    assert [dc(publisher=text).publisher for text in ("[S.l.] : Kite Press", "Cometas, S.L.")] == [
        "Kite Press",
        "Cometas, S.L.",
    ]


@pytest.mark.parametrize("marked", ["˜Theœ", "&#152;The&#156;", "&lt;&lt;The&gt;&gt;", "¬The¬", "&#136;The&#137;"])
def test_marks_for_sorting_go(marked):
    assert work(f"<dc><title>{marked} kite</title></dc>").title == work(marc(f"245$a{marked} kite")).title == "The kite"
    assert ris("T3 <<The>> Kite Books").series.titles == ("The Kite Books",)


@pytest.mark.parametrize("title", ["On ¬p ¬q", "˜5 manœuvres", "Reading <<Dune>>"])
def test_what_only_looks_like_marks_for_sorting_stays(title):
    assert work(f"TY  - BOOK\nTI  - {title}\nER  - \n").title == title


@pytest.mark.parametrize(
    ("dates", "issued"),
    [
        ("2024-03-04|info:eu-repo/date/embargoEnd/2024-03-04|2021", "2021"),
        ("2024-03-04|info:eu-repo/date/embargoEnd/2024-03-04", None),
        ("2022-03-04|2022-03-04|2015", "2015"),
        ("2022-03-04|2022-03-04|2022", "2022"),
        ("2022-03-04|2023-03-05|2015-06-07", "2015-06-07"),
        ("2021-03-04|2021", "2021-03-04"),
        ("2021-03-04|2021-03-04", "2021-03-04"),
    ],
)
def test_the_date_of_publication_among_others(dates, issued):
    assert dc(date=dates).issued == issued


def test_another_date_serves_only_where_there_is_no_date_of_issue():
    created = "<originInfo><dateCreated>2017</dateCreated>{}</originInfo>"
    assert [mods(created.format(x)).issued for x in ("", "<dateIssued>2021</dateIssued>")] == ["2017", "2021"]
    assert (dc(created="2017").issued, dc(created="2017", issued="2021").issued) == ("2017", "2021")
    assert work(indicated(marc("264$c©2017", "245$aKites"), " 4")).issued == "2017"


def test_a_printer_or_producer_is_not_the_publisher():
    w = work(indicated(marc("264$aYork :$bWorkshop", "264$aLeeds :$bKite Press", "245$aKites"), " 0", " 1"))
    assert (w.publisher, w.place) == ("Kite Press", "Leeds")
    origin = "<originInfo eventType='{}'><publisher>{}</publisher></originInfo>"
    for event in ("manufacture", "production", "distribution"):
        assert (
            mods(origin.format(event, "Workshop") + origin.format("publication", "Kite Press")).publisher
            == "Kite Press"
        )


def test_advice_and_what_may_not_be_shared_are_no_abstract():
    advised = indicated(marc("520$aViolence.", "520$aMoss.", "245$aKites"), "4 ", "3 ")
    assert work(advised, abstracts=True).abstract == "Moss."
    for mark in ('shareable="no"', 'type="content advice"'):
        assert mods(f"<abstract {mark}>Local.</abstract>", abstracts=True).abstract is None


def test_openaires_type_and_version():
    w = work(
        "<resource xmlns='http://datacite.org/schema/kernel-4'><titles><title>Kites</title></titles>"
        "<resourceType resourceTypeGeneral='literature' uri='http://purl.org/coar/resource_type/c_3248'>Kapitel</resourceType>"
        "<version uri='http://purl.org/coar/version/c_ab4af688f83e57aa'>AM</version>"
        "<licenseCondition uri='https://creativecommons.org/licenses/by/4.0/'/>"
        "<file accessRightsURI='http://purl.org/coar/access_right/c_abf2'>https://example.org/a.pdf</file></resource>"
    )
    assert (w.kind, w.version, w.is_open, w.links[0].version) == ("book-chapter", None, True, "am")
    assert (w.licences[0].version, w.licences[0].in_force) == ("am", None)


def test_an_open_copy_is_said_in_many_ways():
    licence, file = "https://creativecommons.org/licenses/by/4.0/", "https://example.org/a.pdf"
    assert dc(rights="Acesso Aberto").is_open and dc(rights=licence, identifier=file).is_open
    assert work(marc("245$aKites", f"856$u{file}$zkostenfrei")).is_open
    assert dc(rights=f"embargoedAccess|{licence}", identifier=file).is_open is False
    assert dc(identifier=file).is_open is None


@pytest.mark.parametrize("name", ["ojs.pkp.sfu.ca", "generic.eprints.org", "repository", "copied.example.org"])
def test_an_id_is_its_own_only_within_its_repository(publish, saved, name):  # noqa: F811
    def page(host, *records):
        return reply(
            *(record(n, day, title and f"<title>{title}</title>", name) for n, day, title in records), host=host
        )

    first = page("a.example.org", (1, "2020-01-01", "Kite a"), (2, "2020-01-01", "Kite b"), (3, "2020-01-01", "Kite c"))
    other = page("b.example.org", (1, "2021-01-01", "Kite d"), (2, "2021-01-01", None))
    later = page("www.a.example.org", (3, "2021-01-01", "Kite e"))
    assert titles(publish(*saved(first, other, later))) == ["Kite a", "Kite b", "Kite d", "Kite e"]


def test_two_harvests_with_the_default_id(publish, saved):  # noqa: F811
    def harvest(*records):
        start = '<OAI-PMH xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">\n<ListRecords>'
        found = (record(n, "2020-01-01", title and f"<title>{title}</title>", "ojs.pkp.sfu.ca") for n, title in records)
        return f"{start}{''.join(found)}</ListRecords></OAI-PMH>"

    files = saved(harvest((1, "Kite a"), (2, "Kite b")), harvest((1, "Kite c"), (2, None)))
    assert titles(publish(*files)) == ["Kite a", "Kite b", "Kite c"]


def test_one_record_from_its_repository_and_an_aggregator_is_one_work(publish, saved):  # noqa: F811
    own, gathered = (record(1, "2020-01-01", terms(title="Kite", identifier="doi:10.5555/a", subject=s)) for s in "ab")
    built = publish(*saved(reply(own), reply(gathered, host="aggregator.example")))
    assert (built.result.works, built.result.ok) == (1, True)


@pytest.mark.parametrize(("deleted", "title"), [("", "Kite 2"), ("1", "Kite 2"), ("2", "Kite 1")])
def test_the_latest_version_in_pubmed_that_is_not_deleted(publish, saved, deleted, title):  # noqa: F811
    article = (
        "<PubmedArticle><MedlineCitation><PMID Version='{0}'>15</PMID><DateRevised><Year>{1}</Year></DateRevised>"
        "<Article><ArticleTitle>Kite {0}</ArticleTitle></Article></MedlineCitation></PubmedArticle>"
    )
    gone = deleted and f"<DeleteCitation><PMID Version='{deleted}'>15</PMID></DeleteCitation>"
    content = f"<PubmedArticleSet>{article.format(2, 2021)}{article.format(1, 2023)}{gone}</PubmedArticleSet>"
    assert titles(publish(*saved(content))) == [title]
