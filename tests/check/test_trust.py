"""The native engines run only what they are shown here to judge as pySHACL does."""

import random
import tomllib

import pytest
from packaging.requirements import Requirement

import bibgraph
from bibgraph.check import engines
from bibgraph.check.engines import NATIVE, PYSHACL, check
from bibgraph.check.shapes import load_shapes
from tests.support import ROOT

NUMBERS = ["1", "01", "-1", "2", "1.0", "1.50", "1e0", '"1"^^xsd:nonNegativeInteger']
TEXTS = [
    '""',
    '"a"',
    '"A"',
    r'"a\n"',
    r'"a\nb"',
    '"é"',
    '"😀"',
    '"हिंदी"',
    '"1"',
    '"a"@en',
    '"b"@en',
    '"a"@en-GB',
    '"a"@de',
]
DATES = [
    '"2021"^^xsd:gYear',
    '"2021-03"^^xsd:gYearMonth',
    '"2021-03-04"^^xsd:date',
    '"2021-03-04T05:06:07Z"^^xsd:dateTime',
]
VALUES = [*NUMBERS, *TEXTS, *DATES, "true", '"a"^^:own', '"a:b"^^xsd:anyURI']
NODES = [":n0", ":n1", ":n2", ":n3", ":n4", ":n5", "_:b0", "_:b1"]
PATHS = [":p", ":q", "(:p :q)", "[ sh:inversePath :p ]", "[ sh:alternativePath (:p :q) ]"]
PATHS += [f"[ sh:{kind}Path :q ]" for kind in ("zeroOrMore", "oneOrMore", "zeroOrOne")]
ON_VALUES = [
    *(f"sh:class :{name}" for name in "ABC"),
    *(f"sh:datatype xsd:{name}" for name in ("string", "integer", "decimal", "date", "gYear", "dateTime", "boolean")),
    "sh:datatype rdf:langString",
    *(f"sh:nodeKind sh:{kind}" for kind in ("IRI", "Literal", "BlankNodeOrIRI")),
    *("sh:minLength 1", "sh:minLength 2", "sh:maxLength 1", 'sh:languageIn ("en")', 'sh:languageIn ("de" "en-GB")'),
    *('sh:in (1 "a" :n1 true 1.5 "a"@de)', "sh:in ()", "sh:hasValue 1", "sh:hasValue :n2", "sh:equals :q"),
    *("sh:disjoint :q", "sh:or ()", "sh:and ()", "sh:xone ()", 'sh:pattern "^a$"', r'sh:pattern "^\\w+$"'),
    *('sh:pattern "^a"; sh:flags "i"', 'sh:pattern "a$"; sh:flags "m"', 'sh:pattern "a.b"; sh:flags "s"'),
    "sh:node [ sh:closed true; sh:ignoredProperties (rdf:type :q) ]",
]
ON_PATHS = ["sh:minCount 1", "sh:minCount 3", "sh:maxCount 1", "sh:uniqueLang true"]


def any_shape(chance, depth):
    if depth and chance.random() < 0.7:
        one, other = any_shape(chance, depth - 1), any_shape(chance, depth - 1)
        qualified = f"sh:qualifiedValueShape [ {one} ]; sh:qualified{chance.choice(['Min', 'Max'])}Count 1"
        disjoint = f"sh:path :p; {qualified}; sh:qualifiedValueShapesDisjoint true"
        sibling = f"sh:path :p; sh:qualifiedValueShape [ {other} ]; sh:qualifiedMinCount 1"
        return chance.choice(
            [
                *(f"sh:{name} [ {one} ]" for name in ("not", "node")),
                *(f"sh:{name} ([ {one} ] [ {other} ])" for name in ("and", "or", "xone")),
                *(f"sh:property [ sh:path {chance.choice(PATHS)}; {inner} ]" for inner in (one, other, qualified)),
                f"sh:property [ sh:path {chance.choice(PATHS)}; {chance.choice(ON_PATHS)} ]",
                f"sh:property [ {disjoint} ], [ {sibling} ]",
            ]
        )
    return chance.choice(ON_VALUES)


def both_engines(rule, shapes, data):
    loaded, text = load_shapes([rule(shapes)]), rule(data, "data.ttl").read_text(encoding="utf-8")
    assert engines.choose_engine("auto", loaded) == (NATIVE, None)
    return [set(check(text, loaded, engine)) for engine in (NATIVE, PYSHACL)]


@pytest.mark.usefixtures("each_native_package")
@pytest.mark.lengthy
def test_the_engines_agree_on_each_constraint_and_plain_value(rule):
    shapes = (f":S{n} sh:targetClass :A; sh:property [ sh:path :p; {c} ] ." for n, c in enumerate(ON_VALUES + ON_PATHS))
    data = (f":v{n} a :A; :p {value}; :q 1 ." for n, value in enumerate([*VALUES, *NODES, '"a"@en, "b"@en']))
    native, authority = both_engines(rule, "\n".join(shapes), "\n".join(data))
    assert native == authority != set()


