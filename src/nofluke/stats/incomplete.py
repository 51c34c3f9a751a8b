"""Blocks with gaps: NaN marks a group that was not run in a block."""

import numpy as np
from numpy.typing import ArrayLike

from nofluke.stats.anova import Term, f_test, flat_norm
from nofluke.stats.method import listed
from nofluke.stats.numerics import ROUND_OFF, chi2_sf, quiet, ratio, unit
from nofluke.stats.ranks import midranks
from nofluke.stats.results import Array, TestResult, Unsuitable, Values
from nofluke.stats.samples import as_table


def _present_ranks(table: Array) -> tuple[Array, Array]:
    """Ranks among each block's present values less their mean, 0 in the gaps; and which are present."""
    present = ~np.isnan(table)
    gaps = (~present).sum(-2, keepdims=True)
    # Gaps rank at the top, where they tie with infinite values and raise their rank by half their number.
    ranks = midranks(np.where(present, table, np.inf), -2) - (table == np.inf) * gaps / 2
    return np.where(present, ranks - (table.shape[-2] - gaps + 1) / 2, 0), present


def _solve(present: Array, weights: Array, sums: Array) -> tuple[Array, Values]:
    """Group effects from their sums, where each block links its groups with its weight; and their df."""
    links = (present * weights) @ present.swapaxes(-2, -1)
    values, vectors = np.linalg.eigh(links.sum(-1)[..., None] * np.eye(links.shape[-1]) - links)
    kept = values > 1e-11 * np.maximum(values[..., -1:], 1)
    along = np.where(kept, (vectors * sums[..., None]).sum(-2) / values, 0)
    return np.vecdot(vectors, along[..., None, :]), kept.sum(-1)


@listed("omnibus", "incomplete", "χ²", "skillings1981", ranks=True, follow_up="wilcoxon_signed_rank")
@quiet
def skillings_mack(*groups: ArrayLike, tie_correction: bool = False) -> TestResult:
    """Friedman's test for any pattern of gaps. Groups that no blocks link lower the degrees of freedom."""
    ranks, present = _present_ranks(as_table(groups, gaps=True))
    size = present.sum(-2, keepdims=True)
    scores = ranks * np.sqrt(12 / (size + 1))
    weights = (scores**2).sum(-2, keepdims=True) / np.maximum(size * (size - 1), 1)
    effects, df = _solve(present, weights if tie_correction else np.ones(size.shape), scores.sum(-1))
    chi2 = np.maximum(np.vecdot(effects, scores.sum(-1)), 0)
    chi2 = np.where((size > 1).any((-2, -1)), chi2, np.nan)
    return TestResult(chi2, chi2_sf(chi2, np.maximum(df, 1)), (df,), "approximate")


@listed("omnibus", "incomplete", "χ²", "durbin1951", ranks=True, follow_up="wilcoxon_signed_rank")
@quiet
def durbin(*groups: ArrayLike) -> TestResult:
    """Friedman's test for a balanced incomplete design, corrected for ties."""
    ranks, present = _present_ranks(as_table(groups, gaps=True))
    k = ranks.shape[-2]
    a, b = np.triu_indices(k, 1)
    meetings = (present.astype(float) @ present.swapaxes(-2, -1))[..., a, b]
    if np.ptp(present.sum(-2), axis=-1).any() or np.ptp(meetings, axis=-1).any() or not meetings.all():
        raise Unsuitable(
            "unbalanced",
            "durbin needs equal blocks in which all pairs meet equally often; use skillings_mack",
        )
    sums = ranks.sum(-1)
    chi2 = (k - 1) * ratio(np.vecdot(sums, sums), (ranks**2).sum((-2, -1)))
    return TestResult(chi2, chi2_sf(chi2, k - 1), (k - 1,), "approximate")


def _about_means(x: Array, present: Array, axis: int) -> Array:
    """Present values less their mean along an axis, exactly 0 where they are equal; 0 in the gaps."""
    x = np.where(present, x - np.where(present, x, -np.inf).max(axis, keepdims=True), 0)
    return np.where(present, x - x.sum(axis, keepdims=True) / present.sum(axis, keepdims=True), 0)


@listed("omnibus", "incomplete", "F", "yates1936", follow_up="paired_t")
@quiet
def anova_incomplete_blocks(*groups: ArrayLike, ss_type: int = 2) -> TestResult:
    """Blocked ANOVA with gaps: groups adjusted for blocks, and blocks for groups.

    Without an interaction, sums of squares of types 2 and 3 are the same.
    """
    if ss_type not in (2, 3):
        raise ValueError(f"ss_type must be 2 or 3, not {ss_type!r}")
    table = as_table(groups, gaps=True)
    present = ~np.isnan(table)
    scale = unit(np.where(present, table, 0), (-2, -1))
    table = table / scale
    within, size = _about_means(table, present, -2), present.sum(-2, keepdims=True)
    effects, df = _solve(present, 1 / np.maximum(size, 1), within.sum(-1))
    fitted = _about_means(effects[..., None] + np.zeros(table.shape), present, -2)
    residuals = within - fitted
    noise = flat_norm(residuals)
    noise = np.where(noise <= ROUND_OFF * flat_norm(np.where(within != 0, table, 0)), 0, noise)
    df_residual = np.maximum(size - 1, 0).sum((-2, -1)) - df
    df_block = present.sum((-2, -1)) - present.any(-1).sum(-1) - df_residual
    block = flat_norm(_about_means(table, present, -1) - residuals)
    scale = scale[..., 0, 0]
    return f_test(
        Term(noise * scale, df_residual),
        group=Term(flat_norm(fitted) * scale, df),
        block=Term(block * scale, df_block),
    )
