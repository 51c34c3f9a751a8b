"""The tables of an analysis of factors."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from math import floor, isnan, log10

from nofluke.analysis.anova.result import AnovaResult, Levels, Ratios, Source
from nofluke.model.design import as_level, term_label
from nofluke.report.compose.anova.prose import (
    deciding_rule,
    digits,
    equation_digits,
    is_corrected,
    level_order,
)
from nofluke.report.compose.design import level_cell
from nofluke.report.compose.shared import columns, confidence
from nofluke.report.document import Cell, Column, Table
from nofluke.wording import Lang, say, say_plain, sentences
from nofluke.wording.inline import Interval, Number, PValue, Strong, Symbol

_SCREEN_TERMS = 10
_SCREEN_LEVELS = 12
_SCREEN_ROWS = 14  # terms and levels together
_SCREEN_NAME = 12  # characters of a term's name that leave room for every column
_SCREEN_RANGES = 5  # columns of an array larger than L8
_MAX_PAIRS = 500
_headers = partial(columns, of="anova")


def variance(result: AnovaResult, lang: Lang, screen: bool = False) -> Table:
    """A screen shows the strongest terms, and no column that a paper alone needs."""
    strongest = result.by_strength[: _SCREEN_TERMS if screen else None]
    terms = [term for term in result.terms if term in strongest]
    shown = _variance_columns(result, screen)
    named: list[tuple[Cell, Source]] = [
        *((say("anova.row.block", lang, name=name), row) for name, row in result.blocks.items()),
        *((term_label(term), result.terms[term]) for term in terms),
        *((say("anova.row.pooled", lang, name=term_label(term)), row) for term, row in result.pooled.items()),
        (say("anova.row.residual", lang), result.residual),
    ]
    # Readers check an array's table against a textbook's, which stars the classical test.
    starred = {shown[-1], "pvalue"} if result.is_array else {shown[-1]}
    rows = [[name, *(_figure(result, row, key, key in starred) for key in shown)] for name, row in named]
    total = [
        say("anova.row.total", lang),
        *(_figure(result, result.total, key) if key in ("ss", "df") else None for key in shown),
    ]
    notes = []
    if "pvalue" in shown and (result.is_array or not screen):
        notes.append(
            say("anova.note.stars", lang, alpha=result.alpha, strict=result.alpha / 5, one="*", two="**")
        )
        if "pvalue_adjusted" in shown:
            notes.append(say("anova.note.deciding", lang))
    if not screen:
        notes += [*deciding_rule(result, lang), say("anova.note.share", lang)]
    if len(terms) < len(result.terms):
        notes.append(say("anova.note.more_terms", lang, count=len(result.terms) - len(terms)))
    return Table(
        "anova",
        say("anova.caption.variance", lang, value=result.value, type="I" * result.ss_type),
        _headers(" ".join(["source", *shown]), lang),
        rows,
        footer=[] if screen else [total],
        note=sentences(notes, lang),
    )


def ranges(result: AnovaResult, lang: Lang, screen: bool = False) -> Table:
    """The range table as textbooks set it: a column for each of the array's, a row for each K, k and R."""
    every = _range_columns(result, screen)
    sizes = {len(levels.names) for levels in every.values()}
    number = _like_means(result)

    def row(symbol: Symbol, figures: Iterable[float | None]) -> list[Cell]:
        return [symbol, *(None if figure is None else number(figure) for figure in figures)]

    def by_level(symbol: str, figure: str) -> list[list[Cell]]:
        arrays = [getattr(levels, figure) for levels in every.values()]
        return [
            row(Symbol(symbol, str(i + 1)), (a[i] if i < len(a) else None for a in arrays))
            for i in range(max(sizes))
        ]

    crowded = screen and len(result.terms) + 2 * max(sizes) > _SCREEN_ROWS
    rows = [*(by_level("K", "sums") if result.balanced and not crowded else ()), *by_level("k", "adjusted")]
    rows.append(row(Symbol("R"), (levels.range for levels in every.values())))
    if len(sizes) > 1:
        rows.append(row(Symbol("R′"), (levels.converted_range for levels in every.values())))
    notes = [say("anova.factor_order", lang, order=" > ".join(result.factor_order))]
    if not screen:
        notes.insert(0, say("anova.note.ranges" if result.balanced else "anova.note.ranges_adjusted", lang))
        notes += [say("anova.note.converted", lang) if len(sizes) > 1 else (), level_order(result, lang)]
    if hidden := len(result.levels) + len(result.columns) - len(every):
        notes.append(say("anova.note.more_columns", lang, count=hidden))
    footer: list[list[Cell]] = [
        [say(f"anova.row.{key}", lang), *(_level(str(chosen.get(name, ""))) for name in every)]
        for key, chosen in _chosen_levels(result).items()
    ]
    header = [
        Column(say("anova.column.figure", lang)),
        *(Column(_column_name(name, result, lang)) for name in every),
    ]
    return Table(
        "ranges",
        say("anova.caption.ranges", lang, value=result.value),
        header,
        rows,
        footer,
        sentences(notes, lang),
    )


