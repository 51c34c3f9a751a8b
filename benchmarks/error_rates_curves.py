"""How often `curves` shows a difference: `python benchmarks/error_rates_curves.py [PROBLEMS] [TABLE ...]`.

Without a shift, a run of one group is as likely to beat a run of another as to lose to it at every
step, so any difference is false. The promise is at most 6% of problems at alpha = 0.05.
"""

import sys
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import polars as pl
from scipy.special import ndtri

import nofluke as nf
from nofluke.analysis.curves.targets import reach_target
from nofluke.options.curves import CurvesOptions
from nofluke.read.experiments import read_experiments
from nofluke.stats.leads import leads

STEPS = 100


def white(rng, runs):
    return rng.standard_normal((runs, STEPS))


def walk(rng, runs):
    """A random walk, scaled to unit spread at every step."""
    return white(rng, runs).cumsum(axis=1) / np.sqrt(np.arange(1, STEPS + 1))


def search(rng, runs):
    """The best so far of a random search, as normal scores, so that a wider spread is no better."""
    best = np.minimum.accumulate(rng.random((runs, STEPS)), axis=1)
    return -ndtri((1 - best) ** np.arange(1, STEPS + 1))


def level(rng, runs):
    """Runs that seldom change places, so that all steps tell nearly the same."""
    return rng.standard_normal((runs, 1)) + 0.015 * white(rng, runs).cumsum(axis=1)


