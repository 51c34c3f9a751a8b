"""Sentences about a sensitivity analysis."""

from collections.abc import Iterator

import numpy as np

from nofluke.analysis.sensitivity.result import Sensitivity
from nofluke.report.compose.shared import confidence
from nofluke.wording import Lang, message, say, say_plain
from nofluke.wording.inline import Text

_NEGLIGIBLE = 0.01  # of the variance
_INTERACTING = 0.05  # total index less first-order index


def output_name(result: Sensitivity, lang: Lang) -> str:
    return result.output or say_plain("sensitivity.column.output", lang)


def reading(result: Sensitivity, lang: Lang) -> Iterator[Text]:
    names = [each.name for each in result.inputs]
    if surrogate := result.surrogate:
        yield say(
            "sensitivity.read.table", lang, runs=len(surrogate.observed), output=result.output, names=names
        )
        name = message(f"sensitivity.surrogate.{surrogate.kind}")
        yield say("sensitivity.read.surrogate", lang, name=name, r2=surrogate.r2[surrogate.kind])
    else:
        yield say("sensitivity.read.model", lang, model=result.model, runs=result.evaluations, names=names)


def findings(result: Sensitivity, lang: Lang) -> Iterator[Text]:
    if result.importance:
        yield from _leader(result, lang)
    names = np.array(result.varied)
    if total := result.indices.get("total"):
        first = result.indices["first"]
        if found := names[total.ci_low - first.ci_high > _INTERACTING].tolist():
            yield say("sensitivity.found.interacting", lang, names=found)
        if found := names[total.ci_high < _NEGLIGIBLE].tolist():
            yield say("sensitivity.found.negligible", lang, names=found, share=_NEGLIGIBLE)
    elif result.local and not result.indices and not result.morris:
        yield say("sensitivity.found.only_local", lang, output=result.local.base_output)
    if spread := result.propagation:
        yield say("sensitivity.found.spread", lang, level=confidence(result.options.alpha), **vars(spread))


def methods(result: Sensitivity, lang: Lang) -> Iterator[Text]:
    options = result.options
    if surrogate := result.surrogate:
        names = [message(f"sensitivity.surrogate.{kind}") for kind in surrogate.r2]
        chosen, r2 = message(f"sensitivity.surrogate.{surrogate.kind}"), surrogate.r2[surrogate.kind]
        sizes = {"runs": len(surrogate.observed), "folds": surrogate.folds}
        yield say("sensitivity.paper.surrogate", lang, names=names, chosen=chosen, r2=r2, **sizes)
    if result.indices:
        key = "sensitivity.paper.sobol" if "total" in result.indices else "sensitivity.paper.shapley"
        yield say(key, lang, samples=result.samples)
        key = "sensitivity.paper.jackknife" if surrogate else "sensitivity.paper.batches"
        yield say(key, lang, level=confidence(options.alpha))
    if result.morris:
        yield say("sensitivity.paper.morris", lang, trajectories=options.trajectories)
    if result.local:
        yield say("sensitivity.paper.local", lang, step=options.change)
        if result.local.runs > 1:
            yield say("sensitivity.paper.repeated", lang, runs=result.local.runs)
    if result.propagation:
        yield say("sensitivity.paper.propagation", lang, draws=result.propagation.draws)


def _leader(result: Sensitivity, lang: Lang) -> Iterator[Text]:
    (name, value), *others = result.importance.items()
    if not value:
        yield say("sensitivity.found.nothing", lang)
        return
    yield say(f"sensitivity.found.{result.measure}", lang, name=name, value=value)
    found = result.indices.get(result.measure) or (result.morris and result.morris.mu_star)
    if found and others:
        reaches = found.ci_high >= found.ci_low[result.varied.index(name)]
        if close := [
            other for other, near in zip(result.varied, reaches, strict=True) if near and other != name
        ]:
            yield say("sensitivity.found.close", lang, names=close)
