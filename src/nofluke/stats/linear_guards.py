"""Second opinions on a linear model's tests, which do without its one normal error.

Luck can pass for an effect in two ways. The means may be equal, and a noisy or skewed cell may miss its
own: so the means are tested again, with the spread and the tails that the runs show. Or the means may
differ only by a tail, while each level beats the others as often as it loses: so the ranks must agree.
The constants were set by simulation: see benchmarks/error_rates_anova.py.
"""

from collections.abc import Callable, Collection, Mapping
from math import nan, sqrt
from typing import Literal, TypeAlias

import numpy as np

from nofluke.stats.linear_model import LinearModel
from nofluke.stats.linear_spreads import Spread
from nofluke.stats.linear_tails import Tails
from nofluke.stats.means import paired_t
from nofluke.stats.model_terms import Codes, Term, number_cells
from nofluke.stats.numerics import chunks, f_sf, quiet
from nofluke.stats.rank_sum import brunner_munzel
from nofluke.stats.ranks import midranks
from nofluke.stats.results import Floats
from nofluke.stats.studentized import studentized_range_sf

GuardKind: TypeAlias = Literal["cells", "blocks", "copies"]

COMPLETE = 0.8  # the share of all combinations from which blocks count as complete
_LENIENCY = 1.2  # how far a guard may pass alpha, as a share of it, where it finds one even spread
_SURE_LEAN = 2.65  # from here on the ranks must be significant on their own
_SLACK = 1.35  # below, each standard error less forgives so many SDs of the ranks' own scatter


