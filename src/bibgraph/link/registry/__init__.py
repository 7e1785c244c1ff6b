"""ROR's registry of organisations: indexing it, and finding in it the organisations that a text names."""

from bibgraph.link.registry.index import RegisteredOrganization, index_registry
from bibgraph.link.registry.lookup import Registry
from bibgraph.link.registry.match import RegistryMatch, match_affiliation, match_funder

__all__ = ["RegisteredOrganization", "Registry", "RegistryMatch", "index_registry", "match_affiliation", "match_funder"]
