"""Comparisons from start to finish."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from nofluke import stats
from nofluke.analysis.compare import select
from nofluke.analysis.compare.describe import describe, lettered
from nofluke.analysis.compare.overall import named_check, overall_effect, overall_tests
from nofluke.analysis.compare.pairwise import held_in_both, judged, tested_pairs
from nofluke.analysis.compare.prepare import Versions
from nofluke.analysis.compare.request import Request
from nofluke.analysis.compare.results import Belief, Comparison, CrossCheck, Group, Pair, Plan
from nofluke.analysis.compare.samples import Samples
from nofluke.model.errors import InputError
from nofluke.stats.registry import METHODS


def compare_samples(versions: Sequence[Versions[Samples]], request: Request) -> list[Comparison]:
    """Problems with the same groups and gaps, which are tested together."""
    problems, measured, alternatives = zip(*versions, strict=True)
    plans, checks = zip(*(select.choose(samples, request) for samples in problems), strict=True)
    plan, stack = plans[0], Samples.stack(problems)
    tested = tested_pairs(stack, plan, request)
    for others in zip(*alternatives, strict=True):
        tested = held_in_both(
            tested, tested_pairs(Samples.stack(others), plan, request), request.options.alpha
        )
    pairs = judged(stack, plan, tested, request)
    groups = describe(stack, by_ranks=METHODS[plan.pairs].ranks or stack.across)
    if measured[0] is not problems[0]:
        groups = list(map(_in_order, describe(Samples.stack(measured), by_ranks=True), groups))
    tests = overall_tests(stack, plan, pairs, request)
    return [
        Comparison(
            samples,
            plan,
            tuple(groups[index] if samples.control else lettered(groups[index], pairs[index])),
            tests[index],
            pairs[index],
            tuple(checks[index]),
            overall_effect(samples, plan, request),
            _cross_check(samples, plan, pairs[index], request),
            _beliefs(samples, request),
            None if tested.critical_difference is None else float(tested.critical_difference[index]),
            named_check(checks[index], samples, request),
        )
        for index, samples in enumerate(problems)
    ]


def _in_order(groups: list[Group], like: list[Group]) -> list[Group]:
    named = {group.name: group for group in groups}
    return [named[group.name] for group in like]


def _cross_check(samples: Samples, plan: Plan, pairs: Sequence[Pair], request: Request) -> CrossCheck | None:
    if samples.across or samples.problem or samples.pairing == "folds" or samples.reported is not None:
        return None
    request = Request(replace(request.options, exact=None) if request.options.exact else request.options)
    if not METHODS[plan.pairs].ranks:
        other = select.by_ranks(samples, "cross_check")
    elif samples.finite and not samples.constant and samples.sizes.min() > 1:
        other = select.by_means(samples, request, "cross_check")
    else:
        return None
    other = replace(
        other,
        test=other.test if len(samples.names) > 2 else None,
        adjust="holm" if METHODS[other.pairs].kind == "two_sample" else None,
        guard=None,
    )
    theirs = judged(samples, other, tested_pairs(samples, other, request), request, sizes=False)
    disagreements = tuple(
        their
        for our, their in zip(pairs, theirs[0], strict=True)
        if "untestable" not in (our.verdict, their.verdict) and our.winner(None) != their.winner(None)
    )
    return CrossCheck(other, overall_tests(samples, other, theirs, request)[0], disagreements)


def _beliefs(samples: Samples, request: Request) -> tuple[Belief, ...]:
    """Across problems the signed-rank test; on one problem's pairs or folds, the correlated t."""
    rope, options = request.rope, request.options
    if rope is None or (samples.problem and not samples.paired):
        return ()
    if not samples.paired:
        raise InputError("compare.error.needs_pairs", method="--rope")
    signed_rank = samples.across or (request.bayesian == "bayesian_signed_rank" and not samples.problem)

    def posterior(x: Any, y: Any) -> tuple[Any, ...]:
        if signed_rank:
            found = stats.bayesian_signed_rank(x, y, rope=rope, rng=options.seed)
        else:
            held_out = 1 / (options.folds or max(x.shape[-1], 2)) if samples.pairing == "folds" else 0.0
            found = stats.bayesian_correlated_t(x, y, rope=rope, test_fraction=held_out)
        return found.less, found.within, found.greater

    method = "bayesian_signed_rank" if signed_rank else "bayesian_correlated_t"
    columns = (column.tolist() for column in samples.for_each_pair(posterior))
    return tuple(
        Belief(samples.names[a], samples.names[b], method, *chances)
        for a, b, *chances in zip(*samples.pairs, *columns, strict=True)
    )
