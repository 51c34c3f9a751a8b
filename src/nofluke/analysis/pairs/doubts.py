"""What a careful reviewer would ask about a paired comparison."""

import math
from collections.abc import Iterator

import numpy as np

from nofluke.analysis.pairs.results import Panel, Preferences
from nofluke.model.errors import Notice, doubt
from nofluke.model.ratings import Ratings

_RARE = 0.2  # of the usual number of judgements per object
_ENOUGH_TRIADS = 10
_NEAR_GUESSING = 0.2  # answers given at random make a quarter of the triads circular


def doubts(result: Preferences, ratings: Ratings) -> Iterator[Notice]:
    uses = sum(np.bincount(side, minlength=len(ratings.objects)) for side in (ratings.first, ratings.second))
    if rare := [ratings.objects[index] for index in np.flatnonzero(uses <= _RARE * np.median(uses))]:
        yield doubt("pairs.doubt.rare", names=rare)
    if math.isnan(result.test.pvalue):
        yield _why_untestable(result)
    if result.overruled:
        yield doubt("pairs.doubt.overruled", claims=result.overruled_claims)
    if result.panel:
        yield from _about_panel(result, result.panel)
    guessing = [
        subject.name
        for subject in result.subjects
        if subject.decided_triads >= _ENOUGH_TRIADS
        and subject.circular_triads >= _NEAR_GUESSING * subject.decided_triads
    ]
    # Where the objects are much alike, everyone has to guess.
    if guessing and result.test.pvalue < result.alpha:
        yield doubt("pairs.doubt.inconsistent", names=guessing)


def _why_untestable(result: Preferences) -> Notice:
    if result.subjects:
        return doubt("pairs.doubt.one_subject" if result.judges == 1 else "pairs.doubt.unanimous")
    return doubt("pairs.doubt.unanimous" if result.test.df[1] else "pairs.doubt.one_judge")


def _about_panel(result: Preferences, panel: Panel) -> Iterator[Notice]:
    only_here = sum(
        here.verdict == "differs" and people.verdict == "not_shown"
        for here, people in zip(panel.pairs, result.pairs, strict=True)
    )
    if only_here and result.subjects and not result.overruled:
        yield doubt("pairs.doubt.panel_only", n=only_here)
    pvalue = panel.terms["combination"].pvalue
    if pvalue < result.alpha:
        worst = np.unravel_index(np.nanargmax(panel.combination), panel.combination.shape)
        a, b = (list(result.scale)[index] for index in worst)
        yield doubt("pairs.doubt.combination", p=pvalue, a=a, b=b, size=panel.combination[worst])
