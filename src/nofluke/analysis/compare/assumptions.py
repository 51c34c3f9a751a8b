"""Checks of normality and equal spread."""

from typing import Any

import numpy as np

from nofluke.analysis.compare.request import Request
from nofluke.analysis.compare.results import Check
from nofluke.analysis.compare.samples import Samples
from nofluke.model.errors import InputError
from nofluke.stats.numerics import subtract
from nofluke.stats.registry import METHODS

FEWEST_TO_CHECK = 3


def check(samples: Samples, key: str, request: Request) -> list[Check]:
    if METHODS[key].layout == "any":
        return _normality(samples, key, request)
    if key == "box_cox":
        raise InputError("compare.error.box_cox_is_a_transform")
    if key == "f_variances" and len(samples.names) != 2:
        raise InputError("compare.error.two_groups_only", method=key)
    groups = samples.groups if key == "f_variances" else [samples.for_method(METHODS[key])]
    found = request.run(key, *groups)
    pvalue = float(found.pvalue)
    return [Check(key, None, float(found.statistic), pvalue, pvalue > request.options.alpha)]


def _normality(samples: Samples, key: str, request: Request) -> list[Check]:
    """Of each group, or of each pair's differences. The level is shared among them."""

    def test(values: Any) -> tuple[Any, Any]:
        found = request.run(key, values)
        return found.statistic, found.pvalue

    if samples.paired and not samples.across:
        names = [f"{samples.names[a]} − {samples.names[b]}" for a, b in zip(*samples.pairs, strict=True)]
        statistics, pvalues = samples.for_each_pair(lambda x, y: test(subtract(x, y)[0]))
    else:
        names = list(samples.names)
        statistics, pvalues = (
            test(samples.values) if samples.complete else np.array([test(each) for each in samples.groups]).T
        )
    level = request.options.alpha / len(names)
    return [
        Check(key, name, statistic, pvalue, pvalue > level)
        for name, statistic, pvalue in zip(names, statistics.tolist(), pvalues.tolist(), strict=True)
    ]
