"""What `curves` finds."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from nofluke.analysis.parts import only_part, parts_to_dict
from nofluke.analysis.verdicts import Verdict
from nofluke.model.errors import Notice
from nofluke.model.experiment import Better, Floats, Pairing
from nofluke.stats.numerics import quantiles


@dataclass(frozen=True)
class Lead:
    """A stretch of steps, both ends included, at each of which the pair differs the same way."""

    lower: str
    higher: str
    start: float
    end: float
    pvalue_adjusted: float  # the smallest in the stretch

    def to_dict(self) -> dict[str, Any]:
        ends = {"from": whole(self.start), "to": whole(self.end)}
        return {"lower": self.lower, **ends, "pvalue_adjusted": self.pvalue_adjusted}


@dataclass(frozen=True)
class Pair:
    a: str
    b: str
    verdict: Verdict
    pvalue_adjusted: float  # the smallest along the curves
    signs: Floats  # (step,): 1 where `a` is significantly higher, -1 lower, 0 neither; NaN if untested
    leads: tuple[Lead, ...]

    @property
    def crosses(self) -> bool:
        return len({lead.lower for lead in self.leads}) > 1

    def to_dict(self) -> dict[str, Any]:
        return {
            "a": self.a,
            "b": self.b,
            "verdict": self.verdict,
            "pvalue_adjusted": self.pvalue_adjusted,
            "leads": [lead.to_dict() for lead in self.leads],
        }


@dataclass(frozen=True)
class Arrivals:
    """When one group's runs first reached the target."""

    name: str
    times: Floats  # (run,): inf for a run that never did
    ends: Floats  # (run,): the last step of each run

    @property
    def successes(self) -> int:
        return int(np.isfinite(self.times).sum())

    @property
    def success_rate(self) -> float:
        return self.successes / len(self.times)

    @property
    def expected_time(self) -> float:
        """Steps spent by all runs, successful or not, for each success."""
        return float(np.minimum(self.times, self.ends).sum()) / self.successes if self.successes else np.inf

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "n": len(self.times),
            "successes": self.successes,
            "success_rate": self.success_rate,
            "expected_running_time": self.expected_time,
            "running_times": self.times,
        }


@dataclass(frozen=True)
class Race:
    """A pair's running times, compared."""

    a: str
    b: str
    pvalue: float
    pvalue_adjusted: float
    verdict: Verdict
    lower: str | None  # the group whose running times are shorter


@dataclass(frozen=True)
class Target:
    groups: tuple[Arrivals, ...]
    pairs: tuple[Race, ...]

    def to_dict(self) -> dict[str, Any]:
        return {"groups": [group.to_dict() for group in self.groups], "pairs": [vars(p) for p in self.pairs]}


@dataclass(frozen=True)
class Problem:
    name: str
    steps: Floats
    curves: dict[str, Floats]  # (run, step) for each group that has runs here
    pairs: tuple[Pair, ...]
    draws: int  # of the permutation test
    target: Target | None

    @cached_property
    def quartiles(self) -> dict[str, Floats]:
        return {name: quartiles(runs) for name, runs in self.curves.items()}

    def to_dict(self) -> dict[str, Any]:
        groups = [
            {"name": name, "n": len(runs), "final_median": quartiles(runs[:, -1:])[1, 0]}
            for name, runs in self.curves.items()
        ]
        return {
            "name": self.name,
            "steps": {"count": len(self.steps), "from": whole(self.steps[0]), "to": whole(self.steps[-1])},
            "groups": groups,
            "pairs": [pair.to_dict() for pair in self.pairs],
            **({"target": self.target.to_dict()} if self.target else {}),
        }


@dataclass(frozen=True)
class Part:
    """One metric or dimension. Every problem has the same pairs, in the same order."""

    name: str
    groups: tuple[str, ...]
    problems: tuple[Problem, ...]
    metric: str
    step_label: str
    better: Better | None
    pairing: Pairing
    control: str | None
    target: float | None
    staggered: bool  # whether some steps lie between two records of a log kept at intervals

    @property
    def draws(self) -> int:
        return min(problem.draws for problem in self.problems)

    @property
    def tested_pairs(self) -> list[Pair]:
        return [pair for problem in self.problems for pair in problem.pairs if pair.verdict != "untestable"]

    def to_dict(self) -> dict[str, Any]:
        return {
            "metric": self.metric,
            "better": self.better,
            "pairing": self.pairing,
            "control": self.control,
            "target": self.target,
            "test": {"method": "max_rank_permutation", "draws": self.draws},
            "problems": [problem.to_dict() for problem in self.problems],
        }


@dataclass(frozen=True)
class Curves:
    parts: tuple[Part, ...]
    alpha: float
    notices: tuple[Notice, ...]
    sources: tuple[Path, ...]

    @property
    def problems(self) -> tuple[Problem, ...]:
        return only_part(self.parts).problems

    def to_dict(self) -> dict[str, Any]:
        return {"alpha": self.alpha, **parts_to_dict(self.parts)}


def quartiles(runs: Floats) -> Floats:
    """(3, step); NaN until all runs have a value."""
    ordered = np.sort(np.ascontiguousarray(runs.T))
    values = quantiles(ordered, np.full(len(ordered), len(runs)), np.array([0.25, 0.5, 0.75]))
    return np.where(np.isnan(ordered[:, -1]), np.nan, values.T)


def whole(step: float) -> int | float:
    return int(step) if float(step).is_integer() and abs(step) < 1e15 else float(step)