@pytest.mark.process
@pytest.mark.usefixtures("each_native_package")
@pytest.mark.parametrize("seed", range(4))
def test_the_engines_agree_on_nested_shapes(rule, seed):
    chance = random.Random(seed)
    targets = ["targetClass :A", "targetClass :B", "targetSubjectsOf :q", "targetObjectsOf :p", "targetNode :n1, 1"]
    shapes = [f":S{number} sh:{chance.choice(targets)}; {any_shape(chance, 3)} ." for number in range(60)]
    data = [":C rdfs:subClassOf :B ."] + [f"{node} a :{chance.choice('ABC')} ." for node in NODES]
    data += [f"{chance.choice(NODES)} :{chance.choice('pq')} {chance.choice(VALUES + NODES * 3)} ." for _ in range(30)]
    native, authority = both_engines(rule, "\n".join(shapes), "\n".join(data))
    assert native == authority != set()


@pytest.mark.usefixtures("each_native_package")
@pytest.mark.parametrize("limit", ["minInclusive 1", "maxInclusive 1", "minExclusive 1.0", "maxExclusive 1.5"])
def test_a_native_engine_passes_nothing_out_of_range_that_pyshacl_fails(rule, limit):
    data = "\n".join(f":v{number} a :A; :p {value} ." for number, value in enumerate(VALUES + NODES))
    native, authority = both_engines(rule, f":S sh:targetClass :A; sh:property [ sh:path :p; sh:{limit} ] .", data)
    assert native >= authority != set()


@pytest.mark.parametrize(
    ("constraint", "feature"),
    [
        ("sh:lessThan :q", "sh:lessThan"),
        ('sh:minInclusive "2020-01-01"^^xsd:date', "a range whose limit"),
        ("sh:not [ sh:minInclusive 1 ]", "a range within"),
        ('sh:pattern "a(?!b)"', "look-around"),
        ("sh:node :S", "itself"),
        pytest.param("sh:node [ " * 50 + "]" * 50, "nested", id="deep"),
        ("sh:closed true", "sh:closed beside"),
        ('sh:hasValue "1"^^xsd:byte', "the literal"),
    ],
)
def test_other_features_go_to_pyshacl_with_a_notice(rule, monkeypatch, constraint, feature):
    shapes = load_shapes([rule(f":S sh:targetClass :A; sh:property [ sh:path :p; {constraint} ] .")])
    engine, notice = engines.choose_engine("auto", shapes)
    given = []
    monkeypatch.setattr(engines, "native_findings", lambda turtle, shapes: given.append(shapes.ntriples) or [])
    check("", shapes, engine)
    assert feature in notice and "library.example" not in given[0]


@pytest.mark.parametrize(
    ("datatype", "text", "conforms"), [("hexBinary", "zz", False), ("decimal", "0." + "1" * 22, True)]
)
def test_a_literal_that_the_engines_read_apart_is_left_to_pyshacl(rule, datatype, text, conforms):
    shapes = rule(f":S sh:targetClass :A; sh:property [ sh:path :p; sh:datatype xsd:{datatype} ] .")
    result = bibgraph.validate(rule(f':a a :A; :p "{text}"^^xsd:{datatype} .', "data.ttl"), shapes=shapes)
    assert result.ok == conforms and text in result.notices[0]


@pytest.mark.parametrize("form", ["publication", "whole graph", "file"])
@pytest.mark.lengthy
def test_validate_has_pyshacl_take_over_when_the_native_engine_misses_something(examples, rule, monkeypatch, form):
    monkeypatch.setattr(engines, "native_findings", lambda turtle, shapes: [])
    shapes = rule(":S sh:targetClass bg:Publication; sh:property [ sh:path :shelfMark; sh:minCount 1 ] .")
    data = examples.folder / "works.ttl" if form == "file" else examples.folder
    result = bibgraph.validate(data, shapes=shapes, whole_graph=form == "whole graph")
    assert [problem.kind for problem in result.problems].count("S") == examples.result.works
    assert "missed" in result.notices[0]


@pytest.mark.parametrize(
    ("system", "machine", "packages"),
    [
        ("linux", "x86_64", ["shacl"]),
        ("linux", "aarch64", ["pyshifty"]),
        ("darwin", "arm64", ["shacl"]),
        ("darwin", "x86_64", ["shacl"]),
        ("linux", "ppc64le", []),
        ("freebsd14", "arm64", []),
    ],
)
def test_a_platform_installs_only_an_engine_that_has_a_wheel_for_it(system, machine, packages):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = (found for found in map(Requirement, project["dependencies"]) if found.name in ("shacl", "pyshifty"))
    platform = {"sys_platform": system, "platform_machine": machine, "platform_python_implementation": "CPython"}
    assert [found.name for found in wanted if found.marker.evaluate(platform)] == packages
