"""Failures, changes to a study, and everything that can cut a runner short."""

import os
import random
import signal
import sys
import time

import psutil
import pytest
from studies import (
    FACTORS,
    SOLVER,
    STUCK,
    is_gone,
    query,
    results,
    saved,
    start,
    stuck_processes,
    wait_for,
    write_study,
)

import nofluke as nf

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


def kinds(report):
    return [notice.kind for notice in report.notices]


def test_a_grown_study_runs_only_what_is_new_and_equals_one_planned_whole(tmp_path):
    grown = {"problem": FACTORS["problem"], "algorithm": ["ga", *FACTORS["algorithm"]]}
    study = write_study(tmp_path / "a")
    assert [nf.run(study).new, nf.run(study).new] == [12, 0]
    assert nf.run(write_study(tmp_path / "a", factors=grown, runs=4, better="high")).new == 12
    whole = write_study(tmp_path / "b", factors=grown, runs=4)
    nf.run(whole)
    assert results(study) == results(whole)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"seed": 2}, "seed 1, and"),
        ({"call": "solver:other"}, "call solver:solve"),
        ({"runs": 2}, "run=3"),
        ({"problem": []}, "with problem"),
        ({"factors": FACTORS | {"budget": 5}}, "with factors"),
        ({"factors": FACTORS | {"algorithm": ["de", "ga"]}}, "algorithm=pso"),
    ],
)
def test_an_incompatible_change_is_refused_and_alters_nothing(tmp_path, change, complaint):
    path = nf.run(write_study(tmp_path)).path
    before = path.read_bytes()
    with pytest.raises(nf.InputError, match=complaint):
        nf.run(write_study(tmp_path, **change))
    assert path.read_bytes() == before


def test_changed_code_is_doubted_but_changed_comments_are_not(tmp_path):
    solver = "from helper import SHIFT\n" + SOLVER
    (tmp_path / "helper.py").write_text("SHIFT = 1", encoding="utf-8")
    nf.run(write_study(tmp_path, solver))
    assert kinds(nf.run(write_study(tmp_path, "# Tidied.\n" + solver))) == []
    (tmp_path / "helper.py").write_text("SHIFT = 22", encoding="utf-8")
    assert kinds(nf.run(tmp_path / "study.toml")) == ["code_changed"]
    assert "12 of the 16 runs" in nf.run(tmp_path / "study.toml", runs=4).to_dict()["notices"][0]["text"]


def test_a_commands_changed_script_is_doubted(tmp_path):
    for source, expected in (("print(1)", []), ("print(2)", ["code_changed"])):
        command = [sys.executable, "-S", "solver.py", "{seed}"]
        assert (
            kinds(nf.run(write_study(tmp_path, source, {}, call=None, command=command, runs=1))) == expected
        )


def test_failures_are_recorded_kept_and_retried_on_request(tmp_path, cli):
    solver = """
    import os, sys
    def solve(algorithm):
        if os.path.exists("mended") or algorithm == "good":
            return 1
        print("about to go", algorithm)
        ways = {"raises": lambda: 1 / 0, "dies": lambda: os._exit(7), "exits": sys.exit, "nan": print}
        return ways[algorithm]()
    """
    study = write_study(tmp_path, solver, {"algorithm": ["good", "raises", "dies", "exits", "nan"]}, runs=1)
    ran = cli("run", study, "--json")
    assert (ran.status, ran.json()["ok"], ran.json()["failed"], ran.json()["crashed"]) == (0, 1, 3, 1)
    assert "failed:" in ran.err
    causes = {failure["levels"]["algorithm"]: failure["cause"] for failure in ran.json()["failures"]}
    assert causes["raises"] == "ZeroDivisionError: division by zero (solver.py, line 7)"
    assert causes["dies"] == 'the process ended with status 7, after printing "about to go dies"'
    (tmp_path / "mended").touch()
    assert nf.run(study).new == 0
    report = nf.run(study, retry=True)
    assert (report.new, report.failed, kinds(report)) == (4, 0, ["retried"])
    assert query(study, "SELECT attempts FROM runs ORDER BY point") == [(1,), (2,), (4,), (2,), (2,)]


@posix
def test_a_killed_run_is_recorded_and_made_again_on_resuming(tmp_path):
    solver = """
    import os
    def solve(algorithm):
        return 1 if algorithm == "small" or os.path.exists("calm") else os.kill(os.getpid(), 9)
    """
    study = write_study(tmp_path, solver, {"algorithm": ["small", "large"]}, runs=1)
    assert nf.run(study).counts["killed"] == 1
    (tmp_path / "calm").touch()
    assert nf.run(study).counts["ok"] == 2


def test_a_run_deleted_by_hand_is_made_again(tmp_path):
    study = write_study(tmp_path)
    nf.run(study)
    before = results(study)
    query(study, "DELETE FROM runs WHERE position = 12")
    assert nf.run(study).new == 1
    assert results(study) == before


