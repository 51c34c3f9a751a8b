"""scikit-learn's `cv_results_`: a row for each candidate, with a column of scores for each split."""

import re
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from nofluke.model.errors import notice
from nofluke.options.reading import ExperimentOptions
from nofluke.read.records import Records
from nofluke.read.tables import Column, Table, numbers

_SPLIT = re.compile(r"split\d+[_ ]test[_ ](.+)", re.IGNORECASE)
_SETTING = re.compile(r"param[_ ](.+)|(n_resources)", re.IGNORECASE)


def read_cv_results(table: Table, options: ExperimentOptions) -> Records | None:
    scorers: dict[str, list[Column]] = defaultdict(list)
    for column in table.columns:
        if match := _SPLIT.fullmatch(column.name):
            scorers[match[1]].append(column)
    if not scorers or options.value or options.problem:
        return None
    group = ",".join(options.group)
    names = _distinct(table.column(group, "--group").texts() if group else _candidates(table))
    pieces = [
        Records.block(scores, runs=[str(split) for split in range(len(columns))], group=name, metric=scorer)
        for scorer, columns in scorers.items()
        for name, scores in zip(names, numbers(columns), strict=True)
    ]
    records = Records.concat(pieces)
    return replace(
        records,
        failed=np.isnan(records.value),  # a fit that raised
        pairing="folds",
        role_options=("group",),
        better="high",  # scikit-learn negates losses
        group_label="candidate",
        notices=(notice("tools.notice.cv_results"),),
    )


def _candidates(table: Table) -> list[str]:
    """Each row's settings of the parameters that vary. Successive halving adds its resources."""
    settings = {
        match[1] or match[2]: texts
        for column in table.columns
        if (match := _SETTING.fullmatch(column.name)) and len(set(texts := column.texts())) > 1
    }
    if not settings and (params := table.find("params")):
        return params.texts()
    return [
        ", ".join(f"{name}={texts[row]}" for name, texts in settings.items() if texts[row])
        for row in range(len(table))
    ]


def _distinct(names: list[str]) -> list[str]:
    repeats = Counter(names)
    return [
        name if name and repeats[name] == 1 else f"{name} #{row}".strip() for row, name in enumerate(names, 1)
    ]
