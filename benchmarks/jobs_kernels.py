"""The array functions of `nofluke.stats`. No script runs them, so their Python peers are written here."""

from functools import partial

import baycomp
import numpy as np
import scipy.stats
from case import PYTHON, Case, Peer
from inputs import normal_runs, saved, wide

from nofluke import stats

TITLE = "Array functions"
NOTE = "Post hoc tests include their intervals."


def cases(folder, rng):
    def case(name, size, rows, function, *beside):
        """Each function takes the array whole; R takes its rows as the columns of a file."""
        with_r = any(peer.in_r for peer in beside)
        path = saved(folder, wide(rows.reshape(-1, rows.shape[-1]))) if with_r else ""
        return Case(name, size, function, path, load=lambda _: rows, peers=beside, through=[PYTHON])

    yield from post_hoc(case, rng)
    yield from rank_sums(case, rng)
    yield from million_runs(case, rng)
    ours = spread(stats.bayesian_signed_rank, rope=0.01)
    theirs = Peer("baycomp", spread(baycomp.SignedRankTest.probs, rope=0.01), goal=10)
    yield case("Bayesian signed-rank", "54 problems", rng.normal(0.8, 0.05, (2, 54)), ours, theirs)


def spread(function, **keywords):
    return lambda rows: function(*rows, **keywords)


def post_hoc(case, rng):
    ours = partial(stats.studentized_range_sf, k=20, df=580)
    in_scipy = Peer("SciPy", scipy.stats.studentized_range(20, 580).sf, goal=150)
    values = rng.uniform(0.5, 7, 190)
    yield case("Studentized range", "190 values, 20 groups", values, ours, in_scipy, Peer("R", "range_tails"))

    def dunnett(groups):
        return scipy.stats.dunnett(*groups[1:], control=groups[0]).confidence_interval()

    def tukey(groups):
        return scipy.stats.tukey_hsd(*groups).confidence_interval()

    few, many = normal_runs(rng, 6, 30), normal_runs(rng, 100, 30)
    yield case("Dunnett", "6 x 30", few, stats.dunnett, Peer("SciPy", dunnett, goal=50))
    yield case("Tukey", "6 x 30", few, stats.tukey, Peer("SciPy", tukey), Peer("R", "tukey"))
    yield case("Tukey", "100 x 30", many, stats.tukey, Peer("R", "tukey"))
    yield case("Games-Howell", "100 x 30", many, stats.games_howell)


def rank_sums(case, rng):
    name, exact = "Exact rank-sum with ties", spread(stats.mann_whitney, exact=True)
    permuted = spread(scipy.stats.mannwhitneyu, method=scipy.stats.PermutationMethod())
    r, in_scipy = Peer("exactRankTests", "exact_rank_sums"), Peer("SciPy's permutations", permuted, goal=50)
    yield case(name, "30 v 30", rng.normal(size=(2, 30)).round(1), exact, r, in_scipy)
    yield case(name, "9 tests of 51 v 51", rng.normal(size=(2, 9, 51)).round(1), exact, r)

    ours = spread(stats.mann_whitney, exact=False)
    theirs = spread(scipy.stats.mannwhitneyu, axis=-1, method="asymptotic")
    batch, size = rng.normal(size=(2, 80_000, 30)), "80,000 tests of 30 v 30"
    yield case("Approximate rank-sum", size, batch, ours, Peer("SciPy", theirs, goal=10))
    yield case("Approximate rank-sum with ties", size, batch.round(1), ours, Peer("SciPy", theirs))


def million_runs(case, rng):
    smooth = rng.normal(size=(2, 1_000_000))
    inputs = {"2 x 1,000,000": smooth, "the same, 98% zeros": np.maximum(smooth - 2, 0).round(1)}
    for name, ours, theirs in (
        ("Rank-sum", stats.mann_whitney, scipy.stats.mannwhitneyu),
        ("Signed-rank", stats.wilcoxon_signed_rank, scipy.stats.wilcoxon),
        ("Kruskal-Wallis", stats.kruskal_wallis, scipy.stats.kruskal),
    ):
        for size, runs in inputs.items():
            yield case(name, size, runs, spread(ours), Peer("SciPy", spread(theirs)))
    yield case("Hodges-Lehmann with interval", "2 x 1,000,000", smooth, spread(stats.hodges_lehmann))
