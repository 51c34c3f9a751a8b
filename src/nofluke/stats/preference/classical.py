"""The classical analysis of variance, in which every effect is tested against the judgement error.

All of it is least squares, which gives the textbook's sums of squares when the table is balanced.
With gaps, main and order effects are adjusted for each other, and the rows need not add up.
"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from nofluke.stats.numerics import f_sf
from nofluke.stats.preference.fits import difference_variances, equations, predicted
from nofluke.stats.preference.inference import NEGLIGIBLE, Inference, range_tests
from nofluke.stats.results import Floats, TestResult

_MANY_PAIRS = 700  # from here on, a faster solver is worth its import
_CHUNK = 500_000  # numbers held at once while subjects are added up, unless the result is larger


@dataclass(frozen=True)
class Term:
    ss: float
    df: int
    statistic: float = np.nan
    pvalue: float = np.nan

    @property
    def ms(self) -> float:
        return self.ss / self.df if self.df else np.nan


@dataclass(frozen=True)
class Classical:
    terms: dict[str, Term]  # in the table's order, ending with "error" and "total"
    combination: Floats  # (object, object): what the scale leaves unexplained of each pair
    inference: Inference


def panel_anova(scores: Floats, estimates: Floats, inverse: Floats, alpha: float) -> Classical:
    """Ura's and Nakaya's table, from scores (subject, first, second) and each subject's own fit."""
    subjects, objects = scores.shape[:2]
    given = ~np.isnan(scores)
    residuals = np.where(given, scores - predicted(estimates, objects), 0)
    mean, covariance = estimates.mean(axis=0), inverse.mean(axis=0) / subjects
    combination, combination_term = _panel_combination(residuals, given, inverse)
    main, order = slice(objects), slice(objects, None)
    effects = {
        "main": Term(_against_zero(mean, covariance, main), objects - 1),
        "main_x_subject": Term(_between_subjects(estimates, inverse, main), (objects - 1) * (subjects - 1)),
        "combination": combination_term,
    }
    if len(mean) > objects:
        effects["order"] = Term(_against_zero(mean, covariance, order), 1)
        effects["order_x_subject"] = Term(_between_subjects(estimates, inverse, order), subjects - 1)
    total = Term(float(np.sum(scores**2, where=given)), int(given.sum()))
    error_df = total.df - sum(effect.df for effect in effects.values())
    error = Term(float(np.vdot(residuals, residuals)) - combination_term.ss, error_df)
    return _tested(_table(effects, error, total), combination, mean, covariance, alpha)


def judges_anova(sums: Floats, counts: Floats, within: Floats, ordered: bool, alpha: float) -> Classical:
    """The original and Haga's table, from each cell's sum, count and sum of squared deviations."""
    objects, judged = len(sums), counts > 0
    means = np.divide(sums, counts, out=np.zeros_like(sums), where=judged)
    estimates, covariance = equations(sums, counts, ordered).solve()
    residuals = np.where(judged, means - predicted(estimates, objects), 0)
    by_pair = _order_by_pair(means, counts)
    pairs = int(np.triu(judged | judged.T).sum())
    effects = {
        "main": Term(_against_zero(estimates, covariance, slice(objects)), objects - 1),
        "combination": Term(float(np.sum(counts * residuals**2)) - by_pair.ss, pairs - objects + 1),
    }
    if ordered:
        effects["order"] = Term(_against_zero(estimates, covariance, slice(objects, None)), 1)
        effects["order_x_pair"] = by_pair
    total = Term(float(np.sum(within + sums * means)), int(counts.sum()))
    error = Term(float(within.sum()), total.df - int(judged.sum()))
    net, both_ways = counts * residuals - (counts * residuals).T, counts + counts.T
    combination = np.divide(net, both_ways, out=np.full_like(net, np.nan), where=both_ways > 0)
    return _tested(_table(effects, error, total), combination, estimates, covariance, alpha)


def _against_zero(estimates: Floats, covariance: Floats, part: slice) -> float:
    return float(estimates[part] @ np.linalg.solve(covariance[part, part], estimates[part]))


def _between_subjects(estimates: Floats, inverse: Floats, part: slice) -> float:
    """What the fit loses if all subjects must share this part of their estimates."""
    own, weights = estimates[:, part, None], np.linalg.inv(inverse[:, part, part])
    deviations = own - np.linalg.solve(weights.mean(axis=0), (weights @ own).mean(axis=0))
    return float(np.sum(deviations * (weights @ deviations)))


