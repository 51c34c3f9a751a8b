from dataclasses import replace
from typing import Any

from nofluke.analysis.power.analyse import plan_sizes
from nofluke.app.report import Report
from nofluke.options.power import PowerOptions
from nofluke.read.experiments import read_experiments


def power(pilot: Any = None, **keywords: Any) -> Report:
    """How many runs or problems do I need, and how small a difference will they detect?

    Give the difference worth finding as `effect` (in standard deviations) or as `difference` and `sd`, or a
    `pilot` in any form that `compare` reads. Keywords are the flags of `nofluke power --help`, such as
    `runs=30`, `groups=4`, `power=0.9` or `test="mann_whitney"`. The report's `plan` has `needed`, `achieved`
    and `detectable`; with a suite and `runs`, its `problems` hold a plan for each problem.

    >>> power(effect=0.5).plan.needed.n
    64
    """
    with PowerOptions.given(keywords) as options:
        experiments = [] if pilot is None else read_experiments(pilot, replace(options, runs=None))
        return Report("power", plan_sizes(experiments, options), options, pilot)
