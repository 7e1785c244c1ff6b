import pyoxigraph
import pytest

pytestmark = pytest.mark.corpus


def test_no_link_is_chained_and_every_target_has_a_name(corpus):
    targets, named = {}, set()
    for name in ("works.ttl", "links.ttl"):
        for subject, predicate, value, _ in pyoxigraph.parse(path=corpus.folder / name):
            if (found := predicate.value) == "https://schema.org/name":
                named.add(subject.value)
            elif found.endswith("#resolvesTo"):
                targets.setdefault(subject.value, []).append(value.value)
    reached = {target for found in targets.values() for target in found}
    assert reached.isdisjoint(targets) and reached <= named
    assert targets["https://doi.org/10.13039/100000001"] == ["https://ror.org/021nxhr62"]
