"""Starting, reading files and saving reports."""

import time
from functools import partial

import peers
from case import COMMAND, PYTHON, WEB, Case, Cost, Peer, sized
from harness import best, fetch, serving, time_call
from inputs import long, normal_runs, saved, tied_suite, trace

import nofluke as nf

TITLE = "Starting, reading and saving"
NOTE = """\
`ui` is timed from its start to its first page. The calls that read are given the file's path, as is their
peer, and then make one t test. Saving includes the analysis and every figure."""


def cases(folder, rng):
    yield Case("--help", "", "--help", through=[COMMAND], limits={COMMAND: Cost(0.25)})
    listing = partial(time_call, lambda: nf.methods().show())  # the call alone does nothing yet
    yield Case("methods", "", "methods", through=[COMMAND, PYTHON], own={PYTHON: partial(best, listing)})
    yield Case("ui", "", "ui", through=[WEB], own={WEB: partial(best, start_workbench)})
    yield from reading(folder, rng)
    yield from saving(folder, rng)


def start_workbench() -> Cost:
    start = time.perf_counter()
    with serving("ui") as (address, peak_memory):
        for page in ("", "setup"):
            fetch(address + page).read()
        return Cost(time.perf_counter() - start, peak_memory())


def reading(folder, rng):
    beside = [Peer("pandas + SciPy", peers.welch_from_file)]
    case = partial(Case, verb="compare", load=peers.as_given, peers=beside, through=[PYTHON])
    for name, suffix, runs, scale in (
        ("Read a long CSV", "csv", 30, "small"),
        ("Read a long CSV", "csv", 10_000, "usual"),
        ("Read a long CSV", "csv", 100_000, "tenfold"),
        ("Read a workbook", "xlsx", 10_000, ""),
    ):
        path = saved(folder, long(normal_runs(rng, 2, runs), "algorithm run", "value"), suffix)
        yield case(name, sized(2, runs), argument=path, scale=scale)

    shape, path = (5, 10, 30, 100), folder / "runs"
    path.mkdir()
    for (algorithm, problem, run), rows in trace(rng, *shape).group_by("algorithm", "problem", "run"):
        rows.select("generation", "error").write_csv(path / f"{algorithm}_{problem}_run{run}.csv")
    yield case("Read and compare 1,500 files", sized(*shape), argument=path, peers=[])


def saving(folder, rng):
    for verb, shape, make in (("compare", (10, 30, 51), tied_suite), ("curves", (10, 30, 51, 14), trace)):
        path = saved(folder, make(rng, *shape))
        for name, output, limit in (("HTML", f"{verb}.html", 5), ("every format", verb, 15)):
            keywords, limits = {"better": "low", "output": folder / output}, {COMMAND: Cost(limit)}
            name = f"Save {verb} as {name}"
            yield Case(name, sized(*shape), verb, path, keywords, through=[COMMAND], limits=limits)
