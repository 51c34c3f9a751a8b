"""The test of all groups together, and its effect size."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nofluke.analysis.compare.request import Request
from nofluke.analysis.compare.results import Check, Effect, Pair, Plan, Test
from nofluke.analysis.compare.samples import Samples
from nofluke.analysis.compare.select import OVERALL_EFFECTS, variant
from nofluke.stats.rank_anova import iman_davenport
from nofluke.stats.registry import METHODS
from nofluke.stats.results import TestResult


def overall_tests(
    samples: Samples, plan: Plan, pairs: Sequence[Sequence[Pair]], request: Request
) -> list[Test]:
    """For each problem in the stack."""
    if plan.test is None:
        return [_strongest(plan, each) for each in pairs]
    method = METHODS[plan.test]
    if method.layout == "paired" and not samples.complete:
        samples = samples.keeping_units(samples.whole_units)
        if samples.values.shape[-1] < 2:
            return [Test(method.key, np.nan, np.nan)] * len(pairs)
    side = {"alternative": request.options.alternative} if "alternative" in method.options else {}
    found = request.run(method.key, samples.for_method(method), **side)
    found = replace(
        found, extras={name: value for name, value in found.extras.items() if name != "mean_ranks"}
    )
    if method.key in ("friedman", "iman_davenport"):
        found = _with_both_forms(
            found, samples, prefer_f=plan.reason != "named" and request.options.exact is None
        )
    if method.key == "anova_repeated" and plan.reason != "named":
        df = tuple(found.extras["gg_epsilon"] * each for each in found.df)
        found = replace(found, pvalue=found.extras["gg_p"], df=df, obtained="greenhouse_geisser")
    fields = found.statistic, found.pvalue, tuple(1.0 * df for df in found.df), found.obtained, found.extras
    return [Test(method.key, *_at(fields, index)) for index in range(len(pairs))]


def _at(found: Any, index: int) -> Any:
    """One problem's share of a result, in plain numbers."""
    if isinstance(found, np.ndarray | np.generic):
        return np.asarray(found).item(index if found.size > 1 else 0)
    if isinstance(found, dict):
        return {name: _at(value, index) for name, value in found.items()}
    return tuple([_at(value, index) for value in found]) if isinstance(found, tuple) else found


def _strongest(plan: Plan, pairs: Sequence[Pair]) -> Test:
    pair = min(pairs, key=lambda each: (np.isnan(each.pvalue_adjusted), each.pvalue_adjusted))
    df = () if np.isnan(pair.df) else (pair.df,)
    if len(pairs) == 1:
        return Test(plan.pairs, pair.statistic, pair.pvalue, df, pair.obtained)
    return Test(
        plan.pairs, pair.statistic, pair.pvalue_adjusted, df, pair.obtained, {"pair": [pair.a, pair.b]}
    )


def _with_both_forms(found: TestResult, samples: Samples, prefer_f: bool) -> TestResult:
    """Papers print Friedman's chi-squared and Iman and Davenport's F, often without the tie correction."""
    f = iman_davenport(samples.block_ranks)
    extras = {"chi2": f.extras["chi2"], "f": f.statistic, "f_df": f.df, "f_pvalue": f.pvalue}
    if samples.across:
        plain = iman_davenport(samples.block_ranks, tie_correction=False)
        extras |= {"chi2_no_tie_correction": plain.extras["chi2"], "f_no_tie_correction": plain.statistic}
    by_f = prefer_f & np.asarray(found.obtained != "exact")
    obtained = np.where(by_f, np.where(f.obtained == "exact", "exact", "iman_davenport"), found.obtained)
    return replace(found, pvalue=np.where(by_f, f.pvalue, found.pvalue), obtained=obtained, extras=extras)


def named_check(checks: Sequence[Check], samples: Samples, request: Request) -> Test | None:
    """Where `--test` names a check of assumptions, its smallest p-value is the test reported."""
    method = variant(request.test, samples)
    asked = [each for each in checks if method and each.method == method.key]
    if not asked:
        return None
    worst = min(asked, key=lambda each: (np.isnan(each.pvalue), each.pvalue))
    return Test(worst.method, worst.statistic, worst.pvalue, details={"group": worst.group})


def overall_effect(samples: Samples, plan: Plan, request: Request) -> Effect | None:
    named = variant(request.effect, samples)
    if named and named.key in OVERALL_EFFECTS:
        key = named.key
    elif plan.test is None or samples.problem:
        return None
    elif METHODS[plan.test].layout == "independent":
        key = "rank_epsilon_squared" if METHODS[plan.test].ranks else "omega_squared"
    else:
        key = "kendalls_w" if METHODS[plan.test].ranks else "partial_eta_squared"
    if samples.paired and not samples.complete:
        return None
    found = request.run(key, samples.for_method(METHODS[key]))
    return Effect(key, float(found.estimate), float(found.ci_low), float(found.ci_high))
