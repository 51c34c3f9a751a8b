"""What a careful reviewer would ask. Each doubt is raised only where it applies."""

from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from nofluke.analysis.compare.request import Request
from nofluke.analysis.compare.results import Comparison, Pair
from nofluke.analysis.compare.robustness import Flip
from nofluke.analysis.experiments import NOISE_NEAR_ZERO
from nofluke.model.errors import Notice, doubt
from nofluke.stats.counting import smallest_pvalue
from nofluke.stats.registry import METHODS
from nofluke.wording import Message, message

FEW_RUNS = 8  # below this the error rates are not promised
_MIXED_SCALES = 20
_LAST_DIGITS = 1e-11
# The centre of an effect size's scale, and the distance from it that is customarily called negligible.
_NEGLIGIBLE = {"a12": (0.5, 0.06), "cliffs_delta": (0, 0.12), "rank_biserial": (0, 0.12)}
_NEGLIGIBLE |= dict.fromkeys(("cohens_d", "hedges_g"), (0, 0.2))
_NEGLIGIBLE |= dict.fromkeys(("cohens_dz", "hedges_gz", "rank_biserial_paired"), (0, 0.1))


def pair_name(pair: Pair | Flip) -> Message:
    return message("compare.pair", a=pair.a, b=pair.b)


def method_name(key: str) -> Message:
    return message(f"methods.name.{key}")


def _overruled(found: Comparison) -> list[Pair]:
    return [pair for pair in found.pairs if pair.pvalue_unconfirmed is not None]


def about_overruled(main: Comparison, problems: Sequence[Comparison], set_back: bool) -> Iterator[Notice]:
    """`set_back` says whether differences had to hold with the groups' records at like steps too."""
    pairs, names = (
        list(map(pair_name, _overruled(main))),
        [each.name for each in problems if _overruled(each)],
    )
    if set_back and (pairs or names):
        yield doubt("compare.doubt.unconfirmed_steps", places=[*pairs, *names])
        return
    if pairs:
        key = "unconfirmed_ranks" if METHODS[main.plan.pairs].ranks else "unconfirmed_means"
        yield doubt(f"compare.doubt.{key}", pairs=pairs, method=method_name(main.plan.pairs))
    if names:
        yield doubt("compare.doubt.unconfirmed_problems", problems=names)


def about_verdicts(found: Comparison, request: Request) -> Iterator[Notice]:
    samples, plan = found.samples, found.plan
    if samples.all_equal:
        return
    yield from _untestable(found, request)
    if found.cross_check:
        named = {(pair.a, pair.b) for pair in _overruled(found)}
        others = [pair for pair in found.cross_check.disagreements if (pair.a, pair.b) not in named]
        for verdict in ("differs", "not_shown"):
            if pairs := [pair_name(pair) for pair in others if pair.verdict == verdict]:
                method = method_name(found.cross_check.plan.pairs)
                yield doubt(f"compare.doubt.{verdict}.depends_on_test", pairs=pairs, method=method)
    centre, distance = _NEGLIGIBLE.get(plan.effect or "", (0, 0))
    slight = [p for p in found.pairs if p.verdict == "differs" and abs(p.effect - centre) < distance]
    if slight:
        yield doubt("compare.doubt.negligible", pairs=list(map(pair_name, slight)))
    fewest = int(samples.sizes.min())
    if (
        fewest < FEW_RUNS
        and not METHODS[plan.pairs].ranks
        and plan.reason not in ("folds", "reported")
        and not samples.across
    ):
        yield doubt("compare.doubt.few_runs", count=fewest, enough=FEW_RUNS)


