"""Two records or people that look alike stay two when something speaks against their being one."""

import pytest
from rdflib import DCTERMS, Graph

import bibgraph
from tests.conftest import Built
from tests.link.records import CARBERRY, author
from tests.link.test_duplicates import BARE, are_one, paper, works
from tests.pipeline.test_conflicts import of_kind, titles
from tests.support import SCHEMA, crossref, doi, openalex, values

COLUMN = "Title,Authors,Date,Journal,URL,ISBN,Type\n"


def alike(one, other):
    return are_one(paper(**BARE | one), paper(**BARE | other))


@pytest.mark.parametrize(
    ("frame", "one", "other"),
    [
        ("Kite flying and the risk of {} in older adults", "hypertension", "hypotension"),
        ("Grip strength among {} kite flyers of the northern coast", "male", "female"),
        ("Vaccination against hepatitis {} among travelling sailors", "A", "B"),
        ("Vaccination of travelling sailors against hepatitis {}", "A", "B"),
        ("Principles of {} for farms and orchards", "microeconomics", "macroeconomics"),
        ("The course of {} pneumonia among travelling sailors", "typical", "atypical"),
        ("The {} status of sailors on the northern coast", "marital", "martial"),
        ("A practical {}course in the building of wooden boats", "", "advanced "),
        ("Grip strength among kite flyers of the coast{}", "", " in winter"),
        ("Handbook of kites and their builders. {}", "Part A", "Part B"),
        ("Handbook of kites and their builders{}", "", ": Part B"),
        ("Handbook of kites and their builders ({})", "Europe", "Asia"),
        ("Der {} von Drachen an der deutschen Nordseeküste", "Import", "Export"),
        ("La santé des {} dans les universités de province", "étudiants", "étudiantes"),
        ("Основы {} химии для студентов технических вузов", "органической", "неорганической"),
        ("北方沿海地区老年风筝爱好者{}血压风险的长期随访研究与分析", "高", "低"),
    ],
)
def test_one_word_in_the_place_of_another_makes_another_work(frame, one, other):
    assert not alike({"title": frame.format(one)}, {"title": frame.format(other)})


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("haemolytic", "hemolytic"),
        ("colour", "color"),
        ("modelling", "modeling"),
        ("kite", "kites"),
        ("stability", "stabilty"),
        ("experiment", "expreiment"),
        ("Küste", "Kueste"),
        ("gusts", "gusts: a field study"),
        ("gusts (Extended Abstract)", "gusts [Review]"),
    ],
)
def test_a_spelling_a_slip_or_a_subtitle_does_not(one, other):
    assert alike(*({"title": f"Notes from the northern coast on {end}"} for end in (one, other)))


@pytest.mark.parametrize(
    ("field", "one", "other", "is_one"),
    [
        ("volume", "II", "III", False),
        ("volume", "12A", "12B", False),
        ("volume", "II", "2", True),
        ("issue", "Spring", "Autumn", False),
        ("article_number", "e101", "e102", False),
        ("edition_number", "Second", "Third", False),
        ("edition_number", "Second edition", "2nd", True),
    ],
)
def test_numbers_are_compared_however_they_are_written(field, one, other, is_one):
    assert alike({field: one}, {field: other}) == is_one


@pytest.mark.parametrize(
    ("one", "other", "count"),
    [
        ("Ada Tester,2021-03-01,Bulletin,,,", "Ada Tester,2021-09-01,Bulletin,,,", 2),
        ("Ada Tester,2021-01-01,Bulletin,,,", "Ada Tester,2021-02-01,Bulletin,,,", 2),
        ("Ada Tester,2021-03-01,Bulletin,,,", "Ada Tester,2021,Bulletin,,,", 1),
        ("Ada Tester,2021,Bulletin,https://a.example/may,,", "Ada Tester,2021,Bulletin,https://a.example/june,,", 2),
        ("Ada Tester,2021,Bulletin,https://a.example/may,,", "Ada Tester,2021,Bulletin,http://a.example/may/pdf,,", 1),
        ("Ada Tester,2021,Bulletin,https://a.example/may,,", "Ada Tester,2021,Bulletin,https://b.example/7,,", 1),
        ("Ada Tester,2021,,,9781555550011,book", "Ada Tester,2021,,,9781555550028,book", 2),
        ("Bo Sample,2021,Bulletin,,,", "Beatrix Sample,2021,Bulletin,,,", 2),
        ("Bo Sample Jr.,2021,Bulletin,,,", "Bo Sample Sr.,2021,Bulletin,,,", 2),
        ("Ada Tester; Bo Sample,2021,Bulletin,,,", "Ada Tester; Cy Probe,2021,Bulletin,,,", 2),
    ],
)
def test_records_with_one_key_are_parted_by_their_details(publish, saved, one, other, count):
    rows = [f"Notes from the field station,{row}\n" for row in (one, other)]
    assert len(works(publish(saved("a.csv", COLUMN + "".join(rows))))) == count


def test_two_files_on_one_site_are_two_works_and_so_are_two_months_on_page_1():
    assert not alike(*({"URL": None, "link": [{"URL": f"https://a.example/{name}.pdf"}]} for name in "ab"))
    assert not alike(*({"volume": "3", "page": "1", "issued": {"date-parts": [[2021, month]]}} for month in (3, 9)))


