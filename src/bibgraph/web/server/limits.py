"""What one request may cost. docs/publishing.md lists these."""

from dataclasses import dataclass, field

from bibgraph.limits import MEGABYTE
from bibgraph.system.workers import core_count


@dataclass(frozen=True, kw_only=True)
class Limits:
    seconds: float = 30
    memory_bytes: int = 2048 * MEGABYTE
    result_bytes: int = 32 * MEGABYTE
    query_bytes: int = 64 * 1024
    # At least two, so that one runaway query never holds up the rest.
    running: int = field(default_factory=lambda: min(max(core_count(), 2), 8))
    waiting: int = 64
    waiting_seconds: float = 30
    body_seconds: float = 10
    connections: int = 512

    @property
    def request_bytes(self) -> int:
        """Percent-encoding makes a query up to three times as long."""
        return 3 * self.query_bytes + 1024
