"""Publish scholarly records as SHACL-checked linked data.

The names in `__all__` are the public API. Everything else is internal, and may change in any release.
"""

from typing import TYPE_CHECKING

from bibgraph.errors import BibgraphError, InputError, OutputError, QueryError, QueryTimeout

if TYPE_CHECKING:
    from bibgraph.api import BuildResult, Problem, QueryResult, ValidationResult, build, query, to_graph, validate

__all__ = [
    "BibgraphError",
    "BuildResult",
    "InputError",
    "OutputError",
    "Problem",
    "QueryError",
    "QueryResult",
    "QueryTimeout",
    "ValidationResult",
    "build",
    "query",
    "to_graph",
    "validate",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # Loaded on first use, so that `bibgraph --help` and each worker start quickly.
        if name not in __all__:
            raise AttributeError(f"module 'bibgraph' has no attribute {name!r}")
        from bibgraph import api

        return getattr(api, name)

    def __dir__() -> list[str]:
        return __all__
