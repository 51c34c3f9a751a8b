"""Bootstrap intervals for summaries of a suite."""

import numpy as np

from nofluke.stats.ranks import midranks
from nofluke.stats.results import Array, Estimate, Floats, Values

_RESAMPLES = 2000
_CHUNK = 2**18
_BLOCK = 32


def interquartile_mean(values: Values) -> Values:
    """The mean of the middle half of the last axis."""
    count = values.shape[-1]
    return np.sort(values, axis=-1)[..., count // 4 : count - count // 4].mean(axis=-1, dtype=float)


def stratified_iqm(groups: Floats, sizes: Array, conf_level: float, rng: int) -> Estimate:
    """Each group's interquartile mean, resampling within strata (Agarwal and others 2021).

    A row of `groups` holds sorted strata of `sizes`, one after another. All groups share the draws, which are
    kept as how often each value came up, so that no resample needs sorting.
    """
    count, cut = groups.shape[1], groups.shape[1] // 4
    starts, widths = np.repeat(sizes.cumsum() - sizes, sizes)[:, None], np.repeat(sizes, sizes)[:, None]
    # Each group's values in rising order, filled up to whole blocks with a value that is never drawn.
    orders = np.pad(groups.argsort(), [(0, 0), (0, -count % _BLOCK)], constant_values=count)
    rising = np.take_along_axis(np.pad(groups, [(0, 0), (0, 1)]), orders, 1).astype(np.float32)
    generator, step, sums = np.random.default_rng(rng), max(1, _CHUNK // count), []
    for start in range(0, _RESAMPLES, step):
        size = min(step, _RESAMPLES - start)
        drawn = (generator.random((count, size)) * widths).astype(np.intp) + starts
        times = np.bincount((drawn * size + np.arange(size)).ravel(), minlength=(count + 1) * size)
        times = times.reshape(-1, size).astype(np.float32)
        lowest = [
            _sum_of_lowest(rising[i], times.take(order, 0), cut, count - cut)
            for i, order in enumerate(orders)
        ]
        sums.append([upper - lower for lower, upper in lowest])
    resampled = np.concatenate(sums, axis=1).T / (count - 2 * cut)
    return Estimate(interquartile_mean(groups), *_percentiles(resampled, conf_level))


def _sum_of_lowest(rising: Array, times: Array, *wanted: int) -> Array:
    """The sum of the lowest `wanted` draws, for each column of how often the values were drawn."""
    rising, times = rising.reshape(-1, _BLOCK), times.reshape(-1, _BLOCK, times.shape[1])
    counts, sums = np.cumsum(np.stack([np.ones_like(rising), rising], 1) @ times, 0, float).swapaxes(0, 1)
    columns, cuts = np.arange(times.shape[2]), np.array(wanted)[:, None]
    # Sum through the block in which each cut falls, then take off that block's draws past the cut.
    block = (counts[:, None] < cuts).sum(0)
    inside = times[block, :, columns]
    past = (counts[block, columns] - cuts)[..., None] - (inside.sum(-1, keepdims=True) - inside.cumsum(-1))
    return sums[block, columns] - (np.clip(past, 0, inside) * rising[block]).sum(-1)


def rank_intervals(ranks: Floats, conf_level: float, rng: int) -> tuple[Estimate, Estimate]:
    """Mean ranks and the places that they give, resampling the problems. `ranks` is (group, problem)."""
    ranks = ranks[:, np.lexsort(ranks[np.lexsort(ranks.T)])]  # so that the order of rows cannot matter
    count = ranks.shape[1]
    weights = np.random.default_rng(rng).multinomial(count, np.full(count, 1 / count), _RESAMPLES)
    resampled = weights @ ranks.T / count
    mean_ranks = ranks.mean(axis=1)
    first, last = _percentiles(midranks(resampled), conf_level)
    return (
        Estimate(mean_ranks, *_percentiles(resampled, conf_level)),
        Estimate(midranks(mean_ranks), np.floor(first), np.ceil(last)),
    )


def _percentiles(resampled: Values, conf_level: float) -> Values:
    return np.quantile(resampled, [(1 - conf_level) / 2, (1 + conf_level) / 2], axis=0)
