"""Who leads when, along convergence curves?"""

from typing import Any

from nofluke.analysis.curves.analyse import analyse
from nofluke.app.report import Report
from nofluke.options.curves import CurvesOptions
from nofluke.read.experiments import read_experiments


def curves(data: Any, **keywords: Any) -> Report:
    """Find the stretches of a run over which one group is significantly ahead of another.

    `data` is a path, a list of paths, a frame, or a dict of name to array shaped (run, step) or
    (problem, run, step). One error rate covers all steps and all pairs within a problem.

    Keywords, besides those that say how to read the data (`value`, `group`, `step`, `better`, ...):
        control: compare only this group with each of the others.
        target: also compare how often and how soon runs reach this value.
        at: stop the curves at this step.

    >>> report = curves({"DE": de, "PSO": pso}, better="low")
    >>> report.to_dict()["problems"][0]["pairs"][0]["leads"]
    [{'lower': 'DE', 'from': 40, 'to': 500, 'pvalue_adjusted': 0.0005}]
    """
    with CurvesOptions.given(keywords) as options:
        result = analyse(read_experiments(data, options, traces=True), options)
        return Report("curves", result, options, data)
