import json

import pytest

from bibgraph.check.engines import NATIVE, PYSHACL, check
from bibgraph.check.shapes import load_shapes

# A pattern, its flags, a text that matches and one that does not.
CASES = [
    (r"^\p{Lu}\p{Ll}+$", "", "Åda", "åda"),
    (r"^[\p{L} .-]+$", "", "Жанна Ö.-Z", "Pr0be"),
    (r"^\P{N}+$", "", "abc", "a٣"),
    (r"^[^\p{N}\s]+$", "", "abc", "a c"),
    (r"^\p{IsBasicLatin}+$", "", "a-1", "é"),
    (r"^\p{IsLatin-1Supplement}$", "", "é", "e"),
    ("^[a-z-[aeiou]]+$", "", "xyz", "xaz"),
    ("^[^a-z-[0-9]]+$", "", "XY", "X1"),
    (r"^\i\c*$", "", "é-1", "1é"),
    (r"^\w+$", "", "हिंदी", "a b"),
    ("^[a&&b]$", "", "&", "c"),
    ("^[[a]$", "", "[", "b"),
    ("^[$.]$", "", "$", "a"),
    (r"^a\$$", "", "a$", "a"),
    ("^a$", "", "a", "a\n"),
    ("^b$", "m", "a\nb\nc", "ab"),
    ("^a.b$", "s", "a\nb", "ab"),
    ("^a b[ ]c$", "x", "ab c", "a b c"),
    ("a.(", "qi", "xA.(", "ab("),
]


@pytest.mark.usefixtures("each_native_package")
@pytest.mark.parametrize("engine", [NATIVE, PYSHACL])
def test_a_pattern_means_what_xpath_says_in_every_engine(rule, engine):
    def text(value):
        return json.dumps(value, ensure_ascii=False)

    shapes = load_shapes(
        [
            rule(
                "\n".join(
                    f':S{n} sh:targetNode {text(good)}, {text(bad)}; sh:pattern {text(pattern)}; sh:flags "{flags}" .'
                    for n, (pattern, flags, good, bad) in enumerate(CASES)
                )
            )
        ]
    )
    found = {(finding.shape.rpartition("#")[2], finding.focus) for finding in check("", shapes, engine)}
    assert found == {(f"S{n}", text(case[3])) for n, case in enumerate(CASES)}
    assert shapes.needs_pyshacl is None
