"""A university with a hospital, a funder with two ids, two namesakes, and the library's own fields."""

import json

import bibgraph
from bibgraph.sparql.questions import answer
from bibgraph.sparql.results import table_of
from bibgraph.sparql.stored import find_query
from tests.sparql.collection import ANN, BO, FUND, author
from tests.support import crossref, registered, ror, write_lines

UNIVERSITY, HOSPITAL, WARD, FORMER, ABROAD, COUNCIL = map(ror, range(1, 7))
NAMESAKE = "https://orcid.org/0000-0001-5109-3700"
PAGE = "https://example.org/work/10.5555/"
CC = {"URL": "https://creativecommons.org/licenses/by-nc/4.0/"}


def year(number):
    return {"date-parts": [[number]]}


RECORDS = [
    crossref(
        "1",
        issued=year(2024),
        author=[
            author("Ann", "Tester", ANN, "Kite University of Technology", UNIVERSITY),
            author("Bo", "Sample", BO, "Université Étrangère", ABROAD),
            author("Cy", "Other", None, "Kite Hospital", HOSPITAL),
        ],
        funder=[{"name": "Example Council", "DOI": FUND, "award": ["Grant Agreement No. 801039"]}],
        container_title=["Example Journal"],
        ISSN=["0028-0836"],
        license=[CC],
        subject=["Flight"],
        resource={"primary": {"URL": "https://journals.example/one"}},
        is_referenced_by_count=5,
    ),
    crossref(
        "2",
        issued=year(2023),
        author=[author("ANN", "TESTER", ANN, "Ward 7, Kite"), author("CY", "OTHER", None, "Home Office")],
        funder=[
            {"name": "Example Council", "id": [{"id": COUNCIL, "id-type": "ROR"}], "award": ["77, 801039; 78"]},
            {"name": "Local Trust", "award": ["8010391"]},
        ],
        container_title=["Ex. J."],
        is_referenced_by_count=2,
    ),
    crossref(
        "3",
        type="book-chapter",
        issued=year(2024),
        author=[author("A.", "Tester", None, "Old Kite College", FORMER), author("Cy", "Other", None, "Home Office")],
        funder=[{"name": "The Council", "award": ["1801039"]}, {"name": "Local Trust"}],
        is_referenced_by_count=2,
    ),
    crossref("4", issued=year(2020), author=[author("Ann", "Tester", ANN), author("Bo", "Sample", NAMESAKE)]),
]
SHEET = """DOI,Title,Year,Department,Peer reviewed,Points
10.5555/1,Work 1,2024,Physics; Mathématiques,yes,2
10.5555/2,Work 2,2023,Physics,no,1
"""
FIELDS = "".join(
    f'[{name}]\nlabel = "{label}"\nproperty = "https://example.org/terms#{name}"\nkind = "{kind}"\nmany = {many}\n'
    for name, label, kind, many in [
        ("department", "Department", "term", "true"),
        ("reviewed", "Peer reviewed", "boolean", "false"),
        ("points", "Points", "integer", "false"),
    ]
)
REGISTRY = [
    registered(UNIVERSITY, "Kite University of Technology", country="SE"),
    registered(HOSPITAL, "Kite Hospital", country="SE", parent=UNIVERSITY),
    registered(WARD, "Kite Ward", country="SE", parent=HOSPITAL),
    registered(ABROAD, "Université Étrangère", country="FR"),
]
# Written out, so that these tests say what a query makes of a link, whichever matcher made it.
AUTHORITIES = f"""kind,text,target
organisation,"Ward 7, Kite",{WARD}
organisation,{FORMER},{UNIVERSITY}
organisation,{FUND},{COUNCIL}
organisation,The Council,{COUNCIL}
organisation,Local Trust,none
person,A. Tester,{ANN}
venue,Ex. J.,0028-0836
"""
STAFF = f"id,name,unit,orcid\n71,Ann Tester,AIR,{ANN}\n71,Ann Tester,SEA,{ANN}\n"
UNITS = (
    f"id,name,parent,ror\nKUT,Kite University of Technology,,{UNIVERSITY}\nAIR,Air Studies,KUT,\nSEA,Sea Studies,KUT,\n"
)


