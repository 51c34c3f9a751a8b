"""`sensitivity` of past runs, and of functions."""

import models
import numpy as np
import peers
import polars as pl
from case import COMMAND, PYTHON, Case, Peer, series
from inputs import saved

TITLE = "Sensitivity"
NOTE = """\
The web page takes past runs but no code. Sobol indices use 8,192 base samples. For past runs, the peer
tunes and cross-validates a support vector regression, and then takes its Sobol indices."""


def cases(folder, rng):
    for scale, count in series(60, 150):
        a, b, c = rng.uniform(0, 1, (3, count))
        path = saved(folder, pl.DataFrame({"a": a, "b": b, "c": c, "output": np.sin(3 * a) + b * c}))
        beside = [Peer("scikit-learn + SALib", peers.surrogate)]
        yield Case("Past runs", f"{count:,} runs of 3 inputs", "sensitivity", path, peers=beside, scale=scale)

    def case(name, size, function, keywords, peer, *arguments, scale=""):
        model, beside = f"{models.__file__}:{function.__name__}", [Peer("SALib", peer, arguments)]
        keywords = keywords | {"seed": int(rng.integers(1000))}
        through = [COMMAND, PYTHON]
        return Case(name, size, "sensitivity", model, keywords, peers.as_given, beside, through, scale)

    circle = {"inputs": ",".join(f"{name}=-3.14:3.14" for name in "abc"), "method": "sobol"}
    yield case("Sobol", "3 inputs", models.ishigami, circle, peers.sobol_ishigami)
    cube = {"inputs": ",".join(f"x{index}=0:1" for index in range(20)), "vectorized": True}
    sobol = cube | {"method": "sobol"}
    yield case("Sobol, vectorised", "20 inputs", models.g_function, sobol, peers.sobol_g_function, 20)
    for scale, count in series(10, 50):
        morris, size = cube | {"method": "morris", "trajectories": count}, f"20 inputs, {count} trajectories"
        yield case("Morris", size, models.g_function, morris, peers.morris_g_function, 20, count, scale=scale)