def test_a_level_whose_runs_all_failed_can_be_corrected(tmp_path):
    solver = "def solve(algorithm): return {'de': 1, 'pso': 2}[algorithm]"
    assert nf.run(write_study(tmp_path, solver, {"algorithm": ["de", "spo"]})).failed == 3
    report = nf.run(write_study(tmp_path, solver, {"algorithm": ["de", "pso"]}))
    assert (report.new, report.saved, report.failed) == (3, 6, 0)


def test_a_study_that_only_fails_stops_early_and_starts_afresh(tmp_path):
    study = write_study(tmp_path, "def solve(**_): return typo", runs=100_000)
    with pytest.raises(nf.InputError, match=r"NameError.*typo.*solver\.py, line 1"):
        nf.run(study)
    assert saved(study) < 10_000
    assert nf.run(write_study(tmp_path, seed=5)).counts["ok"] == 12


@posix
def test_a_forked_child_neither_hides_a_death_nor_takes_runs(tmp_path):
    solver = """
    import os, sys, time
    def solve(algorithm):
        if os.fork() == 0:
            time.sleep(100 * (algorithm == "dies"))
            sys.exit()
        return os._exit(1) if algorithm == "dies" else os.wait()[1]
    """
    report = nf.run(write_study(tmp_path, solver, {"algorithm": ["lives", "dies"]}, runs=2))
    assert report.counts == {"ok": 2, "failed": 0, "timeout": 0, "crashed": 2, "killed": 0}


def test_what_a_crashed_run_started_ends_with_it(tmp_path):
    solver = """
    import os, pathlib, subprocess, sys
    def solve(algorithm):
        if algorithm == "lives":
            return 1
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"])
        pathlib.Path("child.txt").write_text(str(child.pid))
        os._exit(3)
    """
    study = write_study(tmp_path, solver, {"algorithm": ["lives", "dies"]}, runs=1)
    assert nf.run(study).counts["crashed"] == 1
    wait_for(lambda: is_gone(int((tmp_path / "child.txt").read_text(encoding="utf-8"))), 5)


def test_a_time_limit_stops_the_run_and_its_children(tmp_path):
    study = write_study(tmp_path, STUCK, {"algorithm": ["quick", "stuck"]}, runs=1, timeout=1)
    assert nf.run(study).counts == {"ok": 1, "failed": 0, "timeout": 1, "crashed": 0, "killed": 0}
    wait_for(lambda: all(map(is_gone, stuck_processes(tmp_path))), 5)
    assert kinds(nf.run(study, timeout=2)) == ["timeout_changed"]


@pytest.mark.parametrize("stop", ["kill", pytest.param("interrupt", marks=posix)])
def test_results_are_saved_during_a_long_run_and_nothing_outlives_the_runner(tmp_path, stop):
    study = write_study(tmp_path, STUCK, {"algorithm": ["quick", "stuck"]}, runs=1)
    with start(study, "--workers", "2") as runner:
        try:
            family = stuck_processes(tmp_path)
            wait_for(lambda: saved(study) == 1)
            family += [child.pid for child in psutil.Process(runner.pid).children(recursive=True)]
            with pytest.raises(nf.InputError, match="already writing"):
                nf.run(study)
            if stop == "interrupt":
                runner.send_signal(signal.SIGINT)
                assert "same command resumes" in runner.communicate(timeout=30)[1]
        finally:
            runner.kill()
    wait_for(lambda: all(map(is_gone, family)), 10)


SLOW = """
import os, random, time
def solve(algorithm, problem, seed):
    with open("workers", "a") as file:
        print(os.getpid(), file=file)
    time.sleep(float(os.environ.get("PAUSE", 0)))
    return [random.Random(f"{algorithm}{seed}{step}").random() for step in range(200)]
"""


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    study = write_study(tmp_path_factory.mktemp("calm"), SLOW, runs=40)
    nf.run(study)
    return results(study)


def test_killing_runners_and_workers_loses_nothing(tmp_path, undisturbed):
    study, rng = write_study(tmp_path, SLOW, runs=40), random.Random(1)
    kept = set()
    for _ in range(3):
        with start(study, "--workers", "2", env={**os.environ, "PAUSE": "0.04"}) as runner:
            wait_for(lambda kept=kept: saved(study) > len(kept))
            psutil.Process(int((tmp_path / "workers").read_text(encoding="utf-8").split()[-1])).kill()
            time.sleep(rng.uniform(0, 0.3))
            runner.kill()
        before, kept = kept, set(results(study))
        assert before < kept
    assert nf.run(study).new == 160 - len(kept)
    assert results(study) == undisturbed


@posix
def test_a_full_disk_is_explained_and_loses_nothing(tmp_path, undisturbed):
    import resource

    nf.run(write_study(tmp_path, SLOW, runs=5))
    study = write_study(tmp_path, SLOW, runs=40)
    kept = set(results(study))
    runner = start(study, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000)))
    assert "Free some space" in runner.communicate()[1]
    assert runner.returncode == 2
    assert kept <= set(results(study))
    nf.run(study)
    assert results(study) == undisturbed