def checkpoints(rng, runs):
    """Fourteen independent records, each repeated."""
    return rng.standard_normal((runs, 14))[:, np.arange(STEPS) * 14 // STEPS]


def coarse(rng, runs):
    """Mostly 0, otherwise 1 or -1."""
    return np.round(0.6 * walk(rng, runs))


def unchanged(values):
    return values


def falling(values):
    """Log-normal errors that never rise, as best-so-far curves do."""
    return np.minimum.accumulate(np.exp(values - 3 * np.arange(STEPS)), axis=1)


def solved(values):
    """Whole numbers, with ever more runs at exactly 0."""
    return np.round(values * np.linspace(1, 0, STEPS) ** 2)


SHAPES = {
    "white noise": (white, unchanged),
    "random walk": (walk, unchanged),
    "skewed, falling": (walk, falling),
    "random search": (search, unchanged),
    "ties": (walk, solved),
    "steady order": (level, unchanged),
    "14 records": (checkpoints, unchanged),
    "few values": (coarse, unchanged),
}


@dataclass(frozen=True)
class Setting:
    sizes: tuple[int, ...]
    spread: float = 1  # of every other group, the first included; at inf the rest are constant
    shift: float = 0  # of the first group, in the others' standard deviations
    paired: bool = False
    turns: bool = False  # whether the wide and the narrow groups change roles halfway

    def __str__(self):
        count = len(self.sizes)
        runs = " v ".join(map(str, self.sizes)) if count == 2 else f"{count} groups of {self.sizes[0]}"
        return ", ".join(
            [runs]
            + ["paired"] * self.paired
            + ["one constant" if self.spread == np.inf else f"spread x {self.spread:g}"] * (self.spread != 1)
            + ["in turns"] * self.turns
            + [f"shift {self.shift:g} SD"] * (self.shift != 0)
        )

    def groups(self, noise, rng):
        common = noise(rng, self.sizes[0]) if self.paired else 0
        wide, narrow = (1, 0) if self.spread == np.inf else (self.spread, 1)
        if self.turns:
            wide, narrow = np.repeat([[wide, narrow], [narrow, wide]], STEPS // 2, axis=1)
        groups = [(noise(rng, n) + common) * (narrow if i % 2 else wide) for i, n in enumerate(self.sizes)]
        return [groups[0] + self.shift, *groups[1:]]


SETTINGS = [
    *(Setting((runs, runs), spread) for runs in (8, 10, 25, 51) for spread in (1, 4, np.inf)),
    *(Setting((8, 30), spread) for spread in (4, 20, np.inf)),
    Setting((30, 8), 4),
    *(Setting(sizes, np.inf, turns=True) for sizes in ((8, 8), (8, 30), (25, 25))),
    *(Setting((runs,) * 5, spread) for runs, spread in ((10, 1), (10, np.inf), (25, 4))),
    *(Setting((runs, runs), spread, paired=True) for runs in (10, 25, 51) for spread in (1, 4, np.inf)),
    *(Setting((10, 10), shift=shift) for shift in (1, 1.5, 2)),
]


def lead_rate(setting, shape, problems, rng):
    """The share of simulated problems in which any pair has a lead at any step."""
    noise, transform = SHAPES[shape]
    pairs = list(combinations(range(len(setting.sizes)), 2))
    found = 0
    for _ in range(problems):
        result = leads(list(map(transform, setting.groups(noise, rng))), pairs, paired=setting.paired)
        found += bool((result.pvalue_adjusted <= 0.05).any())
    return found / problems


# From normal scores to running times, in a budget of 100. Scores are rounded and cut off alike on both
# sides of 0, or a wider group would really win or lose more often.
TIMES = {
    "all succeed": lambda score: 50 + np.round(3 * score).clip(-49, 49),
    "skewed": lambda score: np.round(2 ** (np.round(2 * score).clip(-3, 3) + 3.5)),
    "a third fail": lambda score: 81 + np.round(46 * score).clip(-20, 20),
    "few times": lambda score: 50 + 10 * np.round(0.6 * score).clip(-4, 4),
}
RACES = [
    *(Setting((runs, runs), spread) for runs in (8, 25, 51) for spread in (1, 4, np.inf)),
    *(Setting((8, 30), spread) for spread in (4, np.inf)),
    Setting((8, 100), 4),
    Setting((10,) * 5, 4),
    *(Setting((runs, runs), spread, paired=True) for runs in (8, 25) for spread in (1, 4, np.inf)),
    Setting((10, 10), shift=1.5),
]


def race_rate(setting, shape, problems, rng):
    """The share of problems in which any group is found to reach the target sooner than another."""
    scores = [setting.groups(lambda rng, runs: rng.standard_normal((runs, 1)), rng) for _ in range(problems)]
    unsolved = {
        f"A{index}": np.arange(1, STEPS + 1) < TIMES[shape](np.array(own))
        for index, own in enumerate(zip(*scores, strict=True))
    }
    (experiment,) = read_experiments(
        unsolved, CurvesOptions(better="low", paired=setting.paired), traces=True
    )
    pairs = list(combinations(range(len(unsolved)), 2))
    return share_that_differ(
        reach_target(each, experiment, pairs, 0, 0.05).pairs for each in experiment.traces
    )


def share_that_differ(families):
    return np.mean([any(pair.verdict == "differs" for pair in pairs) for pairs in families])


BUDGET = 1000


def smooth(rng, runs):
    """Errors that fall further in 100 steps than the runs lie apart."""
    return np.exp(rng.normal(0, 0.1, (runs, 1)) - np.arange(BUDGET + 100) / 300)


def jumping(rng, runs):
    """An evolution strategy: one step in ten takes a share off the error."""
    gains = rng.exponential(0.1, (runs, BUDGET + 100)) * (rng.random((runs, BUDGET + 100)) < 0.1)
    return np.exp(-gains.cumsum(axis=1))


def every(interval, first=None, last=BUDGET):
    return lambda rng, curve: np.arange(first or interval, last + 1, interval)


def about_every(interval):
    def steps(rng, curve):
        found = np.cumsum(rng.uniform(0.7, 1.3, 2 * BUDGET // interval) * interval).astype(int)
        return found[found <= BUDGET]

    return steps


def improvements(rng, curve):
    return np.r_[1, np.flatnonzero(np.diff(curve[1:BUDGET])) + 2, BUDGET]


LOGS = {
    "both every 100": (every(100), every(100)),
    "every 10, every 100": (every(10), every(100)),
    "every 100, from 100 and from 150": (every(100), every(100, 150)),
    "every 37, every 101": (every(37), every(101)),
    "every 100, every 70 to 1,050": (every(100), every(70, last=1050)),
    "every 10, about every 100": (every(10), about_every(100)),
    "improvements, every 100": (improvements, every(100)),
    "both improvements": (improvements, improvements),
}


def logged(process, logs, problems, rng, runs=20, factor=1.0):
    """One algorithm under two names and two ways of logging. The first's errors are scaled by `factor`."""
    keys, steps, errors = [], [], []
    for problem in range(problems):
        for group, log in enumerate(logs):
            for run, curve in enumerate(process(rng, runs) * (1 if group else factor)):
                keys.append((problem, group, run))
                steps.append(log(rng, curve))
                errors.append(curve[steps[-1]])
    problem, group, run = np.repeat(keys, list(map(len, steps)), axis=0).T
    columns = {"problem": problem, "algorithm": np.array(["A", "B"])[group], "run": run}
    return pl.DataFrame({**columns, "evaluations": np.concatenate(steps), "error": np.concatenate(errors)})


def logging_rates(frame):
    """For leads, running times, `compare` and `compare --at`."""
    problems = nf.curves(frame, better="low", target=0.1).problems
    found = [[problem.pairs for problem in problems], [problem.target.pairs for problem in problems]]
    found += [[problem.pairs for problem in nf.compare(frame, at=at).problems] for at in (None, 590)]
    return list(map(share_that_differ, found))


def print_table(heading, columns, rows):
    print(f"\n| {heading} | " + " | ".join(columns) + " |\n" + "|---" * (len(columns) + 1) + "|")
    for name, rates in rows:
        print(f"| {name} | " + " | ".join(f"{rate:.1%}" for rate in rates) + " |", flush=True)


def of_leads(problems, rng):
    rows = ((each, [lead_rate(each, shape, problems, rng) for shape in SHAPES]) for each in SETTINGS)
    print_table("Runs", SHAPES, rows)


def of_races(problems, rng):
    rows = ((each, [race_rate(each, shape, problems, rng) for shape in TIMES]) for each in RACES)
    print_table("Runs", TIMES, rows)


def of_logs(problems, rng):
    for process, factor in ((smooth, 1), (jumping, 1), (jumping, 0.4)):
        frames = (
            (name, logged(process, logs, problems, rng, factor=factor))
            for name, logs in LOGS.items()
            if process is jumping or improvements not in logs
        )
        columns = ["leads", "running times", "`compare`", "`compare --at 590`"]
        rows = ((name, logging_rates(frame)) for name, frame in frames)
        print_table(f"{process.__name__}, errors x {factor}", columns, rows)


TABLES = {"leads": of_leads, "races": of_races, "logs": of_logs}


def main(problems=2000, *tables):
    for table in tables or TABLES:
        TABLES[table](int(problems), np.random.default_rng(1))


if __name__ == "__main__":
    main(*sys.argv[1:])
