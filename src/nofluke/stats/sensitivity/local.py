"""One-at-a-time sensitivity coefficients."""

import numpy as np

from nofluke.stats.numerics import quiet
from nofluke.stats.results import Floats


@quiet
def coefficients(levels: Floats, outputs: Floats) -> dict[str, Floats]:
    """From an input's (lower, base, upper) levels and the outputs there, both on the last axis.

    `absolute` and `relative` span lower to upper; the others span base to upper. A ratio to zero is NaN.
    """
    lower, base, upper = np.moveaxis(levels, -1, 0)
    at_lower, at_base, at_upper = np.moveaxis(outputs, -1, 0)
    central = _over(at_upper - at_lower, upper - lower)
    forward = _over(at_upper - at_base, upper - base)
    elasticity = _over(np.where(base == 0, np.nan, base), at_base)
    return {
        "absolute": central,
        "relative": central * elasticity,
        "absolute_forward": forward,
        "relative_forward": forward * elasticity,
        "arc": forward * _over(base + upper, at_base + at_upper),
    }


def _over(numerator: Floats, denominator: Floats) -> Floats:
    return numerator / np.where(denominator == 0, np.nan, denominator)
