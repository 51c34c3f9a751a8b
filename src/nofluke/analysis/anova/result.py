"""What the analysis of factors finds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import nan
from pathlib import Path
from typing import Any, NamedTuple

from nofluke.analysis.verdicts import Verdict
from nofluke.model.design import Alias, Codes, Term, term_name
from nofluke.model.errors import Notice
from nofluke.model.experiment import Better, Floats
from nofluke.stats.linear_guards import GuardKind


@dataclass(frozen=True)
class Source:
    """A row of the analysis of variance. NaN is undefined."""

    ss: float
    df: int
    share: float  # of the total sum of squares
    statistic: float = nan
    pvalue: float = nan  # of the classical F test
    critical: float = nan  # F at alpha
    partial_eta_squared: float = nan
    pvalue_guard: float = nan  # of the means, without assuming one normal error
    pvalue_ranks: float = nan  # of the ranks, where the means passed
    pvalue_adjusted: float = nan  # the value that decides
    verdict: Verdict | None = None  # None for what is not a treatment

    @property
    def ms(self) -> float:
        return self.ss / self.df if self.df else nan

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "ms": self.ms}


class LevelPair(NamedTuple):
    a: str
    b: str
    difference: float  # a - b
    ci_low: float
    ci_high: float
    statistic: float  # the studentized range
    pvalue: float  # Tukey's
    pvalue_adjusted: float  # the value that decides
    verdict: Verdict
    lower: str | None


@dataclass(frozen=True)
class Levels:
    names: tuple[str, ...]
    counts: Codes
    means: Floats  # as observed
    adjusted: Floats  # for the blocks and other factors; the observed means in a balanced design
    margins: Floats  # half of each confidence interval
    range: float  # of the adjusted means
    converted_range: float  # comparable between columns with different numbers of levels
    pairs: tuple[LevelPair, ...] = ()
    letters: tuple[str, ...] = ()

    @property
    def sums(self) -> Floats:
        return self.means * self.counts


@dataclass(frozen=True)
class Curve:
    """The fitted value along one numeric factor, with the others at their centres."""

    x: Floats
    y: Floats
    margins: Floats


@dataclass(frozen=True)
class Regression:
    coded: Mapping[Term, tuple[float, float]]  # coefficient and standard error, factors running from -1 to 1
    natural: Mapping[Term, float]  # in the factors' own units; () is the intercept
    curves: Mapping[str, Curve]


@dataclass(frozen=True)
class Best:
    levels: Mapping[str, str | float]
    joint: tuple[str, ...]  # the factors that were chosen together, because they interact
    predicted: float
    margin: float
    tried: bool  # whether a run had these very levels


@dataclass(frozen=True)
class Residuals:
    """At most a few thousand, evenly picked, for plots."""

    fitted: Floats
    standardised: Floats
    order: Floats | None
    pvalues: Mapping[str, float]  # by check: normality, spread, lack_of_fit, drift


@dataclass(frozen=True)
class Ratios:
    goal: str
    settings: Mapping[str, Sequence[str]]  # by factor: its level at each point
    means: Floats
    ratios: Floats
    analysis: "AnovaResult"


@dataclass(frozen=True)
class AnovaResult:
    value: str
    runs: int
    kind: str  # of the design, if known
    array: str
    is_array: bool  # whether the range table applies
    balanced: bool
    ss_type: int
    alpha: float
    better: Better | None
    guard: GuardKind | None
    textbook: bool
    blocks: Mapping[str, Source]
    terms: Mapping[Term, Source]
    pooled: Mapping[Term, Source]
    residual: Source
    total: Source
    levels: Mapping[str, Levels]
    columns: Mapping[str, Levels]  # an array's interaction columns, then its empty ones
    empty: tuple[str, ...]
    cell_means: Mapping[Term, Floats]  # of two factors, (level, level)
    best: Best | None
    regression: Regression | None
    residuals: Residuals | None
    aliases: tuple[Alias, ...]
    notices: tuple[Notice, ...]
    sources: tuple[Path, ...]
    signal_to_noise: Ratios | None = None

    @property
    def factor_order(self) -> list[str]:
        """By range, widest first. Interaction columns count; empty ones do not."""
        ranked = {
            name: each for name, each in {**self.levels, **self.columns}.items() if name not in self.empty
        }
        return sorted(ranked, key=lambda name: -float(f"{ranked[name].converted_range:.12g}"))

    @property
    def by_strength(self) -> list[Term]:
        """The terms by mean square, largest first."""
        return sorted(self.terms, key=lambda term: -self.terms[term].share / max(self.terms[term].df, 1))

    @property
    def unconfirmed(self) -> list[Term]:
        """The terms that pass the classical F test, but not the adjusted one."""
        return [term for term in self.with_verdict("not_shown") if self.terms[term].pvalue <= self.alpha]

    def with_verdict(self, verdict: Verdict) -> list[Term]:
        return [term for term, source in self.terms.items() if source.verdict == verdict]

    def to_dict(self) -> dict[str, Any]:
        tested = {**self.blocks, **{term_name(term): source for term, source in self.terms.items()}}
        columns = {**self.levels, **self.columns}
        return {
            "metric": self.value,
            "alpha": self.alpha,
            "better": self.better,
            "n": self.runs,
            "design": {"kind": self.kind or None, "array": self.array or None, "balanced": self.balanced},
            "ss_type": self.ss_type,
            "guard": self.guard,
            "terms": {name: row.to_dict() for name, row in {**tested, "residual": self.residual}.items()},
            "pooled": {term_name(term): {"ss": row.ss, "df": row.df} for term, row in self.pooled.items()},
            "total": {"ss": self.total.ss, "df": self.total.df},
            "levels": _by_level(self.levels, "means"),
            "adjusted_levels": _by_level(self.levels, "adjusted"),
            "counts": _by_level(self.levels, "counts"),
            "sums": _by_level(columns, "sums"),
            "ranges": {name: levels.range for name, levels in columns.items()},
            "factor_order": self.factor_order,
            "pairs": {
                name: [pair._asdict() for pair in levels.pairs] for name, levels in self.levels.items()
            },
            "best": self.best.levels if self.best else {},
            "predicted": self.best and _predicted(self.best),
            "regression": self.regression and _regression(self.regression, 1 - self.residual.share),
            "checks": self.residuals.pvalues if self.residuals else {},
            "aliases": [alias.to_dict() for alias in self.aliases],
            "signal_to_noise": self.signal_to_noise and _ratios(self.signal_to_noise),
        }


def _by_level(columns: Mapping[str, Levels], figure: str) -> dict[str, dict[str, float]]:
    return {
        name: dict(zip(levels.names, getattr(levels, figure).tolist(), strict=False))
        for name, levels in columns.items()
    }


def _predicted(best: Best) -> dict[str, float]:
    return {
        "value": best.predicted,
        "ci_low": best.predicted - best.margin,
        "ci_high": best.predicted + best.margin,
    }


def _regression(regression: Regression, r_squared: float) -> dict[str, Any]:
    return {
        "r_squared": r_squared,
        "coefficients": {term_name(term) or "intercept": value for term, value in regression.natural.items()},
        "coded": {
            term_name(term) or "intercept": {"estimate": value, "se": error}
            for term, (value, error) in regression.coded.items()
        },
    }


def _ratios(ratios: Ratios) -> dict[str, Any]:
    points = [
        {
            "levels": {name: levels[i] for name, levels in ratios.settings.items()},
            "mean": mean,
            "ratio": ratio,
        }
        for i, (mean, ratio) in enumerate(zip(ratios.means, ratios.ratios, strict=True))
    ]
    return {"goal": ratios.goal, "points": points, **ratios.analysis.to_dict()}
