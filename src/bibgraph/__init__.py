"""Publish scholarly records as SHACL-checked linked data.

The names in `__all__` are the public API. Everything else is internal, and may change in any release.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from bibgraph.errors import BibgraphError, InputError, OutputError, QueryError, QueryTimeout

if TYPE_CHECKING:
    from bibgraph.api import build, query, to_graph, validate
    from bibgraph.check.validate import ValidationResult
    from bibgraph.model.problem import Problem
    from bibgraph.pipeline.report import BuildResult
    from bibgraph.sparql.results import QueryResult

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

_MODULES = {
    "BuildResult": "pipeline.report",
    "Problem": "model.problem",
    "QueryResult": "sparql.results",
    "ValidationResult": "check.validate",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # Loaded on first use, so that `bibgraph --help` and each worker start quickly.
        if name not in __all__:
            raise AttributeError(f"module 'bibgraph' has no attribute {name!r}")
        return getattr(import_module(f"bibgraph.{_MODULES.get(name, 'api')}"), name)

    def __dir__() -> list[str]:
        return __all__
