"""A small collection, and every kind of change that a week can bring to it."""

import copy
import json

from tests.link.records import BROWN, CARBERRY, KTH, NSF, NSF_DOI, OTHER, author
from tests.link.registry.dumps import record as registered
from tests.support import crossref, openalex, write_lines

HOSPITAL = "https://ror.org/01aw9fv09"
ISSNS = ("0028-0836", "0264-3561", "2049-3630")
PLACES = (("Brown", BROWN), ("KTH", KTH), ("The Hospital", HOSPITAL), "Kite Lab", "Brown University", "Wind Lab")
PLACES += (("Department of Kites, Brown University", BROWN), ("Brown", BROWN))
PEOPLE = {"Tester": CARBERRY, "Sample": OTHER, "Probe": "https://orcid.org/0000-0002-1694-233X", "Trial": None}
LICENCES = ("https://creativecommons.org/licenses/by/4.0/", "https://example.org/terms")
FUNDERS = ({"name": "Our Council"}, {"name": "NSF", "DOI": NSF_DOI}, {"name": "Science Foundation", "DOI": NSF_DOI})
NOTICES = ("retraction", "correction", "withdrawal", "expression_of_concern")
STAFF = {
    "name": ("Ada Tester", "Ada B. Tester"),
    "unit": ("KITE", "WIND", "SCI"),
    "until": ("", "2019"),
    "orcid": ("", CARBERRY),
    "colleague": ("", "2,Ada Trial,WIND,,", "2,Ada Sample,KITE,,"),
}
UNITS = {
    "unit name": ("Department of Wind", "Air Centre"),
    "unit parent": ("SCI", "B", "KITE"),
    "unit ror": ("", HOSPITAL),
}
NUMBERS = 18  # of the works that records can name; some are not there yet


def _people(chance):
    return [
        author(
            f"{chance.choice(['Ada', 'Ada', 'A.', 'Ada B.'])} {family}",
            *chance.sample(PLACES, chance.randint(0, 2)),
            orcid=PEOPLE[family] if chance.random() < 0.7 else None,
        )
        for family in chance.sample(sorted(PEOPLE), chance.randint(1, 3))
    ]


def _doi(chance):
    return f"10.5555/w{chance.randrange(NUMBERS)}"


def _topic(chance):
    def named(kind, number):
        return {"id": f"https://openalex.org/{kind}{number}", "display_name": f"{chance.choice('AAB')} {number}"}

    return named("T", 10_000 + chance.randrange(3)) | {"subfield": named("subfields/", 1100 + chance.randrange(2))}


def _authorship(chance):
    family = chance.choice(sorted(PEOPLE))
    name, ror = chance.choice(PLACES[:3])
    profile = f"https://openalex.org/A{sorted(PEOPLE).index(family) + 1}"
    return {
        "author": {"id": profile, "display_name": f"Ada {family}", "orcid": chance.choice([PEOPLE[family], None])},
        "institutions": [{"id": "https://openalex.org/I1", "display_name": name, "ror": ror, "country_code": "SE"}],
    }


