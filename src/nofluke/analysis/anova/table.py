"""The analysis of variance, and each term's verdict.

The F tests are the classical ones. A verdict needs more: the guard must agree, and a step-down
correction allows for the number of terms, so that noise alone rarely shows any effect.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import isnan, nan

import numpy as np

from nofluke.analysis.anova.fitting import Fit
from nofluke.analysis.anova.result import Source
from nofluke.analysis.verdicts import verdict
from nofluke.model.design import Term
from nofluke.stats.adjustments import adjust
from nofluke.stats.linear_guards import COMPLETE, Guard, GuardKind
from nofluke.stats.linear_model import LinearModel
from nofluke.stats.linear_spreads import BlockSpread, CellSpread, OneSpread, Spread
from nofluke.stats.model_terms import number_cells
from nofluke.stats.numerics import f_isf
from nofluke.stats.shared_error import adjust_shared_error

_ENOUGH_BLOCKS = 5
_ENOUGH_DF_PER_CELL = 3
_ENOUGH_DF = 20


def choose_guard(fit: Fit) -> Guard | None:
    if isnan(fit.model.variance):
        return None
    return Guard(*_choose_spread(fit), fit.model, {name: each.codes for name, each in fit.variables.items()})


def _choose_spread(fit: Fit) -> tuple[GuardKind | None, Callable[[LinearModel], Spread]]:
    """It takes enough data to see the spread. Without that, equal cells are the protection."""
    model = fit.model
    if (df := _df_without_copies(fit)) > 0:
        return "copies", partial(OneSpread, df=df)
    for seeds in fit.data.seeds.values():
        others = {**fit.data.blocks, **fit.variables}
        nesting = [
            v.codes
            for name, v in others.items()
            if name not in fit.data.seeds and v.is_constant_within(seeds)
        ]
        if (strata := len(number_cells(nesting, len(model.cells))[1])) < len(seeds):
            return "blocks", partial(BlockSpread, blocks=seeds.codes, strata=strata)
    blocks = len(model.block_sizes)
    complete = len(model.cells) >= COMPLETE * blocks * len(model.counts)
    if complete and blocks >= _ENOUGH_BLOCKS:
        return "blocks", partial(BlockSpread, blocks=model.blocks)
    replicated = model.df >= _ENOUGH_DF_PER_CELL * len(model.counts)
    if complete and (replicated or (model.df >= _ENOUGH_DF and not model.orthogonal)):
        return "cells", CellSpread
    return None, partial(OneSpread, df=model.df)


def treatment_rows(fit: Fit, ss_type: int, guard: Guard | None, alpha: float) -> dict[Term, Source]:
    """Without a guard, each F test decides alone."""
    model = fit.model
    hypotheses = {term: model.hypothesis(term, ss_type) for term in fit.treatments}
    rows = {
        term: _tested(model, model.sum_of_squares(h), h.shape[1], alpha) for term, h in hypotheses.items()
    }
    family = sorted((term for term in rows if not isnan(rows[term].pvalue)), key=lambda t: rows[t].pvalue)
    deciding = {term: row.pvalue for term, row in rows.items()}
    if guard and family:
        found: list[Term] = [(name,) for name in fit.blocks]
        for place, term in enumerate(family):
            row = replace(rows[term], pvalue_guard=guard.term_by_means(hypotheses[term]))
            if _largest(row) <= alpha:
                row = replace(row, pvalue_ranks=guard.term_by_ranks(term, hypotheses[term], found))
            if _largest(row) <= alpha / (len(family) - place):
                found.append(term)
            rows[term] = row
        deciding.update(
            zip(family, _stepped_down([rows[term] for term in family], guard, model), strict=True)
        )
    return {
        term: replace(row, pvalue_adjusted=deciding[term], verdict=verdict(deciding[term], alpha))
        for term, row in rows.items()
    }


def block_rows(fit: Fit, ss_type: int, alpha: float) -> dict[str, Source]:
    model, rows = fit.model, {}
    for name in fit.data.blocks:
        if name == fit.swept:
            rows[name] = _tested(model, *model.block_effect(ss_type), alpha)
        else:
            rows[name] = _tested(model, *model.effect((name,), ss_type), alpha)
    return rows


def untested(model: LinearModel, ss: float, df: int) -> Source:
    return Source(model.in_squared_units(ss), df, ss / model.total if model.total else nan)


def _largest(row: Source) -> float:
    return max(pvalue for pvalue in (row.pvalue, row.pvalue_guard, row.pvalue_ranks) if not isnan(pvalue))


def _stepped_down(rows: Sequence[Source], guard: Guard, model: LinearModel) -> list[float]:
    pvalues = np.array([_largest(row) for row in rows])
    if guard.kind or len(rows) == 1:
        return adjust(pvalues, "holm").tolist()
    return adjust_shared_error(pvalues, np.array([row.df for row in rows]), model.df).tolist()


def _tested(model: LinearModel, ss: float, df: int, alpha: float) -> Source:
    statistic, pvalue = model.f_test(ss, df)
    row = untested(model, ss, df)
    if isnan(pvalue):
        return row
    return Source(
        row.ss, df, row.share, statistic, pvalue, float(f_isf(alpha, df, model.df)), ss / (ss + model.ss)
    )


def _df_without_copies(fit: Fit) -> int:
    """The error's df if every repeat of a setting gave the very same value. Otherwise 0."""
    data = fit.data
    cells, examples = fit.model.cells, fit.examples
    if fit.swept is not None and fit.swept not in data.seeds:
        cells, examples = number_cells([cells, fit.model.blocks], len(cells))
    if len(examples) == len(cells) or np.any(data.values != data.values[examples][cells]):
        return 0
    seed_df = len(fit.model.block_sizes) - 1 if fit.swept in data.seeds else 0
    return fit.model.df + seed_df - (len(cells) - len(examples))
