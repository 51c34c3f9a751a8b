"""Measure what `nofluke run` promises: `python benchmarks/durability.py [CHECK ...]`. POSIX only."""

import argparse
import os
import random
import resource
import sqlite3
import statistics
import subprocess
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil
from harness import command, time_process

SOLVER = """
import os, random, time

def curve(algorithm, problem, seed):
    time.sleep(float(os.environ.get("PAUSE", 0)))
    rng = random.Random(f"{algorithm} {problem} {seed}")
    return {"error": [rng.random() for _ in range(100)], "size": random.random()}

def trivial(algorithm, problem, seed):
    return seed

def busy(algorithm, problem, seed):
    return sum(n * n % 7 for n in range(3_000_000))

def clock(algorithm, problem, seed):
    time.sleep(0.3 * random.random())
    return time.time()
"""
KILLS = 20


def make(folder: Path, name: str, function: str, total: int) -> Path:
    (folder / "solver.py").write_text(SOLVER, encoding="utf-8")
    study = folder / f"{name}.toml"
    factors = '[factors]\nalgorithm = ["a", "b"]\nproblem = ["p", "q"]'
    study.write_text(f'call = "solver:{function}"\nruns = {total // 4}\n{factors}', encoding="utf-8")
    return study


def start(study: Path, *flags, pause: float = 0, **settings) -> psutil.Popen:
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return psutil.Popen(
        command("run", study, *flags), env={**os.environ, "PAUSE": str(pause)}, **quiet, **settings
    )


def finish(study: Path, *flags) -> float:
    began = time.perf_counter()
    subprocess.run(command("run", study, *flags), check=True, capture_output=True)
    return time.perf_counter() - began


def saved(study: Path) -> set[tuple]:
    with closing(sqlite3.connect(study.with_suffix(".db"), timeout=30)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        if not db.execute("SELECT * FROM sqlite_master").fetchall():
            return set()
        return set(
            db.execute(
                """SELECT value, levels, run, seed, status, metric, curve FROM runs
                JOIN points ON point = id LEFT JOIN results USING (position)"""
            )
        )


def verdict(study: Path, total: int, *flags) -> str:
    """Resume the study, and compare it with one that nothing disturbed."""
    calm = make(study.parent, "calm", "curve", total)
    finish(calm)
    finish(study, *flags)
    assert saved(study) == saved(calm)
    return f"all {total} runs equal those of an undisturbed study on one worker"


def alive(processes: list[psutil.Process]) -> list[psutil.Process]:
    left = []
    for process in psutil.wait_procs(processes, timeout=2)[1]:
        with suppress(psutil.NoSuchProcess):
            left += [process] * (process.status() != psutil.STATUS_ZOMBIE)
    return left


def kill_runner(folder: Path) -> str:
    study, kept = make(folder, "study", "curve", 8000), set()
    for _ in range(KILLS):
        runner = start(study, "--workers", 2, pause=0.005)
        time.sleep(random.uniform(0.05, 1))
        family = runner.children(recursive=True)
        runner.kill()
        assert runner.wait() == -9
        assert not alive(family)
        before, kept = kept, saved(study)
        assert before <= kept
    return f"{KILLS} kills lost nothing saved and left no process; {verdict(study, 8000)}"


def kill_worker(folder: Path) -> str:
    study, kills = make(folder, "study", "curve", 1000), 0
    runner = start(study, "--workers", 2, pause=0.03)
    while kills < KILLS:
        time.sleep(random.uniform(0.05, 0.6))
        assert runner.poll() is None
        with suppress(psutil.Error, IndexError):
            random.choice([child for child in runner.children() if "-c" in child.cmdline()]).kill()
            kills += 1
    assert runner.wait() == 0
    return f"{KILLS} kills while one runner ran; {verdict(study, 1000)}"


def full_disk(folder: Path) -> str:
    """A limit on the size of files stands in for the disk."""
    study, kept = make(folder, "study", "curve", 4000), set()
    for size in sorted(random.sample(range(1, 3_000_000), KILLS)):
        limit = resource.RLIMIT_FSIZE, (size, size)
        runner = start(study, pause=0.0005, preexec_fn=lambda limit=limit: resource.setrlimit(*limit))
        assert runner.wait() == 2
        before, kept = kept, saved(study)
        assert before <= kept
    return f"{KILLS} stops with a message lost nothing saved; {verdict(study, 4000)}"


def identical(folder: Path) -> str:
    from distributed import LocalCluster

    verdict(make(folder, "two", "curve", 2000), 2000, "--workers", 2)
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        study = make(folder, "dask", "curve", 2000)
        return f"on two workers and on Dask, {verdict(study, 2000, '--cluster', cluster.scheduler_address)}"


def delay(folder: Path) -> str:
    study, seen, delays = make(folder, "study", "clock", 100), set(), []
    runner = start(study, "--workers", 2)
    while runner.poll() is None:
        fresh = saved(study) - seen
        delays += [time.time() - row[0] for row in fresh]
        seen |= fresh
        time.sleep(0.01)
    return f"a result could be read at most {max(delays):.2f} s after its run ended"


def overhead(folder: Path) -> str:
    lines = []
    for total in (1000, 100_000, 1_000_000):
        seconds = finish(make(folder, f"time{total}", "trivial", total))
        memory = time_process(command("run", make(folder, f"memory{total}", "trivial", total))).memory
        lines.append(f"{total:,} runs: {1000 * seconds / total:.3f} ms each, {(memory or 0) / 1e6:.0f} MB")
    return "; ".join(lines)


def speed_up(folder: Path) -> str:
    ratios = []
    for turn in range(3):
        one, two = (finish(make(folder, f"s{turn}{n}", "busy", 100), "--workers", n) for n in (1, 2))
        ratios.append(one / two)
    return f"two workers are {statistics.median(ratios):.2f}x one (median of {[round(r, 2) for r in ratios]})"


def main() -> None:
    checks = {
        f.__name__: f for f in (kill_runner, kill_worker, full_disk, identical, delay, overhead, speed_up)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", default=checks, metavar="CHECK", help=", ".join(checks))
    for name in parser.parse_args().checks:
        with tempfile.TemporaryDirectory() as folder:
            print(f"{name}: {checks[name](Path(folder))}", flush=True)


if __name__ == "__main__":
    main()
