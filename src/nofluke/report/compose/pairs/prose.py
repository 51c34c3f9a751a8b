"""The sentences of a paired comparison's report."""

import math
from functools import reduce

from nofluke.analysis.pairs.results import Preferences
from nofluke.stats.results import TestResult
from nofluke.wording import Lang, Message, message, say, sentences
from nofluke.wording.inline import Number, Text

_NAMED_LEADERS = 6  # objects whose wins the results paragraph lists


def what_was_read(result: Preferences, lang: Lang) -> Text:
    size = say("preference.read.size", lang, **_size(result))
    return sentences([size, say("preference.read.form", lang, **_form(result))], lang)


def findings(result: Preferences, lang: Lang) -> list[list[Text]]:
    """Three paragraphs: the headline, its evidence, and the classical view. The last two may be empty."""
    people, panel = [], []
    if not math.isnan(result.test.pvalue):
        people = [say("preference.test.people", lang, test=_main(result)), _differing(result, lang)]
        people.append(_yardsticks(result.yardsticks, lang) if result.by_yardstick else ())
        people.append(_order(result, lang) if result.order and result.order.pvalue < result.alpha else ())
    if result.basis == "subjects" and result.panel and (main := _panel_test(result, "main")):
        panel = [
            say("preference.test.panel", lang, test=_f(main)),
            _yardsticks(result.panel.yardsticks, lang),
        ]
    return [[_headline(result).text(lang)], people, panel]


def methods(result: Preferences, lang: Lang) -> list[Text]:
    excluded = len(result.subjects) - result.judges
    return [
        say("preference.methods.design", lang, **_size(result)),
        say("preference.methods.form", lang, **_form(result)),
        say("preference.methods.grades", lang, grades=result.grades) if result.grades else (),
        say("preference.methods.excluded", lang, n=excluded) if excluded > 0 else (),
        () if result.balanced else say("preference.methods.gaps", lang),
        say(f"preference.methods.{result.basis}", lang, alpha=result.alpha),
        say("preference.methods.raised", lang, n=result.raised_variances) if result.raised_variances else (),
        say("preference.methods.overruled", lang, claims=result.overruled_claims) if result.overruled else (),
        say("preference.methods.triads", lang) if result.subjects and len(result.scale) > 2 else (),
    ]


def results(result: Preferences, lang: Lang) -> list[Text]:
    values = [
        message("preference.results.value", name=name, value=round(result.scale[name], 12))
        for name in result.ranking
    ]
    texts = [say("preference.results.scale", lang, values=values)]
    if math.isnan(result.test.pvalue):
        return [*texts, say("preference.headline.untestable", lang)]
    main = "preference.results.main" if result.test.pvalue < result.alpha else "preference.results.no_main"
    texts += [say(main, lang, test=_main(result)), _differing(result, lang)]
    if wins := [
        message("preference.results.win", name=name, others=rest) for name, rest in _wins(result).items()
    ]:
        listed = reduce(
            lambda a, b: message("preference.results.wins", earlier=a, last=b), wins[:_NAMED_LEADERS]
        )
        texts.append(say("preference.results.preferences", lang, wins=listed))
    tastes = _panel_test(result, "main_x_subject")
    if tastes and tastes.pvalue < result.alpha:
        texts.append(say("preference.test.tastes", lang, test=_f(tastes)))
    return [*texts, _order(result, lang)]


def _headline(result: Preferences) -> Message:
    wins, (name, *others) = _wins(result), result.ranking
    if beaten := wins.get(name):
        level = [other for other in others if other not in beaten]
        if level:
            return message("preference.headline.leader", name=name, beaten=beaten, level=level)
        return message("preference.headline.winner", name=name, others=others)
    if wins:
        better = next(iter(wins))
        return message("preference.headline.lower", name=name, a=better, b=wins[better][-1])
    if math.isnan(result.test.pvalue):
        return message("preference.headline.untestable")
    significant = result.test.pvalue < result.alpha
    return message("preference.headline.overall_only" if significant else "preference.headline.none")


def _wins(result: Preferences) -> dict[str, list[str]]:
    """The objects that each is shown to beat, all in order of preference."""
    shown = {(p.a if p.lower == p.b else p.b, p.lower) for p in result.pairs if p.verdict == "differs"}
    ranking = result.ranking
    wins = {name: [other for other in ranking if (name, other) in shown] for name in ranking}
    return {name: beaten for name, beaten in wins.items() if beaten}


def _size(result: Preferences) -> dict[str, int]:
    return {"objects": len(result.scale), "judges": result.judges, "judgements": result.judgements}


def _form(result: Preferences) -> dict[str, Message]:
    return {part: message(f"preference.{part}.{result.form}") for part in ("form", "design")}


def _main(result: Preferences) -> Message:
    return (
        message("preference.test.sign_flip", p=result.test.pvalue)
        if "test" in result.overruled
        else _f(result.test)
    )


def _f(test: TestResult) -> Message:
    df1, df2 = (round(df) if math.isclose(df, round(df)) else Number(df, 2, "fixed") for df in test.df)
    return message("preference.test.f", df1=df1, df2=df2, statistic=test.statistic, p=test.pvalue)


def _panel_test(result: Preferences, name: str) -> TestResult | None:
    terms = result.panel.terms if result.panel else {}
    if name not in terms or math.isnan(terms[name].pvalue):
        return None
    return TestResult(terms[name].statistic, terms[name].pvalue, (terms[name].df, terms["error"].df))


def _differing(result: Preferences, lang: Lang) -> Text:
    differing = sum(pair.verdict == "differs" for pair in result.pairs)
    return say("preference.test.pairs", lang, n=differing, total=len(result.pairs), alpha=result.alpha)


def _yardsticks(yardsticks: dict[float, float], lang: Lang) -> Text:
    return say("preference.test.yardsticks", lang, five=yardsticks[0.05], one=yardsticks[0.01])


def _order(result: Preferences, lang: Lang) -> Text:
    order = result.order
    if order is None or math.isnan(order.pvalue):
        return ()
    key = "preference.test.order" if order.pvalue < result.alpha else "preference.test.order_not_shown"
    return say(key, lang, estimate=order.estimate, test=_f(order))
