"""A fuzz target that no longer runs would find nothing."""

import pytest

from fuzz.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_takes_its_first_seed(name):
    target, (seed, *_) = TARGETS[name]
    assert target(seed.encode() if isinstance(seed, str) else seed) is None
