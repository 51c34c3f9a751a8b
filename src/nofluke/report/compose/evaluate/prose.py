"""Sentences about an evaluation."""

from collections.abc import Iterator

from nofluke.analysis.evaluate.result import Evaluation, Method
from nofluke.model.indicators import Indicator
from nofluke.report.compose.shared import confidence
from nofluke.wording import Lang, Message, message, say
from nofluke.wording.inline import Text

_VARIANTS = ("unscreened", "half_sigma", "double_sigma")


def method_name(method: Method, has_layer_weights: bool = False) -> Message:
    weights = message(f"evaluate.weights.{method.weights}") if method.weights else ""
    if has_layer_weights:
        weights = message("evaluate.weights.layered", weights=weights)
    return message(f"evaluate.score.{method.score}", weights=weights)


def alternative_name(key: str) -> Message:
    if key in _VARIANTS:
        return message(f"evaluate.variant.{key}")
    return method_name(Method(*reversed(key.split("_"))))


def direction(indicator: Indicator) -> Message:
    return message(f"evaluate.direction.{indicator.direction.kind}", **vars(indicator.direction))


def reading(result: Evaluation, lang: Lang) -> Iterator[Text]:
    layers = {indicator.layer for indicator in result.indicators}
    sizes = {"systems": len(result.systems), "indicators": len(result.indicators), "layers": len(layers)}
    yield say("evaluate.read.layered" if len(layers) > 1 else "evaluate.read.flat", lang, **sizes)
    for kind in ("benefit", "cost"):
        if names := [each.name for each in result.indicators if each.direction.kind == kind]:
            yield say(f"evaluate.read.{kind}", lang, names=names)
    banded = [each for each in result.indicators if each.direction.kind in ("target", "interval")]
    if banded:
        items = [message("evaluate.read.band", name=each.name, direction=direction(each)) for each in banded]
        yield say("evaluate.read.banded", lang, items=items)


def screening(result: Evaluation, lang: Lang) -> Iterator[Text]:
    if not result.screening.dropped:
        yield say("evaluate.screened.all_kept" if result.screening.steps else "evaluate.screened.none", lang)
        return
    yield say("evaluate.screened.kept", lang, count=len(result.kept), names=result.kept)
    dropped = result.screening.dropped
    for reason in dict.fromkeys(dropped.values()):
        names = [result.indicators[index].name for index in dropped if dropped[index] == reason]
        yield say(f"evaluate.screened.{reason}", lang, names=names)
    if result.screening.kendall_tau is not None:
        yield say("evaluate.screened.tau", lang, tau=result.screening.kendall_tau)


def winner(result: Evaluation, lang: Lang) -> Text:
    key = "evaluate.winner.tie" if len(result.winners) > 1 else "evaluate.winner.one"
    method = method_name(result.method, result.has_layer_weights)
    return say(key, lang, names=result.winners, method=method, score=result.scores[0])


def robustness(result: Evaluation, lang: Lang) -> Iterator[Text]:
    if result.winner_survives is None or len(result.winners) > 1:
        return
    firsts = {kind: spread.first[0] for kind, spread in result.spreads.items()}
    shares = message(f"evaluate.winner.{next(iter(firsts))}", **firsts)
    agreeing = sum(other.ranks[0] == 1 for other in result.alternatives)
    key = "evaluate.winner.survives" if result.winner_survives else "evaluate.winner.unsure"
    yield say(key, lang, shares=shares, agreeing=agreeing, others=len(result.alternatives))
    if not result.winner_survives:
        yield say("evaluate.winner.rivals", lang, names=result.rivals)


def adequacy(result: Evaluation, lang: Lang) -> Iterator[Text]:
    if spectrum := result.spectrum:
        if spectrum.bartlett and spectrum.bartlett["statistic"] >= 0:  # NaN for a singular matrix
            yield say("evaluate.paper.adequacy", lang, kmo=spectrum.kmo, **spectrum.bartlett)
        share = spectrum.proportion[: spectrum.retained].sum()
        yield say("evaluate.paper.retained", lang, count=spectrum.retained, share=share)


def methods(result: Evaluation, lang: Lang) -> Iterator[Text]:
    options, method = result.options, result.method
    yield say("evaluate.paper.oriented", lang, systems=len(result.systems), indicators=len(result.indicators))
    for gap in result.notices:
        if gap.kind in ("gaps_dropped", "gaps_filled"):
            yield say(f"evaluate.paper.{gap.kind}", lang, **gap.values)
    if result.screening.steps and len({each.layer for each in result.indicators}) > 1:
        yield say("evaluate.paper.within_layers", lang)
    for step in result.screening.steps:
        yield say(f"evaluate.paper.{step}", lang, threshold=options.max_correlation, share=options.share)
    if result.spectrum:
        sigma = result.spectrum.sigma
        yield say("evaluate.paper.kernel", lang, sigma=sigma) if sigma else say("evaluate.paper.linear", lang)
        yield say(f"evaluate.paper.contribution_{options.contribution}", lang, count=result.spectrum.retained)
        if method.score == "pca" and any(notice.kind == "weights_repaired" for notice in result.notices):
            yield say("evaluate.paper.repaired", lang)
    else:
        yield say("evaluate.paper.weighted", lang, method=method_name(method, result.has_layer_weights))
    for kind, spread in result.spreads.items():
        values = {"draws": spread.draws, "change": options.weight_change, "level": confidence(options.alpha)}
        yield say(f"evaluate.paper.{kind}", lang, **values)
