"""Recognising the form, and arranging the judgements as it needs them."""

import numpy as np

from nofluke.model.errors import InputError
from nofluke.model.ratings import ORDERED_FORMS, PANEL_FORMS, Form, Ratings
from nofluke.stats.preference.fits import unlinked
from nofluke.stats.results import Floats

MOST_CELLS = 50_000_000  # subjects x objects x objects


def recognise(ratings: Ratings) -> Form:
    """A subject who judged twice makes it a panel, and pairs judged in both orders make it ordered.

    A few reversed pairs, put in as a check on attention, do not.
    """
    panel = 0 < len(ratings.subjects) < len(ratings.score)
    judged = _cells(ratings, ratings.first, ratings.second, panel, None) > 0
    reversed_too = judged.swapaxes(1, 2)
    ordered = np.count_nonzero(judged & reversed_too) >= np.count_nonzero(judged | reversed_too) / 4
    if panel:
        return "ura" if ordered else "nakaya"
    return "original" if ordered else "haga"


def tabulate(ratings: Ratings, form: Form, power: int = 1) -> tuple[Floats, Floats]:
    """The sum of the scores to a `power`, and their number, in each cell (subject, first, second).

    Without a panel, the first axis has length 1. Without an order effect, a judgement of B against A
    counts, negated, for A against B.
    """
    first, second, score = ratings.first, ratings.second, ratings.score
    if form in PANEL_FORMS and not ratings.subjects:
        raise InputError("pairs.error.needs_subjects", form=form)
    if form not in ORDERED_FORMS:
        score = np.where(first < second, score, -score)
        first, second = np.minimum(first, second), np.maximum(first, second)
    sums, counts = (
        _cells(ratings, first, second, form in PANEL_FORMS, weights) for weights in (score**power, None)
    )
    overall = counts.sum(axis=0)
    if len(apart := unlinked(overall)):
        raise InputError("pairs.error.unlinked", names=[ratings.objects[index] for index in apart])
    if form in ORDERED_FORMS and not (overall * overall.T).any():
        raise InputError("pairs.error.one_order", form=form, other="nakaya" if form == "ura" else "haga")
    return sums, counts.astype(float)


def mean_scores(ratings: Ratings, form: Form) -> Floats:
    """(subject, first, second), with NaN where there is no judgement."""
    sums, counts = tabulate(ratings, form)
    return np.divide(sums, counts, out=np.full_like(sums, np.nan), where=counts > 0)


def _cells(
    ratings: Ratings, first: np.ndarray, second: np.ndarray, panel: bool, weights: Floats | None
) -> np.ndarray:
    objects, subjects = len(ratings.objects), len(ratings.subjects) if panel else 1
    if subjects * objects**2 > MOST_CELLS:
        raise InputError("pairs.error.too_large", n=subjects, objects=objects, most=MOST_CELLS // objects**2)
    cell = ((ratings.subject if panel else 0) * objects + first) * objects + second
    return np.bincount(cell, weights, subjects * objects**2).reshape(subjects, objects, objects)
