"""What `sensitivity` finds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from nofluke.model.errors import Notice
from nofluke.model.experiment import Floats
from nofluke.model.inputs import Input
from nofluke.options.sensitivity import SensitivityOptions
from nofluke.stats.results import Estimate


@dataclass(frozen=True)
class Local:
    """One input moved at a time. Arrays start with the axis of `names`."""

    names: tuple[str, ...]
    base_output: float
    coefficients: Mapping[str, Floats]  # as `stats.sensitivity.local.coefficients` names them
    levels: Floats  # (input, level): along the response curves
    outputs: Floats
    runs: int = 1  # at each point
    absolute: Estimate | None = None  # with a paired interval, where runs differ

    @property
    def swings(self) -> Floats:
        return np.ptp(self.outputs, axis=1)


@dataclass(frozen=True)
class Morris:
    mu_star: Estimate
    mu: Floats
    sigma: Floats


@dataclass(frozen=True)
class Propagation:
    draws: int
    mean: float
    sd: float
    low: float  # between these lie all but alpha of the outputs
    high: float
    percentiles: Floats  # 0, 1, ..., 100


@dataclass(frozen=True)
class Surrogate:
    kind: str
    r2: Mapping[str, float]  # of each kind that was tried, by outer cross-validation
    folds: int
    observed: Floats
    predicted: Floats  # each by the surrogate that had not seen it


@dataclass(frozen=True)
class Sensitivity:
    model: str  # its name; empty for a table
    output: str
    inputs: tuple[Input, ...]  # all with base values
    options: SensitivityOptions
    evaluations: int
    local: Local | None = None
    morris: Morris | None = None  # this and the indices are of the `varied` inputs
    indices: Mapping[str, Estimate] = field(default_factory=dict)  # "first" and "total", or "shapley"
    samples: int = 0
    propagation: Propagation | None = None
    surrogate: Surrogate | None = None
    notices: tuple[Notice, ...] = ()
    sources: tuple[Path, ...] = ()

    @property
    def varied(self) -> list[str]:
        return [each.name for each in self.inputs if each.distribution]

    @property
    def measure(self) -> str:
        """The most global of the measures that were computed."""
        if self.indices:
            return "total" if "total" in self.indices else "shapley"
        return "mu_star" if self.morris else "swing"

    @property
    def importance(self) -> dict[str, float]:
        """That measure for each input, largest first."""
        names, values = self.varied, []
        if self.indices:
            values = self.indices[self.measure].estimate
        elif self.morris:
            values = self.morris.mu_star.estimate
        elif self.local:
            names, values = list(self.local.names), list(self.local.swings)
        return dict(sorted(zip(names, map(float, values), strict=False), key=lambda entry: -entry[1]))

    def to_dict(self) -> dict[str, Any]:
        indices = {
            key: column for kind, found in self.indices.items() for key, column in _flat(kind, found).items()
        }
        local, morris, surrogate = self.local, self.morris, self.surrogate
        return {
            "metric": self.output,
            "inputs": [_described(each) for each in self.inputs],
            "evaluations": self.evaluations,
            "measure": self.measure,
            "importance": self.importance,
            "alpha": self.options.alpha,
            "indices": _rows(self.varied, indices) if indices else None,
            "morris": morris and _rows(self.varied, _morris_columns(morris)),
            "base_output": local and local.base_output,
            "oat": local and _rows(local.names, _local_columns(local)),
            "monte_carlo": self.propagation and vars(self.propagation),
            "surrogate": surrogate
            and {"kind": surrogate.kind, "r2": surrogate.r2, "runs": len(surrogate.observed)},
        }


def _described(each: Input) -> dict[str, Any]:
    return {
        "name": each.name,
        "distribution": each.distribution,
        "parameters": each.categories or (() if each.distribution == "observed" else each.parameters),
        "base": each.categories[int(each.base or 0)] if each.categories else each.base,
    }


def _morris_columns(morris: Morris) -> dict[str, Floats]:
    return _flat("mu_star", morris.mu_star) | {"mu": morris.mu, "sigma": morris.sigma}


def _local_columns(local: Local) -> dict[str, Floats]:
    interval = _flat("absolute", local.absolute) if local.absolute else {}
    return {**local.coefficients, **interval, "levels": local.levels, "outputs": local.outputs}


def _flat(key: str, found: Estimate) -> dict[str, Floats]:
    return {key: found.estimate, f"{key}_low": found.ci_low, f"{key}_high": found.ci_high}


def _rows(names: Sequence[str], columns: Mapping[str, Floats]) -> list[dict[str, Any]]:
    return [
        {"name": name} | {key: column[index] for key, column in columns.items()}
        for index, name in enumerate(names)
    ]