CROSSREF_FIELDS = {
    "title": lambda chance: [f"Kites in {chance.choice(['rain', 'wind', 'snow'])}, part {chance.randrange(999)}"],
    "type": lambda chance: chance.choice(["journal-article"] * 4 + ["book-chapter", "book", "dataset", "grant"]),
    "author": _people,
    "editor": lambda chance: _people(chance)[: chance.randrange(2)],
    "issued": lambda chance: {"date-parts": [[chance.choice([2019, 2020, 2021, None]), chance.randint(1, 12)]]},
    "ISSN": lambda chance: chance.sample(ISSNS, chance.choice([0, 1, 1, 1, 2])),
    "ISBN": lambda chance: chance.choice([[], ["9780306406157"]]),
    "container-title": lambda chance: chance.sample(["Kites", "Kite Letters", "Lecture Notes"], chance.randint(1, 2)),
    "volume": lambda chance: str(chance.randint(1, 3)),
    "publisher": lambda chance: chance.choice(["Kite Press", "Kite Press", "Kite Press Ltd"]),
    "funder": lambda chance: chance.sample(FUNDERS, chance.randrange(2)),
    "license": lambda chance: [{"URL": url} for url in chance.sample(LICENCES, chance.randrange(2))],
    "subject": lambda chance: chance.sample(["Wind", "WIND", "String"], chance.randrange(2)),
    "reference": lambda chance: [{"key": str(n), "DOI": _doi(chance)} for n in range(chance.randrange(3))],
    "relation": lambda chance: {"has-preprint": [{"id-type": "doi", "id": _doi(chance)}][: chance.randrange(2)]},
    "update-to": lambda chance: [{"DOI": _doi(chance), "type": chance.choice(NOTICES)}][: chance.randrange(3) // 2],
}
OPENALEX_FIELDS = {
    "doi": lambda chance: chance.choice([None, "https://doi.org/" + _doi(chance)]),
    "topics": lambda chance: [_topic(chance)],
    "authorships": lambda chance: [_authorship(chance)],
    "open_access": lambda chance: {"oa_status": chance.choice(["gold", "green", "closed"])},
    "referenced_works": lambda chance: [f"https://openalex.org/W{chance.randint(1, 6)}"],
}


class Collection:
    def __init__(self, chance):
        self.chance, self.earlier = chance, []
        self.records = {f"w{number}": self._new(f"w{number}") for number in range(12)}
        for number in range(1, 5):
            self.records[number] = openalex(number) | {name: make(chance) for name, make in OPENALEX_FIELDS.items()}
        self.settings = {"link": True, "gzip": False, "title": "Kites", "parent": None, "corrections": (), "filler": 0}
        self.settings |= {"authorities": (), "staff list": True}
        self.settings |= {name: chance.choice(values) for name, values in (STAFF | UNITS).items()}

    def _new(self, suffix):
        return crossref(suffix) | {name: make(self.chance) for name, make in CROSSREF_FIELDS.items()}

    def change(self, kind):
        """`kind` is one of CHANGES."""
        chance, settings = self.chance, self.settings
        self.earlier.append(copy.deepcopy((self.records, settings)))
        suffix = chance.choice([key for key in self.records if isinstance(key, str)])
        if kind in CROSSREF_FIELDS or kind in OPENALEX_FIELDS:
            record = self.records[suffix if kind in CROSSREF_FIELDS else chance.randint(1, 4)]
            values = ((CROSSREF_FIELDS | OPENALEX_FIELDS)[kind](chance) for _ in range(50))
            record[kind] = next(value for value in values if value != record[kind])
        elif kind == "added":
            suffix = chance.choice([f"w{n}" for n in range(NUMBERS + 9) if f"w{n}" not in self.records][:6])
            self.records[suffix] = self._new(suffix)
        elif kind == "removed":
            del self.records[suffix]
        elif kind == "undone":
            self.records, self.settings = copy.deepcopy(chance.choice(self.earlier[-3:]))
        elif kind in STAFF | UNITS:
            settings[kind] = chance.choice([value for value in (STAFF | UNITS)[kind] if value != settings[kind]])
        elif kind == "preprint":
            relation = {"is-preprint-of": [{"id-type": "doi", "id": f"10.5555/{suffix}"}]}
            preprint = {
                "DOI": f"10.5555/p{suffix}",
                "type": "posted-content",
                "subtype": "preprint",
                "relation": relation,
            }
            self.records[f"p{suffix}"] = copy.deepcopy(self.records[suffix]) | preprint
        elif kind in ("link", "gzip", "staff list"):
            settings[kind] = not settings[kind]
        else:
            choices = {
                "dataset title": ("title", ["Kites", "All kites"]),
                "registry": ("parent", [None, BROWN[-9:], KTH[-9:]]),
                "second page of lists": ("filler", [0, 51]),
                "authority": ("authorities", [(), (f"affiliation,Kite Lab,{KTH}",), (f"funder,Our Council,{NSF}",)]),
                "hidden": ("corrections", [(), (f"hide,,,Ada Tester,{CARBERRY[-19:]}",)]),
                "corrected": (
                    "corrections",
                    [(f"set,10.5555/{suffix},title,,Mended",), (f"exclude,10.5555/{suffix},,,",)],
                ),
            }
            name, values = choices[kind]
            settings[name] = chance.choice([value for value in values if value != settings[name]])

    def save(self, project):
        settings = self.settings
        cited = [{"key": "1", "DOI": "10.5555/w1"}]
        filler = [crossref(f"f{n}", ISSN=[ISSNS[0]], reference=cited) for n in range(settings["filler"])]
        write_lines(project / "records/works.jsonl", [*self.records.values(), *filler])
        above = {"parent": settings["parent"]} if settings["parent"] else {}
        registry = [
            registered(BROWN[-9:], "Brown University", "US"),
            registered(KTH[-9:], "KTH Royal Institute of Technology", "SE"),
            registered(HOSPITAL[-9:], "Rhode Island Hospital", "US", **above),
            registered(NSF[-9:], "National Science Foundation", "US", kind="funder", funder=["100000001"]),
        ]
        links = 'authorities = "names.csv"\nregistry = "ror.json"\n' if settings["link"] else "link = false\n"
        links += 'staff = "people.csv"\nunits = "parts.csv"\n' if settings["link"] and settings["staff list"] else ""
        files = {
            "people.csv": "id,name,unit,until,orcid\n1,{name},{unit},{until},{orcid}\n{colleague}".format_map(settings),
            "parts.csv": f"id,name,parent,ror\nB,Brown,,{BROWN}\nSCI,Faculty of Science,B,\n"
            + "KITE,Department of Kites,SCI,\nWIND,{unit name},{unit parent},{unit ror}".format_map(settings),
            "ror.json": json.dumps(registry),
            "mends.csv": "\n".join(["action,work,field,author,value", *settings["corrections"]]),
            "names.csv": "\n".join(["kind,text,target", *settings["authorities"]]),
            "bibgraph.toml": 'base = "https://data.example.edu/"\nsite = "site"\ncorrections = "mends.csv"\n'
            f'{links}gzip = {json.dumps(settings["gzip"])}\n[dataset]\ntitle = "{settings["title"]}"\n',
        }
        for name, text in files.items():
            (project / name).write_text(text)


CHANGES = (
    *CROSSREF_FIELDS,
    *OPENALEX_FIELDS,
    *("added", "removed", "undone", "link", "gzip", "dataset title", "registry", "second page of lists"),
    *("authority", "hidden", "corrected", "author", "added", "removed", "update-to"),
    *STAFF,
    *UNITS,
    *("staff list", "preprint", "preprint", "author"),
)
