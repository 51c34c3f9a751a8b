"""What `evaluate` finds. Systems stand best first; indicators stand as in the data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nofluke.model.errors import Notice
from nofluke.model.experiment import Floats
from nofluke.model.indicators import Indicator
from nofluke.options.evaluate import EvaluateOptions

Ranks: TypeAlias = NDArray[np.intp]
Reason: TypeAlias = Literal["constant", "correlation", "cv", "influence"]


@dataclass(frozen=True)
class Method:
    score: str  # as `--score` names it
    weights: str = ""  # as `--weights` does, or "own"; components need none

    @property
    def key(self) -> str:
        return f"{self.weights}_{self.score}" if self.weights else self.score


@dataclass(frozen=True)
class Screening:
    """Figures have one entry per indicator, NaN where the step did not reach it."""

    steps: tuple[str, ...]  # those that were applied
    kept: NDArray[np.bool_]
    dropped: Mapping[int, Reason]  # in order
    figures: Mapping[str, Floats]  # r, adjusted_r2, cv, cv_share, influence, influence_share
    kendall_tau: float | None = None  # between the rankings before and after the influence step


@dataclass(frozen=True)
class Spectrum:
    """The retained components and the next few."""

    eigenvalues: Floats
    proportion: Floats
    weights: Floats
    anchor_correlation: Floats
    retained: int
    loadings: Floats | None = None  # (kept indicator, retained component)
    kmo: float | None = None
    bartlett: Mapping[str, float] | None = None  # statistic, df, pvalue
    sigma: float | None = None


@dataclass(frozen=True)
class Spread:
    """Ranks over many draws."""

    draws: int
    low: Ranks
    high: Ranks
    first: Floats  # the share of draws in which each system comes first


@dataclass(frozen=True)
class Alternative:
    method: str  # a `Method.key`, "unscreened", "half_sigma" or "double_sigma"
    ranks: Ranks
    spearman: float


@dataclass(frozen=True)
class Evaluation:
    systems: tuple[str, ...]
    indicators: tuple[Indicator, ...]
    method: Method
    screening: Screening
    weights: Floats | None  # of the kept indicators; kernel components give them none
    scores: Floats
    ranks: Ranks
    options: EvaluateOptions
    has_layer_weights: bool = False  # the user's own, which the method's weights share out
    spectrum: Spectrum | None = None
    layer_scores: Mapping[str, Floats] = field(default_factory=dict)
    spreads: Mapping[str, Spread] = field(default_factory=dict)  # "resampled" and "reweighted"
    alternatives: tuple[Alternative, ...] = ()
    notices: tuple[Notice, ...] = ()
    sources: tuple[Path, ...] = ()

    @property
    def kept(self) -> list[str]:
        return [self.indicators[index].name for index in np.flatnonzero(self.screening.kept)]

    @property
    def dropped(self) -> list[dict[str, Any]]:
        return [
            {"name": self.indicators[index].name, "reason": reason, **self._figures(index)}
            for index, reason in self.screening.dropped.items()
        ]

    @property
    def ranking(self) -> list[dict[str, Any]]:
        columns = {"score": self.scores, "rank": self.ranks}
        for kind, spread in self.spreads.items():
            columns |= {f"{kind}_low": spread.low, f"{kind}_high": spread.high, f"{kind}_first": spread.first}
        rows = zip(self.systems, *(column.tolist() for column in columns.values()), strict=True)
        return [dict(zip(["name", *columns], row, strict=True)) for row in rows]

    @property
    def winners(self) -> list[str]:
        return self.first_in(self.ranks)

    @property
    def winner_survives(self) -> bool | None:
        """Whether it stays first in all but alpha of the draws of each kind, and under every alternative."""
        checks = [spread.first[0] >= 1 - self.options.alpha for spread in self.spreads.values()]
        checks += [alternative.ranks[0] == 1 for alternative in self.alternatives]
        return all(checks) if checks else None

    @property
    def rivals(self) -> list[str]:
        """The other systems that come first under an alternative, or in a fair share of the draws."""
        firsts = [other.ranks == 1 for other in self.alternatives]
        for spread in self.spreads.values():
            often = min(spread.first[1:].max(), self.options.alpha)
            firsts.append((spread.first >= often) & (spread.first[0] < 1 - self.options.alpha))
        return [self.systems[index] for index in np.flatnonzero(np.any(firsts, axis=0)) if index]

    def first_in(self, ranks: Ranks) -> list[str]:
        return [self.systems[index] for index in np.flatnonzero(ranks == 1)]

    def to_dict(self) -> dict[str, Any]:
        return {
            "method": vars(self.method) | {"screen": self.screening.steps},
            "indicators": [self._described(index) for index in range(len(self.indicators))],
            "kept": self.kept,
            "dropped": self.dropped,
            "kendall_tau": self.screening.kendall_tau,
            "weights": None if self.weights is None else dict(zip(self.kept, self.weights, strict=True)),
            "components": self.spectrum and vars(self.spectrum),
            "ranking": self.ranking,
            "layer_scores": self.layer_scores,
            "draws": {kind: spread.draws for kind, spread in self.spreads.items()},
            "agreement": [
                {"method": other.method, "spearman": other.spearman, "first": self.first_in(other.ranks)}
                for other in self.alternatives
            ],
            "winner_survives": self.winner_survives,
            "rivals": self.rivals,
            "alpha": self.options.alpha,
        }

    def _described(self, index: int) -> dict[str, Any]:
        indicator = self.indicators[index]
        about = {"name": indicator.name, "layer": indicator.layer, "unit": indicator.unit}
        direction = {"direction": indicator.direction.kind, **vars(indicator.direction)}
        return about | direction | self._figures(index)

    def _figures(self, index: int) -> dict[str, float]:
        figures = {name: float(values[index]) for name, values in self.screening.figures.items()}
        return {name: value for name, value in figures.items() if not np.isnan(value)}
