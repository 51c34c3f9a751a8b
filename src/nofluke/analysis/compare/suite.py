"""What a suite showed, with the summaries that are drawn from it."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from nofluke.analysis.compare.describe import describe, unit_ranks
from nofluke.analysis.compare.prepare import samples_of
from nofluke.analysis.compare.request import Request
from nofluke.analysis.compare.results import Comparison, Group
from nofluke.analysis.compare.robustness import Flip
from nofluke.model.experiment import Experiment, Floats
from nofluke.model.progress import track
from nofluke.stats.bootstrap import rank_intervals, stratified_iqm
from nofluke.stats.numerics import quiet
from nofluke.wording import message

_PROFILE_POINTS = 101


class Tally(NamedTuple):
    """On how many problems a group is significantly lower than the control, not shown to differ, higher."""

    name: str
    lower: int
    not_shown: int
    higher: int


class Standing(NamedTuple):
    """A group's summaries over the suite, each with its bootstrap interval."""

    name: str
    mean_rank: float
    mean_rank_low: float
    mean_rank_high: float
    place_low: int
    place_high: int
    iqm: float
    iqm_low: float
    iqm_high: float


@dataclass(frozen=True)
class Suite:
    """The bootstrap takes longer than all the tests, so it waits until a report needs it."""

    experiment: Experiment
    request: Request
    across: Comparison
    problems: tuple[Comparison, ...]
    flips: tuple[Flip, ...]

    @cached_property
    def descriptions(self) -> dict[str, dict[str, Group]]:
        """Each group on each problem, whether or not it could be tested there."""
        experiment, tested = self.experiment, {problem.name: problem.groups for problem in self.problems}
        found = {}
        for index, name in enumerate(experiment.problems):
            groups = tested.get(name) or _as_reported(experiment, index)
            found[name] = {group.name: group for group in groups}
        return found

    @cached_property
    def tallies(self) -> list[Tally]:
        control = self.request.options.control
        counts = {group.name: [0, 0, 0] for group in self.across.groups if group.name != control}
        for pair in (pair for problem in self.problems for pair in problem.pairs if pair.b == control):
            if pair.verdict != "untestable":
                counts[pair.a][1 if pair.verdict != "differs" else 0 if pair.lower == pair.a else 2] += 1
        return [Tally(name, *count) for name, count in counts.items()] if control and self.problems else []

    @cached_property
    def scores(self) -> Floats:
        """(group, problem, run): each run between its problem's lowest (0) and highest (1), or reversed
        where lower is better. Problems are those tested across, in order of name."""
        samples, experiment = self.across.samples, self.experiment
        whole = set(np.array(samples.units, dtype=object)[samples.whole_units])
        problems = sorted((name, index) for index, name in enumerate(experiment.problems) if name in whole)
        groups = [experiment.groups.index(name) for name in samples.names]
        values = experiment.values[[index for _, index in problems]][:, groups].swapaxes(0, 1)
        return _scaled(-values if experiment.better == "low" else values)

    @cached_property
    def standings(self) -> list[Standing]:
        if not self.scores.size:
            return []
        samples, options = self.across.samples, self.request.options
        level, seed = 1 - options.alpha, options.seed
        ranks, places = rank_intervals(unit_ranks(samples.keeping_units(samples.whole_units)), level, seed)
        means = _interquartile_means(self.scores, level, seed)
        columns = (
            ranks.estimate,
            ranks.ci_low,
            ranks.ci_high,
            places.ci_low.astype(int),
            places.ci_high.astype(int),
        )
        rows = zip(samples.names, *(column.tolist() for column in (*columns, *means.T)), strict=True)
        named = {row[0]: Standing._make(row) for row in rows}
        return [named[group.name] for group in self.across.groups]

    @cached_property
    def profiles(self) -> tuple[Floats, dict[str, Floats]]:
        """Thresholds, and for each group the share of runs that score at least so much."""
        thresholds, shares = np.linspace(0, 1, _PROFILE_POINTS), {}
        for name, scores in zip(self.across.samples.names, self.scores, strict=True):
            held = ~np.isnan(scores)
            weights = (held / held.sum(axis=1, keepdims=True))[held] / len(scores)
            reached = np.bincount(
                thresholds.searchsorted(scores[held], "right") - 1, weights, _PROFILE_POINTS
            )
            shares[name] = reached[::-1].cumsum()[::-1]
        return thresholds, shares

    def to_dict(self) -> dict[str, Any]:
        return {
            "summary": self.request.options.summary,
            "problems": [{"name": problem.name, **problem.to_dict()} for problem in self.problems],
            "tallies": [row._asdict() for row in self.tallies],
            "standings": [row._asdict() for row in self.standings],
            "flips": [row._asdict() for row in self.flips],
        }


def _interquartile_means(scores: Floats, level: float, seed: int) -> Floats:
    """For each group, the estimate and its limits. Without repeated runs, the problems are what varies."""
    strata = np.sort(scores if scores.shape[2] > 1 else scores.swapaxes(1, 2))
    sizes, found = (~np.isnan(strata)).sum(2), np.empty((len(scores), 3))
    patterns = np.unique(sizes, axis=0)
    for pattern in track(patterns, len(patterns), message("compare.progress.bootstrap")):
        alike = (sizes == pattern).all(1)
        own = strata[alike]
        runs = own[~np.isnan(own)].reshape(len(own), -1)
        found[alike] = np.transpose(astuple(stratified_iqm(runs, pattern, level, seed)))
    return found


def _as_reported(experiment: Experiment, index: int) -> Sequence[Group]:
    values = experiment.values[index]
    if values.shape[1] > 1:
        return () if np.isnan(values).all() else describe(samples_of(experiment, index, None), True)[0]
    means = (values[:, 0] + experiment.offset).tolist()
    sds = [np.nan] * len(means) if experiment.reported_sd is None else experiment.reported_sd[index].tolist()
    rows = zip(experiment.groups, means, sds, strict=True)
    return [
        Group(name, 1, mean, sd, mean, np.nan, np.nan, 0) for name, mean, sd in rows if not np.isnan(mean)
    ]


@quiet
def _scaled(values: Floats) -> Floats:
    finite = np.where(np.isinf(values), np.nan, values)
    low, high = (extreme.reduce(finite, axis=(0, 2), keepdims=True) / 2 for extreme in (np.fmin, np.fmax))
    scores = np.where(high > low, (values / 2 - low) / (high - low), 1.0)
    return np.where(np.isfinite(values), scores, np.clip(values, 0, 1))
