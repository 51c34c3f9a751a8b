"""`anova`: which factors matter, and which levels are best."""

from typing import Any

from nofluke.analysis.anova.analyse import analyse
from nofluke.app.report import Report
from nofluke.options.anova import AnovaOptions
from nofluke.read.factorial.observations import read_observations


def anova(data: Any, **keywords: Any) -> Report:
    """Analyse an experiment with factors. A sheet from `design`, or a study run from one, needs no keywords.

    data: a path, a frame or a dict of columns, with one row per run.
    value: the result column; several, if a row holds repeats.
    factors: terms such as ["A", "B", "A:B"]. Guessed, and stated, if not given.
    block: columns such as the day or the subject, which are allowed for but not compared.
    better: "low" or "high", to name the best levels.
    ss_type: 1, 2 or 3. The default is 2, and 3 for a regression.
    model: "linear", "interactions" or "quadratic", to fit numeric factors by regression.
    pool: terms to count as error. sn: "smaller", "larger" or "nominal", for signal-to-noise ratios.
    transform: "log" for base-10 logarithms. textbook: let each F test decide alone, unguarded.
    alpha, lang, sheet, range, encoding: as for every analysis.

    >>> runs = {"heat": [80, 80, 90, 90] * 2, "time": [1, 2] * 4, "y": [3, 5, 8, 11, 4, 5, 9, 10]}
    >>> anova(runs, better="high").to_dict()["best"]
    {'heat': '90', 'time': '2'}
    """
    with AnovaOptions.given(keywords) as options:
        return Report("anova", analyse(read_observations(data, options), options), options, data)
