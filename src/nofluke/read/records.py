"""Long-form records: what every reader returns, before alignment into experiments."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nofluke.model.errors import InputError, Notice
from nofluke.model.experiment import Better, Floats, Pairing
from nofluke.read.grids.frames import IN_MEMORY
from nofluke.read.labels import Codes, Labels, Mask, Rows
from nofluke.wording import Message

_LABELS = ("group", "problem", "run", "metric", "part")
_ARRAYS = ("value", "step", "order", "sd", "failed")


@dataclass(frozen=True, kw_only=True)
class Records:
    """One row per measurement, in any order. Alignment applies the user's options, so readers need not.

    Build one piece per file with `Records.block`, join them with `Records.concat`, and set what the
    format fixes with `dataclasses.replace`.
    """

    value: Floats  # NaN is absent
    group: Labels
    problem: Labels | None = None
    run: Labels | None = None  # without it, rows with the same other keys are successive runs
    metric: Labels | None = None  # each metric gives its own experiment; `--metric` picks
    part: Labels | None = None  # so does each part, such as "D = 10"
    step: Floats | None = None
    order: Floats | None = None
    sd: Floats | None = None  # where `value` is a reported mean
    failed: Mask | None = None  # these rows become the worst infinity

    pairing: Pairing = "independent"  # whether equal run names pair; `--paired` overrides
    better: Better | None = None  # `--better` overrides
    directions: Mapping[str, Better] = field(default_factory=dict)  # by metric, where they differ
    floor: float | None = None  # `--floor` overrides
    value_label: str = ""  # the value's name, where there is no `metric`
    group_label: str = ""
    step_label: str = ""
    run_label: str = ""  # what pairs the runs, such as "seed"; alignment then states the pairing
    role_options: tuple[str, ...] = ()  # those of `--group` and the like that a format's reader obeys
    source: str | Message = IN_MEMORY  # for messages
    notices: tuple[Notice, ...] = ()
    sources: tuple[Path, ...] = ()

    @classmethod
    def block(
        cls,
        values: ArrayLike,
        *,
        steps: ArrayLike | None = None,
        runs: Sequence[str] | None = None,
        **names: str,
    ) -> "Records":
        """One group's `values`, shaped (run,) or, with `steps`, (run, step).

        `names` are `group` and any of `problem`, `metric` and `part`. Runs are "1", "2", ... unless named.
        """
        matrix = np.asarray(values, float).reshape(-1, 1 if steps is None else np.size(steps))
        run = Labels.of(runs or [str(number + 1) for number in range(len(matrix))])
        constants: dict[str, Any] = {role: Labels.constant(name, matrix.size) for role, name in names.items()}
        return cls(
            value=matrix.ravel(),
            run=Labels(np.repeat(run.codes, matrix.shape[1]), run.names),
            step=None if steps is None else np.tile(np.asarray(steps, float), len(matrix)),
            **constants,
        )

    @classmethod
    def concat(cls, pieces: Sequence["Records"]) -> "Records":
        """Pieces with the same columns, one after another. The first gives what the format fixes."""
        joined: dict[str, Any] = {}
        for name in _LABELS + _ARRAYS:
            if getattr(pieces[0], name) is not None:
                join: Callable[..., Any] = Labels.concat if name in _LABELS else np.concatenate
                joined[name] = join([getattr(piece, name) for piece in pieces])
        notices = tuple(notice for piece in pieces for notice in piece.notices)
        sources = tuple(dict.fromkeys(source for piece in pieces for source in piece.sources))
        return replace(pieces[0], notices=notices, sources=sources, **joined)

    def __len__(self) -> int:
        return len(self.value)

    def repeated(self, rows: Codes) -> InputError:
        """The error for rows whose keys an earlier row already has."""
        columns = [labels for labels in (self.group, self.problem, self.run) if labels]
        keys = ["/".join(filter(None, (labels[row] for labels in columns))) for row in rows[:1000]]
        if self.step is not None:
            keys = [f"{key}/{self.step[row]:g}" for key, row in zip(keys, rows, strict=False)]
        return InputError("read.error.repeated", source=self.source, keys=keys)

    def take(self, rows: Rows) -> "Records":
        taken = {
            name: column.take(rows) if name in _LABELS else column[rows]
            for name in _LABELS + _ARRAYS
            if (column := getattr(self, name)) is not None
        }
        return replace(self, **taken)