class Guard:
    """`spread_of` tells the spread of a fit, be it to the values or to their ranks.

    `codes` are each run's levels, by factor. `kind` is None where the spread is the classical one.
    The terms already `found` to matter are held equal in a ranking, so that they hide no other.
    """

    def __init__(
        self,
        kind: GuardKind | None,
        spread_of: Callable[[LinearModel], Spread],
        model: LinearModel,
        codes: Mapping[str, Codes],
    ) -> None:
        self.kind, self._spread_of, self._model, self._codes = kind, spread_of, model, codes
        self._spread, self._tails = spread_of(model), Tails(model)
        self._sees_spread = kind in ("cells", "blocks")

    @quiet
    def term_by_means(self, directions: Floats) -> float:
        """The p-value of the term with these `LinearModel.hypothesis` directions."""
        if self.kind is None:
            return nan
        estimates, t, width, df = _box(self._model, self._spread, directions)
        widening = self._widening(self._model.loads(directions @ estimates[:, None]))[0]
        return float(f_sf((t / widening) ** 2, width, df) / self._leniency(df))

    @quiet
    def term_by_ranks(self, term: Term, directions: Floats, found: Collection[Term]) -> float:
        """The same on ranks; NaN where the effect is too large for a tail to explain."""
        model = self._model
        runs, estimates = len(model.cells), model.estimates(directions)
        if estimates @ estimates > runs * model.variance:  # no mean lies more than an SD from its median
            return nan
        strata = self._strata(term, found)
        ranked = model.refitted(_ranks_within(model.without(found), strata))
        by_ranks, t, width, df = _box(ranked, self._spread_of(ranked), directions)
        lean = self._tails.lean(model.loads(directions @ estimates[:, None]))[0]
        slack = _slack(lean, runs / (strata.max() + 1)) / sqrt(len(estimates))
        return float(f_sf(np.maximum(t * np.sign(by_ranks @ estimates) + slack, 0) ** 2, width, df))

    @quiet
    def pairs(self, name: str, weights: Floats, pairs: Codes, found: Collection[Term]) -> Floats:
        """By means and by ranks, the p-values of (higher, lower) `pairs` of `Means` with these `weights`."""
        count, levels = len(weights), self._codes[name]
        t, df, lean = self._contrasts(weights, pairs)
        pvalues = studentized_range_sf(t * sqrt(2), count, df) / self._leniency(df)
        doubtful = np.flatnonzero((lean > 1) & (t**2 < np.bincount(levels)[pairs].sum(axis=1)))
        if count > 2 and doubtful.size:  # two levels were ranked as a term
            values, strata = self._model.without(found), self._strata((name,), found)
            runs = [np.flatnonzero(levels == level) for level in range(count)]
            t, df = np.transpose(
                [self._wins(values, strata, runs[pairs[i, 0]], runs[pairs[i, 1]], lean[i]) for i in doubtful]
            )
            pvalues[doubtful] = np.fmax(pvalues[doubtful], studentized_range_sf(t * sqrt(2), count, df))
        return pvalues

    def _contrasts(self, weights: Floats, pairs: Codes) -> Floats:
        """Each pair's t, its df, and the lean of the residuals.

        A pair borrows from the variance of all the levels, as far as their spreads are alike.
        """
        model, spread, parts = self._model, self._spread, []
        of_all = spread.scores(model.basis @ np.linalg.qr((weights[1:] - weights[0]).T)[0])
        width, df_of_all = spread.term_df(of_all)
        borrowed_df = 2 / np.maximum(len(of_all) / width - 1, 1e-9)
        directions = model.basis @ weights.T
        of_levels = weights, model.estimates(directions), spread.scores(directions), model.loads(directions)
        for part in chunks(len(pairs), max(each.shape[-1] for each in of_levels)):
            higher, lower = pairs[part].T
            weight, difference, scores, loads = (each[higher] - each[lower] for each in of_levels)
            own, own_df = np.vecdot(scores, scores), spread.contrast_df(scores)
            pooled = np.vecdot(weight, weight) * np.sum(of_all**2) / len(of_all)
            error = np.sqrt((own * own_df + pooled * borrowed_df) / (own_df + borrowed_df))
            df = np.maximum(own_df, np.minimum(own_df + borrowed_df, df_of_all))
            parts.append((difference / error / self._widening(loads), df, self._tails.lean(loads)))
        return np.concatenate(parts, axis=1)

    def _strata(self, term: Term, found: Collection[Term]) -> Codes:
        """The runs that are ranked together: those of one block and one setting of the found factors.

        Where such a group would lack some of the term's levels, the effects are only subtracted.
        """
        runs, blocks = len(self._model.cells), self._model.blocks
        held = {name for each in found for name in each}
        free = set(term) - held or set(term)
        others = [self._codes[name] for name in held - free]
        if not others and len(self._model.block_sizes) == 1:
            return blocks
        own = number_cells((self._codes[name] for name in free), runs)[0]
        for strata in (number_cells([blocks, *others], runs)[0], blocks):
            if len(number_cells([strata, own], runs)[1]) >= COMPLETE * (strata.max() + 1) * (own.max() + 1):
                return strata
        return np.zeros_like(blocks)

    def _wins(self, values: Floats, strata: Codes, higher: Codes, lower: Codes, lean: float) -> Floats:
        """The t and df of the runs at `higher` beating those at `lower`."""
        runs = np.concatenate([higher, lower])
        above, below = np.split(_ranks_within(values[runs], strata[runs]), [len(higher)])
        if self.kind == "blocks" and len(self._model.block_sizes) > 1:
            wins = np.bincount(self._model.blocks[higher], above, len(self._model.block_sizes))
            test = paired_t(wins, -wins)
        else:
            test = brunner_munzel(above, below)
        slack = _slack(lean, len(runs) / (strata.max() + 1))
        return np.array([test.statistic + slack, np.fmax(test.df[0], 1)])

    def _widening(self, loads: Floats) -> Floats:
        """Data too few to show their spread show no tails either."""
        return self._tails.widening(loads) if self._sees_spread else np.ones(len(loads))

    def _leniency(self, df: Floats | float) -> Floats:
        """A guard that keeps nearly all of the classical df differs from the F test mostly by chance."""
        return 1 + self._sees_spread * _LENIENCY * np.clip(2 * df / self._model.df - 1, 0, 1) ** 2


def _box(model: LinearModel, spread: Spread, directions: Floats) -> tuple[Floats, float, float, float]:
    """A term's estimates, the root of its F ratio, and that ratio's two df."""
    estimates, scores = model.estimates(directions), spread.scores(directions)
    t = np.sqrt(estimates @ estimates / np.einsum("ij,ij", scores, scores))
    return estimates, t, *spread.term_df(scores)


def _slack(lean: float, group_size: float) -> float:
    """What is added to a t of ranks. It spares normal data, but not an effect with a tail behind it."""
    efficiency = 3 / np.pi * group_size / (group_size + 1)  # of ranks on normal data
    return _SLACK * sqrt(1 - efficiency) * np.clip(_SURE_LEAN - lean, 0, 2)


def _ranks_within(values: Floats, strata: Codes) -> Floats:
    """Each run's rank in its stratum, scaled to lie within ±1/2."""
    ranks, sizes = midranks(values), np.bincount(strata)
    if len(sizes) > 1:
        ranks = midranks(strata * len(values) + ranks) - (np.cumsum(sizes) - sizes)[strata]
    return (ranks - 0.5) / sizes[strata] - 0.5
