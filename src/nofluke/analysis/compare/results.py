"""What a comparison found, on one problem or across problems."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from nofluke.analysis.compare.samples import Samples
from nofluke.analysis.verdicts import Verdict


class Group(NamedTuple):
    name: str
    n: int
    mean: float
    sd: float
    median: float
    iqr: float
    mean_rank: float  # 1 is best, or lowest where no direction is known
    failed: int
    letters: str = ""


class Test(NamedTuple):
    method: str
    statistic: float
    pvalue: float
    df: tuple[float, ...] = ()
    obtained: str | None = "distribution"
    details: Mapping[str, Any] = {}


class Pair(NamedTuple):
    """Signs are those of `a` minus `b`; `b` is the control, if there is one."""

    a: str
    b: str
    verdict: Verdict
    lower: str | None  # by the statistic that was tested
    pvalue: float
    pvalue_adjusted: float  # the value that decides
    statistic: float
    df: float
    obtained: str | None
    difference: float
    ci_low: float
    ci_high: float
    effect: float
    effect_low: float
    effect_high: float
    pvalue_unconfirmed: float | None  # the adjusted p that a guard overruled
    pvalue_equivalence: float | None
    equivalent: bool | None

    def other(self, name: str | None) -> str:
        return self.b if name == self.a else self.a

    def winner(self, better: str | None) -> str | None:
        """The better of a pair that differs; the lower where no direction is known."""
        if self.verdict != "differs":
            return None
        return self.other(self.lower) if better == "high" else self.lower


class Check(NamedTuple):
    """A test of an assumption, on one group or (with no name) on all."""

    method: str
    group: str | None
    statistic: float
    pvalue: float
    passed: bool


class Effect(NamedTuple):
    method: str
    estimate: float
    ci_low: float
    ci_high: float


class Belief(NamedTuple):
    """Posterior probabilities that `a` is below `b` by more than the rope, within it, or above."""

    a: str
    b: str
    method: str
    less: float
    within: float
    greater: float


@dataclass(frozen=True)
class Plan:
    """Which methods decide, and why."""

    test: str | None  # the overall test; without one, the strongest pair stands for it
    pairs: str
    adjust: str | None  # None where the method for pairs has its own correction
    reason: str
    guard: str | None = None  # a second test that must confirm each difference
    effect: str | None = None
    difference: str | None = None  # "mean" or "shift"


@dataclass(frozen=True)
class CrossCheck:
    """The other branch's answer: ranks beside means, or means beside ranks."""

    plan: Plan
    test: Test
    disagreements: tuple[Pair, ...]  # its pairs, where their verdicts are not the headline's


@dataclass(frozen=True)
class Comparison:
    samples: Samples
    plan: Plan
    groups: tuple[Group, ...]  # best first
    test: Test
    pairs: tuple[Pair, ...]
    checks: tuple[Check, ...] = ()
    effect: Effect | None = None
    cross_check: CrossCheck | None = None
    beliefs: tuple[Belief, ...] = ()
    critical_difference: float | None = None  # of mean ranks, where the method for pairs has one
    named_check: Test | None = None  # where `--test` names a check of assumptions

    @property
    def name(self) -> str:
        return self.samples.problem

    def to_dict(self) -> dict[str, Any]:
        plan, other = self.plan, self.cross_check
        return {
            "groups": _rows(self.groups),
            "test": {**(self.named_check or self.test)._asdict(), "reason": plan.reason},
            "posthoc": {
                "method": plan.pairs,
                "adjust": plan.adjust,
                "guard": plan.guard,
                "effect": plan.effect,
                "difference": plan.difference,
                "critical_difference": self.critical_difference,
            },
            "pairs": _rows(self.pairs),
            "checks": _rows(self.checks),
            "effect": self.effect and self.effect._asdict(),
            "cross_check": other
            and {
                "test": other.test._asdict(),
                "posthoc": other.plan.pairs,
                "disagreements": _rows(other.disagreements),
            },
            "bayesian": _rows(self.beliefs),
        }


def _rows(rows: tuple[Any, ...]) -> list[dict[str, Any]]:
    return [row._asdict() for row in rows]
