"""What a build is asked to do, and the part of that which travels to every worker."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from bibgraph.check.shapes import Shapes
from bibgraph.config.project import NamedInput
from bibgraph.config.tables import Tables
from bibgraph.errors import InputError
from bibgraph.link.staff.roster import Unit
from bibgraph.rdf.iris import DEFAULT_BASE
from bibgraph.system.memos import Memos


@dataclass(frozen=True, kw_only=True)
class Settings:
    inputs: Sequence[Path]
    output: Path
    named_inputs: Sequence[NamedInput] = ()
    base: str = DEFAULT_BASE
    title: str | None = None
    description: str | None = None
    publisher: str | None = None
    license: str | None = None
    answers: bool = False
    strict: bool = False
    gzip: bool = False
    abstracts: bool = False
    predictions: str = "all"
    jobs: int | None = None
    engine: str = "auto"
    corrections: Path | None = None
    link: bool = True
    authorities: Path | None = None
    registry: Path | None = None
    staff: Path | None = None
    units: Path | None = None
    home: str | None = None
    mapping: Path | None = None
    shapes: Sequence[Path] = ()
    queries: Sequence[Path] = ()
    format: str | None = None
    encoding: str | None = None
    scheduler: str | None = None
    runs: Literal["once", "often"] | None = None
    """How often this output is built, where the caller knows. It decides what is kept for the next build."""

    def __post_init__(self) -> None:
        if self.predictions not in ("all", "labels", "none"):
            raise InputError(f"predictions must be all, labels or none, and not {self.predictions}")

    @property
    def sheets(self) -> list[Path]:
        """The tables that a library keeps by hand. None of them holds records."""
        return list(filter(None, [self.corrections, self.authorities, self.staff, self.units]))


@dataclass(frozen=True, kw_only=True)
class Job:
    """What every worker gets: the settings, and what the build has made of them."""

    settings: Settings
    base: str
    tables: Tables
    shapes: Shapes  # the built-in ones
    engine: str
    scratch: Path  # absolute, since a cluster's workers have their own working folders
    hidden: Path | None = None  # the people who are hidden in every work, for load_hidden
    units: tuple[Unit, ...] = ()  # ours, with the institution first; none unless staff and units are linked
    memos: Memos = field(default_factory=Memos)