def levels(result: AnovaResult, lang: Lang, screen: bool = False) -> Table:
    number = _like_means(result)
    cells = [
        _level_cells(name, each, at, result, number)
        for name, each in (_strongest(result) if screen else result.levels).items()
        for at in _shown_levels(each, result, screen)
    ]
    filled = [key for key in cells[0] if any(row[key] is not None for row in cells)]
    shown = [key for key in filled if not (screen and key == "interval")]
    header, rows = (
        _headers(" ".join(shown), lang, result.alpha),
        [[row[key] for key in shown] for row in cells],
    )
    notes = [say("anova.note.letters", lang)] if "letters" in shown else []
    if result.best and not screen:
        notes.append(say("anova.note.best", lang))
    if hidden := sum(len(each.names) for each in result.levels.values()) - len(rows):
        notes.append(say("anova.note.more_levels", lang, count=hidden))
    caption = say("anova.caption.levels", lang, value=result.value)
    return Table("levels", caption, header, rows, note=sentences(notes, lang), key_columns=2)


def pairs(result: AnovaResult, lang: Lang) -> Table | None:
    number = _like_means(result)
    found = [(name, pair) for name, each in result.levels.items() for pair in each.pairs]
    rows: list[list[Cell]] = [
        [
            name,
            f"{pair.a} − {pair.b}",
            number(pair.difference),
            Interval(number(pair.ci_low), number(pair.ci_high)),
            PValue(pair.pvalue),
            PValue(pair.pvalue_adjusted),
            say(f"common.verdict.{pair.verdict}", lang),
        ]
        for name, pair in found[:_MAX_PAIRS]
    ]
    header = _headers("factor pair difference interval tukey pvalue_adjusted verdict", lang, result.alpha)
    notes = [] if result.textbook else [say("anova.note.pairs", lang)]
    if len(found) > len(rows):
        notes.append(say("anova.note.more_pairs", lang, count=len(found) - len(rows)))
    caption = say("anova.caption.pairs", lang, value=result.value, level=confidence(result.alpha))
    return Table("pairs", caption, header, rows, note=sentences(notes, lang), key_columns=2) if rows else None


def coefficients(result: AnovaResult, lang: Lang) -> Table | None:
    if not (regression := result.regression):
        return None
    rows: list[list[Cell]] = [
        [
            term_label(term) or say("anova.row.intercept", lang),
            Number(regression.natural[term], equation_digits(regression)),
            Number(value),
            Number(error),
        ]
        for term, (value, error) in regression.coded.items()
    ]
    caption = say("anova.caption.coefficients", lang, value=result.value)
    header = _headers("term natural coded error", lang)
    return Table("coefficients", caption, header, rows, note=say("anova.note.coefficients", lang))


def checks(result: AnovaResult, lang: Lang) -> Table | None:
    pvalues = result.residuals.pvalues if result.residuals else {}
    rows: list[list[Cell]] = [
        [say(f"anova.check.{name}", lang), PValue(p)] for name, p in pvalues.items() if not isnan(p)
    ]
    header = _headers("check pvalue", lang)
    return Table("checks", say("anova.caption.checks", lang), header, rows) if rows else None


def ratios(ratios: Ratios, lang: Lang) -> Table:
    rows: list[list[Cell]] = [
        [*map(_level, settings), Number(mean), Number(ratio, 2, "fixed")]
        for *settings, mean, ratio in zip(*ratios.settings.values(), ratios.means, ratios.ratios, strict=True)
    ]
    header = [*map(Column, ratios.settings), *_headers("mean ratio", lang)]
    caption = say("anova.caption.ratios", lang, goal=say(f"anova.goal.{ratios.goal}", lang))
    return Table("sn_ratios", caption, header, rows)


