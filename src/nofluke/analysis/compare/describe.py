"""Descriptive figures for each group, best first."""

from collections.abc import Sequence

import numpy as np

from nofluke.analysis.compare.results import Group, Pair
from nofluke.analysis.compare.samples import Samples
from nofluke.analysis.verdicts import differing
from nofluke.stats.letters import compact_letters
from nofluke.stats.numerics import mean_sd, quantiles, quiet
from nofluke.stats.ranks import midranks
from nofluke.stats.results import Array


def describe(samples: Samples, by_ranks: bool) -> list[list[Group]]:
    """The groups of each problem in the stack, without their letters."""
    mean, sd, median, iqr = _centres_and_spreads(samples)
    ranks, count = _mean_ranks(samples), len(samples.names)
    standing = ranks if by_ranks else -mean if samples.better == "high" else mean
    by_name = np.argsort(sorted(range(count), key=samples.names.__getitem__))
    orders = np.lexsort((np.broadcast_to(by_name, ranks.shape), ranks, standing)).reshape(-1, count)
    failed = np.zeros(ranks.shape, int) if samples.finite else np.isinf(samples.values).sum(-1)
    figures = np.array([mean + samples.offset, sd, median + samples.offset, iqr, ranks]).reshape(5, -1, count)
    sizes, rows = samples.sizes.tolist(), figures.transpose(1, 2, 0).tolist()
    return [
        [Group(samples.names[index], sizes[index], *row[index], failures[index]) for index in order]  # type: ignore[call-arg]
        for order, row, failures in zip(
            orders.tolist(), rows, failed.reshape(-1, count).tolist(), strict=True
        )
    ]


def lettered(groups: Sequence[Group], pairs: Sequence[Pair]) -> list[Group]:
    letters = compact_letters(differing([group.name for group in groups], pairs))
    return [Group._make((*group[:-1], each)) for group, each in zip(groups, letters, strict=True)]


@quiet
def _centres_and_spreads(samples: Samples) -> tuple[Array, Array, Array, Array]:
    mean, sd = samples.moments[:2]
    if samples.reported is not None:
        return mean, sd, np.nan * mean, np.nan * mean
    if not np.isfinite(mean).all():  # moments leave the mean of failed runs undefined
        mean = np.stack([mean_sd(group)[0] for group in samples.groups], -1)
    ordered = np.sort(samples.values) if samples.paired else samples.values
    sizes = np.broadcast_to(samples.sizes, mean.shape)
    low, median, high = np.moveaxis(quantiles(ordered, sizes, np.array([0.25, 0.5, 0.75])), -1, 0)
    return mean, sd, median, np.where(high == low, 0, high - low)


def _mean_ranks(samples: Samples) -> Array:
    """Within units where groups are paired, else among all runs; 1 for the best."""
    if not samples.paired:
        ascending = samples.pooled_ranks.means if len(samples.names) > 1 else (samples.present.sum(1) + 1) / 2
        return samples.present.sum() + 1 - ascending if samples.better == "high" else ascending
    return np.nansum(unit_ranks(samples), axis=-1) / samples.sizes


def unit_ranks(samples: Samples) -> Array:
    """Ranks within each unit, 1 for the best, NaN where absent."""
    sign = -1 if samples.better == "high" else 1
    if samples.complete and len(samples.names) > 1:
        return sign * samples.block_ranks.ranks + (len(samples.names) + 1) / 2
    ranks = np.full(samples.values.shape, np.nan)
    for unit, present in enumerate(samples.present.T):
        ranks[..., present, unit] = midranks(sign * samples.values[..., present, unit])
    return ranks
