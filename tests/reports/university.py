"""A small university, whose figures can be counted by eye."""

from tests.support import openalex, ror

HOME, PARTNER = ror(1), ror(2)
UNITS = f"""id,name,parent,ror
KU,Kite University,,{HOME}
SCI,Faculty of Science,KU,
PHY,Physics,SCI,
CHE,Chemistry,SCI,
ART/1,"Arts ""&"" </style Crafts",KU,
"""
STAFF = "given,family,unit\nAnn,Tester,PHY\nBo,Sample,CHE\n"
ANN, BO, CY = ("Ann Tester", HOME), ("Bo Sample", HOME), ("Cy Other", PARTNER)
TRUST = "Wind Trust"


def work(number, year, status, *authors, corresponds=None, awards=(), **fields):
    authorships = [
        {
            "author": {"display_name": name},
            "raw_author_name": name,
            "institutions": [{"ror": place, "display_name": "Kite University" if place == HOME else "Gust Institute"}],
            "is_corresponding": (name, place) == corresponds,
        }
        for name, place in authors
    ]
    grants = [{"funder_display_name": TRUST, "award_id": award} for award in awards]
    return (
        openalex(
            number,
            doi=f"https://doi.org/10.5555/{number}",
            publication_date=f"{year}-03-04",
            open_access={"oa_status": status} if status else {},
            authorships=authorships,
            grants=grants,
            updated_date=f"2024-05-{number:02}T00:00:00",
        )
        | fields
    )


TITLE = "How kites with long tails behave in a steady wind"
RECORDS = [
    work(1, 2022, "closed", ANN, BO, CY, corresponds=BO, awards=["W-1", "W-2"], title=TITLE),
    work(2, 2022, "gold", ANN, awards=["W-1"]),
    work(3, 2022, None, ANN, BO, CY, corresponds=CY, awards=[None], title="=1+1"),
    work(4, 2022, "closed", CY, awards=["W-4"]),  # not ours
    work(5, 2021, "closed", ANN, CY, awards=["W-5"], primary_location={"license": "publisher-specific-oa"}),
    work(6, 2021, "gold", BO, doi=None),
    work(7, 2022, "green", ANN, BO, CY, title=TITLE.title(), type="preprint"),  # of the first
    work(8, 2024, "gold", BO),
]
