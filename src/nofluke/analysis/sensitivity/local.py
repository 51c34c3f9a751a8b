"""Moving one input at a time from the base point."""

import numpy as np

from nofluke.analysis.sensitivity import space
from nofluke.analysis.sensitivity.result import Local
from nofluke.model.errors import InputError, Notice, notice
from nofluke.model.experiment import Floats
from nofluke.model.inputs import Input, Model
from nofluke.options.sensitivity import SensitivityOptions
from nofluke.stats.numerics import mean_sd, t_isf
from nofluke.stats.results import Estimate
from nofluke.stats.sensitivity.local import coefficients

_CURVE_LEVELS = 21


def one_at_a_time(model: Model, runs: int, options: SensitivityOptions) -> tuple[Local | None, list[Notice]]:
    """Every point is run with the same `runs` seeds, so that differences are paired."""
    moved = [index for index, each in enumerate(model.inputs) if not each.categories]
    if not moved:
        return None, []
    names = tuple(model.inputs[index].name for index in moved)
    levels = np.array([_levels(model.inputs[index], options.change) for index in moved])
    points = np.tile([each.base for each in model.inputs], (*levels.shape, 1)).astype(float)
    points[np.arange(len(moved)), :, moved] = levels
    distinct, where = np.unique(points.reshape(levels.size, -1), axis=0, return_inverse=True)
    outputs = model.evaluate(np.tile(distinct, (runs, 1)), np.repeat(np.arange(runs), len(distinct)))
    outputs = outputs.reshape(runs, -1)[:, where.reshape(levels.shape)]
    means = outputs.mean(axis=0)
    found = coefficients(levels[:, :3], means[:, :3])
    interval = None
    if runs > 1:
        slopes = coefficients(levels[:, :3], outputs[..., :3])["absolute"]
        margin = t_isf(options.alpha / 2, runs - 1) * mean_sd(slopes.T)[1] / np.sqrt(runs)
        interval = Estimate(found["absolute"], found["absolute"] - margin, found["absolute"] + margin)
    undefined = [name for name, relative in zip(names, found["relative"], strict=True) if np.isnan(relative)]
    local = Local(names, means[0, 1], found, levels[:, 3:], means[:, 3:], runs, interval)
    return local, [notice("sensitivity.notice.no_relative", names=undefined)] if undefined else []


def _levels(each: Input, share: float) -> Floats:
    """A step down, the base and a step up, kept within bounds; then the levels of the response curve."""
    base = float(each.base or 0)
    low, high = space.at(each, np.array([0.0, 1.0]), trimmed=True)
    step = share * (abs(base) if abs(base) > 1e-6 * (high - low) else high - low)
    if not step:
        raise InputError("sensitivity.error.zero_base", name=each.name)
    whole = each.distribution == "integer"
    step = max(round(step), 1) if whole else step
    near = np.clip([base - step, base, base + step], *space.bounds(each))
    first, last = (low, high) if each.distribution else (near[0], near[2])
    curve = np.linspace(first, last, _CURVE_LEVELS)
    return np.append(near, curve.round() if whole else curve)
