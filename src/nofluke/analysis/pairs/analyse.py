"""From judgements to a scale, with a claim about people and the classical table beside it."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from nofluke.analysis.pairs.doubts import doubts
from nofluke.analysis.pairs.forms import mean_scores, recognise, tabulate
from nofluke.analysis.pairs.results import Basis, Panel, Preferences, Subject, named_pairs
from nofluke.model.errors import InputError, Notice, doubt, notice
from nofluke.model.ratings import ORDERED_FORMS, PANEL_FORMS, Form, Ratings
from nofluke.options.pairs import PairsOptions
from nofluke.stats.preference import flips
from nofluke.stats.preference.classical import Classical, judges_anova, panel_anova
from nofluke.stats.preference.fits import Equations, jackknife, subject_equations
from nofluke.stats.preference.inference import (
    SMALL_PANEL,
    Inference,
    divisive_objects,
    population_tests,
    unpooled_tests,
)
from nofluke.stats.preference.triads import circular_triads
from nofluke.stats.results import Floats

# Subjects without a scale of their own are left out, unless they gave more than this share of the judgements.
_EXPENDABLE = 0.25
_MOST_FLIPPED = 500  # with more people, F and t need no check
_FEWEST_FLIPPED = 7  # a smaller panel has too few choices of signs for a test of several objects


@dataclass(frozen=True)
class _Fit:
    basis: Basis
    people: Inference
    classical: Classical | None
    judges: int
    judgements: int
    balanced: bool
    notices: list[Notice]
    subjects: list[Subject] = field(default_factory=list)


def analyse(ratings: Ratings, options: PairsOptions) -> Preferences:
    form, alpha, names = options.form or ratings.form or recognise(ratings), options.alpha, ratings.objects
    fit = (_fit_panel if form in PANEL_FORMS else _fit_judges)(ratings, form, options)
    panel = None
    if classical := fit.classical:
        pairs = named_pairs(classical.inference, names, alpha)
        panel = Panel(classical.terms, classical.inference.yardsticks, pairs, classical.combination)
    result = Preferences(
        form=form,
        basis=fit.basis,
        scale=dict(zip(names, fit.people.scale.tolist(), strict=True)),
        test=fit.people.test,
        pairs=named_pairs(fit.people, names, alpha),
        yardsticks=fit.people.yardsticks,
        order=fit.people.order,
        raised_variances=fit.people.raised,
        overruled=fit.people.overruled,
        panel=panel,
        subjects=fit.subjects,
        judges=fit.judges,
        judgements=fit.judgements,
        balanced=fit.balanced,
        grades=ratings.grades,
        positive=options.positive,
        alpha=alpha,
        notices=(*ratings.notices, *fit.notices),
        sources=ratings.sources,
    )
    return replace(result, notices=(*result.notices, *doubts(result, ratings)))


def _fit_judges(ratings: Ratings, form: Form, options: PairsOptions) -> _Fit:
    """With a new judge each time, taste is part of the error, and the classical test is about people."""
    ordered, judgements, alpha = form in ORDERED_FORMS, len(ratings.score), options.alpha
    ((sums,), (counts,)), ((squares,), _) = tabulate(ratings, form), tabulate(ratings, form, power=2)
    within = np.maximum(squares - sums**2 / np.maximum(counts, 1), 0)
    classical = judges_anova(sums, counts, within, ordered, alpha)
    balanced = bool(counts.max() * _cell_count(ratings, ordered) == judgements)
    notices = [] if balanced else [notice("pairs.notice.unbalanced")]
    if not ratings.subjects:
        notices.append(doubt("pairs.doubt.no_subjects"))
    elif len(ratings.subjects) < judgements:
        notices.append(doubt("pairs.doubt.reused_judges"))
    people = classical.inference
    if divisive := [ratings.objects[index] for index in divisive_objects(counts, within)]:
        notices.append(notice("pairs.notice.divisive", names=divisive))
        people = unpooled_tests(sums, counts, within, ordered, alpha)
    if _needs_confirming(ratings, judgements):
        judges = flips.judges(
            ratings.first, ratings.second, ratings.score, ordered=ordered, pooled=not divisive
        )
        people = flips.confirmed(people, judges, alpha, options.seed)
    return _Fit(
        "cells" if divisive else "judges", people, classical, judgements, judgements, balanced, notices
    )


def _fit_panel(ratings: Ratings, form: Form, options: PairsOptions) -> _Fit:
    """With a scale for each subject where they judged enough pairs, and otherwise one for all."""
    scores = mean_scores(ratings, form)
    judged = np.count_nonzero(~np.isnan(scores), axis=(1, 2))
    equations = subject_equations(scores, form in ORDERED_FORMS)
    kept = equations.solvable()
    is_sparse = judged[~kept].sum() > _EXPENDABLE * judged.sum()
    if is_sparse and equations.each_left_out().solvable().all():
        fit = _fit_clusters(ratings, scores, equations, options)
    else:
        if is_sparse:
            _check_enough_remains(ratings, scores, kept)
        fit = _fit_subjects(ratings, scores, kept, equations[kept], options)
    repeats = len(ratings.score) - int(judged.sum())
    return replace(fit, notices=[notice("pairs.notice.repeats", n=repeats), *fit.notices]) if repeats else fit


def _fit_clusters(ratings: Ratings, scores: Floats, equations: Equations, options: PairsOptions) -> _Fit:
    stand_ins, effective = jackknife(equations)
    people = population_tests(stand_ins, equations.objects, options.alpha, effective=effective)
    subjects, notices = _subjects(ratings, scores, {}), [notice("pairs.notice.clustered")]
    judgements = sum(subject.judgements for subject in subjects)
    return _Fit("clusters", people, None, len(subjects), judgements, False, notices, subjects)


def _fit_subjects(
    ratings: Ratings, scores: Floats, kept: NDArray[np.bool_], equations: Equations, options: PairsOptions
) -> _Fit:
    """`equations` are those of the `kept` subjects."""
    estimates, inverse = equations.solve()
    judges, objects, alpha = len(estimates), equations.objects, options.alpha
    scales = estimates[:, :objects]
    coarse = _is_coarse(ratings.score[kept[ratings.subject]])
    people = population_tests(estimates, objects, alpha, coarse=coarse)
    if _needs_confirming(ratings, judges) and (objects == 2 or judges >= _FEWEST_FLIPPED):
        people = flips.confirmed(people, flips.People(scales, scales), alpha, options.seed)
    classical = panel_anova(scores[kept], estimates, inverse, alpha)

    judgements, planned = classical.terms["total"].df, judges * _cell_count(ratings, equations.ordered)
    notices = []
    if excluded := [ratings.subjects[index] for index in np.flatnonzero(~kept)]:
        notices.append(notice("pairs.notice.excluded", names=excluded))
    if missing := planned - judgements:
        notices.append(notice("pairs.notice.missing", n=missing, share=missing / planned))
    subjects = _subjects(
        ratings, scores, dict(zip(np.flatnonzero(kept).tolist(), scales.tolist(), strict=True))
    )
    return _Fit("subjects", people, classical, judges, judgements, not missing, notices, subjects)


def _needs_confirming(ratings: Ratings, people: int) -> bool:
    """Flipped sums of many graded answers to one pair tie so often that the check would only cost power."""
    is_graded_pair = len(ratings.objects) == 2 and people > SMALL_PANEL and not _is_split(ratings.score)
    return people <= _MOST_FLIPPED and not is_graded_pair


def _is_coarse(score: Floats) -> bool:
    return bool(np.abs(score).max() <= 2) or _is_split(score)


def _is_split(score: Floats) -> bool:
    """The ends of the scale took a third of the answers."""
    size = np.abs(score)
    return bool(np.mean(size == size.max()) >= 1 / 3)


def _check_enough_remains(ratings: Ratings, scores: Floats, kept: NDArray[np.bool_]) -> None:
    """One misspelt name makes an object that only one subject saw, which must not exclude all the others."""
    given = ~np.isnan(scores)
    seen_by = np.count_nonzero(given.any(axis=1) | given.any(axis=2), axis=0)
    if seen_by.min() == 1 and np.median(seen_by) > 1:
        raise InputError("pairs.error.one_witness", name=ratings.objects[seen_by.argmin()])
    if not kept.any():
        raise InputError("pairs.error.too_sparse")


def _subjects(ratings: Ratings, scores: Floats, scales: dict[int, list[float]]) -> list[Subject]:
    triads, judged = circular_triads(scores), np.count_nonzero(~np.isnan(scores), axis=(1, 2))
    return [
        Subject(
            name,
            int(judged[index]),
            dict(zip(ratings.objects, scales.get(index, ()), strict=False)),
            round(triads.circular[index]),
            round(triads.decided[index]),
            float(triads.zeta[index]),
        )
        for index, name in enumerate(ratings.subjects)
    ]


def _cell_count(ratings: Ratings, ordered: bool) -> int:
    objects = len(ratings.objects)
    return objects * (objects - 1) // (1 if ordered else 2)
