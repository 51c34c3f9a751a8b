"""The sentences of an analysis of factors."""

from collections.abc import Iterator
from math import floor, inf, isfinite, isnan, log10

from nofluke.analysis.anova.result import AnovaResult, Best, Regression
from nofluke.model.design import Term, array_label, term_label
from nofluke.report.compose.shared import confidence, direction
from nofluke.wording import Lang, Message, message, say, sentences
from nofluke.wording.inline import Inline, Number, Text

_SCREEN_EQUATION = 10  # terms
_REPORTED_TERMS = 12


def what_was_read(result: AnovaResult, lang: Lang) -> Text:
    factors = [
        message("anova.factor", name=name, levels=len(each.names)) for name, each in result.levels.items()
    ]
    sizes = {len(each.names) for each in result.levels.values()}
    if len(factors) > 2 and len(sizes) == 1:
        factors = [message("anova.alike_factors", names=list(result.levels), levels=sizes.pop())]
    factors += [
        message("anova.numeric_factor", name=name)
        for name in (result.regression.curves if result.regression else ())
    ]
    key = "anova.read_points" if result.kind == "robust" and result.signal_to_noise else "anova.read"
    texts = [say(key, lang, runs=result.runs, value=result.value, factors=factors)]
    if result.blocks:
        texts.append(say("anova.blocks", lang, names=list(result.blocks)))
    if result.kind:
        texts.append(say("anova.remembered", lang, design=_design(result)))
    if result.better or not result.signal_to_noise:
        texts.append(direction(result.better, lang))
    return sentences(texts, lang)


def findings(result: AnovaResult, lang: Lang) -> Iterator[Text]:
    yield _verdicts(result, lang)
    if not result.regression and any(term[1:] for term in result.with_verdict("differs")):
        yield say("anova.interacting", lang)
    if result.regression:
        yield _equation(result, result.regression, lang)
    if result.best:
        yield from _best(result, result.best, lang)


def ratio_findings(result: AnovaResult, lang: Lang) -> Iterator[Text]:
    """Taguchi's two steps: maximise the ratio, then move the mean with a factor that leaves it alone."""
    assert result.signal_to_noise
    ratios = result.signal_to_noise.analysis
    yield say("anova.ratios", lang, goal=message(f"anova.goal.{result.signal_to_noise.goal}"))
    yield from findings(ratios, lang)
    steady = [term for term in result.with_verdict("differs") if term in ratios.with_verdict("not_shown")]
    if steady and result.signal_to_noise.goal == "nominal":
        yield say("anova.adjustment", lang, terms=_names(steady))
    else:
        yield say("anova.mean_order", lang, order=" > ".join(result.factor_order))


def methods(result: AnovaResult, lang: Lang) -> Iterator[Text]:
    if result.kind:
        yield say("anova.method.design", lang, design=_design(result))
    key = "anova.method.regression" if result.regression else "anova.method.variance"
    yield say(
        key,
        lang,
        value=result.value,
        runs=result.runs,
        terms=_names([*result.terms]),
        type="I" * result.ss_type,
    )
    for gap in result.notices:
        if gap.kind in ("penalised", "left_out"):
            yield say(f"anova.method.{gap.kind}", lang, count=gap.values["count"])
    if result.blocks:
        yield say("anova.method.blocks", lang, names=list(result.blocks))
    if result.is_array:
        yield say("anova.method.ranges", lang)
    if result.empty and result.residual.df:
        yield say("anova.method.empty", lang)
    if result.pooled:
        yield say("anova.method.pooled", lang, terms=_names([*result.pooled]))
    if ratios := result.signal_to_noise:
        yield say("anova.method.ratios", lang, goal=message(f"anova.goal.{ratios.goal}"))
    if not result.residual.share > 0:
        yield say("anova.method.no_tests", lang)
        return
    yield from deciding_rule(result, lang)
    if any(levels.pairs for levels in result.levels.values()):
        yield say("anova.method.tukey" if result.balanced else "anova.method.tukey_adjusted", lang)
    yield say("anova.method.alpha", lang, alpha=result.alpha)


def results(result: AnovaResult, lang: Lang) -> Iterator[Text]:
    tested = [term for term, row in result.terms.items() if not isnan(row.pvalue)]
    reported = sorted(tested, key=lambda term: result.terms[term].pvalue_adjusted)[:_REPORTED_TERMS]
    for term in (term for term in tested if term in reported):
        row = result.terms[term]
        test = message(
            "anova.test" if row.pvalue_adjusted == row.pvalue else "anova.test_adjusted",
            df=row.df, error_df=result.residual.df, f=row.statistic,
            p=row.pvalue, adjusted=row.pvalue_adjusted, eta=row.partial_eta_squared,
        )  # fmt: skip
        outcome = "unconfirmed" if term in result.unconfirmed else row.verdict
        yield say(f"anova.term.{outcome}", lang, term=term_label(term), test=test)
    if result.is_array:
        yield say("anova.factor_order", lang, order=" > ".join(result.factor_order))
    if result.regression:
        yield _equation(result, result.regression, lang)
    if result.best:
        yield from _best(result, result.best, lang)
    if result.signal_to_noise:
        yield from ratio_findings(result, lang)
    elif not tested:
        yield _verdicts(result, lang)


