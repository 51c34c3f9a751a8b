"""Words, tables and the curve of a power analysis."""

import math

from nofluke.analysis.power.results import Plan, PowerResult
from nofluke.report.compose.shared import (
    columns,
    first_screen,
    in_parts,
    paper_sections,
    paragraph,
    screen_of_parts,
)
from nofluke.report.document import Block, Cell, Column, Figure, Section, Summary, Table
from nofluke.report.plots import Axis, Series, XYPlot
from nofluke.stats.power import SampleSize
from nofluke.stats.registry import METHODS
from nofluke.wording import Lang, Message, message, say, say_plain, sentences
from nofluke.wording.inline import Interval, Number, Symbol, Text, plain

_ROWS_ON_SCREEN = 10


def summary(result: PowerResult, lang: Lang) -> Summary:
    plan = result.parts[0]
    read = sentences(dict.fromkeys(text for each in result.parts for text in _setting(each, lang)), lang)
    if len(result.parts) > 1:
        findings = [(each.name, _findings(each, lang)) for each in result.parts]
        # The number needed is the verdict, so the pair that it is for joins it.
        findings = [(name, [sentences(texts[:2], lang), *texts[2:]]) for name, texts in findings]
        return screen_of_parts(read, findings, result.notices, lang)
    if plan.problems:
        table = _problems_table(plan, lang, _ROWS_ON_SCREEN)
    elif len(plan.observed) > 1:
        table = _pairs_table(plan, lang, _ROWS_ON_SCREEN)
    else:
        table = _usual_table(plan, lang)
    return first_screen(read, [paragraph(_findings(plan, lang), lang), table], result.notices, lang)


def sections(result: PowerResult, lang: Lang) -> list[Section]:
    return in_parts([(plan.name, _sections(plan, lang)) for plan in result.parts], lang)


def citations(result: PowerResult) -> list[str]:
    return ["cohen1988", *(key for plan in result.parts for key in METHODS[plan.design.test].citations)]


def _sections(plan: Plan, lang: Lang) -> list[Section]:
    blocks: list[Block] = [_curve(plan, lang), _usual_table(plan, lang)]
    if plan.pairs:
        blocks.append(_pairs_table(plan, lang, len(plan.pairs)))
    if plan.problems:
        blocks.append(_problems_table(plan, lang, len(plan.problems)))
    exact = not plan.design.ranks or plan.design.test == "sign_test"
    how = "exact" if exact else "simulated" if plan.design.overall else "moments"
    methods = [
        say("power.paper.test", lang, **_test_fields(plan)),
        _multiplicity(plan, lang),
        say(f"power.paper.{how}", lang),
        _meaning(plan, lang),
        say("power.paper.pilot", lang, size=_count(plan, int(plan.pilot.sizes.min())))
        if plan.pilot and any(each.from_pilot for each in (plan, *plan.problems))
        else (),
    ]
    findings = (
        _findings(plan, lang)
        if plan.effect is not None or plan.size
        else [_needed(plan, *usual, lang) for usual in plan.conventional.items()]
    )
    return [Section(say("power.heading", lang), blocks), *paper_sections(methods, findings, lang)]


def _symbol(plan: Plan) -> Symbol:
    return Symbol("f") if plan.design.overall else Symbol("d", "z" if plan.design.paired else "")


def _count(plan: Plan, n: int) -> Message:
    return message(f"power.count.{plan.design.unit}", n=n)


def _effect(plan: Plan, effect: float) -> Message:
    difference = plan.in_units(effect)
    key = "power.effect.bare" if difference is None else "power.effect.with_units"
    return message(key, symbol=_symbol(plan), effect=effect, difference=difference)


def _test_fields(plan: Plan) -> dict[str, object]:
    design = plan.design
    side = message(
        "power.side.one" if design.one_sided else "power.side.none" if design.overall else "power.side.two"
    )
    return {
        "test": message(f"methods.name.{design.test}"),
        "side": side,
        "alpha": design.alpha,
        "groups": design.groups,
    }


def _multiplicity(plan: Plan, lang: Lang) -> Text:
    design = plan.design
    return (
        say("power.shared_alpha", lang, count=design.comparisons, level=design.level)
        if design.comparisons > 1
        else ()
    )


def _meaning(plan: Plan, lang: Lang) -> Text:
    kind = "overall" if plan.design.overall else "paired" if plan.design.paired else "independent"
    measured = plan.observed or any(each.from_pilot for each in plan.problems)
    as_normal = say("power.meaning.ranks", lang) if measured and plan.design.ranks else ()
    return sentences([say(f"power.meaning.{kind}", lang), as_normal], lang)


def _setting(plan: Plan, lang: Lang) -> list[Text]:
    texts = [say("power.setting", lang, **_test_fields(plan)), _multiplicity(plan, lang)]
    if plan.pilot:
        size = _count(plan, int(plan.pilot.sizes.min()))
        texts.insert(0, say("power.pilot", lang, groups=len(plan.pilot.names), size=size))
    return texts


def _needed(plan: Plan, effect: float, needed: SampleSize, lang: Lang) -> Text:
    fields = {"effect": _effect(plan, effect), "target": _percent(plan.design.target)}
    if needed.n is None:
        return say("power.out_of_reach", lang, **fields)
    return say("power.needed", lang, count=_count(plan, needed.n), **fields)