def _order_by_pair(means: Floats, counts: Floats) -> Term:
    first, second = np.nonzero(np.triu(counts * counts.T))
    if not len(first):
        return Term(0.0, 0)
    twice_the_order = means[first, second] + means[second, first]
    weights = 1 / (1 / counts[first, second] + 1 / counts[second, first])
    deviations = twice_the_order - np.average(twice_the_order, weights=weights)
    return Term(float(weights @ deviations**2), len(first) - 1)


def _panel_combination(residuals: Floats, given: np.ndarray, inverse: Floats) -> tuple[Floats, Term]:
    """One more effect per pair, fitted to what the subjects' own scales leave."""
    objects = given.shape[-1]
    first, second = np.nonzero(np.triu(given.any(axis=0) | given.any(axis=0).T))
    forward, backward = given[:, first, second], given[:, second, first]
    summed = residuals.sum(axis=0)
    net = summed[first, second] - summed[second, first]
    counts = forward.sum(axis=0) + backward.sum(axis=0)
    ordered = inverse.shape[-1] > objects
    if forward.all() and (backward.all() or not ordered):  # balanced, so no effect disturbs another
        effects, df = net / counts, len(net) - objects + 1
    else:
        matrix = np.diag(counts) - _absorbed(first, second, forward, backward, inverse, objects)
        effects, df = _smallest_solution(matrix, net, np.eye(objects)[first] - np.eye(objects)[second])
    combination = np.full((objects, objects), np.nan)
    combination[first, second], combination[second, first] = effects, -effects
    return combination, Term(float(net @ effects), df)


def _smallest_solution(matrix: Floats, vector: Floats, design: Floats) -> tuple[Floats, int]:
    """Solve for the pairs' effects, and count how many are free.

    What a scale explains (`design`) never is. Usually all else is, and a factorisation will do.
    """
    if len(vector) > _MANY_PAIRS:
        from scipy.linalg import cho_factor, cho_solve

        with suppress(np.linalg.LinAlgError):
            factor = cho_factor(matrix + design @ design.T, overwrite_a=True, check_finite=False)
            if factor[0].diagonal().min() > 1e-3:
                return cho_solve(factor, vector, check_finite=False), len(vector) - design.shape[1] + 1
    sizes, axes = np.linalg.eigh(matrix)
    free = sizes > 1e-7
    return axes[:, free] @ (vector @ axes[:, free] / sizes[free]), int(free.sum())


def _absorbed(
    first: np.ndarray,
    second: np.ndarray,
    forward: np.ndarray,
    backward: np.ndarray,
    inverse: Floats,
    objects: int,
) -> Floats:
    """How much of the pairs' effects the subjects' own fits take up, as a (pair, pair) matrix."""
    subjects, size = len(forward), inverse.shape[-1]
    roots = np.broadcast_to(np.linalg.cholesky(inverse), (subjects, size, size))
    # Each judgement of a pair meets the two scale values, and the order effect with the sign of its order.
    design = np.eye(size)[:, first] - np.eye(size)[:, second]
    absorbed = np.zeros((len(first), len(first)))
    step = max(_CHUNK, absorbed.size) // design.size
    for start in range(0, subjects, step):
        ahead, behind = (each[start : start + step, None].astype(float) for each in (forward, backward))
        crossed = design * (ahead + behind)
        crossed[:, objects:] = ahead - behind
        rows = (roots[start : start + step].swapaxes(1, 2) @ crossed).reshape(-1, len(first))
        absorbed += rows.T @ rows
    return absorbed


def _table(effects: dict[str, Term], error: Term, total: Term) -> dict[str, Term]:
    def cleaned(term: Term) -> Term:
        return Term(term.ss if term.ss > NEGLIGIBLE * total.ss else 0.0, term.df)

    def tested(term: Term) -> Term:
        statistic = term.ms / (cleaned(error).ms or np.nan)
        return Term(term.ss, term.df, statistic, float(f_sf(statistic, term.df, error.df)))

    rows = {name: tested(cleaned(term)) for name, term in effects.items()}
    return {**rows, "error": cleaned(error), "total": total}


def _tested(
    terms: dict[str, Term], combination: Floats, estimates: Floats, unit: Floats, alpha: float
) -> Classical:
    objects, error = len(combination), terms["error"]
    scale, variances = estimates[:objects], difference_variances(unit, objects) * (error.ms or np.nan)
    pairs, yardsticks = range_tests(scale, variances, error.df, alpha)
    main, order = terms["main"], terms.get("order")
    overall = TestResult(main.statistic, main.pvalue, (main.df, error.df))
    order_test = None
    if order:
        order_test = TestResult(order.statistic, order.pvalue, (1, error.df), estimate=estimates[-1])
    return Classical(terms, combination, Inference(scale, overall, pairs, yardsticks, order_test))
