"""The tables of a sensitivity analysis. Each lists the inputs that matter most first."""

from collections.abc import Sequence

import numpy as np

from nofluke.analysis.sensitivity.result import Sensitivity
from nofluke.model.experiment import Floats
from nofluke.model.inputs import Input
from nofluke.report.compose.shared import columns
from nofluke.report.document import Cell, Column, Table
from nofluke.stats.results import Estimate
from nofluke.wording import Lang, say, sentences
from nofluke.wording.inline import Interval, Number, Style, Text


def indices(result: Sensitivity, lang: Lang, most: int | None = None) -> list[Table]:
    if not result.indices:
        return []
    cells = [
        column for kind, found in result.indices.items() for column in _with_interval(kind, found, 3, "fixed")
    ]
    note = say(f"sensitivity.note.{result.measure}", lang)
    sizes = result.indices[result.measure].estimate
    return [_by_input("indices", result.varied, sizes, cells, note, result, lang, most)]


def morris(result: Sensitivity, lang: Lang, most: int | None = None) -> list[Table]:
    if not (found := result.morris):
        return []
    cells = [
        *_with_interval("mu_star", found.mu_star),
        ("mu", _numbers(found.mu)),
        ("sigma", _numbers(found.sigma)),
    ]
    note = say("sensitivity.note.morris", lang)
    return [_by_input("morris", result.varied, found.mu_star.estimate, cells, note, result, lang, most)]


def local(result: Sensitivity, lang: Lang, most: int | None = None) -> list[Table]:
    if not (found := result.local):
        return []
    bases = {each.name: each.base for each in result.inputs}
    cells = [("base", _numbers(np.array([bases[name] for name in found.names])))]
    if found.absolute:
        cells += _with_interval("absolute", found.absolute)
    else:
        cells.append(("absolute", _numbers(found.coefficients["absolute"])))
    cells += [("relative", _numbers(found.coefficients["relative"])), ("swing", _numbers(found.swings))]
    note = say("sensitivity.note.local", lang, step=result.options.change)
    return [_by_input("coefficients", found.names, found.swings, cells, note, result, lang, most)]


def propagation(result: Sensitivity, lang: Lang) -> list[Table]:
    if not (spread := result.propagation):
        return []
    percents = (5, 25, 50, 75, 95)
    headers = columns("mean sd", lang)
    headers += [Column(f"{percent}%", say("sensitivity.column.percentile", lang)) for percent in percents]
    row = _numbers(np.array([spread.mean, spread.sd, *spread.percentiles[list(percents)]]))
    caption = say("sensitivity.caption.propagation", lang, draws=spread.draws)
    return [Table("propagation", caption, headers, [row], key_columns=0)]


def inputs(result: Sensitivity, lang: Lang) -> Table:
    rows = [
        [
            each.name,
            _distribution(each, lang),
            each.categories[int(each.base or 0)] if each.categories else Number(each.base or 0),
        ]
        for each in result.inputs
    ]
    headers = columns("input distribution base", lang, of="sensitivity")
    return Table("inputs", say("sensitivity.caption.inputs", lang), headers, rows)


def surrogates(result: Sensitivity, lang: Lang) -> list[Table]:
    if not (surrogate := result.surrogate):
        return []
    rows: list[list[Cell]] = [
        [say(f"sensitivity.surrogate.{kind}", lang), Number(r2, 4, "fixed")]
        for kind, r2 in surrogate.r2.items()
    ]
    headers = columns("surrogate r2", lang, of="sensitivity")
    return [
        Table("surrogates", say("sensitivity.caption.surrogates", lang, folds=surrogate.folds), headers, rows)
    ]


def _by_input(
    name: str,
    names: Sequence[str],
    sizes: Floats,
    cells: Sequence[tuple[str, Sequence[Cell]]],
    note: Text,
    result: Sensitivity,
    lang: Lang,
    most: int | None,
) -> Table:
    order = np.argsort(-sizes, kind="stable")[:most]
    keys = ["input", *(key for key, _ in cells)]
    headers = columns(" ".join(keys), lang, result.options.alpha, of="sensitivity")
    if keys.count("interval") > 1:  # each estimate and its interval then stand under one heading
        estimate = say("sensitivity.column.estimate", lang)
        for at in range(1, len(keys), 2):
            group = headers[at].header
            headers[at : at + 2] = Column(estimate, group), Column(headers[at + 1].header, group)
    rows = [[names[index], *(column[index] for _, column in cells)] for index in order]
    more = [say("sensitivity.note.more", lang, count=len(names) - len(order))] * (len(order) < len(names))
    return Table(
        name, say(f"sensitivity.caption.{name}", lang), headers, rows, note=sentences([note, *more], lang)
    )


def _with_interval(
    key: str, found: Estimate, digits: int = 4, style: Style = "auto"
) -> list[tuple[str, list[Cell]]]:
    def number(value: float) -> Number:
        return Number(float(value), digits, style)

    limits = zip(found.ci_low, found.ci_high, strict=True)
    return [
        (key, list(map(number, found.estimate))),
        ("interval", [Interval(number(a), number(b)) for a, b in limits]),
    ]


def _numbers(values: Floats) -> list[Cell]:
    return [None if np.isnan(value) else Number(value) for value in values.tolist()]


def _distribution(each: Input, lang: Lang) -> Text:
    if each.categories:
        return say("sensitivity.distribution.categories", lang, names=list(each.categories))
    if each.distribution is None:
        return say("sensitivity.distribution.fixed", lang)
    first, second, last = (each.parameters[index] for index in (0, 1, -1))
    return say(f"sensitivity.distribution.{each.distribution}", lang, first=first, second=second, last=last)
