"""The one rule by which a p-value becomes a verdict."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Verdict: TypeAlias = Literal["differs", "not_shown", "untestable"]


def verdict(pvalue: float, alpha: float) -> Verdict:
    return "differs" if pvalue <= alpha else "untestable" if math.isnan(pvalue) else "not_shown"


def differing(names: Sequence[str], pairs: Iterable[Any]) -> NDArray[np.bool_]:
    """Which groups differ: a symmetric matrix in the order of `names`. Pairs have `a`, `b`, `verdict`."""
    place = {name: index for index, name in enumerate(names)}
    cells = [place[pair.a] * len(names) + place[pair.b] for pair in pairs if pair.verdict == "differs"]
    matrix = np.zeros((len(names), len(names)), dtype=bool)
    matrix.put(cells, True)
    return matrix | matrix.T
