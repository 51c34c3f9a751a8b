"""Does each verdict across problems survive another reasonable choice?"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from typing import Literal, NamedTuple

import numpy as np

from nofluke.analysis.compare.pairwise import adjusted, tested_pairs, two_sample_key
from nofluke.analysis.compare.request import Request
from nofluke.analysis.compare.results import Comparison, Plan
from nofluke.analysis.compare.samples import Samples
from nofluke.stats.method import summary_taken
from nofluke.stats.paired_ranks import SignedRanks, without_each_pair
from nofluke.stats.registry import METHODS
from nofluke.stats.results import Array

Change = Literal["problem", "rival", "summary", "test"]
_WORK = 4e6  # values ranked in leaving problems out; past it, only the closest calls are tested again


class Flip(NamedTuple):
    """Leaving out any one of `causes`, or switching to it, changes the verdict on a pair."""

    a: str
    b: str
    differs: bool  # before the change
    change: Change
    causes: tuple[str, ...]


def flips(main: Comparison, request: Request, other_summary: tuple[str, Samples] | None) -> list[Flip]:
    samples, plan = main.samples, main.plan
    differs = np.array([pair.verdict == "differs" for pair in main.pairs])
    standing = np.array([pair.pvalue_unconfirmed is None for pair in main.pairs])
    trials: list[tuple[Change, tuple[str, ...], Array]] = []
    if samples.complete and samples.values.shape[1] > 2:
        left_out, pvalues = _without_each_problem(main, request)
        trials.append(("problem", tuple(samples.units[index] for index in left_out), pvalues))
    if len(samples.names) > 2:
        trials.append(("rival", samples.names, np.array(list(_without_each_rival(main, request)))))
    if other_summary:
        trials.append(("summary", other_summary[:1], _repeated(main, other_summary[1], plan, request)))
    other = "sign_test" if plan.pairs == "wilcoxon_signed_rank" else "wilcoxon_signed_rank"
    other_plan = Plan(None, other, plan.adjust or "holm", "cross_check")
    trials.append(("test", (other,), _repeated(main, samples, other_plan, request)))
    found = []
    for change, causes, pvalues in trials:
        flipped = ((pvalues <= request.options.alpha) != differs) & ~np.isnan(pvalues) & standing
        for index in np.flatnonzero(flipped.any(axis=0)).tolist():
            pair, these = main.pairs[index], tuple(compress(causes, flipped[:, index].tolist()))
            found.append(Flip(pair.a, pair.b, pair.verdict == "differs", change, these))
    return found


def _repeated(main: Comparison, samples: Samples, plan: Plan, request: Request) -> Array:
    """One row of adjusted p-values. A significant difference the other way counts as none."""
    request = Request(replace(request.options, zeros="drop"))
    tested = tested_pairs(samples, plan, request)
    claimed = [(pair.verdict == "differs") * (-1 if pair.lower == pair.a else 1) for pair in main.pairs]
    turned = (tested.direction != claimed) & np.not_equal(claimed, 0)
    return np.where(turned, 1.0, tested.pvalue_adjusted)[None]


def _without_each_problem(main: Comparison, request: Request) -> tuple[Array, Array]:
    """The problems left out, and the adjusted p-values (problem, pair) without each."""
    samples, plan, options = main.samples, main.plan, request.options
    method, count = METHODS[two_sample_key(plan.pairs)], samples.values.shape[1]
    problems, nothing = np.arange(count), (np.arange(0), np.empty((0, len(main.pairs))))

    def without_each(rows: Array) -> Array:
        return rows[..., problems[:-1] + (problems[:-1] >= problems[:, None])]

    if method.kind == "posthoc":
        if len(samples.names) * count**2 > _WORK:
            return nothing
        tables = replace(samples, values=without_each(samples.values).swapaxes(0, 1))
        return problems, tested_pairs(tables, plan, request).pvalue_adjusted
    own, near = _close_calls(main, options.alpha)
    near = near[: int(_WORK / count**2)]
    if not near.size:
        return nothing
    x, y = (samples.values[side[near]] for side in samples.pairs)
    by_ranks = summary_taken(method.function) is SignedRanks
    fewer = [without_each_pair(x, y)] if by_ranks else [without_each(x), without_each(y)]
    changed = request.run(method.key, *fewer, alternative=options.alternative).pvalue.T
    if count * len(own) > _WORK / 8:
        influence = np.abs(changed / np.maximum(own[near], 1e-300) - 1).max(1)
        problems = np.sort(np.argsort(-influence, kind="stable")[: max(int(_WORK / 8 / len(own)), 2)])
    pvalues = np.tile(own, (len(problems), 1))
    pvalues[:, near] = changed[problems]
    return problems, adjusted(pvalues, plan.adjust)


def _close_calls(main: Comparison, alpha: float) -> tuple[Array, Array]:
    """Each pair's own p-value, and the pairs that one problem might turn, closest first.

    One of n problems moves z by at most about 3.5 / sqrt(n), so pairs far from the level keep their p.
    """
    own, deciding = np.array([(pair.pvalue, pair.pvalue_adjusted) for pair in main.pairs]).T
    signs, distance = main.samples.signed_ranks, np.abs(np.log(np.maximum(deciding, 1e-300) / alpha))
    (near,) = ((distance * np.sqrt(signs.wins + signs.losses) < 12) & (own < 10 * alpha)).nonzero()
    return own, near[np.argsort(distance[near], kind="stable")]


def _without_each_rival(main: Comparison, request: Request) -> Iterator[Array]:
    """For each group left out, the adjusted p-values of the other pairs; NaN for its own."""
    samples, plan = main.samples, main.plan
    a, b = samples.pairs
    own = np.array([pair.pvalue for pair in main.pairs])
    for index in range(len(samples.names)):
        pvalues, kept = np.full(len(a), np.nan), (a != index) & (b != index)
        if kept.any() and METHODS[plan.pairs].kind == "posthoc":
            fewer = samples.keeping(np.arange(len(samples.names)) != index)
            pvalues[kept] = tested_pairs(fewer, plan, request).pvalue_adjusted
        elif kept.any():
            pvalues[kept] = adjusted(own[kept], plan.adjust)
        yield pvalues
