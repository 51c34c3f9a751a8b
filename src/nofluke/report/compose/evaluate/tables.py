"""The tables of an evaluation."""

from collections.abc import Iterable

import numpy as np

from nofluke.analysis.evaluate.result import Evaluation
from nofluke.report.compose.evaluate import prose
from nofluke.report.compose.shared import columns, confidence
from nofluke.report.document import Block, Cell, Column, Table
from nofluke.wording import Lang, say, sentences
from nofluke.wording.inline import Number

_ON_SCREEN = 8
_MOST_COMPONENTS = 12  # columns of loadings
_DECIDING = {"correlation": "r", "cv": "cv", "influence": "influence"}


def leaders(result: Evaluation, lang: Lang) -> Table:
    shown = len(result.systems) if len(result.systems) <= _ON_SCREEN + 2 else _ON_SCREEN
    rest = len(result.systems) - shown
    notes = [say("evaluate.note.ranges", lang, level=confidence(result.options.alpha))] * bool(result.spreads)
    notes += [say("evaluate.note.more", lang, count=rest)] * bool(rest)
    headers = columns(f"rank system score {' '.join(result.spreads)}", lang, of="evaluate")
    rows = [
        [
            *_placing(result, row),
            *(_span(spread.low[row], spread.high[row]) for spread in result.spreads.values()),
        ]
        for row in range(shown)
    ]
    return Table("leaders", (), headers, rows, note=sentences(notes, lang), key_columns=2)


def ranking(result: Evaluation, lang: Lang) -> Table:
    headers = columns("rank system score", lang, of="evaluate")
    rows = [_placing(result, row) for row in range(len(result.systems))]
    notes = [say("evaluate.note.ties", lang)]
    for kind, spread in result.spreads.items():
        group = say(f"evaluate.column.{kind}", lang)
        headers += [
            Column(column.header, group) for column in columns("best worst first", lang, of="evaluate")
        ]
        for row, low, high, first in zip(
            rows, spread.low.tolist(), spread.high.tolist(), spread.first, strict=True
        ):
            row += [low, high, Number(first, 1, "percent")]
        notes.append(
            say(f"evaluate.note.{kind}", lang, draws=spread.draws, change=result.options.weight_change)
        )
    if result.spreads:
        notes.append(say("evaluate.note.spread", lang, level=confidence(result.options.alpha)))
    method = prose.method_name(result.method, result.has_layer_weights)
    caption = say("evaluate.caption.ranking", lang, method=method)
    return Table("ranking", caption, headers, rows, note=sentences(notes, lang), key_columns=2)


def layer_scores(result: Evaluation, lang: Lang) -> list[Block]:
    if not result.layer_scores:
        return []
    headers = [*columns("system", lang, of="evaluate"), *map(Column, result.layer_scores)]
    rows = [
        [name, *map(_fixed, row)]
        for name, *row in zip(result.systems, *result.layer_scores.values(), strict=True)
    ]
    return [Table("layer_scores", say("evaluate.caption.layer_scores", lang), headers, rows)]


def indicators(result: Evaluation, lang: Lang) -> Table:
    every, screening = result.indicators, result.screening
    cells: dict[str, Iterable[Cell]] = {"indicator": [each.name for each in every]}
    for attribute in ("layer", "unit"):
        if any(texts := [getattr(each, attribute) for each in every]):
            cells[attribute] = texts
    cells["direction"] = [prose.direction(each).text(lang) for each in every]
    shown = [name for name in _DECIDING.values() if name in screening.figures]
    cells |= {name: map(_fixed, screening.figures[name]) for name in shown}
    outcomes = np.where(screening.kept, ["pinned" if each.pinned else "kept" for each in every], "dropped")
    cells["outcome"] = [say(f"evaluate.outcome.{outcome}", lang) for outcome in outcomes]
    notes = [say(f"evaluate.note.{name}", lang) for name in shown]
    if screening.dropped:
        notes.append(say("evaluate.note.blank", lang))
    if result.weights is not None:
        weights = np.full(len(every), np.nan)
        weights[screening.kept] = result.weights
        cells["weight"] = map(_fixed, weights)
        notes += [say("evaluate.note.effective", lang)] * bool(result.spectrum)
    headers, rows = columns(" ".join(cells), lang, of="evaluate"), list(zip(*cells.values(), strict=True))
    return Table(
        "indicators", say("evaluate.caption.indicators", lang), headers, rows, note=sentences(notes, lang)
    )


def screening_log(result: Evaluation, lang: Lang) -> list[Block]:
    settings = {"threshold": result.options.max_correlation, "share": result.options.share}
    rows = [
        [step, drop["name"], say(f"evaluate.reason.{drop['reason']}", lang, **drop, **settings)]
        for step, drop in enumerate(result.dropped, 1)
    ]
    caption, headers = (
        say("evaluate.caption.screening", lang),
        columns("step indicator reason", lang, of="evaluate"),
    )
    return [Table("screening", caption, headers, rows, key_columns=2)] if rows else []


def components(result: Evaluation, lang: Lang) -> list[Block]:
    if not (spectrum := result.spectrum):
        return []
    figures = (
        spectrum.eigenvalues,
        spectrum.proportion,
        spectrum.proportion.cumsum(),
        spectrum.anchor_correlation,
        spectrum.weights,
    )
    rows = [
        [
            number,
            _fixed(value),
            *(Number(each, 1, "percent") for each in (share, total)),
            _fixed(anchor),
            _fixed(weight) if number <= spectrum.retained else None,
        ]
        for number, (value, share, total, anchor, weight) in enumerate(zip(*figures, strict=True), 1)
    ]
    headers = columns("component eigenvalue contribution cumulative anchor weight", lang, of="evaluate")
    note = sentences([*prose.adequacy(result, lang), say("evaluate.note.anchor", lang)], lang)
    blocks: list[Block] = [
        Table("components", say("evaluate.caption.components", lang), headers, rows, note=note)
    ]
    if spectrum.loadings is not None:
        loadings = spectrum.loadings[:, :_MOST_COMPONENTS]
        headers = [
            *columns("indicator", lang, of="evaluate"),
            *(Column(f"F{number + 1}") for number in range(loadings.shape[1])),
        ]
        rows = [[name, *map(_fixed, row)] for name, row in zip(result.kept, loadings, strict=True)]
        blocks.append(
            Table("loadings", say("evaluate.caption.loadings", lang, count=loadings.shape[1]), headers, rows)
        )
    return blocks


def agreement(result: Evaluation, lang: Lang) -> list[Block]:
    rows: list[list[Cell]] = [
        [
            prose.alternative_name(other.method).text(lang),
            _fixed(other.spearman),
            say("evaluate.names", lang, names=result.first_in(other.ranks)),
            int(other.ranks[0]),
        ]
        for other in result.alternatives
    ]
    headers = [
        *columns("method spearman winner", lang, of="evaluate"),
        Column(say("evaluate.column.rank_of", lang, name=result.systems[0])),
    ]
    return [Table("agreement", say("evaluate.caption.agreement", lang), headers, rows)] if rows else []


def _placing(result: Evaluation, row: int) -> list[Cell]:
    return [int(result.ranks[row]), result.systems[row], _fixed(result.scores[row])]


def _span(low: int, high: int) -> str:
    return f"{low}–{high}" if high > low else str(low)


def _fixed(value: float) -> Cell:
    return None if np.isnan(value) else Number(float(value), 4, "fixed")
