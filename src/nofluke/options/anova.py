"""Options of `anova`."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from nofluke.options.base import AnalysisOptions
from nofluke.options.reading import TableOptions


@dataclass(frozen=True, kw_only=True)
class AnovaOptions(TableOptions, AnalysisOptions):
    topic: ClassVar[str] = "anova"

    value: tuple[str, ...] = ()
    factors: tuple[str, ...] = ()
    block: tuple[str, ...] = ()
    better: Literal["low", "high"] | None = None
    ss_type: Literal[1, 2, 3] | None = None
    model: Literal["linear", "interactions", "quadratic"] | None = None
    pool: tuple[str, ...] = ()
    sn: Literal["smaller", "larger", "nominal"] | None = None
    transform: Literal["log"] | None = None
    textbook: bool = False
