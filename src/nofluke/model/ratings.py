"""Graded judgements of pairs of objects."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nofluke.model.errors import Notice

Form: TypeAlias = Literal["original", "haga", "ura", "nakaya"]

ORDERED_FORMS = ("original", "ura")  # each pair is shown in both orders
PANEL_FORMS = ("ura", "nakaya")  # each subject judges every pair
MOST_OBJECTS = 100


@dataclass(frozen=True)
class Ratings:
    """One entry per judgement. A score of 0 is a tie, and a positive one prefers `first`."""

    objects: tuple[str, ...]
    subjects: tuple[str, ...]  # empty where the data does not say who judged
    subject: NDArray[np.int32]  # indices into `subjects`; all 0 where that is empty
    first: NDArray[np.int32]  # indices into `objects`
    second: NDArray[np.int32]
    score: NDArray[np.float64]
    form: Form | None = None  # where the data states it
    grades: int | None = None  # where the data or the user states it
    notices: tuple[Notice, ...] = ()
    sources: tuple[Path, ...] = ()
