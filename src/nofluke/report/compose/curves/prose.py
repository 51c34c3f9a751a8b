"""The sentences of `curves`: what was read, the headline, and the paragraphs for a paper."""

from collections.abc import Iterator

import numpy as np

from nofluke.analysis.curves.result import Curves, Part, quartiles
from nofluke.report.compose.curves.tables import reached_on, who_when
from nofluke.report.compose.curves.views import (
    arrivals,
    comparable,
    duels,
    final_balance,
    front_runner,
    mark_sense,
    marks,
    sense,
    share_of_budget,
    step_text,
)
from nofluke.report.compose.shared import direction
from nofluke.wording import Lang, message, say, sentences
from nofluke.wording.inline import Text


def what_was_read(result: Curves, lang: Lang) -> Text:
    parts = result.parts
    problems = [problem for part in parts for problem in part.problems]
    texts = [
        say(
            "curves.read.data",
            lang,
            groups=list(dict.fromkeys(name for part in parts for name in part.groups)),
            problems=len({problem.name for problem in problems}),
            runs=_span([len(runs) for problem in problems for runs in problem.curves.values()]),
            steps=_span([len(problem.steps) for problem in problems]),
        )
    ]
    if len(parts) > 1:
        texts.append(say("curves.read.parts", lang, parts=[part.name for part in parts]))
    if len({part.better for part in parts}) == 1:
        texts.append(direction(parts[0].better, lang))
    return sentences(texts, lang)


def on_screen(part: Part, lang: Lang) -> Iterator[Text]:
    yield headline(part, lang)
    if part.target is not None:
        yield target_sentence(part, lang)


def headline(part: Part, lang: Lang) -> Text:
    pairs = part.tested_pairs
    if len(part.groups) == 1:
        return say("curves.headline.alone", lang, name=part.groups[0])
    if not pairs:
        return say("curves.headline.untestable", lang)
    if not any(pair.leads for pair in pairs):
        return say("curves.headline.no_lead", lang)
    name = part.control or front_runner(part)
    wins, losses = (counts[name] for counts in final_balance(part))
    if len(part.problems) == 1 and len(part.groups) == 2:
        best = front_runner(part)
        other = next(group for group in part.groups if group != best)
        key = "curves.headline.pair_ends_apart" if wins or losses else "curves.headline.pair_ends_level"
        texts = [say(key, lang, name=best, other=other, **sense(part))]
        return sentences(texts + [say("curves.headline.crosses", lang)] * pairs[0].crosses, lang)
    leads, crossings = sum(bool(pair.leads) for pair in pairs), sum(pair.crosses for pair in pairs)
    key = "curves.headline.counts" if crossings else "curves.headline.counts_without_crossings"
    texts = [say(key, lang, leads=leads, pairs=len(pairs), crossings=crossings)]
    if wins or losses:
        own = sum(name in (pair.a, pair.b) for pair in pairs)
        texts.append(
            say("curves.headline.end", lang, name=name, wins=wins, losses=losses, n=own, **sense(part))
        )
    return sentences(texts, lang)


def target_sentence(part: Part, lang: Lang) -> Text:
    if not any(map(reached_on, part.problems)):
        return say("curves.target.none", lang, target=part.target)
    if len(part.problems) == 1:
        items = [
            message("curves.target.with_time", name=name, rate=group.success_rate, time=group.expected_time)
            for name, (group,) in arrivals(part).items()
        ]
        return say("curves.target.reached", lang, target=part.target, items=items)
    items = [
        message("curves.target.rate", name=name, rate=np.mean([group.success_rate for group in own]))
        for name, own in arrivals(part).items()
    ]
    return say(
        "curves.target.reached_in_suite", lang, target=part.target, items=items, n=len(comparable(part))
    )


def methods(result: Curves, lang: Lang) -> Iterator[Text]:
    part = max(result.parts, key=lambda part: len(part.groups))
    yield say("curves.methods.curves", lang)
    if len(part.groups) > 1:
        family = message(
            "curves.methods.control" if part.control else "curves.methods.all", name=part.control
        )
        key = "curves.methods.independent" if part.pairing == "independent" else "curves.methods.paired"
        yield say(key, lang, family=family, draws=part.draws, alpha=result.alpha)
        if any(each.staggered for each in result.parts):
            yield say("curves.methods.staggered", lang)
        if part.pairing == "folds":
            yield say("curves.methods.folds", lang)
    if part.target is not None:
        yield say("curves.methods.target", lang, target=part.target)
        if len(part.groups) > 1:
            test = message(
                "curves.word.rank_sum" if part.pairing == "independent" else "curves.word.signed_rank"
            )
            yield say("curves.methods.race", lang, test=test)


def results(part: Part, lang: Lang) -> Iterator[Text]:
    if len(part.groups) > 1:
        yield headline(part, lang)
    elif len(part.problems) == 1:
        ((name, runs),), last = part.problems[0].curves.items(), step_text(part.problems[0].steps[-1])
        median = quartiles(runs[:, -1:])[1, 0]
        yield say("curves.results.alone", lang, name=name, median=median, step=last)
    for duel in duels(part):
        pairs = [problem.pairs[duel.place] for problem in part.problems]
        names = {"first": duel.first, "second": duel.second}
        if len(pairs) > 1:
            ends = marks(part, duel, share_of_budget(part, 1))
            counts = {"wins": ends.count("+"), "losses": ends.count("−"), "n": len(ends) - ends.count(None)}
            yield say(
                "curves.results.suite",
                lang,
                crossings=sum(p.crosses for p in pairs),
                **counts,
                **names,
                **mark_sense(part),
            )
        elif pairs[0].leads:
            when = who_when(pairs[0], part, lang)
            yield say(
                "curves.results.pair", lang, when=when, p=pairs[0].pvalue_adjusted, **names, **sense(part)
            )
    if part.target is not None:
        yield target_sentence(part, lang)


def _span(counts: list[int]) -> str:
    return str(counts[0]) if len(set(counts)) == 1 else f"{min(counts)}–{max(counts)}"
