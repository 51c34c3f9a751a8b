"""What tables, figures and sentences agree on: which pairs to show, which way round, and at which steps."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from nofluke.analysis.curves.result import Arrivals, Lead, Pair, Part, Problem, whole
from nofluke.model.experiment import Floats
from nofluke.wording import Lang, Message, message, say
from nofluke.wording.inline import Text

_ALL_PAIRS_UP_TO = 6
_COLUMNS = 10
_FEW_STEPS = 20


class Duel(NamedTuple):
    """A pair as it is shown: marks speak of `first`, and `second` is any control."""

    place: int  # among each problem's pairs
    first: str
    second: str


class Checkpoint(NamedTuple):
    label: str
    steps: Sequence[float]  # for each problem


def duels(part: Part) -> list[Duel]:
    """Those of the control; without one, all pairs if they are few, else those of the front runner."""
    pairs = part.problems[0].pairs
    focus = part.control or (front_runner(part) if len(pairs) > _ALL_PAIRS_UP_TO else None)
    return [
        Duel(place, *((pair.b, pair.a) if pair.a == focus else (pair.a, pair.b)))
        for place, pair in enumerate(pairs)
        if focus in (None, pair.a, pair.b)
    ]


def front_runner(part: Part) -> str:
    wins, losses = final_balance(part)
    return max(sorted(part.groups), key=lambda name: wins[name] - losses[name])


def final_balance(part: Part) -> tuple[Counter[str], Counter[str]]:
    """How often each group is ahead at the last step, and how often behind."""
    wins, losses = Counter[str](), Counter[str]()
    for pair in (pair for pair in part.tested_pairs if abs(pair.signs[-1]) == 1):
        winner = ahead(pair.leads[-1], part)
        wins[winner] += 1
        losses[pair.b if winner == pair.a else pair.a] += 1
    return wins, losses


def ahead(lead: Lead, part: Part) -> str:
    """The better group; the lower where no direction is known."""
    return lead.higher if part.better == "high" else lead.lower


def mark(part: Part, problem: Problem, duel: Duel, step: float) -> str | None:
    """+, ≈ or − at the last recorded step up to `step`; None where nothing was tested."""
    pair: Pair = problem.pairs[duel.place]
    index = np.searchsorted(problem.steps, step, "right") - 1
    if index < 0 or np.isnan(pair.signs[index]):
        return None
    if not pair.signs[index]:
        return "≈"
    first_is_higher = (pair.signs[index] > 0) == (duel.first == pair.a)
    return "+" if first_is_higher == (part.better != "low") else "−"


def marks(part: Part, duel: Duel, checkpoint: Checkpoint) -> list[str | None]:
    return [
        mark(part, problem, duel, step) for problem, step in zip(part.problems, checkpoint.steps, strict=True)
    ]


def tally(found: Iterable[str | None]) -> str:
    counts = Counter(found)
    return "/".join(str(counts[sign]) for sign in "+≈−")


def comparable(part: Part) -> list[Problem]:
    """The problems that every group ran, so that averages over them compare; failing that, all."""
    shared = [problem for problem in part.problems if len(problem.curves) == len(part.groups)]
    return shared or list(part.problems)


def arrivals(part: Part) -> dict[str, list[Arrivals]]:
    """Each group's running times on the comparable problems."""
    found: dict[str, list[Arrivals]] = {}
    for problem in comparable(part):
        for group in problem.target.groups if problem.target else ():
            found.setdefault(group.name, []).append(group)
    return found


def checkpoints(part: Part) -> list[Checkpoint]:
    """Steps where the problems share a budget; otherwise shares of each problem's own."""
    ends = [problem.steps[-1] for problem in part.problems]
    if len(set(ends)) > 1:
        return [share_of_budget(part, column / _COLUMNS) for column in range(1, _COLUMNS + 1)]
    steps = max((problem.steps for problem in part.problems), key=len)
    if len(steps) <= _FEW_STEPS:
        chosen = steps[np.linspace(0, len(steps) - 1, _COLUMNS).round().astype(int)]
    elif crowded_early(steps):
        rounded = [float(f"{step:.1g}") for step in np.geomspace(steps[0], ends[0], _COLUMNS + 1)[1:-1]]
        chosen = np.clip([*rounded, ends[0]], steps[0], ends[0])
    else:
        chosen = steps[np.linspace(0, len(steps), _COLUMNS + 1)[1:].astype(int) - 1]
    return [Checkpoint(step_text(step), [step] * len(ends)) for step in np.unique(chosen)]


def share_of_budget(part: Part, share: float) -> Checkpoint:
    return Checkpoint(f"{share:.0%}", [max(p.steps[0], share * p.steps[-1]) for p in part.problems])


def crowded_early(steps: Floats) -> bool:
    """Whether the steps are spaced for a log scale."""
    return bool(steps[0] > 0 and np.median(steps) < 0.15 * steps[-1])


def step_text(step: float) -> str:
    number = whole(step)
    return str(number) if isinstance(number, int) else f"{number:.6g}"


def step_name(part: Part, lang: Lang) -> Text:
    if part.step_label in ("", "evaluations", "checkpoint"):
        return say(f"curves.axis.{part.step_label or 'step'}", lang)
    return (part.step_label,)


def value_name(part: Part, lang: Lang) -> Text:
    if part.metric in ("", "error", "best so far"):
        return say(f"curves.axis.{part.metric.replace(' ', '_') or 'value'}", lang)
    return (part.metric,)


def sense(part: Part) -> dict[str, Message]:
    """The fields {better} and {worse} of a sentence."""
    better, worse = ("better", "worse") if part.better else ("lower", "higher")
    return {"better": message(f"curves.word.{better}"), "worse": message(f"curves.word.{worse}")}


def mark_sense(part: Part) -> dict[str, Message]:
    """The same fields for + and −. With no direction, + is higher, as in the tables of `compare`."""
    words = sense(part)
    return words if part.better else {"better": words["worse"], "worse": words["better"]}