def deciding_rule(result: AnovaResult, lang: Lang) -> Iterator[Text]:
    if result.guard:
        yield say(f"anova.guard.{result.guard}", lang)
    if any(not isnan(row.pvalue_ranks) for row in result.terms.values()):
        yield say("anova.guard.ranks", lang)
    if is_corrected(result):
        yield say("anova.method.holm" if result.guard else "anova.method.shared_error", lang)


def is_corrected(result: AnovaResult) -> bool:
    return not result.textbook and sum(not isnan(row.pvalue) for row in result.terms.values()) > 1


def level_order(result: AnovaResult, lang: Lang) -> Text:
    """What levels 1, 2, ... stand for, unless they are just that."""
    named = [
        message("design.factor", name=name, levels=", ".join(each.names))
        for name, each in result.levels.items()
        if each.names != tuple(str(i + 1) for i in range(len(each.names)))
    ]
    return say("anova.note.level_order", lang, factors=named) if named else ()


def digits(result: AnovaResult) -> int:
    """Enough to show how means differ, however large what they have in common."""
    needed = (
        _digits_to_resolve(abs(each.adjusted).max(), each.range)
        for each in result.levels.values()
        if each.range
    )
    return min(needed, default=4)


def equation_digits(regression: Regression) -> int:
    """Far from zero, terms cancel, and a rounded equation would predict wrongly."""
    effect = max((abs(value) for term, (value, _) in regression.coded.items() if term), default=0)
    return _digits_to_resolve(regression.natural[()], effect / 10)


def _digits_to_resolve(size: float, difference: float) -> int:
    ratio = abs(size) / difference if difference else 0
    return min(3 + floor(log10(ratio)), 15) if 10 < ratio < inf else 4


def _design(result: AnovaResult) -> Message:
    return message(f"anova.kind.{result.kind}", array=array_label(result.array))


def _names(terms: list[Term]) -> list[str]:
    return [term_label(term) for term in terms]


def _verdicts(result: AnovaResult, lang: Lang) -> Text:
    found, weak = result.with_verdict("differs"), result.unconfirmed
    others = [term for term in result.with_verdict("not_shown") if term not in weak]
    if not found and not weak:
        return say("anova.nothing" if others else "anova.untested", lang, value=result.value)
    texts = [
        say("anova.found", lang, terms=_names(found), value=result.value) if found else (),
        say("anova.unconfirmed", lang, terms=_names(weak), alpha=result.alpha) if weak else (),
        say("anova.others", lang, terms=_names(others)) if others else (),
    ]
    return sentences(texts, lang)


def _best(result: AnovaResult, best: Best, lang: Lang) -> Iterator[Text]:
    precision = digits(result)
    settings = []
    for name, level in best.levels.items():
        shown: Inline = str(level)
        if result.regression and not isinstance(level, str):
            ends = result.regression.curves[name].x
            shown = Number(level, _digits_to_resolve(level, ends[-1] - ends[0]))
        settings.append(message("anova.setting", name=name, level=shown))
    proven = {name for term in result.with_verdict("differs") for name in term}
    yield say("anova.best" if proven else "anova.best_unproven", lang, settings=settings)
    if proven and (unproven := [name for name in best.levels if name not in proven]):
        yield say("anova.levels_unproven", lang, names=unproven)
    if best.joint:
        yield say("anova.joint", lang, names=list(best.joint))
    if isfinite(best.predicted):
        value, low, high = (Number(best.predicted + side * best.margin, precision) for side in (0, -1, 1))
        key = "anova.predicted" if isfinite(best.margin) else "anova.predicted_alone"
        yield say(key, lang, value=value, low=low, high=high, level=confidence(result.alpha))
    if not best.tried:
        yield say("anova.untried", lang)


def _equation(result: AnovaResult, regression: Regression, lang: Lang) -> Text:
    explained = 1 - result.residual.share
    if result.levels or len(regression.natural) > _SCREEN_EQUATION:
        return say("anova.explained", lang, r2=explained)
    precision = equation_digits(regression)
    nodes: list[Inline] = [f"{result.value} = ", Number(regression.natural[()], precision)]
    for term, value in list(regression.natural.items())[1:]:
        nodes += [
            " − " if value < 0 else " + ",
            Number(abs(value), precision),
            " " + term_label(term),
        ]
    return say("anova.equation", lang, equation=tuple(nodes), r2=explained)
