"""`survey`, `pairs` and `evaluate`."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from urllib.parse import urlencode

import numpy as np
import peers
import polars as pl
from case import COMMAND, PYTHON, WEB, Case, Cost, Peer, series, sized
from harness import fetch, serving, time_call
from inputs import saved, wide

TITLE = "Preferences and indicators"
NOTE = """\
`survey` writes paper questionnaires as a command; on the web, ten subjects at a time give 20 answers
each. No package has Scheffé's method, so the peers of `pairs` (objects x subjects) fit each subject's
scale and test those. `evaluate` (systems x indicators) draws 200 resamples for its rank intervals unless
the row says otherwise."""

SURVEY = 'form = "ura"\n[objects]\n' + "".join(f'{name} = {{ text = "{name}" }}\n' for name in "abcde")
QUESTIONS = 20


def cases(folder, rng):
    yield from survey(folder, rng)
    yield from pairs(folder, rng)
    yield from evaluate(folder, rng)


def answer_on_the_web(path, scores) -> Cost:
    def take_part(own):
        token = re.search(r'name="token" value="(\w+)"', fetch(address).read().decode())[1]
        fetch(f"{address}start", urlencode({"token": token}).encode()).read()
        for question, score in enumerate(own, 1):
            answer = urlencode({"token": token, "question": question, "score": score})
            fetch(f"{address}answer", answer.encode()).read()

    with serving("survey", path) as (address, peak_memory), ThreadPoolExecutor(10) as pool:
        fetch(address).read()
        return Cost(time_call(lambda: list(pool.map(take_part, scores))).seconds, peak_memory())


def survey(folder, rng):
    for scale, subjects in series(4, 10):
        path, paper = folder / f"survey{subjects}.toml", folder / "paper"
        path.write_text(f"seed = {rng.integers(1000)}\n{SURVEY}", encoding="utf-8")
        yield Case(
            "survey",
            f"{subjects} subjects",
            "survey",
            path,
            {"paper": paper, "subjects": subjects},
            through=[COMMAND, WEB],
            scale=scale,
            reset=partial(shutil.rmtree, paper, ignore_errors=True),
            own={WEB: partial(answer_on_the_web, path, rng.integers(-2, 3, (subjects, QUESTIONS)))},
        )


def judgements(rng, objects, subjects, missing=0.0):
    """In Ura's form: each subject judges every pair in both orders."""
    given = (rng.random((subjects, objects, objects)) >= missing) * (1 - np.eye(objects))
    subject, first, second = np.nonzero(given)
    tastes = rng.normal(0, 0.5, objects) + rng.normal(0, 0.5, (subjects, objects))
    score = rng.normal(tastes[subject, first] - tastes[subject, second], 1).round().clip(-3, 3).astype(int)
    rows = pl.DataFrame({"subject": subject, "first": first, "second": second, "score": score})
    return rows.with_columns(
        pl.format("S{}", "subject").alias("subject"),
        *(pl.format("sound {}", side).alias(side) for side in ("first", "second")),
    )


def pairs(folder, rng):
    beside = [Peer("SciPy", peers.preferences), Peer("R", "preferences")]
    for scale, subjects in series(10, 40):
        path = saved(folder, judgements(rng, 6, subjects))
        yield Case("pairs", sized(6, subjects), "pairs", path, peers=beside, scale=scale)
    for size, missing in (("30 x 1,000", 0), ("the same, 20% missing", 0.2)):
        path = saved(folder, judgements(rng, 30, 1000, missing))
        yield Case("pairs", size, "pairs", path, peers=beside[:1], limits={COMMAND: Cost(2)})


def indicators(rng, systems, count):
    factors = max(2, count // 6)
    common = rng.normal(size=(systems, factors)) @ rng.normal(size=(factors, count)) / np.sqrt(factors)
    return 20 + common + rng.normal(size=(systems, count)) * rng.uniform(0.15, 1, count)


def evaluate(folder, rng):
    def case(name, shape, keywords, *beside, **settings):
        path = saved(folder, wide(indicators(rng, *shape).T.round(4), "x"))
        name, size = f"evaluate, {name}", sized(*shape)
        return Case(name, size, "evaluate", path, keywords, peers.matrix, beside, **settings)

    keywords = {"screen": "correlation", "resamples": 200}
    beside = Peer("scikit-learn", peers.screened_pca, (200,)), Peer("R", "screened_pca")
    for scale, systems in series(30, 300):
        yield case("screen and PCA", (systems, 20), keywords, *beside, scale=scale)
    topsis = {"screen": "none", "score": "topsis", "resamples": 200}
    for scale, systems in series(30, 300):
        yield case("TOPSIS", (systems, 20), topsis, Peer("pymcdm", peers.topsis, (200,)), scale=scale)

    call = partial(case, through=[PYTHON])
    once = {"resamples": 0}
    yield call("TOPSIS, no resamples", (300, 20), topsis | once, Peer("pymcdm", peers.topsis, (0,)))
    vif_loop = Peer("statsmodels VIF loop", peers.vif_loop, goal=100)
    yield call("screen, no resamples", (1000, 60), once, vif_loop)
    kernel = {"screen": "none", "score": "kpca"} | once
    yield call("kernel PCA, no resamples", (10_000, 10), kernel, Peer("scikit-learn", peers.kernel_pca))
    yield call("defaults", (10_000, 1000), {}, limits={PYTHON: Cost(5)})
