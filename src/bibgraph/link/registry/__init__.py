"""ROR's registry of organisations: indexing it, and finding in it the organisations that a text names."""

from bibgraph.link.registry.cache import index_registry
from bibgraph.link.registry.dump import Organization
from bibgraph.link.registry.lookup import Registry
from bibgraph.link.registry.match import Match, match_affiliation, match_funder

__all__ = ["Match", "Organization", "Registry", "index_registry", "match_affiliation", "match_funder"]
