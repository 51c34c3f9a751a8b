"""What every analysis of an experiment's groups does first."""

from collections.abc import Sequence
from difflib import get_close_matches

from nofluke.model.errors import InputError
from nofluke.model.experiment import Experiment

# Values this close, relative to their size, differ by round-off alone: some 45 units in the last place.
ROUND_OFF = 1e-14
NOISE_NEAR_ZERO = 1e-12  # beside an exact 0, results this small are usually round-off
BUDGET_TOLERANCE = 0.05  # the share by which groups' budgets may differ


def check_control(control: str | None, names: Sequence[str]) -> None:
    if control is not None and control not in names:
        nearest = get_close_matches(control, names, 1, 0)[0]
        raise InputError("common.error.unknown_control", name=control, names=list(names), nearest=nearest)


def control_named(asked: str | None, experiments: Sequence[Experiment]) -> str | None:
    """The control as the data spells it: its case is forgiven unless that leaves two candidates."""
    names = {name for experiment in experiments for name in experiment.groups}
    alike = [name for name in names if asked is not None and name.casefold() == asked.casefold()]
    return alike[0] if len(alike) == 1 else asked
