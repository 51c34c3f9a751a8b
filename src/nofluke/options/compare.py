"""Options of `compare`."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from nofluke.options.base import AnalysisOptions, between
from nofluke.options.reading import ExperimentOptions


@dataclass(frozen=True, kw_only=True)
class CompareOptions(ExperimentOptions, AnalysisOptions):
    topic: ClassVar[str] = "compare"

    control: str | None = None
    alternative: Literal["two-sided", "less", "greater"] = "two-sided"
    test: str | None = None
    posthoc: str | None = None
    adjust: str | None = None
    exact: bool | None = None
    zeros: Literal["drop", "pratt"] = "drop"
    effect_size: str | None = None
    check: tuple[str, ...] = ()
    transform: Literal["log", "boxcox"] | None = None
    margin: float | None = between(None, 0)
    rope: float | None = None
    folds: int | None = between(None, 1)
    summary: Literal["mean", "median"] = "mean"
