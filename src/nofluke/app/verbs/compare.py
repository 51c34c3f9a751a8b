from typing import Any

from nofluke.analysis.compare.analyse import compare_experiments
from nofluke.analysis.compare.request import Request
from nofluke.app.report import Report
from nofluke.options.compare import CompareOptions
from nofluke.read.experiments import read_experiments


def compare(data: Any, **keywords: Any) -> Report:
    """Which is better, on one problem or a suite?

    `data` is a path, a list of paths, a pandas or polars frame, or a dict of name to array: runs of one
    problem, or (problem, run) for a suite. Keywords are the flags of `nofluke compare --help`, such as
    `better="low"`, `control="DE"`, `paired=True` or `test="mann_whitney"`. The report has `groups`
    (best first), `test`, `pairs` and, for a suite, `problems`.

    >>> report = compare({"old": [7.1, 6.8, 7.4, 7.0], "new": [6.1, 6.4, 5.9, 6.2]}, better="low")
    >>> report.groups[0].name, report.pairs[0].verdict
    ('new', 'differs')
    """
    with CompareOptions.given(keywords) as options:
        request = Request.of(options)
        return Report("compare", compare_experiments(read_experiments(data, options), request), options, data)
