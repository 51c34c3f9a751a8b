"""Options of `sensitivity`. A spec file holds the same names, and `call` or `command`."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from nofluke.options.base import AnalysisOptions, between, python_only
from nofluke.options.reading import TableOptions


@dataclass(frozen=True, kw_only=True)
class SensitivityOptions(TableOptions, AnalysisOptions):
    topic: ClassVar[str] = "sensitivity"

    inputs: dict[str, Any] = field(default_factory=dict)
    base: dict[str, float] = field(default_factory=dict)
    value: str | None = None
    method: tuple[Literal["oat", "morris", "sobol", "monte_carlo"], ...] = ()
    change: float = between(0.05, 0, 1)
    samples: int | None = between(None, 63)
    trajectories: int = between(50, 1)

    runs: int = between(10, 1, 10_001)
    vectorized: bool = False
    workers: int | None = between(None, 0)
    timeout: float | None = between(None, 0)

    surrogate: Literal["svr", "gmdh"] | None = None
    min_r2: float = between(0.8, 0, 1)
    tables_only: bool | None = python_only()  # read the argument as a table whatever it is, and run no code

    def __post_init__(self) -> None:
        # A table's inputs need only their names.
        if isinstance(self.inputs, str | list | tuple) and "=" not in str(self.inputs):
            names = self.inputs.replace("，", ",").split(",") if isinstance(self.inputs, str) else self.inputs
            object.__setattr__(self, "inputs", {str(name).strip(): "" for name in names})
        super().__post_init__()
