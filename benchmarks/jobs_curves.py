"""`curves`, from long rows, from arrays and from the files that optimisers write."""

from functools import partial

import numpy as np
import peers
from case import COMMAND, PYTHON, Case, Cost, Peer, series, sized
from inputs import curves, saved, trace

TITLE = "Curves"
NOTE = """\
Inputs are algorithms x problems x runs x steps, each compared with a control. No peer controls the error
over all steps: they give an approximate rank-sum test at each, uncorrected."""

SCIPY = Peer("SciPy, uncorrected", peers.each_step)
case = partial(Case, verb="curves", keywords={"control": "A0", "better": "low"}, peers=[SCIPY])


def cases(folder, rng):
    for scale, steps in series(10, 100):
        shape = 4, 10, 30, steps
        beside = [SCIPY] + [Peer("R, uncorrected", "each_step")] * (scale != "tenfold")
        path = saved(folder, trace(rng, *shape))
        yield case("Long CSV", sized(*shape), argument=path, load=peers.traces, peers=beside, scale=scale)

    shape, path = (10, 30, 30, 500), folder / "curves.npz"
    np.savez(path, **{f"A{index}": own for index, own in enumerate(curves(rng, *shape))})
    yield case("Arrays", sized(*shape), argument=path, load=peers.arrays, through=[PYTHON])

    shape, path = (5, 30, 51, 14), folder / "cec"
    path.mkdir()
    for algorithm, own in enumerate(curves(rng, *shape)):
        for problem, runs in enumerate(own, 1):
            np.savetxt(path / f"A{algorithm}_{problem}_10.txt", runs.T, "%.7e")
    yield case("150 CEC files", sized(*shape), argument=path, load=peers.cec_folder, through=[COMMAND])

    shape, limits = (10, 30, 50, 1000), {COMMAND: Cost(15, 2e9)}
    path = saved(folder, trace(rng, *shape), "parquet")
    yield case("Parquet", sized(*shape), argument=path, load=peers.traces, through=[COMMAND], limits=limits)
