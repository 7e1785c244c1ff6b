"""What a way of harvesting is given."""

from collections.abc import Mapping
from dataclasses import dataclass

from bibgraph.harvest.client import Client
from bibgraph.harvest.earlier import Earlier
from bibgraph.harvest.plan import Plan
from bibgraph.harvest.walk import Walk
from bibgraph.system.progress import Progress


@dataclass(frozen=True)
class HarvestJob:
    """It is done when `walk` has all of the source's records."""

    plan: Plan
    walk: Walk
    earlier: Earlier
    clients: Mapping[str, Client]
    progress: Progress
