"""How consistent each subject is: circular triads such as A > B > C > A."""

from dataclasses import dataclass

import numpy as np

from nofluke.stats.results import Floats


@dataclass(frozen=True)
class Triads:
    circular: Floats
    decided: Floats  # triads with a preference on all three sides; guessing makes a quarter circular
    zeta: Floats  # Kendall's coefficient of consistence; NaN with a pair left out or no triad decided


def circular_triads(scores: Floats) -> Triads:
    """From scores (subject, first, second). Where both orders were judged, their balance decides."""
    objects, given = scores.shape[-1], ~np.isnan(scores)
    filled = np.where(given, scores, 0)
    beats = (filled > filled.swapaxes(1, 2)).astype(np.float32)
    circular = _closed_walks(beats) / 3
    most = objects * (objects**2 - (1 if objects % 2 else 4)) / 24
    complete = (given | given.swapaxes(1, 2)).sum(axis=(1, 2)) == objects * (objects - 1)
    decided = _closed_walks(beats + beats.swapaxes(1, 2)) / 6
    return Triads(circular, decided, np.where(complete & (decided > 0), 1 - circular / max(most, 1), np.nan))


def _closed_walks(links: np.ndarray) -> Floats:
    return ((links @ links) * links.swapaxes(1, 2)).sum(axis=(1, 2), dtype=float)
