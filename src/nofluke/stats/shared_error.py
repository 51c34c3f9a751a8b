"""Adjusting F tests that share one error term for their number."""

import numpy as np
from scipy.special import chdtrc, chdtri, expit

from nofluke.stats.numerics import f_isf, quiet
from nofluke.stats.results import Floats

_LOGITS = np.arange(-25.0, 12.0, 0.5)  # of the error's quantiles, over which the trapezoid rule sums
_TINY = 1e-8  # below this, the error's quantiles are out of reach and Holm's bound stands


@quiet
def adjust_shared_error(pvalues: Floats, dfs: Floats, error_df: int) -> Floats:
    """Holm's step-down, but with the exact chance that any remaining term does as well by luck.

    An error estimated from few runs is sometimes too small, which inflates every F at once. The tests
    therefore fail together, and need less correction than independent ones. Exact for orthogonal terms.
    """
    order = np.argsort(pvalues)
    ordered, (kinds, kind_of) = pvalues[order], np.unique(dfs[order], return_inverse=True)
    remaining = np.cumsum(np.eye(len(kinds))[kind_of][::-1], axis=0)[::-1]  # (step, kind of term)
    variances, weights = chdtri(error_df, expit(-_LOGITS)) / error_df, expit(_LOGITS) * expit(-_LOGITS)
    bars = kinds * f_isf(ordered[:, None], kinds, error_df)
    each = chdtrc(kinds[:, None], bars[:, :, None] * variances)  # (step, kind, error)
    any_term = -np.expm1(np.sum(remaining[:, :, None] * np.log1p(-each * (1 - 1e-15)), axis=1))
    counts = remaining.sum(axis=1)
    factors = any_term @ weights / (np.sum(remaining * (each @ weights), axis=1) / counts)
    factors = np.where(ordered > _TINY, np.clip(factors, 1, counts), counts)
    adjusted = np.empty_like(ordered)
    adjusted[order] = np.maximum.accumulate(ordered * factors)
    return np.minimum(adjusted, 1)
