"""Checks of the residuals, and the doubts that a careful reviewer would raise."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import isnan

import numpy as np

from nofluke.analysis.anova.fitting import Fit
from nofluke.analysis.anova.levels import MAX_COMPARED
from nofluke.analysis.anova.result import AnovaResult, Residuals
from nofluke.model.design import Term, term_label
from nofluke.model.errors import Notice, doubt, notice
from nofluke.model.experiment import Floats
from nofluke.stats import levene, shapiro_wilk
from nofluke.stats.linear_model import LinearModel
from nofluke.stats.model_terms import count_columns
from nofluke.stats.numerics import f_sf, quiet
from nofluke.wording import message

_SHOWN = 2000  # residuals
_MAX_CELLS = 2000  # whose spreads are compared
_FEWEST_DF = 6  # below this, residuals tell more of the design than of the noise
_STRICT = 0.01  # several checks are made, so each must be surer than a test of an effect


def check_residuals(fit: Fit) -> Residuals | None:
    model, order = fit.model, fit.data.order
    if isnan(model.variance):
        return None
    runs = len(model.y)
    shown = np.random.default_rng(0).choice(runs, _SHOWN, replace=False) if runs > _SHOWN else slice(None)
    residuals = model.residuals[shown]
    pvalues = {}
    if model.df >= _FEWEST_DF:
        pvalues["normality"] = float(shapiro_wilk(residuals).pvalue)
    if model.counts.min() >= 3 and len(model.counts) <= _MAX_CELLS:
        pvalues["spread"] = _spread(model)
    if len(model.block_sizes) == 1 and 0 < (pure_df := runs - len(model.counts)) < model.df:
        pvalues["lack_of_fit"] = _lack_of_fit(model, pure_df)
    if order is not None and model.df >= _FEWEST_DF and np.ptp(order) > 0:
        pvalues["drift"] = _drift(model.residuals, order, model.df - 1)
    return Residuals(
        fit.in_units(model.y[shown] - residuals),
        residuals / np.sqrt(model.variance),
        None if order is None else order[shown],
        pvalues,
    )


def doubts(result: AnovaResult) -> Iterator[Notice]:
    yield from _about_the_error(result)
    if result.residuals:
        yield from _about_residuals(result.residuals.pvalues, result.residuals.standardised)
    if tangled := [term_label(term) for term, row in result.terms.items() if row.df == 0]:
        yield doubt("anova.notice.confounded", terms=tangled)
    yield from _about_the_unconfirmed(result)
    found = result.with_verdict("differs")
    active = {name for term in found for name in term}
    mimics = [
        message("anova.alias", term=term_label(alias.term), other=term_label(alias.interaction))
        for alias in result.aliases
        if alias.share > 0.4 and alias.term in found and active & set(alias.interaction)
    ]
    if mimics:
        yield doubt("anova.notice.aliased", aliases=mimics[:3])
    if not result.balanced and result.levels:
        yield notice("anova.notice.unbalanced")


def omissions(fit: Fit, result: AnovaResult, dropped: Sequence[Term]) -> Iterator[Notice]:
    """What could not be tested or compared in full."""
    if dropped:
        yield doubt("anova.notice.dropped_terms", terms=[term_label(term) for term in dropped])
    short = [term for term, row in result.terms.items() if 0 < row.df < count_columns(fit.widths, [term])]
    if gaps := [term_label(term) for term in short if len(term) > 1]:
        yield doubt("anova.notice.empty_cells", terms=gaps)
    if many := [name for name, each in result.levels.items() if len(each.names) > MAX_COMPARED]:
        yield notice("anova.notice.not_compared", names=many, limit=MAX_COMPARED)


def _about_the_error(result: AnovaResult) -> Iterator[Notice]:
    if isnan(result.total.share):
        yield doubt("anova.notice.constant")
    elif result.residual.df == 0:
        yield doubt("anova.notice.saturated", runs=result.runs, smallest=term_label(result.by_strength[-1]))
    elif result.residual.share == 0:
        yield doubt("anova.notice.exact_fit")
    elif result.guard == "copies":
        yield doubt("anova.notice.copies")
    elif result.residual.df <= 2 and result.with_verdict("not_shown"):
        yield doubt("anova.notice.little_error", df=result.residual.df)
    if result.pooled:
        yield doubt("anova.notice.pooled", terms=[term_label(term) for term in result.pooled])


def _about_the_unconfirmed(result: AnovaResult) -> Iterator[Notice]:
    """The terms that pass the classical test alone, by what stopped them."""
    stopped = defaultdict(list)
    for term in result.unconfirmed:
        row = result.terms[term]
        by_guard, by_ranks = row.pvalue_guard > result.alpha, row.pvalue_ranks > result.alpha
        stopped["not_guarded" if by_guard else "not_by_ranks" if by_ranks else "only_alone"].append(
            term_label(term)
        )
    for cause, terms in stopped.items():
        yield doubt(f"anova.notice.{cause}", terms=terms, count=len(result.terms), alpha=result.alpha)


def _about_residuals(pvalues: Mapping[str, float], standardised: Floats) -> Iterator[Notice]:
    failed = {check for check, pvalue in pvalues.items() if pvalue < _STRICT}
    shape = standardised / standardised.std()
    if "normality" in failed and (abs(np.mean(shape**3)) > 1 or np.mean(shape**4) > 6):
        yield doubt("anova.notice.not_normal", p=pvalues["normality"])
    elif "spread" in failed:
        yield doubt("anova.notice.unequal_spread", p=pvalues["spread"])
    if "lack_of_fit" in failed:
        yield doubt("anova.notice.lack_of_fit", p=pvalues["lack_of_fit"])
    if "drift" in failed:
        yield doubt("anova.notice.drift", p=pvalues["drift"])


def _spread(model: LinearModel) -> float:
    by_cell = model.residuals[np.argsort(model.cells.astype(np.int16), kind="stable")]
    if np.ptp(model.counts):
        return float(levene(np.split(by_cell, np.cumsum(model.counts)[:-1])).pvalue)
    return float(levene(by_cell.reshape(len(model.counts), -1)).pvalue)


@quiet
def _lack_of_fit(model: LinearModel, pure_df: int) -> float:
    misses = np.bincount(model.cells, model.residuals) / model.counts
    pure = np.sum((model.residuals - misses[model.cells]) ** 2)
    df = model.df - pure_df
    return float(f_sf(model.counts @ misses**2 / df / (pure / pure_df), df, pure_df))


@quiet
def _drift(residuals: Floats, order: Floats, df: int) -> float:
    explained = np.corrcoef(residuals, order)[0, 1] ** 2
    return float(f_sf(df * explained / (1 - explained), 1, df))
