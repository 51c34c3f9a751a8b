"""The whole evaluation, step by step."""

from dataclasses import replace
from operator import itemgetter

import numpy as np

from nofluke.analysis.evaluate import uncertainty
from nofluke.analysis.evaluate.components import kernel_spectrum, linear_spectrum
from nofluke.analysis.evaluate.result import Evaluation, Ranks
from nofluke.analysis.evaluate.scoring import Scorer, choose_method
from nofluke.analysis.evaluate.screening import screen
from nofluke.model.errors import Notice, doubt
from nofluke.model.experiment import Floats
from nofluke.model.indicators import Indicator, Indicators
from nofluke.options.evaluate import EvaluateOptions
from nofluke.stats.indicators.ranking import canonical_order, dominance_violation, ranks
from nofluke.stats.indicators.scores import KernelComponents, PrincipalComponents, Score
from nofluke.stats.indicators.weights import normalized, oriented


def evaluate(table: Indicators, options: EvaluateOptions) -> Evaluation:
    method, notices = choose_method(table, options)
    scorer = Scorer(*_oriented_and_sorted(table), method, options)
    screening, screening_notices = screen(scorer)
    kept = [table.indicators[index] for index in np.flatnonzero(screening.kept)]
    names = [indicator.name for indicator in kept]
    score = scorer.fit(screening.kept)
    rank = ranks(score.scores)

    spectrum, score_notices = None, list[Notice]()
    if isinstance(score, PrincipalComponents):
        spectrum, score_notices = linear_spectrum(score, names, options.alpha)
    elif isinstance(score, KernelComponents):
        spectrum, score_notices = kernel_spectrum(score)
    if method.score in ("kpca", "pca_textbook"):
        score_notices += _dominance(scorer, rank)
    checked = options.resamples != 0
    result = Evaluation(
        systems=scorer.table.systems,
        indicators=table.indicators,
        method=method,
        screening=screening,
        weights=None if method.score == "kpca" else score.weights,
        scores=np.sort(score.scores)[::-1][rank - 1],  # tied systems get the very same score
        ranks=rank,
        options=options,
        has_layer_weights=bool(table.layer_weights),
        spectrum=spectrum,
        layer_scores={} if method.score == "kpca" else _layer_scores(score, kept),
        spreads=uncertainty.spreads(scorer, score, names) if checked else {},
        alternatives=tuple(uncertainty.alternatives(scorer, screening.kept, rank)) if checked else (),
        notices=(*table.notices, *notices, *screening_notices, *score_notices),
        sources=table.sources,
    )
    return _best_first(result)


def _oriented_and_sorted(table: Indicators) -> tuple[Indicators, Floats]:
    """With the rows in an order of their own, the file's order can change neither round-off nor any draw."""
    low, high = np.array([(each.direction.low, each.direction.high) for each in table.indicators]).T
    unit = oriented(table.values, low, high)
    order = canonical_order(table.values, unit)
    return replace(table, systems=_reordered(table.systems, order), values=table.values[order]), unit[order]


def _reordered(systems: tuple[str, ...], order: Ranks) -> tuple[str, ...]:
    return itemgetter(*order.tolist())(systems)


def _dominance(scorer: Scorer, rank: Ranks) -> list[Notice]:
    """Only for scores that can break it: the others rise with every indicator."""
    pair = dominance_violation(scorer.unit[:, ~np.isnan(scorer.unit[0])], rank)
    if pair is None:
        return []
    better, worse = (scorer.table.systems[index] for index in pair)
    return [doubt("evaluate.doubt.dominance", better=better, worse=worse)]


def _layer_scores(score: Score, kept: list[Indicator]) -> dict[str, Floats]:
    """The score with the weights of one layer alone."""
    layers = np.array([indicator.layer for indicator in kept])
    if len(set(layers)) < 2:
        return {}
    found = {}
    for layer in dict.fromkeys(layers.tolist()):
        weights = np.where(layers == layer, score.weights, 0)
        if weights.any():
            found[layer] = score.under(
                weights if isinstance(score, PrincipalComponents) else normalized(weights)
            )
    return found


def _best_first(result: Evaluation) -> Evaluation:
    order = np.argsort(result.ranks, kind="stable")
    return replace(
        result,
        systems=_reordered(result.systems, order),
        scores=result.scores[order],
        ranks=result.ranks[order],
        layer_scores={layer: scores[order] for layer, scores in result.layer_scores.items()},
        spreads={
            kind: replace(spread, low=spread.low[order], high=spread.high[order], first=spread.first[order])
            for kind, spread in result.spreads.items()
        },
        alternatives=tuple(replace(other, ranks=other.ranks[order]) for other in result.alternatives),
    )
