"""How often the whole default procedure names a winner when there is none, and its power when there is.

    python benchmarks/error_rates.py [--trials 5000] [--peer-trials 400] [--only TEXT]

In every scenario a run of one group is as likely to beat a run of another as to lose to it.
"""

import argparse
import contextlib
import itertools
import warnings
import zlib
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

import numpy as np
from scipy import stats

import nofluke as nf

ALPHA = 0.05
SHAPES = {
    "normal": lambda rng, n, spread: spread * rng.normal(size=n),
    "log-normal": lambda rng, n, spread: np.exp(spread * rng.normal(size=n)),
    "heavy tails": lambda rng, n, spread: spread * rng.standard_t(2, n),
    "Cauchy": lambda rng, n, spread: spread * rng.standard_cauchy(n),
    "70% zeros": lambda rng, n, spread: (rng.random(n) > 0.7) * np.exp(spread * rng.normal(size=n)),
    "few values": lambda rng, n, spread: np.round(spread * rng.normal(size=n)),
    "floor and ceiling": lambda rng, n, spread: np.clip(spread * rng.normal(size=n), -1, 1),
    # A group with a spread under 1 is split in two; the other is normal.
    "two clusters": lambda rng, n, spread: (
        rng.choice([-1, 1], n) * (spread < 1) + spread * rng.normal(size=n)
    ),
}


@dataclass(frozen=True)
class Scenario:
    shape: str
    sizes: tuple[int, ...]
    spreads: tuple[float, ...]
    layout: str = "independent"  # or "paired" (blocks add), "scaled" (blocks multiply), "problems"
    shift: float = 0.0  # of the last group, for power

    def __str__(self) -> str:
        sizes = f"{len(self.sizes)} x {self.sizes[0]}" if len(set(self.sizes)) == 1 else str(self.sizes)[1:-1]
        spreads = " to ".join(f"{each:g}" for each in sorted({min(self.spreads), max(self.spreads)}))
        return f"{self.layout} | {self.shape} | {sizes} | {self.shift or spreads}"

    def trials(self, count: int):
        rng = np.random.default_rng(zlib.crc32(str(self).encode()))
        for _ in range(count):
            groups = [SHAPES[self.shape](rng, *each) for each in zip(self.sizes, self.spreads, strict=True)]
            groups[-1] = groups[-1] + self.shift
            block = 3 * rng.normal(size=self.sizes[0])
            if self.layout == "paired":
                groups = [group + block for group in groups]
            elif self.layout != "independent":
                groups = [group * np.exp(block / 3) for group in groups]
            yield groups


def _many(count: int, n: int, least: float, most: float) -> tuple[tuple[int, ...], tuple[float, ...]]:
    return (n,) * count, tuple(np.geomspace(least, most, count).tolist())


NULLS = [
    Scenario("normal", (8, 8), (1, 1)),
    Scenario("normal", (30, 30), (1, 1)),
    Scenario("normal", (30, 8), (1, 4)),
    Scenario("log-normal", (10, 10), (0.25, 1)),
    Scenario("log-normal", (30, 10), (0.25, 1)),
    Scenario("log-normal", (30, 30), (0.25, 1)),
    Scenario("log-normal", (30, 30), (0.1, 0.4)),
    Scenario("log-normal", (51, 51), (0.05, 0.25)),
    Scenario("log-normal", (30, 8), (0.02, 1)),
    Scenario("heavy tails", (30, 8), (1, 10)),
    Scenario("Cauchy", (15, 15), (1, 1)),
    Scenario("70% zeros", (30, 30), (1, 1)),
    Scenario("floor and ceiling", (100, 8), (1, 30)),
    Scenario("two clusters", (100, 8), (1, 0.05)),
    Scenario("70% zeros", (25, 10), (0.3, 2)),
    Scenario("few values", (20, 10), (0.5, 2)),
    Scenario("normal", *_many(3, 30, 1, 1)),
    Scenario("normal", (30, 30, 10), (1, 1, 4)),
    Scenario("normal", *_many(5, 8, 1, 3)),
    Scenario("normal", *_many(10, 10, 1, 1)),
    Scenario("log-normal", *_many(3, 30, 0.1, 0.4)),
    Scenario("log-normal", *_many(5, 10, 0.2, 1.2)),
    Scenario("log-normal", (30, 30, 30, 8, 8), (0.2, 0.2, 0.2, 1, 1)),
    Scenario("heavy tails", *_many(10, 12, 1, 8)),
    Scenario("70% zeros", *_many(4, 25, 0.3, 2)),
    Scenario("normal", (8, 8), (1, 1), "paired"),
    Scenario("normal", (30, 30), (1, 4), "paired"),
    Scenario("log-normal", (30, 30), (0.25, 1), "paired"),
    Scenario("log-normal", (30, 30), (0.1, 0.4), "paired"),
    Scenario("log-normal", (51, 51), (0.05, 0.25), "paired"),
    Scenario("log-normal", (30, 30), (0.25, 1), "scaled"),
    Scenario("heavy tails", (15, 15), (1, 5), "paired"),
    Scenario("70% zeros", (30, 30), (0.3, 2), "scaled"),
    Scenario("normal", *_many(4, 12, 1, 4), "paired"),
    Scenario("log-normal", *_many(5, 30, 0.2, 1.2), "paired"),
    Scenario("heavy tails", *_many(10, 20, 1, 4), "paired"),
    Scenario("normal", *_many(2, 12, 1, 3), "problems"),
    Scenario("heavy tails", *_many(8, 30, 1, 4), "problems"),
]
POWERS = [
    Scenario("normal", (n, n), (1, 1), layout, shift)
    for layout, sizes in (
        ("independent", ((8, 1.5), (10, 1.0), (30, 0.5), (30, 0.75), (51, 0.4))),
        ("paired", ((8, 1.6), (15, 0.8), (30, 0.5), (30, 0.75))),
    )
    for n, shift in sizes
]
POWERS.append(Scenario("normal", (30, 10), (1, 1), shift=1.0))