def test_parted_works_keep_their_iris_in_any_order_and_as_others_come_and_go(publish):
    def iris(*months):
        built = publish(*(paper(issued={"date-parts": [[2021, month]]}, **BARE) for month in months))
        assert not list(built.graph.objects(None, SCHEMA.sameAs))
        return {values(built.graph, work, SCHEMA.datePublished)[0]: work for work in works(built)}

    assert iris(6, 9).items() < iris(9, 3, 6).items()


@pytest.mark.lengthy
def test_the_address_and_the_corrections_of_a_work_follow_it_when_a_namesake_arrives(tmp_path, saved):
    def build(*months, **options):
        rows = "".join(f"Notes from the field station,Ada Tester,2021-{month},Bulletin,,,\n" for month in months)
        result = bibgraph.build(saved("a.csv", COLUMN + rows), tmp_path / "out", **options)
        return Built(result, result.output)

    (before,) = works(build("09"))
    row = f"action,work,field,value\nset,key:{before.split('/')[-2]},volume,7\n"
    built = build("03", "09", corrections=saved("corrections.csv", row))
    moved = Graph().parse(built.folder / "moved.ttl")
    (after,) = moved.objects(before, DCTERMS.isReplacedBy)
    assert values(built.graph, after, SCHEMA.datePublished) == ["2021-09"]
    assert "unmatched-correction" not in built.kinds


def test_a_short_title_does_not_join_two_longer_ones(publish):
    ends = ("", ": results for men", ": results for women")
    assert len(works(publish(*(paper(title="Grip strength among kite flyers" + end, **BARE) for end in ends)))) == 3


@pytest.mark.parametrize(
    "row", ["Medieval wool prices,Josiah Carberry,,", "Lift of tailless kites,Josiah Carberry,2015,", "Lift,,,90-99"]
)
def test_a_row_with_the_doi_of_another_paper_by_its_author_is_its_own_work(publish, saved, row):
    own = paper("a", title="Drag of box kites")
    built = publish(saved("a.csv", f"Title,Authors,Year,Pages,DOI\n{row},10.5555/a\n"), own)
    assert titles(built.graph) == ["Drag of box kites", row.partition(",")[0]]
    assert len(of_kind(built, "contested-identifier")) == 1


def holders(built):
    people = built.graph.subjects(SCHEMA.sameAs, None)
    return sorted(
        values(built.graph, person, SCHEMA.name)[0]
        for person in set(people)
        if "/10.5555/a/" in person and CARBERRY in values(built.graph, person, SCHEMA.sameAs)
    )


def test_an_orcid_on_two_authors_stays_with_the_one_who_has_it_elsewhere(publish):
    both = crossref(author=[author(name, orcid=CARBERRY) for name in ("Bo Sample", "Beatrix Sample")])
    alone = publish(both)
    assert (holders(alone), alone.kinds) == ([], ["contested-person-id"])
    assert holders(publish(both, crossref("b", author=[author("Beatrix Sample", orcid=CARBERRY)]))) == [
        "Beatrix Sample"
    ]


@pytest.mark.parametrize(("byline", "linked"), [("Katrina Ting", []), ("K. Ting", ["K. Ting"])])
def test_a_profile_with_another_given_name_is_not_the_authors(publish, byline, linked):
    profile = {"id": "https://openalex.org/A1", "display_name": "Kevin Ting", "orcid": CARBERRY}
    record = openalex(1, doi="10.5555/a", authorships=[{"raw_author_name": byline, "author": profile}])
    assert holders(publish(record)) == linked


def test_merging_does_not_give_an_orcid_to_a_second_author(publish):
    own = crossref(author=[author("Ada Tester", orcid=CARBERRY), author("Bo Sample")])
    byline = [{"raw_author_name": "Ada Tester"}, {"raw_author_name": "Bo Sample", "raw_orcid": CARBERRY}]
    assert holders(publish(own, openalex(1, doi="10.5555/a", authorships=byline))) == ["Ada Tester"]


def test_an_open_licence_on_a_repositorys_copy_makes_the_work_open(publish, saved):
    closed = openalex(1, doi="10.5555/a", title="Kites", open_access={"is_oa": False, "oa_status": "closed"})
    deposit = """<oai_dc:dc xmlns:oai_dc="http://www.openarchives.org/OAI/2.0/oai_dc/"
        xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>Kites</dc:title>
        <dc:identifier>https://doi.org/10.5555/a</dc:identifier>
        <dc:rights>https://creativecommons.org/licenses/by/4.0/</dc:rights></oai_dc:dc>"""
    graph = publish(closed, saved("a.xml", deposit)).graph
    assert (values(graph, doi(), SCHEMA.isAccessibleForFree), values(graph, doi(), SCHEMA.license)) == (["true"], [])


def test_an_open_copy_outweighs_a_source_that_knows_of_none(publish, saved):
    closed = openalex(1, doi="10.5555/a", title="Kites", open_access={"is_oa": False, "oa_status": "closed"})
    built = publish(closed, saved("a.csv", "Title,DOI,Rights\nKites,10.5555/a,info:eu-repo/semantics/openAccess\n"))
    assert values(built.graph, doi(), SCHEMA.isAccessibleForFree) == ["true"]
    assert "closed" not in map(str, built.graph.objects(doi(), None))