def publish_linked(folder):
    (folder / "mapping").mkdir()
    (folder / "mapping/fields.toml").write_text(FIELDS)
    (folder / "own.csv").write_text(SHEET, encoding="utf-8")
    (folder / "ror.json").write_text(json.dumps(REGISTRY))
    (folder / "authorities.csv").write_text(AUTHORITIES)
    inputs = [write_lines(folder / "in.jsonl", RECORDS), folder / "own.csv"]
    (folder / "staff.csv").write_text(STAFF)
    (folder / "units.csv").write_text(UNITS)
    evidence = {name: folder / f"{name}.csv" for name in ("authorities", "staff", "units")}
    evidence["registry"] = folder / "ror.json"
    return bibgraph.build(inputs, folder / "output", mapping=folder / "mapping", jobs=1, **evidence).output


def ask(collection, name, /, **values):
    return table_of(answer(collection, find_query(name), {key.rstrip("_"): str(v) for key, v in values.items()}))


def rows(collection, name, /, **values):
    return [tuple(row.values()) for row in ask(collection, name, **values).rows]


def numbers(collection, name="works", /, **values):
    """The works of an answer, by the ends of their DOIs."""
    return "".join(sorted(row["work"][-1] for row in ask(collection, name, **values).rows))


# Parameters that narrow, and the works that they leave.
NARROWED = [
    ({"year": 2024}, "13"),
    ({"from": 2023}, "123"),
    ({"from": 2020, "until": 2023}, "24"),
    ({"type": "book-chapter"}, "3"),
    ({"type": "Journal article, BookChapter", "until": 2023}, "24"),
    ({"institution": UNIVERSITY}, "123"),
    ({"institution": FORMER}, "123"),
    ({"institution": "kite"}, "123"),
    ({"institution": "Kite Hospital"}, "12"),
    ({"institution": "universite etrangere"}, "1"),
    ({"institution": "home office"}, "23"),
    ({"institution": "Kite", "year": 2024, "type": "journal-article"}, "1"),
    ({"funder": FUND}, "123"),
    ({"funder": "The Council"}, "123"),
    ({"funder": "Local Trust"}, "23"),
    ({"person": "0000-0002-1825-0097"}, "1234"),
    ({"person": "Tester, Ann"}, "1234"),
    *(({"person": cited}, "1234") for cited in ("Tester A", "tester a", "Tester, A.B.", "A. Tester")),
    ({"person": "Cy Other", "funder": "Local Trust"}, "23"),
    ({"venue": "0028-0836"}, "12"),
    ({"venue": "Ex. J."}, "12"),
    ({"venue": "venue/issn/0028-0836/"}, "12"),
    ({"topic": "flight"}, "1"),
    ({"open": "yes"}, "1"),
    ({"open": "no", "person": ANN}, "234"),
    ({"open": "not stated"}, "234"),
    ({"open": "closed"}, ""),
    ({"access": "open"}, "1"),
    ({"country": "se"}, "123"),
    ({"country": "France"}, "1"),
    ({"country": "none stated"}, "4"),
    ({"license": "CC BY-NC 4.0"}, "1"),
    ({"license": "cc-by"}, ""),
    ({"license": "none stated", "year": 2024}, "3"),
    ({"lacks": "funder"}, "4"),
    ({"international": "yes"}, "1"),
    ({"ours": "yes", "until": 2023}, "24"),
    ({"unit": "air", "year": 2024}, "13"),
    ({"unit": "Sea Studies", "staff": "Ann Tester", "year": 2020}, "4"),
    ({"department": "Physics"}, "12"),
    ({"department": "mathematiques", "points": 2}, "1"),
    ({"reviewed": "no"}, "2"),
    ({"year": "", "funder": " "}, "1234"),
]