def _variance_columns(result: AnovaResult, screen: bool) -> list[str]:
    shown = ["ss", "df", "ms", "share"]
    if not result.residual.share > 0:
        return [key for key in shown if not (screen and key == "ms")]
    shown += ["statistic", "critical", "pvalue"]
    if is_corrected(result) or result.guard:
        shown.append("pvalue_adjusted")
    left_out = {"ms", "share", "critical"} if screen else set()
    if max(len(term_label(term)) for term in result.terms) <= _SCREEN_NAME:
        left_out.discard("critical" if result.is_array else "share")
    return [key for key in shown if key not in left_out]


def _range_columns(result: AnovaResult, screen: bool) -> dict[str, Levels]:
    """A screen shows a small array whole, and of a large one the columns with the widest ranges."""
    every = {**result.levels, **result.columns}
    if not screen or sum(len(levels.names) for levels in every.values()) <= _SCREEN_ROWS:
        return every
    kept = [*result.factor_order, *result.empty][:_SCREEN_RANGES]
    return {name: levels for name, levels in every.items() if name in kept}


def _chosen_levels(result: AnovaResult) -> dict[str, Mapping[str, str | float]]:
    """The best levels; or, where no direction is known, those with the highest and the lowest means."""
    if result.best:
        return {"best": result.best.levels}
    varied = {name: each for name, each in result.levels.items() if each.range}
    return {
        key: {name: each.names[(sign * each.adjusted).argmax()] for name, each in varied.items()}
        for key, sign in (("highest", 1), ("lowest", -1))
    }


def _column_name(name: str, result: AnovaResult, lang: Lang) -> str:
    """A plan names its empty columns in its own language, which need not be the report's."""
    number = re.search(r"\d+", name) if result.kind and name in result.empty else None
    return say_plain("design.column.empty", lang, number=int(number[0])) if number else name


def _level(name: str) -> Cell:
    """A number where that shows the same digits, so that a spreadsheet gets it as one."""
    level = as_level(name)
    return level_cell(level) if str(level) == name else name


def _level_cells(
    name: str, each: Levels, at: int, result: AnovaResult, number: Callable[[float], Number]
) -> dict[str, Cell]:
    """By column; None where there is nothing to show."""
    level, mean, margin = each.names[at], each.adjusted[at], each.margins[at]
    interval = Interval(number(mean - margin), number(mean + margin))
    return {
        "factor": name,
        "level": Strong((level,)) if result.best and result.best.levels[name] == level else level,
        "n": int(each.counts[at]),
        "mean": number(each.means[at]),
        "adjusted": None if result.balanced else number(mean),
        "interval": None if isnan(margin) else interval,
        "letters": each.letters[at] if each.letters else None,
    }


def _figure(result: AnovaResult, row: Source, key: str, starred: bool = False) -> Cell:
    value = getattr(row, key)
    if key == "df":
        return int(value)
    if isnan(value):
        return None
    if key in ("ss", "ms"):
        return _aligned(value, result.total.ss, 5)
    if key == "share":
        return Number(value, 1, "percent")
    if key in ("statistic", "critical"):
        return Number(value, 2, "fixed") if value < 1e6 else Number(value)
    if starred and row.verdict and value <= result.alpha:
        return PValue(value), "**" if value < result.alpha / 5 else "*"
    return PValue(value)


def _like_means(result: AnovaResult) -> Callable[[float], Number]:
    """How to round figures in the value's own units."""
    largest = max((abs(each.adjusted).max() for each in result.levels.values()), default=0)
    return partial(_aligned, largest=largest, significant=digits(result))


def _aligned(value: float, largest: float, significant: int) -> Number:
    """With the decimals that give `largest` so many digits, so that a column has the same throughout."""
    if not 1e-2 < largest < 1e7:
        return Number(value, significant)
    return Number(value, max(significant - 1 - floor(log10(largest)), 0), "fixed")


def _strongest(result: AnovaResult) -> dict[str, Levels]:
    """As many factors as fit a screen, widest range first, shown in their own order."""
    room = min(_SCREEN_LEVELS, _SCREEN_ROWS - len(result.terms))
    names: list[str] = []
    for name in (name for name in result.factor_order if name in result.levels):
        if not names or sum(len(result.levels[each].names) for each in (*names, name)) <= room:
            names.append(name)
    return {name: each for name, each in result.levels.items() if name in names}


def _shown_levels(each: Levels, result: AnovaResult, screen: bool) -> Iterable[int]:
    if not screen or len(each.names) <= _SCREEN_LEVELS:
        return range(len(each.names))
    return (each.adjusted * (1 if result.better == "low" else -1)).argsort()[:_SCREEN_LEVELS].tolist()
