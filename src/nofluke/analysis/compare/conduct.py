"""Doubts about how the experiment was run."""

from collections.abc import Iterator

import numpy as np

from nofluke.analysis.experiments import BUDGET_TOLERANCE
from nofluke.model.errors import Notice, doubt
from nofluke.model.experiment import Experiment, Floats
from nofluke.stats.numerics import normal_pvalue, quiet
from nofluke.stats.ranks import midranks
from nofluke.wording import message

_FEWEST_IN_A_TREND = 8
_DRIFT_LEVEL = 0.01
_MOST_IN_A_TREND = 2000


def about_conduct(experiment: Experiment) -> Iterator[Notice]:
    if np.isinf(experiment.values).any():
        yield from _infinite(experiment)
    if experiment.order is not None:
        yield from _order(experiment.values, experiment.order)
    elif _like_checkpoints(experiment):
        yield doubt("compare.doubt.checkpoints")
    if experiment.budgets is not None:
        yield from _budgets(experiment, experiment.budgets)


def _infinite(experiment: Experiment) -> Iterator[Notice]:
    winning = experiment.values == {"low": -np.inf, "high": np.inf}.get(experiment.better or "", np.nan)
    for key, runs in (("failed_runs", np.isinf(experiment.values) & ~winning), ("infinite_best", winning)):
        counts = zip(experiment.groups, runs.sum(axis=(0, 2)).tolist(), strict=True)
        if said := [message("compare.runs_of", name=name, count=count) for name, count in counts if count]:
            yield doubt(f"compare.doubt.{key}", counts=said)


def _like_checkpoints(experiment: Experiment) -> bool:
    if experiment.pairing != "independent" or experiment.values.shape[2] < _FEWEST_IN_A_TREND:
        return False
    rows = (row[~np.isnan(row)] for problem in experiment.values[..., :_MOST_IN_A_TREND] for row in problem)
    following = (_follows_on(runs) for runs in rows if runs.size and runs.min() < runs.max())
    return next(following, False) and all(following)


@quiet
def _follows_on(runs: Floats) -> bool:
    """Whether each value is close to the one before, as along one run and unlike independent ones."""
    if len(runs) < _FEWEST_IN_A_TREND:
        return False
    ranks = midranks(runs) - (len(runs) + 1) / 2
    steps = np.sign(np.diff(ranks))
    if abs(steps.sum()) == np.abs(steps).sum() >= _FEWEST_IN_A_TREND / 2:
        return True
    return bool(ranks[1:] @ ranks[:-1] / (ranks @ ranks) > max(0.5, 2.5 / np.sqrt(len(runs))))


@quiet
def _order(values: Floats, order: Floats) -> Iterator[Notice]:
    held = ~np.isnan(values) & ~np.isnan(order)
    when = np.where(held, order, np.nan)
    first, last = np.fmin.reduce(when, axis=2), np.fmax.reduce(when, axis=2)
    overlaps = (first[:, :, None] <= last[:, None, :]) & (first[:, None, :] <= last[:, :, None])
    if held.sum(axis=2).max() > 3 and overlaps.sum(axis=2).max() == 1:
        yield doubt("compare.doubt.run_in_sequence")
    # Spearman's correlation with the order, pooled over each group's runs on each problem.
    covariance = variance = scale = 0.0
    for cell in np.argwhere(held.sum(axis=2) > 2):
        kept = held[*cell]
        x, y = midranks(np.stack([values[*cell][kept], order[*cell][kept]])) / (kept.sum() + 1) - 0.5
        covariance += x @ y
        variance += (x @ x) * (y @ y) / (len(x) - 1)
        scale += np.sqrt((x @ x) * (y @ y))
    if variance and (pvalue := float(normal_pvalue(covariance / np.sqrt(variance)))) < _DRIFT_LEVEL:
        yield doubt("compare.doubt.drift", correlation=covariance / scale, p=pvalue)


@quiet
def _budgets(experiment: Experiment, budgets: Floats) -> Iterator[Notice]:
    """A run that stops early because it is done does not count: each group's longest run does."""
    longest = np.fmax.reduce(budgets, axis=2)
    least, most = np.fmin.reduce(longest, axis=1), np.fmax.reduce(longest, axis=1)
    for problem in np.flatnonzero(most - least > BUDGET_TOLERANCE * most)[:1]:
        yield doubt(
            "compare.doubt.unequal_budgets",
            short=experiment.groups[np.nanargmin(longest[problem])],
            long=experiment.groups[np.nanargmax(longest[problem])],
            least=f"{least[problem]:.10g}",
            most=f"{most[problem]:.10g}",
        )
