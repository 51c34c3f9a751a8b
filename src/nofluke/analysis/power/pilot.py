"""What a pilot experiment says about the effect and the spread.

For a rank test, the effect is the one that would separate normal data as far as the pilot's ranks are.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from nofluke import stats
from nofluke.analysis.compare.samples import Samples
from nofluke.analysis.power.design import Design
from nofluke.stats.anova import fit_blocks, within_groups
from nofluke.stats.effects import standardised
from nofluke.stats.numerics import quiet
from nofluke.stats.power import rank_share, smallest_effect
from nofluke.stats.registry import METHODS
from nofluke.stats.results import Array, Values


class Observed(NamedTuple):
    """The size of an effect, and the ends of its interval. `low` is 0 where that takes in no effect."""

    names: tuple[str, ...]
    effect: float
    low: float
    high: float


@quiet
def observed_effects(samples: Samples, design: Design) -> list[Observed]:
    """Of each pair, or the one effect of an overall test."""
    if design.overall:
        return [Observed((), *_overall_effect(samples, design))]
    (d,) = samples.for_each_pair(lambda x, y: (_pair_effect(x, y, design),))
    a, b = samples.pairs
    n, m = samples.sizes[a], samples.sizes[b]
    size, df = (n, n - 1) if design.paired else (n * m / (n + m), n + m - 2)
    found = standardised(np.abs(d), size, df, 1 - design.alpha, unbiased=False)
    names = [(samples.names[first], samples.names[second]) for first, second in zip(a, b, strict=True)]
    return list(
        map(
            Observed,
            names,
            found.estimate.tolist(),
            np.maximum(found.ci_low, 0).tolist(),
            found.ci_high.tolist(),
        )
    )


def _pair_effect(x: Values, y: Values, design: Design) -> Array:
    if not design.ranks:
        return (stats.cohens_dz if design.paired else stats.cohens_d)(x, y).estimate
    # The balance of wins that would give the same z without ties, short of certainty by half a win.
    n, m = x.shape[-1], y.shape[-1]
    if design.test == "mann_whitney":
        z = stats.mann_whitney(x, y, exact=False).extras["z"]
        contests, variance, scale = n * m, n * m * (n + m + 1) / 3, np.sqrt(2)
    elif design.test == "wilcoxon_signed_rank":
        z = stats.wilcoxon_signed_rank(x, y, exact=False).extras["z"]
        contests, variance, scale = n * (n + 1) / 2, n * (n + 1) * (2 * n + 1) / 6, np.sqrt(0.5)
    else:
        signs = stats.sign_test(x, y)
        z = (2 * signs.estimate - 1) * np.sqrt(signs.extras["n"])
        contests, variance, scale = n, n, 1
    balance = np.minimum(np.abs(z) * np.sqrt(variance), contests - 1) / contests
    return scale * special.ndtri((1 + balance) / 2)


def _overall_effect(samples: Samples, design: Design) -> list[float]:
    k, paired = design.groups, design.paired
    if design.ranks:
        method = METHODS["kendalls_w" if paired else "rank_epsilon_squared"]
    else:
        method = METHODS["partial_eta_squared" if paired else "eta_squared"]
    found = method.function(samples.for_method(method), conf_level=1 - design.alpha)

    def effect(share: float) -> float:
        if not share > 0:
            return share
        if design.ranks:
            return smallest_effect(
                lambda f: rank_share(k, f, paired), min(share, 0.98 * rank_share(k, 100, paired))
            )
        return np.sqrt(share / (1 - share) * (1 - paired / k))

    by_chance = 1 / samples.sizes[0] if paired else (k - 1) / (samples.sizes.sum() - 1)
    unbiased = np.maximum(found.estimate - by_chance, 0) / (1 - by_chance)
    return [float(effect(share)) for share in (unbiased, np.minimum(found.ci_low, unbiased), found.ci_high)]


@quiet
def pilot_sd(samples: Samples, design: Design) -> float:
    """Of a run within its group or, where runs are paired, of a difference; pooled over the groups."""
    if design.paired:
        return float(fit_blocks(samples.values)[2].sd * np.sqrt(2))
    return float(within_groups(samples.moments).sd)
