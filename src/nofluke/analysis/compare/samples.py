"""The values that a comparison rests on, and the summaries of them that its methods share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from nofluke.analysis.compare.batches import Gaps, filled, in_batches
from nofluke.model.experiment import Better, Floats, Pairing
from nofluke.stats.method import Method, summary_taken
from nofluke.stats.paired_ranks import SignedRanks, signed_ranks
from nofluke.stats.placements import Placements, placements
from nofluke.stats.ranks import BlockRanks, PooledRanks, block_ranks, pooled_ranks
from nofluke.stats.results import Array, Values
from nofluke.stats.samples import Moments, moments_of_each, pair_indices


@dataclass(frozen=True)
class Samples:
    """Of one problem or, in a stack, of several with the same groups and gaps on a leading axis."""

    names: tuple[str, ...]
    # (group, unit); NaN is absent. A unit is a run or, across problems, a problem. Independent runs ascend.
    values: Floats
    pairing: Pairing
    better: Better | None = None
    control: str | None = None
    problem: str = ""
    units: tuple[str, ...] = ()  # their names, where they are paired
    offset: float = 0.0  # add it for the values as measured
    across: bool = False  # whether the units are problems
    reported: Moments | None = None  # where the data gave mean ± SD and no runs; `values` holds the means

    @classmethod
    def stack(cls, problems: Sequence[Self]) -> Self:
        if len(problems) == 1:
            return problems[0]
        reported = [each.reported for each in problems if each.reported]
        return replace(
            problems[0],
            values=np.stack([each.values for each in problems]),
            reported=Moments(*np.stack(reported, 1)) if reported else None,
        )

    @property
    def paired(self) -> bool:
        return self.pairing != "independent"

    @cached_property
    def present(self) -> Array:
        return ~np.isnan(self.values[0] if self.values.ndim > 2 else self.values)

    @cached_property
    def complete(self) -> bool:
        return bool(self.present.all())

    @cached_property
    def sizes(self) -> Array:
        if self.reported is not None:
            return np.full(len(self.names), int(self.reported.n.flat[0]))
        return np.full(len(self.names), self.values.shape[-1]) if self.complete else self.present.sum(axis=1)

    @property
    def _ends(self) -> Array | None:
        """Where each group's runs end, if shorter groups are padded."""
        return None if self.paired or self.complete else self.sizes

    @cached_property
    def whole_units(self) -> Values:
        """Which units every group has."""
        return self.present.all(axis=0)

    @cached_property
    def groups(self) -> list[Floats]:
        rows = [self.values[..., index, :] for index in range(len(self.names))]
        return (
            rows if self.complete else [row[..., held] for row, held in zip(rows, self.present, strict=True)]
        )

    @cached_property
    def extremes(self) -> tuple[Floats, Floats]:
        """Each group's least and greatest value."""
        least, most = (np.minimum, np.maximum) if self.complete else (np.fmin, np.fmax)
        return least.reduce(self.values, -1), most.reduce(self.values, -1)

    @property
    def finite(self) -> bool:
        return not np.isinf(self.extremes).any()

    @cached_property
    def constant(self) -> list[str]:
        flat = np.equal(*self.extremes) if self.reported is None else self.reported.sd == 0
        return [name for name, is_flat in zip(self.names, flat, strict=True) if is_flat]

    @cached_property
    def all_equal(self) -> Values:
        if self.paired:
            return (np.fmin.reduce(self.values, -2) == np.fmax.reduce(self.values, -2)).all(-1)
        equal = self.extremes[0].min(-1) == self.extremes[1].max(-1)
        return equal if self.reported is None else equal & (self.reported.sd == 0).all(-1)

    @property
    def control_index(self) -> int | None:
        return self.names.index(self.control) if self.control in self.names else None

    @property
    def pairs(self) -> tuple[Array, Array]:
        """All pairs, or each group against the control."""
        return pair_indices(len(self.names), self.control_index)

    def keeping(self, groups: Values) -> Self:
        names = tuple(name for name, kept in zip(self.names, groups, strict=True) if kept)
        reported = self.reported and self.reported.pick(groups)
        return replace(self, names=names, values=self.values[..., groups, :], reported=reported)

    def keeping_units(self, units: Values) -> Self:
        names = tuple(name for name, kept in zip(self.units, units, strict=False) if kept)
        return replace(self, units=names, values=self.values[..., units])

    @cached_property
    def moments(self) -> Moments:
        return self.reported or moments_of_each(self.values if self.complete else self.groups)

    @cached_property
    def pooled_ranks(self) -> PooledRanks:
        return pooled_ranks(*self.groups)

    @cached_property
    def block_ranks(self) -> BlockRanks:
        return block_ranks(self.values)

    @cached_property
    def placements(self) -> Placements:
        placed = partial(placements, gaps=not self.complete)
        return Placements(*in_batches(placed, self.values, self.pairs, ends=self._ends))

    @cached_property
    def signed_ranks(self) -> SignedRanks:
        def ranked(x: Floats, y: Floats) -> SignedRanks:
            absent = np.isnan(x) | np.isnan(y)
            found = signed_ranks(np.where(absent, 0, x), np.where(absent, 0, y))
            return found._replace(level=found.level - absent.sum(-1))

        return SignedRanks(*in_batches(signed_ranks if self.complete else ranked, self.values, self.pairs))

    def for_method(self, method: Method) -> Any:
        """All groups, in the form that a method of several groups takes fastest."""
        shared = {Moments: "moments", PooledRanks: "pooled_ranks", BlockRanks: "block_ranks"}
        if taken := summary_taken(method.function):
            return getattr(self, shared[taken])
        return self.values if self.complete or method.layout != "independent" else self.groups

    def for_each_pair(self, call: Callable[[Any, Any], Sequence[Any]], like: Any = None) -> list[Array]:
        """What `call(x, y)` returns, by pair. It gets runs, or the summary that the function `like` takes.

        A single run gives no idea of its group's spread, so its pairs get NaN.
        """
        (a, b), taken = self.pairs, like and summary_taken(like)
        runs = np.minimum(self.sizes[a], self.sizes[b])
        if self.paired and not self.complete and taken not in (Moments, Placements):
            runs = (self.present @ self.present.T.astype(float))[a, b]
        if taken is Moments or self.reported is not None:
            found = call(self.moments.pick(a), self.moments.pick(b))
        elif taken:
            found = call(self.placements if taken is Placements else self.signed_ranks, None)
        else:
            gaps: Gaps = None if self.complete else "shared" if self.paired else "own"
            found = in_batches(call, self.values, self.pairs, gaps, self._ends)
        columns = [filled(each, (*self.values.shape[:-2], len(a))) for each in found]
        if runs.min() > 1:
            return columns
        return [
            np.where(runs > 1, each, np.array(None if each.dtype.kind == "U" else np.nan)) for each in columns
        ]
