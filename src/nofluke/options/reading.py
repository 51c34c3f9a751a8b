"""Options that say where the data is and what its columns mean."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from nofluke.options.base import Options, between

ROLE_OPTIONS = ("ignore", "group", "problem", "run", "step", "order", "by", "value")  # these name columns


@dataclass(frozen=True, kw_only=True)
class TableOptions(Options):
    topic: ClassVar[str] = "read"

    sheet: str | None = None
    range: str | None = None
    header: bool | None = None
    decimal: Literal["point", "comma"] | None = None
    encoding: str | None = None


@dataclass(frozen=True, kw_only=True)
class ExperimentOptions(TableOptions):
    value: tuple[str, ...] = ()
    group: tuple[str, ...] = ()
    problem: tuple[str, ...] = ()
    run: tuple[str, ...] = ()
    step: str | None = None
    order: str | None = None
    metric: str | None = None
    part: str | None = None
    by: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    pattern: str | None = None
    better: Literal["low", "high"] | None = None
    paired: bool | None = None
    floor: float | None = between(None, 0)
    runs: int | None = between(None, 1)
    at: float | None = None
