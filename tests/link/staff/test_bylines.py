"""Which names fit, and which affiliation strings are ours."""

import pytest

from bibgraph.config.tables import load_tables
from bibgraph.link.staff.home import Home
from bibgraph.link.staff.names import ENOUGH, NameIndex, name_of
from bibgraph.link.staff.sheets import read_roster
from bibgraph.model.names import named
from tests.link.staff.college import UNITS

TABLES = load_tables()


def fits(listed, byline):
    index = NameIndex()
    index.add(0, name_of(named("author", listed, TABLES.name_words)))
    found = index.fits(name_of(named("author", byline, TABLES.name_words)))
    return bool(found) and found[0].points >= ENOUGH


# A listed name, the bylines that fit it, and those that are not enough.
NAMES = [
    (
        "Tester, Ada",
        "A. Tester; Tester AB; Ada B. Tester; ADA TESTER; Ada Tester-Jones",
        "Alan Tester; B. Tester; Ada Other",
    ),
    ("Tester, Ada B.", "Ada Tester; A. B. Tester; Ada Beth Tester", "Ada C. Tester; A. C. Tester; Beth Tester"),
    (
        "García López, José Luis",
        "Jose Garcia-Lopez; J. L. García; José Luis García; Garcia Lopez, J.; J.L. García-López",
        "José García Pérez; José Pérez López; José López; Juan García López",
    ),
    ("García, María", "María García López; M. García-López", "Mario García; M. López"),
    ("Silva Santos, Ana", "Ana Santos; Ana S. Santos", "Ana Costa Santos"),
    (
        "Zhang, Xiaoming",
        "Xiao-Ming Zhang; Zhang Xiaoming; X.-M. Zhang; Zhang XM; Xiao Ming Zhang; X. Zhang; ZHANG Xiao-ming",
        "Xiaomeng Zhang; Xiaoming Zheng; Xiao Zhang; Xiaoming Chang; X.-L. Zhang",
    ),
    ("Wang, Wei", "Wang Wei; 王伟", "Wei Ming Wang; Weiming Wang; Wen Wang; Wei Wong"),
    ("王伟", "王伟; Wei Wang", "王明"),
    ("Kim, Min-jun", "Minjun Kim; Kim Min-Jun; M.-J. Kim; Min Jun Kim", "Min-ho Kim; Min Kim; M.-H. Kim; Min-jun Lee"),
    ("Lee, Seong-ho", "Sung-Ho Lee; Seongho Rhee", "Sang-ho Lee"),
    (
        "Иванов, Сергей Петрович",
        "Sergey Ivanov; Sergei P. Ivanov; S. P. Ivanov; Ivanov S.P.; С. П. Иванов",
        "S. A. Ivanov; Sergey Ivanova; Semyon Ivanov",
    ),
    ("Shcherbakov, Yuri", "Yu. A. Shcherbakov; Iurii Scherbakov; Yury Shcherbakov", "Yakov Shcherbakov"),
    ("Petrov, Aleksandr", "Alexander Petrov", "Alexandra Petrov; Aleksei Petrov"),
    ("Szabó, Zsófia", "Szabó Zsófia; Zs. Szabó; Zsofia Szabo; Z. Szabo", "Zoltán Szabó; Szabó Zoltán"),
    ("Nagy Péter", "Péter Nagy", "Pál Nagy"),
    ("Al-Hasan, Mohammed", "Muhammad Alhasan; M. Al Hasan; Mohamed El-Hassan; Mohammed Hasan", "Mahmoud Al-Hasan"),
    ("Müller, Jürgen", "Juergen Mueller; J. Muller", "Jürgen Miller"),
    ("van der Berg, Jan", "Jan Van Der Berg; J. Vanderberg", "Jana van der Berg"),
]


@pytest.mark.parametrize(("listed", "fitting", "others"), NAMES)
def test_a_listed_name_fits_its_spellings_and_no_other_name(listed, fitting, others):
    assert [byline for byline in f"{fitting}; {others}".split("; ") if fits(listed, byline)] == fitting.split("; ")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    path = tmp_path_factory.mktemp("units") / "units.csv"
    path.write_text(UNITS, encoding="utf-8")
    return Home(read_roster(None, path, None, TABLES.name_words), TABLES)


STRINGS = {
    "Department of Physics, University of Exampleton, Exampleton, UK": "PHYS",
    "Dept. of Physics, Univ. of Exampleton": "PHYS",
    "Univ Exampleton, Fac Sci, Dept Phys, Exampleton EX1 2AB, England": "PHYS",
    "Physics Department, UNEX": "PHYS",
    "Institute of Natural Philosophy; University of Exampleton; UK": "PHYS",
    "Department of Physics University of Exampleton Exampleton UK": "PHYS",
    "Department of Physics and Department of Chemistry, University of Exampleton": "CHEM PHYS",
    "Faculty of Science, The University of Exampleton": "SCI",
    "Department of Physics and Astronomy, University of Exampleton": "",
    "Applied Physics Department, University of Exampleton": "",
    "Department of Physics, Other University; University of Exampleton": "",
    "University of Exampleton; Department of Physics, Other University": "",
    "University of Exampleton and Department of Physics, Other University": "",
    "University of Exampleton, UK, Department of Physics, Other University, France": "",
    "Department of Physics, ETH Zurich, Switzerland, University of Exampleton, UK": "",
    "Department of Physics, Other University and University of Exampleton": "",
    "Department of Chemistry, University of Exampleton, Department of Physics, Other University": "CHEM",
    "Department of Chemistry, University of Exampleton, UK, Department of Physics, MIT, USA": "CHEM",
    "Department of Physics, Other University, and Department of Chemistry, University of Exampleton": "CHEM",
    "Other Univ, Dept Phys, Univ Exampleton, Dept Chem": "CHEM",
    "Department of Physics, Other University, Exampleton": None,
    "Technical University of Exampleton": None,
    "Department of Physics Technical University of Exampleton": None,
    "University of Exampleton Press": None,
    "Exampleton University": None,
    "Univ S Exampleton, Dept Phys": None,
    "Unex Ltd": None,
}


@pytest.mark.parametrize("text", STRINGS)
def test_a_string_gives_only_the_units_that_stand_with_our_institution(home, text):
    reading = home.read(text)
    ids = " ".join(sorted(home.roster.units[unit].id for unit in reading.units))
    assert (ids if reading.is_home and home.may_be_named_in(text) else None) == STRINGS[text]
