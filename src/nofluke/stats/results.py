"""What array functions return. Each field has the shape of the inputs' leading axes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

# A NumPy scalar for one test, an array for a batch.
Values: TypeAlias = Any
Alternative: TypeAlias = Literal["two-sided", "less", "greater"]
Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]


class Unsuitable(ValueError):
    """Valid data that a method cannot take. `reason` lets a caller say why in its own words."""

    def __init__(self, reason: str, message: str, **limits: int) -> None:
        super().__init__(message)
        self.reason, self.limits = reason, limits


class _Unwrapped:
    """Turns the arrays without axes that NumPy leaves behind into scalars."""

    def __post_init__(self) -> None:
        for fields in (vars(self), vars(self).get("extras", {})):
            for name, value in fields.items():
                if type(value) is np.ndarray and not value.ndim:
                    fields[name] = value[()]


@dataclass(frozen=True)
class TestResult(_Unwrapped):
    """NaN means that the test is undefined on that slice."""

    __test__ = False  # not a pytest class

    statistic: Values
    pvalue: Values
    df: tuple[Values, ...] = ()
    # How p was obtained: "exact" (counted), "distribution" (t, F, ... under the test's assumptions),
    # "approximate" or "resampled". One word, or one per slice.
    obtained: Values = "distribution"
    direction: Values = None  # two samples: +1 where the statistic puts x above y, -1 below, else 0
    estimate: Values = None
    ci_low: Values = None
    ci_high: Values = None
    extras: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class PairsResult(_Unwrapped):
    """Multiple comparisons. The last axis runs over the pairs `a[i]` against `b[i]`; `b` is any control."""

    a: NDArray[np.intp]
    b: NDArray[np.intp]
    statistic: Values
    pvalue: Values  # of the pair on its own
    pvalue_adjusted: Values  # the value that decides
    direction: Values
    df: Values = None
    obtained: Values = "distribution"
    estimate: Values = None
    ci_low: Values = None  # simultaneous, where the method has intervals
    ci_high: Values = None
    extras: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Estimate(_Unwrapped):
    estimate: Values
    ci_low: Values
    ci_high: Values
