"""`power`, `design`, `run` and `anova`."""

import math
import shutil
from functools import partial

import models
import numpy as np
import peers
from case import COMMAND, PYTHON, Case, Cost, Peer, series, sized
from inputs import long, normal_runs, saved, wide

TITLE = "Planning, running and factors"
NOTE = """\
`run` has two workers and runs that do nothing, so its time is all overhead; its peer is a process pool
that saves to SQLite. Peers of `anova` give the table and Tukey's comparisons for each factor."""

STUDY = 'call = "models:solve"\nruns = {runs}\nseed = {seed}\n[factors]\nalgorithm = [0, 1]\n'


def cases(folder, rng):
    yield from power(folder, rng)
    yield from design(rng)
    yield from run(folder, rng)
    yield from anova(folder, rng)


def power(folder, rng):
    beside = [Peer("statsmodels", peers.runs_for_effect), Peer("R", "runs_for_effect")]
    yield Case("power", "one effect", "power", keywords={"effect": 0.5}, peers=beside, scale="small")
    beside = [Peer("statsmodels", peers.runs_from_pilot), Peer("R", "runs_from_pilot")]
    for scale, runs in (("usual", 30), ("tenfold", 300)):
        pilot, size = saved(folder, wide(normal_runs(rng, 2, runs))), f"pilot of {sized(2, runs)}"
        yield Case("power", size, "power", pilot, {"difference": 0.5}, peers=beside, scale=scale)


def design(rng):
    def case(kind, size, keywords, *beside, scale=""):
        keywords |= {"seed": int(rng.integers(1000))}
        return Case(f"design {kind}", size, "design", kind, keywords, peers.as_given, beside, scale=scale)

    for scale, name, factors, replicates in (
        ("small", "L9(3^4)", 4, 1),
        ("usual", "L27(3^13)", 13, 3),
        ("tenfold", "L27(3^13)", 13, 30),
    ):
        keywords = {"factors": factors, "levels": 3, "replicates": replicates}
        pydoe = Peer("pyDOE", peers.orthogonal_array, (name, replicates))
        yield case("orthogonal", f"{name} x {replicates}", keywords, pydoe, scale=scale)
    scipy = Peer("SciPy", peers.uniform_design, (6, 60))
    yield case("uniform", "6 factors, 60 runs", {"factors": 6, "runs": 60}, scipy)
    yield case("optimal", "10 factors, quadratic", {"factors": 10, "model": "quadratic"})


def run(folder, rng):
    shutil.copy(models.__file__, folder)
    case = partial(Case, verb="run", keywords={"workers": 2}, load=peers.as_given, through=[COMMAND, PYTHON])
    for scale, total in series(100, 10_000):
        study = folder / f"study{total}.toml"
        study.write_text(STUDY.format(runs=total // 2, seed=rng.integers(1000)), encoding="utf-8")
        yield case(
            "run",
            f"{total:,} runs",
            argument=study,
            peers=[Peer("process pool", peers.process_pool, (total,))],
            scale=scale,
            limits={COMMAND: Cost(total / 1000)} if scale == "tenfold" else {},
            reset=partial(study.with_suffix(".db").unlink, missing_ok=True),
        )
    study = folder / "finished.toml"  # the first try makes the runs
    study.write_text(STUDY.format(runs=5000, seed=rng.integers(1000)), encoding="utf-8")
    yield case("run, nothing left to do", "10,000 runs", argument=study)


def anova(folder, rng):
    def case(name, levels, runs, beside, lost=0.0, scale=""):
        factors = ["heat", "dose", "time"][: len(levels)]
        values = rng.normal(np.indices((*levels, runs))[0] / 10)
        rows = long(values, " ".join([*factors, "run"]), "y").drop("run")
        rows = rows.sample(math.ceil(len(rows) * (1 - lost)), shuffle=True)
        size, keywords = f"{sized(*levels)} levels, {len(rows):,} runs", {"factors": "*".join(factors)}
        return Case(name, size, "anova", saved(folder, rows), keywords, peers=beside, scale=scale)

    pingouin, r = Peer("pingouin", peers.anova), Peer("R", "factorial_anova")
    table_alone = Peer("pingouin's table alone", peers.anova_table, goal=None, beside=[PYTHON])
    for scale, runs in series(5, 30):
        yield case("anova", (3, 4), runs, [pingouin, r, table_alone], scale=scale)
    yield case("anova", (4, 5), 10_000, [pingouin, r, table_alone])
    yield case("anova", (10, 30), 30, [pingouin, table_alone])
    yield case("anova, unbalanced", (4, 5, 6), 25, [pingouin, r], lost=0.1)
