"""Verdicts on pairs."""

from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from nofluke.analysis.compare.batches import filled
from nofluke.analysis.compare.request import Request, refusals_of
from nofluke.analysis.compare.results import Pair, Plan
from nofluke.analysis.compare.samples import Samples
from nofluke.model.errors import InputError
from nofluke.stats import guarded
from nofluke.stats.adjustments import adjust
from nofluke.stats.counting import smallest_pvalue
from nofluke.stats.numerics import sides
from nofluke.stats.rank_sum import brunner_munzel
from nofluke.stats.registry import METHODS
from nofluke.stats.results import Array
from nofluke.stats.samples import Moments

# Each guard, and the multiple of alpha at which it confirms a difference. The guards of t tests are
# lenient: just enough to keep 95% of the t test's power on normal data.
GUARDS = {
    "brunner_munzel": (brunner_munzel, 1.5),
    "skew_guard": (guarded.skew_guard, 2.0),
    "spread_guard": (guarded.spread_guard, 1.0),
    "sign_guard": (guarded.sign_guard, 1.0),
}
_VERDICTS = np.array(["differs", "not_shown", "untestable"], dtype=object)


class Tested(NamedTuple):
    """The last axis of each field runs over the pairs of `Samples.pairs`."""

    statistic: Array
    df: Array
    pvalue: Array
    direction: Array
    obtained: Array
    estimate: Array
    ci_low: Array
    ci_high: Array
    pvalue_adjusted: Array
    unconfirmed: Array | None  # the adjusted p where a guard overruled it, else NaN
    critical_difference: Array | None  # for each problem


def tested_pairs(samples: Samples, plan: Plan, request: Request) -> Tested:
    side = request.options.alternative
    if side != "two-sided" and "alternative" not in METHODS[plan.pairs].options:
        raise InputError("compare.error.two_sided_only", method=plan.pairs)
    if METHODS[plan.pairs].kind == "posthoc":
        tested = _all_at_once(samples, plan, request)
    else:
        key = two_sample_key(plan.pairs)
        columns = samples.for_each_pair(
            lambda x, y: _columns(request.run(key, x, y, alternative=side)), like=METHODS[key].function
        )
        if samples.reported is not None:
            columns[2] = _or_separated(columns[2], columns[3], samples, request, side)
        tested = Tested._make([*columns, adjusted(columns[2], plan.adjust), None, None])
    if plan.guard and (tested.pvalue_adjusted <= request.options.alpha).any():
        return _confirmed(tested, samples, plan, request)
    return tested


def two_sample_key(key: str) -> str:
    """McNemar's test takes counts; on the runs themselves it is the sign test."""
    return "sign_test" if key == "mcnemar_exact" else key


def _or_separated(pvalue: Array, direction: Array, samples: Samples, request: Request, side: str) -> Array:
    """Two unlike summaries with an SD of 0 have no t, but their runs and so their rank-sum test are known."""
    runs, toward = samples.sizes[0], side == "two-sided" or direction == (1 if side == "greater" else -1)
    return np.where(
        np.isnan(pvalue),
        np.where(toward, smallest_pvalue(runs, runs, False, request.options.alternative), 1),
        pvalue,
    )


def _columns(found: Any) -> tuple[Any, ...]:
    df = next(iter(found.df), None) if isinstance(found.df, tuple) else found.df
    limits = found.estimate, found.ci_low, found.ci_high
    return found.statistic, df, found.pvalue, found.direction, found.obtained, *limits


def _all_at_once(samples: Samples, plan: Plan, request: Request) -> Tested:
    method, (a, b) = METHODS[plan.pairs], samples.pairs
    control = None if method.control == "no" else samples.control_index
    found = request.run(
        method.key,
        samples.for_method(method),
        control=control,
        alternative=request.options.alternative,
        adjust=plan.adjust,
    )
    columns = [filled(column, found.pvalue.shape) for column in (*_columns(found), found.pvalue_adjusted)]
    critical = found.extras.get("critical_difference")
    if len(found.a) == len(a) and (found.a == a).all():
        return Tested._make([*columns, None, None if critical is None else np.ravel(critical)])
    # The method knows only all pairs: take the control's, and turn those that name it first.
    kept = (found.a == b[0]) | (found.b == b[0])
    turn = np.where(found.a[kept] == b[0], -1, 1)
    tested = Tested._make([*(column[..., kept] for column in columns), None, None])
    return tested._replace(
        statistic=tested.statistic * turn,
        direction=tested.direction * turn,
        estimate=tested.estimate * turn,
    )


def adjusted(pvalues: Array, method: str | None) -> Array:
    if pvalues.shape[-1] == 1:
        return pvalues
    method = method or "holm"
    with refusals_of(method):
        return adjust(pvalues, method)


def _confirmed(tested: Tested, samples: Samples, plan: Plan, request: Request) -> Tested:
    """Where the guard does not confirm a difference, its p-value decides."""
    guard, leniency = GUARDS[plan.guard or ""]
    pvalue, direction = samples.for_each_pair(
        lambda x, y: attrgetter("pvalue", "direction")(guard(x, y)), guard
    )
    inapplicable = np.isnan(pvalue)
    pvalue = np.where(direction == tested.direction, pvalue * sides(request.options.alternative) / 2, 1)
    second = adjusted(np.where(inapplicable, tested.pvalue, pvalue), plan.adjust)
    alpha = request.options.alpha
    return _overruled(tested, second, (second > leniency * alpha) & ~inapplicable, alpha)


