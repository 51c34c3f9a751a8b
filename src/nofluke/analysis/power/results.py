"""A plan, and the figures that follow from it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from nofluke.analysis.compare.samples import Samples
from nofluke.analysis.parts import only_part, parts_to_dict
from nofluke.analysis.power.design import Design
from nofluke.analysis.power.pilot import Observed
from nofluke.model.errors import Notice, notices_of_parts
from nofluke.stats.power import SampleSize

# Cohen's small, medium and large: d, and f for an overall test.
CONVENTIONAL = {False: (0.2, 0.5, 0.8), True: (0.1, 0.25, 0.4)}
_CURVE_POINTS = 48
_LISTED_PAIRS = 45


@dataclass(frozen=True)
class Plan:
    design: Design
    effect: float | None = None  # the one planned for
    sd: float | None = None  # turns effects into the data's units
    size: int | None = None  # the runs or problems in hand or intended
    pilot: Samples | None = None
    observed: tuple[Observed, ...] = ()  # in the pilot; the first is planned for, unless an effect was given
    from_pilot: bool = False
    name: str = ""  # of the part or problem
    notices: tuple[Notice, ...] = ()
    problems: tuple["Plan", ...] = ()  # where runs are planned within each problem of a suite

    @cached_property
    def needed(self) -> SampleSize | None:
        return None if self.effect is None else self.design.needed(self.effect)

    @cached_property
    def achieved(self) -> float | None:
        return None if self.effect is None or self.size is None else self.design.power(self.size, self.effect)

    @cached_property
    def detectable(self) -> float | None:
        return None if self.size is None else self.design.detectable(self.size)

    @cached_property
    def conventional(self) -> dict[float, SampleSize]:
        return {effect: self.design.needed(effect) for effect in CONVENTIONAL[self.design.overall]}

    @cached_property
    def pairs(self) -> list[tuple[Observed, SampleSize]]:
        return [
            (each, self.design.needed(each.effect)) for each in self.observed[:_LISTED_PAIRS] if each.names
        ]

    @cached_property
    def curves(self) -> dict[float, tuple[list[int], list[float]]]:
        """Sizes and their power, for the planned effect or else the conventional ones."""
        planned = {self.effect: self.needed} if self.effect and self.needed and self.needed.n else {}
        curves = {}
        for effect, needed in (planned or self.conventional).items():
            marked = [n for n in (needed.n, self.size) if n]
            spaced = np.geomspace(2, max([10, *marked]) * 2, _CURVE_POINTS).round().astype(int)
            sizes = sorted({*spaced.tolist(), *marked})
            curves[effect] = sizes, [self.design.power(n, effect) for n in sizes]
        return curves

    @property
    def pair(self) -> tuple[str, ...]:
        """The two groups whose difference in the pilot is planned for, if any."""
        return self.observed[0].names if self.from_pilot else ()

    def in_units(self, effect: float | None) -> float | None:
        return None if effect is None or self.sd is None else self.design.in_units(effect, self.sd)

    def to_dict(self) -> dict[str, Any]:
        design = self.design
        return {
            "test": {"method": design.test},
            "unit": design.unit,
            "group_count": design.groups,
            "comparisons": design.comparisons,
            "target_power": design.target,
            "effect": self.effect,
            "difference": self.in_units(self.effect),
            "sd": self.sd,
            "needed": self.needed and self.needed.n,
            "power_at_needed": self.needed and self.needed.power,
            "n": self.size,
            "achieved_power": self.achieved,
            "detectable_effect": self.detectable,
            "detectable_difference": self.in_units(self.detectable),
            "pairs": [
                {
                    "a": seen.names[0],
                    "b": seen.names[1],
                    "effect": seen.effect,
                    "ci_low": seen.low,
                    "ci_high": seen.high,
                    "needed": needed.n,
                }
                for seen, needed in self.pairs
            ],
            "problems": [
                {
                    "name": each.name,
                    "pair": list(each.pair),
                    "effect": each.effect,
                    "achieved_power": each.achieved,
                    "needed": each.needed and each.needed.n,
                }
                for each in self.problems
            ],
            "curves": [
                {"effect": effect, "n": n, "power": power} for effect, (n, power) in self.curves.items()
            ],
        }


@dataclass(frozen=True)
class PowerResult:
    parts: tuple[Plan, ...]  # one for each metric or dimension of the pilot
    sources: tuple[Path, ...] = ()

    @property
    def plan(self) -> Plan:
        return only_part(self.parts)

    @property
    def notices(self) -> list[Notice]:
        return notices_of_parts([(plan.name, plan.notices) for plan in self.parts])

    def to_dict(self) -> dict[str, Any]:
        return {"alpha": self.parts[0].design.alpha, **parts_to_dict(self.parts)}