def _percent(power: float) -> Text:
    """Never rounded up to certainty."""
    if power > 0.9995:
        return ">", Number(0.999, 1, "percent")
    return (Number(power, int(round(power, 2) != power), "percent"),)


def _findings(plan: Plan, lang: Lang) -> list[Text]:
    texts = []
    if plan.pair:
        a, b = plan.pair
        texts.append(
            say("power.hardest_pair" if len(plan.observed) > 1 else "power.only_pair", lang, a=a, b=b)
        )
    if plan.effect is not None and plan.needed:
        texts.append(_needed(plan, plan.effect, plan.needed, lang))
    if plan.size and plan.detectable is not None:
        count, target = _count(plan, plan.size), _percent(plan.design.target)
        if math.isinf(plan.detectable):
            return [*texts, say("power.too_few", lang, count=count)]
        if plan.achieved is not None:
            texts.append(say("power.achieved", lang, count=count, power=_percent(plan.achieved)))
        texts.append(
            say("power.detectable", lang, count=count, target=target, effect=_effect(plan, plan.detectable))
        )
    if plan.problems and plan.size:
        reached = sum((each.achieved or 0) >= plan.design.target for each in plan.problems)
        fields = {"reached": reached, "total": len(plan.problems), "target": _percent(plan.design.target)}
        texts.append(say("power.problems_reached", lang, count=_count(plan, plan.size), **fields))
    return texts or [say("power.nothing_given", lang)]


def _needed_column(plan: Plan, lang: Lang) -> Column:
    return Column(say(f"power.column.{plan.design.unit}", lang))


def _usual_table(plan: Plan, lang: Lang) -> Table:
    rows: list[list[Cell]] = [
        [say(f"power.size.{name}", lang), Number(effect, 2, "fixed"), needed.n]
        for name, (effect, needed) in zip(
            ("small", "medium", "large"), plan.conventional.items(), strict=True
        )
    ]
    header = [Column(say("power.column.effect", lang)), Column((_symbol(plan),)), _needed_column(plan, lang)]
    caption = say("power.caption.usual", lang, target=_percent(plan.design.target))
    return Table("conventional_effects", caption, header, rows, note=_meaning(plan, lang))


def _pairs_table(plan: Plan, lang: Lang, most: int) -> Table:
    rows: list[list[Cell]] = [
        [
            say("power.pair", lang, a=seen.names[0], b=seen.names[1]),
            Number(seen.effect, 2, "fixed"),
            Interval(Number(seen.low, 2, "fixed"), Number(seen.high, 2, "fixed")),
            needed.n,
        ]
        for seen, needed in plan.pairs[:most]
    ]
    pair, interval = columns("pair interval", lang, plan.design.alpha)
    note = _rows_note(plan, rows, len(plan.observed) - len(rows), "power.note.more_pairs", lang)
    caption = say("power.caption.pairs", lang, target=_percent(plan.design.target))
    header = [pair, Column((_symbol(plan),)), interval, _needed_column(plan, lang)]
    return Table("pilot_pairs", caption, header, rows, note=note)


def _problems_table(plan: Plan, lang: Lang, most: int) -> Table:
    rows: list[list[Cell]] = [
        [
            each.name,
            say("power.pair", lang, a=each.pair[0], b=each.pair[1]) if each.pair else None,
            None if each.effect is None else Number(each.effect, 2, "fixed"),
            None if each.achieved is None else _percent(each.achieved),
            each.needed.n if each.needed else None,
        ]
        for each in plan.problems[:most]
    ]
    power = Column(say("power.column.achieved", lang, n=plan.size))
    names = [Column(say("power.column.problem", lang)), *columns("pair", lang)]
    header = [*names, Column((_symbol(plan),)), power, _needed_column(plan, lang)]
    if not any(each.pair for each in plan.problems):
        del header[1]
        rows = [[row[0], *row[2:]] for row in rows]
    note = _rows_note(plan, rows, len(plan.problems) - len(rows), "power.note.more_problems", lang)
    caption = say("power.caption.problems", lang, target=_percent(plan.design.target))
    return Table("pilot_problems", caption, header, rows, note=note)


def _rows_note(plan: Plan, rows: list[list[Cell]], unlisted: int, key: str, lang: Lang) -> Text:
    gaps = say("power.note.none_enough", lang) if any(row[-1] is None for row in rows) else ()
    return sentences([_meaning(plan, lang), gaps, say(key, lang, count=unlisted) if unlisted else ()], lang)


def _curve(plan: Plan, lang: Lang) -> Figure:
    target = plan.design.target
    series = [
        Series(plain(_effect(plan, effect).text(lang)), n, power)
        for effect, (n, power) in plan.curves.items()
    ]
    largest = max(n[-1] for n, _ in plan.curves.values())
    series.append(Series("", [2, largest], [target, target], "guide"))
    reached = [plan.needed] if plan.needed and plan.needed.n else list(plan.conventional.values())
    sizes, powers = [each.n for each in reached if each.n], [each.power for each in reached if each.n]
    series.append(Series("", sizes, powers, "points", labels=[str(n) for n in sizes]))
    x = Axis(
        say_plain(f"power.axis.{plan.design.unit}", lang),
        log=len(plan.curves) > 1 or largest > 20 * max(sizes, default=1),
    )
    y = Axis(say_plain("power.axis.power", lang), limits=(0, 1.02))
    return Figure(
        "power_curve", say("power.caption.curve", lang, target=_percent(target)), [XYPlot(series, x, y)]
    )