def held_in_both(tested: Tested, other: Tested, alpha: float) -> Tested:
    """Where another version of the data does not show a difference the same way, its p-value decides."""
    second = np.where(other.direction == tested.direction, np.fmin(other.pvalue_adjusted, 1), 1)
    return _overruled(tested, second, second > alpha, alpha)


def _overruled(tested: Tested, second: Array, fails: Array, alpha: float) -> Tested:
    first = tested.pvalue_adjusted
    overruled = (first <= alpha) & fails
    return tested._replace(
        pvalue_adjusted=np.where(overruled, second, first),
        unconfirmed=np.where(overruled, first, np.nan if tested.unconfirmed is None else tested.unconfirmed),
    )


def _out_of_reach(samples: Samples, plan: Plan, tested: Tested, request: Request) -> Array:
    """The pairs whose runs are too few for any outcome to be significant."""
    method, (a, b) = METHODS[plan.pairs], samples.pairs
    exact = tested.obtained == "exact"
    if not (method.ranks and exact.any()) or samples.sizes.min() > 40:
        return np.zeros(len(a), dtype=bool)
    least = smallest_pvalue(
        samples.sizes[a], samples.sizes[b], method.layout != "independent", request.options.alternative
    )
    too_few = exact & (adjusted(least, plan.adjust) > request.options.alpha * (1 + 1e-9))
    return too_few & ~samples.all_equal[..., None] if too_few.any() else too_few


def judged(
    samples: Samples, plan: Plan, tested: Tested, request: Request, sizes: bool = True
) -> list[tuple[Pair, ...]]:
    """For each problem, the pairs with their verdicts and, if `sizes`, how large each difference is."""
    differs = (tested.pvalue_adjusted <= request.options.alpha) & (tested.direction != 0)
    untestable = np.isnan(tested.pvalue_adjusted)
    if not differs.all():
        untestable |= _out_of_reach(samples, plan, tested, request)
    verdicts = _VERDICTS[np.where(differs, 0, 1 + untestable)]
    names, (a, b) = np.array([*samples.names, None], dtype=object), samples.pairs
    lower = np.where(tested.direction < 0, a, np.where(tested.direction > 0, b, -1))
    unknown = [np.full(differs.shape, np.nan)] * 3
    difference = [tested.estimate, tested.ci_low, tested.ci_high] if plan.difference == "mean" else unknown
    if sizes and plan.difference == "shift":
        paired = METHODS[plan.pairs].layout != "independent"
        difference = _estimates(samples, "hodges_lehmann_paired" if paired else "hodges_lehmann", request)
    effect = _estimates(samples, plan.effect, request) if sizes and plan.effect else unknown
    margin = _or_none(_equivalence(samples, plan, request) if sizes else None, differs.size)
    figures = tested.pvalue, tested.pvalue_adjusted, tested.statistic, tested.df, tested.obtained
    rows = zip(
        *(names[side].tolist() * (differs.size // len(a)) for side in (a, b)),
        *(column.ravel().tolist() for column in (verdicts, names[lower], *figures, *difference, *effect)),
        _or_none(tested.unconfirmed, differs.size),
        margin,
        [None if p is None else p <= request.options.alpha for p in margin],
        strict=True,
    )
    pairs = tuple(map(Pair._make, rows))
    return [pairs[start : start + len(a)] for start in range(0, len(pairs), len(a))]


def _or_none(values: Array | None, count: int) -> list[float | None]:
    return [None] * count if values is None else [None if v != v else v for v in values.ravel().tolist()]


def _estimates(samples: Samples, key: str, request: Request) -> list[Array]:
    limits = attrgetter("estimate", "ci_low", "ci_high")
    return samples.for_each_pair(lambda x, y: limits(request.run(key, x, y)), like=METHODS[key].function)


def _equivalence(samples: Samples, plan: Plan, request: Request) -> Array | None:
    """Two one-sided tests that a pair lies less than the margin apart, adjusted over the pairs.

    A shift breaks every tie in favour of equivalence, so ranks alone never decide: the means must agree.
    """
    margin, method = request.options.margin, METHODS[plan.pairs]
    if margin is None:
        return None
    paired = method.layout != "independent"
    of_means, of_ranks = ("paired_t", "wilcoxon_signed_rank") if paired else ("welch_t", "mann_whitney")
    keys = [of_means, of_ranks] if method.ranks else [method.key if method.kind == "two_sample" else of_means]
    shifts = ((margin, "greater"), (-margin, "less"))

    def of_runs(x: Array, y: Array) -> tuple[Array]:
        pvalues = [
            request.run(key, x + by, y, alternative=side).pvalue for key in keys for by, side in shifts
        ]
        return (np.where(np.isfinite(x).all(-1) & np.isfinite(y).all(-1), np.fmax.reduce(pvalues), np.nan),)

    def of_reported(x: Moments, y: Moments) -> tuple[Array]:
        pvalues = []
        for by, side in shifts:
            found = request.run(keys[0], x._replace(mean=x.mean + by), y, alternative=side)
            pvalues.append(_or_separated(found.pvalue, found.direction, samples, request, side))
        return (np.maximum(*pvalues),)

    return adjusted(samples.for_each_pair(of_reported if samples.reported else of_runs)[0], "holm")
