"""A count is the length of the list behind it, for every facet."""

import json
import random
from collections import Counter, defaultdict

import pytest

import bibgraph
from bibgraph.model.facets import NEED_HOME, facets_of
from bibgraph.sparql.narrowing import narrowing_of
from bibgraph.sparql.results import shown
from bibgraph.sparql.run import opened
from tests.sparql.collection import ANN, BO, author
from tests.sparql.linked import FIELDS, NAMESAKE, ask
from tests.support import crossref, openalex, registered, ror, write_lines

# For each facet, a query that counts by it, and the column of its values.
COUNTED_BY = {
    "year": ("by-year", "year"),
    "type": ("by-type", "type"),
    "institution": ("by-institution", "institution"),
    "funder": ("funders", "funder"),
    "person": ("by-author", "person"),
    "venue": ("by-venue", "venue"),
    "topic": ("by-topic", "topic"),
    "access": ("open-access", "status"),
    "license": ("licenses", "license"),
    "country": ("by-country", "country"),
    "unit": ("by-unit", "unit"),
    "staff": ("by-staff", "staff"),
}
LICENCES = [
    "https://creativecommons.org/licenses/by/4.0/",
    "http://creativecommons.org/licenses/by/3.0",
    "https://l.example/",
]


def at(person, places):
    return author(*person) | {"affiliation": [author(*person, *place)["affiliation"][0] for place in places]}


def random_records(chance):
    def some(values, most=2):
        return chance.sample(values, chance.randint(0, most))

    places = [(f"Place {n}", ror(n)) for n in range(1, 6)] + [("Home Office", None), ("HOME OFFICE", None)]
    people = [("Ann", "Tester", ANN), ("Bo", "Sample", BO), ("Di", "Probe", NAMESAKE), ("Cy", "Other", None)]
    funders = [{"name": "Fund", "DOI": "10.13039/100000001"}, {"name": "Local Trust"}, {"name": "Other Trust"}]
    venues = [
        {},
        {"container_title": ["Kites"], "ISSN": ["0028-0836", "1476-4687"]},
        {"container_title": ["Kites"], "ISSN": ["1476-4687"]},
        {
            "container_title": ["Notes", "A book"],
            "ISSN": ["0302-9743"],
            "ISBN": ["9780306406157"],
            "type": "book-chapter",
        },
    ]
    for number in range(40):
        yield crossref(
            f"w{number}",
            issued={"date-parts": [[chance.choice([2020, 2021, None])]]},
            author=[at(person, chance.sample(places, chance.randint(1, 3))) for person in some(people, 3)],
            editor=[author(*person) for person in some(people[:1], 1)],
            funder=some(funders),
            license=[{"URL": url} for url in some(LICENCES)],
            **chance.choice(venues),
        )
        if chance.random() < 0.5:
            topic = chance.randrange(4)
            above = {"id": f"https://openalex.org/subfields/{topic % 2}", "display_name": f"Subfield {topic % 2}"}
            yield openalex(
                number + 1,
                doi=f"https://doi.org/10.5555/w{number}",
                title=f"Work w{number}",
                open_access={"oa_status": chance.choice(["gold", "green", "closed"])},
                topics=[{"id": f"https://openalex.org/T{topic}", "display_name": f"Topic {topic}", "subfield": above}],
            )


