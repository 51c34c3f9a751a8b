"""`compare` on one problem, on tables and on suites."""

from functools import partial

import numpy as np
import peers
import polars as pl
from case import COMMAND, PYTHON, WEB, Case, Cost, Peer, series, sized
from inputs import long, normal_runs, saved, tied_suite, wide

TITLE = "Comparing"
NOTE = """\
Inputs are algorithms x runs, problems x algorithms for a table, and algorithms x problems x runs for a
suite. Peers give descriptives, the overall test, adjusted pairs and effect sizes, and check assumptions
on one problem. autorank compares pairs by mean ranks alone (Nemenyi). "Approximate" peers use the normal
approximation, where nofluke counts exactly; in a suite, scikit-posthocs stands for a script with it,
pandas and SciPy's batched tests. No peer guards its tests, or tries its verdicts with other tests and
without each problem."""


def cases(folder, rng):
    yield from one_problem(folder, rng)
    yield from tables(folder, rng)
    yield from suites(folder, rng)


def one_problem(folder, rng):
    def case(name, count, runs, *beside, **settings):
        path = saved(folder, wide(normal_runs(rng, count, runs)))
        return Case(name, sized(count, runs), "compare", path, load=peers.groups, peers=beside, **settings)

    scipy, r = Peer("SciPy", peers.one_way), Peer("R", "one_way")
    limits = {PYTHON: Cost(0.005), WEB: Cost(1)}
    yield case("One problem", 3, 30, scipy, r, scale="small", limits=limits)
    yield case("One problem", 6, 50, scipy, r, scale="usual")
    yield case("One problem", 6, 500, scipy, r, scale="tenfold")
    yield case("100 algorithms", 100, 30, r)  # SciPy's Tukey test takes a minute
    tests_alone = Peer("SciPy's tests alone", peers.one_way_tests, goal=None, beside=[PYTHON])
    yield case("Many runs", 3, 100_000, scipy, r, tests_alone, scale="usual")
    yield case("Many runs", 3, 1_000_000, scipy, tests_alone, scale="tenfold")

    path = saved(folder, wide([rng.poisson(0.7, rng.integers(20, 52)) for _ in range(10)]))
    beside = [Peer("exactRankTests", "by_ranks"), Peer("SciPy, approximate", peers.by_ranks)]
    yield Case("Heavy ties, ragged", "10 x 20 to 51", "compare", path, load=peers.groups, peers=beside)


def tables(folder, rng):
    def case(problems, count, beside, scale=""):
        scores = rng.normal(rng.normal(0, 1, problems) + np.linspace(0, 0.5, count)[:, None], 0.4)
        names = pl.Series("dataset", [f"d{index}" for index in range(problems)])
        path = saved(folder, wide((1 / (1 + np.exp(-scores))).round(4)).insert_column(0, names))
        size = sized(problems, count)
        return Case("Table", size, "compare", path, load=peers.table, peers=beside, scale=scale)

    in_python = [Peer("autorank", peers.by_autorank), Peer("SciPy, approximate", peers.across_problems)]
    drawing = Peer("autorank script with its diagram", peers.by_autorank_with_diagram, beside=[WEB])
    for scale, problems in series(12, 40):
        yield case(problems, 8, [*in_python, Peer("R", "across_problems"), drawing], scale)
    yield case(1000, 100, in_python)


def suites(folder, rng):
    case = partial(Case, verb="compare", keywords={"control": "A0", "better": "low"})
    beside = [Peer("scikit-posthocs, approximate", peers.suite), Peer("R, approximate", "suite")]
    for scale, problems in series(8, 30):
        path = saved(folder, tied_suite(rng, 10, problems, 51))
        yield case("Suite with ties", sized(10, problems, 51), argument=path, peers=beside, scale=scale)
    path = saved(folder, long(rng.lognormal(size=(4, 1000, 30)), "algorithm problem run", "value"))
    yield case("Suite", sized(4, 1000, 30), argument=path, peers=beside, through=[COMMAND, PYTHON])
