import shutil

import pytest

import bibgraph
from bibgraph.check.shapes import load_shapes
from tests.support import ROOT, run

SELECT = 'sh:sparql [ sh:select "SELECT $this WHERE { %s }" ]'


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("sh:property [ sh:minCount 1 ]", "has no sh:path"),
        ("sh:minCount 1", "sh:minCount needs a sh:path"),
        ("a sh:NodeShape; sh:path :p", "a sh:NodeShape has no sh:path"),
        ('sh:property [ sh:path "name" ]', "sh:path must be"),
        ("sh:property [ sh:path (:p) ]", "sh:path must be"),
        ("sh:property [ sh:path :p, :q ]", "2 values for sh:path"),
        ('sh:property [ sh:path :p; sh:minCount "1" ]', "without quotes"),
        ("sh:property [ sh:path :p; sh:maxCount -1 ]", "a whole number"),
        ('sh:class "Person"', "sh:class must be an IRI"),
        ('sh:in "a", "b"', "2 values for sh:in"),
        ('sh:in "a"', "sh:in must be a list"),
        ("sh:or [ sh:class :A ]", "sh:or must be a list of shapes"),
        ("sh:not ( [ sh:class :A ] )", "sh:not takes one shape"),
        ("sh:node :Misspelt", "#Misspelt, which is not described"),
        ("sh:nodeKind sh:Violation", "sh:nodeKind must be one of"),
        ('sh:closed "true"', "true or false"),
        ('sh:pattern "("', "sh:pattern"),
        (r'sh:pattern "\\p{Nope}"', "no class of characters"),
        ('sh:pattern "a"; sh:flags "g"', "g is not a flag"),
        ("sh:or ( [ sh:clas :A ] )", "did you mean class"),
        ("sh:property [ sh:path :p; sh:qualifiedValueShape [ sh:class :A ] ]", "checks nothing without"),
        ('sh:sparql [ sh:select "ASK {}" ]', "must be a SELECT"),
        (SELECT % "$this", "sh:sparql cannot be used"),
        (SELECT % "$this nope:a ?b", "nope"),
        (SELECT % "$this ?a ?b MINUS { $this ?a 1 }", "MINUS"),
    ],
)
def test_an_ill_formed_shape_is_an_error_that_names_its_file_and_shape(rule, body, cause):
    shapes = rule(f":Faulty sh:targetClass :A; {body} .")
    done = run("validate", rule(":a a :A .", "data.ttl"), "--shapes", shapes)
    assert done.returncode == 2
    assert "house.ttl: the shape https://library.example/shapes#Faulty" in done.stderr and cause in done.stderr


def test_a_shape_without_a_name_is_known_by_its_target(rule):
    with pytest.raises(bibgraph.InputError, match=r"the unnamed shape for https://schema\.org/Book, at .*#p: "):
        load_shapes([rule("[] sh:targetClass schema:Book; sh:property [ sh:path :p; sh:minCount 1.5 ] .")])


def test_a_copy_of_the_built_in_shapes_changes_nothing(tmp_path):
    copy = shutil.copytree(ROOT / "shapes", tmp_path / "copy")
    assert load_shapes([ROOT / "shapes", copy]).ntriples == load_shapes().ntriples


def test_a_shape_can_refer_to_one_in_another_file(rule):
    shapes = [rule(":A sh:targetClass :C; sh:node :B ."), rule(":B sh:class :D .", "other.ttl")]
    assert not bibgraph.validate(rule(":a a :C .", "data.ttl"), shapes=shapes).ok