def _untestable(found: Comparison, request: Request) -> Iterator[Notice]:
    samples, method = found.samples, METHODS[found.plan.pairs]
    undefined = [pair for pair in found.pairs if np.isnan(pair.pvalue_adjusted)]
    if undefined or np.isnan(found.test.pvalue):
        key = found.plan.pairs if undefined else found.test.method
        single = [name for name, size in zip(samples.names, samples.sizes, strict=True) if size < 2]
        if single:
            yield doubt("compare.doubt.single_value", names=single)
        elif not samples.finite:
            yield doubt("compare.doubt.undefined_by_failures", method=method_name(key))
        elif samples.constant:
            yield doubt("compare.doubt.constant_group", method=method_name(key), names=samples.constant)
        else:
            yield doubt("compare.doubt.undefined", method=method_name(key))
    if any(pair.verdict == "untestable" and not np.isnan(pair.pvalue_adjusted) for pair in found.pairs):
        family = 1 if found.plan.adjust == "none" else len(found.pairs)
        paired, alpha = method.layout != "independent", request.options.alpha
        needed = next(
            n
            for n in count(2)
            if family * smallest_pvalue(n, n, paired, request.options.alternative) <= alpha
        )
        key = "compare.doubt.too_few_problems" if samples.across else "compare.doubt.too_few_runs"
        yield doubt(key, count=int(samples.sizes.min()), needed=needed, alpha=alpha)


def about_scales(found: Comparison, request: Request) -> Iterator[Notice]:
    """Means, margins and ropes treat a difference on one problem as equal to the same on another."""
    if not METHODS[found.plan.pairs].ranks or request.options.margin or request.rope:
        sizes = np.fmax.reduce(np.abs(found.samples.values + found.samples.offset))
        sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
        if sizes.size and sizes.max() / _MIXED_SCALES > sizes.min():
            yield doubt("compare.doubt.mixed_scales", least=sizes.min(), most=sizes.max())


def about_methods(found: Comparison) -> Iterator[Notice]:
    """What a method that the user named does not promise."""
    plan, samples = found.plan, found.samples
    for key in (plan.pairs, plan.adjust):
        if key and not METHODS[key].family_wise and len(found.pairs) > 1:
            yield doubt("compare.doubt.not_family_wise", method=method_name(key))
    if samples.paired and METHODS[plan.pairs].layout == "independent":
        yield doubt("compare.doubt.pairing_ignored", method=method_name(plan.pairs))
    if plan.pairs == "williams":
        yield doubt(
            "compare.doubt.dose_order", names=[name for name in samples.names if name != samples.control]
        )
    if samples.pairing == "folds" and plan.pairs != "corrected_t":
        yield doubt("compare.doubt.folds_overlap", method=method_name(plan.pairs))


def about_round_off(comparisons: Sequence[Comparison]) -> Iterator[Notice]:
    noisy = [(found, pairs) for found in comparisons if (pairs := list(_won_by_noise(found)))]
    if noisy:
        places = [found.name for found, _ in noisy] if noisy[0][0].name else list(map(pair_name, noisy[0][1]))
        yield doubt("compare.doubt.round_off", places=places)


def _won_by_noise(found: Comparison) -> Iterator[Pair]:
    """The pairs that differ although all their values lie within round-off of each other."""
    samples = found.samples
    # The quartiles of nearly all real groups lie too far apart for that.
    if not any(group.iqr < NOISE_NEAR_ZERO + 2 * _LAST_DIGITS * abs(group.median) for group in found.groups):
        return
    lows, highs = (extreme.tolist() for extreme in samples.extremes)
    for pair, a, b in zip(found.pairs, *(side.tolist() for side in samples.pairs), strict=True):
        if pair.verdict == "differs":
            low, high = min(lows[a], lows[b]), max(highs[a], highs[b])
            near_zero = low <= 0 <= high and high - low < NOISE_NEAR_ZERO and not samples.offset
            if near_zero or high - low < _LAST_DIGITS * abs(low + samples.offset):
                yield pair


def about_suite(problems: Sequence[Comparison], flips: Sequence[Flip]) -> Iterator[Notice]:
    """Only claims are doubted here; the report's table also lists the verdicts that would become claims."""
    for change in ("problem", "rival", "summary", "test"):
        lost = [flip for flip in flips if flip.change == change and flip.differs]
        if lost:
            causes = list(dict.fromkeys(cause for flip in lost for cause in flip.causes))
            cause = {"test": method_name, "summary": lambda name: message(f"compare.summary.{name}")}.get(
                change
            )
            yield doubt(
                f"compare.doubt.turns_on_{change}",
                pairs=list(map(pair_name, lost)),
                causes=cause(causes[0]) if cause else causes,
            )
    if few := [each.name for each in problems if any(pair.verdict == "untestable" for pair in each.pairs)]:
        yield doubt("compare.doubt.untestable_problems", problems=few)