def publish_random(folder, seed):
    chance = random.Random(seed)
    registry = [
        registered(
            ror(n), f"Place {n}", country=chance.choice(["SE", "FR"]), **({"parent": ror(n // 2)} if n > 1 else {})
        )
        for n in range(1, 6)
    ]
    (folder / "ror.json").write_text(json.dumps(registry))
    (folder / "mapping").mkdir()
    (folder / "mapping/fields.toml").write_text(FIELDS)
    rows = (
        f"10.5555/w{n},Work w{n},{chance.choice(['A', 'A; B', ''])},{chance.choice(['yes', 'no'])},{n % 3}\n"
        for n in range(30)
    )
    (folder / "own.csv").write_text("DOI,Title,Department,Peer reviewed,Points\n" + "".join(rows))
    (folder / "staff.csv").write_text(
        f"id,name,unit,orcid\n71,Ann Tester,A,{ANN}\n71,Ann Tester,B,{ANN}\n72,Bo Sample,A,{BO}\n"
    )
    (folder / "units.csv").write_text(f"id,name,parent,ror\nP,Place 2,,{ror(2)}\nA,Air,P,\nB,Sea,P,\n")
    inputs = [write_lines(folder / "in.jsonl", random_records(chance)), folder / "own.csv"]
    options = {"registry": folder / "ror.json", "mapping": folder / "mapping", "link": seed % 3 > 0, "jobs": 1}
    options |= {"staff": folder / "staff.csv", "units": folder / "units.csv"}
    return bibgraph.build(inputs, folder / "output", **options).output


def counts(collection, facet):
    """Each value as a parameter takes it, with the number of works that a query gives for it."""
    if facet.parameter in COUNTED_BY:
        name, column = COUNTED_BY[facet.parameter]
        rows = ask(collection, name).rows
        return [(row[column] or row.get("name") or "none stated", row["works"]) for row in rows]
    return [(row["name"], row["works"]) for row in ask(collection, "by-field", field=facet.property).rows]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.lengthy
def test_every_count_is_the_length_of_its_list(tmp_path, seed):
    with opened(publish_random(tmp_path, seed)) as collection:
        for name, facet in facets_of(collection.own_fields.values()).items():
            if name in NEED_HOME and seed % 3 == 0:
                continue
            found = counts(collection, facet)
            assert found or (name == "country" and seed % 3 == 0), name
            for value, works in found:
                listed = narrowing_of(collection, {name: str(value)}).works(collection)
                assert len(listed) == works == ask(collection, "totals", **{name: value}).rows[0]["works"], (
                    name,
                    value,
                )


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.lengthy
def test_each_cell_of_a_cross_table_is_the_length_of_its_list(tmp_path, seed):
    with opened(publish_random(tmp_path, seed)) as collection:
        facets = list(facets_of(collection.own_fields.values()))
        chance = random.Random(seed)
        for rows in facets:
            columns = chance.choice([name for name in facets if name != rows])
            cells = ask(collection, "cross", rows=rows, columns=columns).rows
            for cell in chance.sample(cells, 2):
                values = {rows: shown(cell["row"]), columns: shown(cell["column"])}
                assert len(narrowing_of(collection, values).works(collection)) == cell["works"], values


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.lengthy
def test_the_shares_of_each_work_add_up_to_one(tmp_path, seed):
    """Place 1 is above every institution that has an id, and Home Office is the only one that has none."""
    with opened(publish_random(tmp_path, seed)) as collection:
        authorships, ours, shares = Counter(), Counter(), defaultdict(Counter)
        for row in ask(collection, "authorships").rows:
            authorships[row["work"]] += row["share"]
            ours[row["work"]] += float(row["our_share"])
        select = "SELECT ?work ?kind ?who ?part WHERE { ?share bg:shareOf ?work ; bg:fraction ?part ; ?kind ?who }"
        for row in collection.rows(select):
            shares[row["work"]][row["kind"].rpartition("#")[2], row["who"]] = float(row["part"])
        assert len(authorships) > 20 and all(total == pytest.approx(1) for total in authorships.values())
        for work in authorships:
            has = shares[work]
            unknown = sum(part for (kind, who), part in has.items() if kind == "forInstitution" and ":" not in who)
            assert has["forInstitution", ror(1)] + unknown == pytest.approx(1)
            assert has["forCountry", "SE"] + has["forCountry", "FR"] + unknown == pytest.approx(1)
            assert has["forUnit", ror(2)] == pytest.approx(has["forInstitution", ror(2)])
            assert has["forUnit", ror(2)] == pytest.approx(ours[work])
            below = sum(part for (kind, who), part in has.items() if kind == "forUnit" and who != ror(2))
            assert below <= has["forUnit", ror(2)] + 1e-6
