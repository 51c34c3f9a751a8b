"""From an experiment to the curves that are tested."""

from dataclasses import replace

import numpy as np

from nofluke.model.experiment import Experiment, Trace


def prepared(experiment: Experiment, at: float | None) -> Experiment:
    """Cut at the step `at`, without any problem whose records all come later."""
    traces = experiment.traces if at is None else [_cut(trace, at) for trace in experiment.traces]
    kept = [index for index, trace in enumerate(traces) if len(trace.steps)]
    return replace(
        experiment,
        problems=tuple(experiment.problems[index] for index in kept),
        traces=tuple(traces[index] for index in kept),
    )


def has_curves(experiment: Experiment) -> bool:
    """Whether any run has more than one record. A total, such as the running time, has not."""
    return any(
        np.any(trace.last_steps[~np.isnan(trace.values[..., index])] > step)
        for trace in experiment.traces
        for index, step in enumerate(trace.steps)
    )


def _cut(trace: Trace, at: float) -> Trace:
    """The log stays whole: a record after `at` may tell of progress made before it."""
    kept = slice(np.searchsorted(trace.steps, at, "right"))
    return replace(
        trace,
        steps=trace.steps[kept],
        values=trace.values[..., kept],
        last_steps=np.minimum(trace.last_steps, at),
        following=None if trace.following is None else trace.following[..., kept],
    )