def by_default(groups, layout: str) -> bool:
    data = {f"g{index}": g[:, None] if layout == "problems" else g for index, g in enumerate(groups)}
    report = nf.compare(data, paired=True) if layout in ("paired", "scaled") else nf.compare(data)
    return any(pair.verdict == "differs" for pair in report.pairs)


def by_t_test(groups, layout: str) -> bool:
    test = nf.stats.student_t if layout == "independent" else nf.stats.paired_t
    return bool(test(*groups).pvalue <= ALPHA)


def by_textbook(groups, layout: str) -> bool:
    """Shapiro-Wilk, then t or ANOVA, or else their rank tests; a significant overall test names a winner."""
    paired = layout != "independent"
    if len(groups) == 2:
        tests = ("wilcoxon_signed_rank", "paired_t") if paired else ("mann_whitney", "student_t")
    else:
        tests = ("friedman", "anova_blocks") if paired else ("kruskal_wallis", "anova_oneway")
    checked = [a - b for a, b in itertools.pairwise(groups)] if paired else groups
    normal = all(stats.shapiro(values).pvalue > ALPHA for values in checked)
    return bool(getattr(nf.stats, tests[normal])(*groups).pvalue <= ALPHA)


def by_autorank(groups, layout: str) -> bool:
    """autorank takes only paired columns, so it is given those of equal length."""
    import pandas as pd
    from autorank import autorank

    return bool(autorank(pd.DataFrame({f"g{i}": group for i, group in enumerate(groups)})).pvalue <= ALPHA)


def rate(decide, scenario: Scenario, trials: int) -> float:
    return sum(decide(groups, scenario.layout) for groups in scenario.trials(trials)) / trials


def row(scenario: Scenario, trials: int, peer_trials: int) -> str:
    ours = rate(by_default, scenario, trials)
    if scenario.shift:
        theirs = rate(by_t_test, scenario, trials)
        return f"| {scenario} | {ours:.1%} | {theirs:.1%} | {ours / theirs:.1%} |"
    cells = [f"{ours:.1%}", "", ""]
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(None):
        if peer_trials:
            cells[1] = f"{rate(by_textbook, scenario, trials):.1%}"
        if peer_trials and len(set(scenario.sizes)) == 1:
            cells[2] = f"{rate(by_autorank, scenario, peer_trials):.1%}"
    return f"| {scenario} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=5000)
    parser.add_argument("--peer-trials", type=int, default=400, help="for autorank; 0 leaves the peers out")
    parser.add_argument("--only", default="")
    parser.add_argument("--workers", type=int)
    given = parser.parse_args()
    tables = {
        "| Layout | Shape | Runs | Spreads | nofluke | Textbook tree | autorank |": NULLS,
        "| Layout | Shape | Runs | Shift | nofluke | t test | Ratio |": POWERS,
    }
    with ProcessPoolExecutor(given.workers) as pool:
        for header, scenarios in tables.items():
            print(f"\n{header}\n{'|---' * 7}|")
            chosen = [scenario for scenario in scenarios if given.only in str(scenario)]
            for line in pool.map(row, chosen, *map(itertools.repeat, (given.trials, given.peer_trials))):
                print(line, flush=True)


if __name__ == "__main__":
    main()
