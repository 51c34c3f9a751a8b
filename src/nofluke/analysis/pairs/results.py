"""What a paired comparison found."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from nofluke.analysis.verdicts import Verdict, verdict
from nofluke.model.errors import Notice
from nofluke.model.ratings import Form
from nofluke.stats.preference.classical import Term
from nofluke.stats.preference.inference import Inference
from nofluke.stats.results import Floats, TestResult
from nofluke.wording import Message, message

# What the claim about people rests on: each subject's own scale; one scale with errors clustered
# by subject, where subjects judged a few pairs each; a new judge for every judgement; or that, with
# a variance for each cell.
Basis = Literal["subjects", "clusters", "judges", "cells"]
_METHODS = {
    "subjects": "greenhouse_geisser",
    "clusters": "jackknife",
    "judges": "classical",
    "cells": "unpooled",
}


@dataclass(frozen=True)
class Pair:
    a: str
    b: str
    difference: float  # a's scale value less b's
    ci_low: float  # simultaneous for all pairs
    ci_high: float
    statistic: float
    pvalue: float
    pvalue_adjusted: float
    verdict: Verdict
    lower: str | None  # the less preferred


@dataclass(frozen=True)
class Subject:
    name: str
    judgements: int
    scale: dict[str, float]  # empty where the subject's judgements do not give one
    circular_triads: int
    decided_triads: int  # those with a preference on all three sides
    zeta: float


@dataclass(frozen=True)
class Panel:
    """The classical analysis. In Ura's and Nakaya's forms, it speaks only of the subjects who took part."""

    terms: dict[str, Term]
    yardsticks: dict[float, float]
    pairs: list[Pair]
    combination: Floats  # (object, object), in the order of the scale


@dataclass(frozen=True)
class Preferences:
    """`test`, `pairs`, `yardsticks` and `order` make the claim about people."""

    form: Form
    basis: Basis
    scale: dict[str, float]  # in the data's order; the values sum to zero
    test: TestResult
    pairs: list[Pair]
    yardsticks: dict[float, float]  # by significance level
    order: TestResult | None
    raised_variances: int  # pairs whose own variance was too small to trust
    overruled: tuple[str, ...]  # "test" and "pairs", if sign flips did not confirm them and give their p
    panel: Panel | None
    subjects: list[Subject]  # empty where every judgement has a new judge
    judges: int  # the people behind the scale
    judgements: int
    balanced: bool
    grades: int | None
    positive: str
    alpha: float
    notices: tuple[Notice, ...]
    sources: tuple[Path, ...]

    @property
    def by_yardstick(self) -> bool:
        """Whether the classical yardstick decides the claim about people."""
        return self.basis == "judges" and "pairs" not in self.overruled

    @property
    def overruled_claims(self) -> list[Message]:
        return [message(f"pairs.claim.{claim}") for claim in self.overruled]

    @property
    def ranking(self) -> list[str]:
        """The objects, most preferred first."""
        return sorted(self.scale, key=lambda name: -round(self.scale[name], 12))

    def to_dict(self) -> dict[str, Any]:
        method = "sign_flip" if "test" in self.overruled else _METHODS[self.basis]
        return {
            "form": self.form,
            "scale": self.scale,
            "test": {"method": method, **_test(self.test), **self.test.extras},
            "pairs": [vars(pair) for pair in self.pairs],
            "overruled": self.overruled,
            "raised_variances": self.raised_variances,
            "yardstick": self.yardsticks[self.alpha],
            "yardsticks": self.yardsticks,
            "order": self.order and {"estimate": self.order.estimate, **_test(self.order)},
            "panel": self.panel and self._panel(self.panel),
            "subjects": [vars(subject) for subject in self.subjects],
            "judges": self.judges,
            "judgements": self.judgements,
            "grades": self.grades,
            "positive": self.positive,
            "alpha": self.alpha,
        }

    def _panel(self, panel: Panel) -> dict[str, Any]:
        return {
            "terms": {name: vars(term) for name, term in panel.terms.items()},
            "yardstick": panel.yardsticks[self.alpha],
            "yardsticks": panel.yardsticks,
            "pairs": [vars(pair) for pair in panel.pairs],
            "combination": panel.combination,
        }


def named_pairs(inference: Inference, names: tuple[str, ...], alpha: float) -> list[Pair]:
    tests = inference.pairs
    pairs = []
    for index, (a, b) in enumerate(zip(tests.a, tests.b, strict=True)):
        difference, adjusted = float(tests.estimate[index]), float(tests.pvalue_adjusted[index])
        pair = Pair(
            a=names[a],
            b=names[b],
            difference=difference,
            ci_low=float(tests.ci_low[index]),
            ci_high=float(tests.ci_high[index]),
            statistic=float(tests.statistic[index]),
            pvalue=float(tests.pvalue[index]),
            pvalue_adjusted=adjusted,
            verdict=verdict(adjusted, alpha),
            lower=names[a if difference < 0 else b] if round(difference, 12) else None,
        )
        pairs.append(pair)
    return pairs


def _test(test: TestResult) -> dict[str, Any]:
    return {"statistic": test.statistic, "df": test.df, "pvalue": test.pvalue}
