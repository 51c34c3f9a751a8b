"""The number that stands for a failed run where an analysis needs one."""

from typing import Any

import numpy as np


def penalty(low: Any, high: Any, better: str) -> Any:
    """As far beyond the worst result as that is from the best; as a ratio, where it must stay positive."""
    if better == "low":
        return high + (high - low)
    with np.errstate(all="ignore"):
        return np.where(low > 0, low * np.divide(low, high), low - (high - low))
