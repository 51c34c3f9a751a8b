"""What every analysis of an experiment's groups does first."""

from collections.abc import Sequence
from difflib import get_close_matches

from nofluke.model.errors import InputError

# Values this close, relative to their size, differ by round-off alone: some 45 units in the last place.
ROUND_OFF = 1e-14


def check_control(control: str | None, names: Sequence[str]) -> None:
    if control is not None and control not in names:
        nearest = get_close_matches(control, names, 1, 0)[0]
        raise InputError("common.error.unknown_control", name=control, names=list(names), nearest=nearest)
