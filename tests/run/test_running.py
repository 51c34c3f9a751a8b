"""What is run, with which seeds, in which order, and what comes back."""

import json
import math
import os
import random
import subprocess
import sys
import threading
import time
from functools import partial

import numpy as np
import pytest
from studies import FACTORS, query, results, write_study
from support import nameable

import nofluke as nf
from nofluke.collect.running.fingerprint import fingerprint
from nofluke.collect.running.pool import local_batches
from nofluke.collect.running.schedule import schedule
from nofluke.collect.running.task import Task
from nofluke.collect.running.values import metrics_of, printed_result
from nofluke.options.run import StudySettings


def turns(tmp_path, **settings):
    plan = schedule(StudySettings(call="solver:solve", **settings), tmp_path, "test")
    return [plan.points[index] | {"run": run, "seed": seed} for index, run, seed in plan.turns()]


def test_each_run_holds_the_solvers_value_for_its_seed(tmp_path, cli):
    study = write_study(tmp_path)
    assert cli("run", study, "--workers", 2, "--json").json()["ok"] == 12
    for levels, _, seed, _, _, value, _ in results(study):
        assert value == random.Random("{algorithm} {problem} {}".format(seed, **json.loads(levels))).random()
    assert {path.name for path in tmp_path.glob("study.db*")} == {"study.db"}


def test_seeds_are_shared_by_algorithms_and_differ_between_problems_and_runs(tmp_path):
    runs = turns(tmp_path, factors=FACTORS, runs=2000)
    seeds = {(run["problem"], run["run"]): run["seed"] for run in runs}
    assert all(run["seed"] == seeds[run["problem"], run["run"]] for run in runs)
    assert len(set(seeds.values())) == 4000
    assert all(0 <= seed < 2**31 for seed in seeds.values())
    assert not set(seeds.values()) & {
        run["seed"] for run in turns(tmp_path, factors=FACTORS, runs=50, seed=1)
    }
    bits = np.array(list(seeds.values()))[:, None] >> np.arange(31) & 1
    assert np.abs(bits.mean(axis=0) - 0.5).max() < 0.035  # 4.4 standard errors


@pytest.mark.parametrize(("name", "named"), [("数据集", None), ("Test Function", None), ("map", ["map"])])
def test_problem_factors_are_known_by_name_or_named(tmp_path, name, named):
    runs = turns(tmp_path, factors={"loss_function": [1, 2], name: ["a", "b"]}, problem=named)
    assert len({run["seed"] for run in runs}) == len({(run[name], run["seed"]) for run in runs}) == 2


def test_order_is_interleaved_and_favours_no_algorithm(tmp_path):
    runs = turns(tmp_path, factors={"algorithm": [0, 1, 2], "problem": ["a", "b"]}, runs=600)
    assert [run["run"] for run in runs] == sorted(run["run"] for run in runs)
    first = np.bincount([run["algorithm"] for run in runs[::3]])
    assert np.abs(first - 400).max() < 60  # 3.7 standard errors
    assert 250 < sum(run["problem"] == "a" for run in runs[::6]) < 350


def test_workers_do_not_change_values_even_of_global_generators(tmp_path):
    solver = """
    import random
    import numpy as np
    def solve(algorithm, problem):
        return {"a": random.random(), "b": np.random.rand(3), "c": hash(algorithm) % 1000}
    """
    one, two = (write_study(tmp_path / name, solver) for name in "ab")
    nf.run(one)
    nf.run(two, workers=2)
    assert results(one) == results(two)


def test_closures_run_silently_and_an_edited_one_gets_a_file_of_its_own(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)

    def study(offset):
        return nf.run(lambda x, run: print("noise") or x * run + offset, factors={"x": np.arange(2)}, runs=2)

    assert study(10).columns()["value"].tolist() == [10, 10, 11, 12]
    assert study(10).new == 0
    assert study(20).columns()["value"].tolist() == [20, 20, 21, 22]
    assert capfd.readouterr() == ("", "")


SCRIPT = """
import nofluke as nf
from helper import shift

class Model:
    scale = {scale}

def solve(x):
    return Model.scale * x + shift()

study = nf.run(solve, factors={{"x": [1, 2]}}, workers=2)
print(study.new, *study.columns()["value"])
"""


def test_a_script_without_a_main_guard_resumes_until_it_or_its_helper_changes(tmp_path):
    (tmp_path / "code").mkdir()

    def printed(scale, shift, above=""):
        (tmp_path / "code" / "helper.py").write_text(f"def shift(): return {shift}", encoding="utf-8")
        (tmp_path / "code" / "main.py").write_text(above + SCRIPT.format(scale=scale), encoding="utf-8")
        return subprocess.check_output([sys.executable, "code/main.py"], cwd=tmp_path, text=True).strip()

    assert printed(1, 0) == "2 1.0 2.0"
    assert printed(1, 0, above="unrelated = 1\n") == "0 1.0 2.0"
    assert printed(3, 0) == "2 3.0 6.0"
    assert printed(3, 10) == "2 13.0 16.0"


NOTEBOOK = """
import collections, functools, types

class Base:
    _rate = {rate}
    def step(self): return {step}

class Solver(Base):
    @staticmethod
    def start(): return {start}
    @property
    def size(self): return {size}

@functools.cache
def depth(n): return depth(n - 1) + 1 if n else {floor}

layers = {layers}
tools = types.SimpleNamespace(queue=collections.deque([lambda: {queued}]))

def solve():
    s = Solver()
    return s._rate + s.step() + s.start() + s.size + depth(2) + sum(layers) + tools.queue[0]()
"""
CELLS = {"rate": 1, "step": 2, "start": 3, "size": 4, "floor": 5, "layers": [1, 23], "queued": 6}


def notebook(**edits):
    cells = {"__name__": "__main__"}
    exec(NOTEBOOK.format(**CELLS | edits), cells)
    return cells["solve"]


@pytest.mark.parametrize("name", CELLS)
def test_any_edit_in_a_notebook_is_noticed(tmp_path, name):
    edited = notebook(**{name: [12, 3] if name == "layers" else 9})
    assert fingerprint(notebook(), tmp_path) == fingerprint(notebook(), tmp_path)
    assert fingerprint(edited, tmp_path) != fingerprint(notebook(), tmp_path)


def test_a_notebooks_classes_and_cached_functions_reach_the_workers(tmp_path):
    assert nf.run(notebook(), path=tmp_path / "s.db").columns()["value"].tolist() == [47]


def scaled(x, scale):
    return x * scale


def test_a_function_whose_module_workers_cannot_import(tmp_path):
    report = nf.run(partial(scaled, scale=3), factors={"x": [1, 2]}, path=tmp_path / "s.db")
    assert report.columns()["value"].tolist() == [3, 6]


def test_a_function_that_cannot_travel_is_refused(tmp_path):
    lock = threading.Lock()
    with pytest.raises(nf.InputError, match="cannot be sent"):
        nf.run(lambda: lock.locked(), path=tmp_path / "s.db")


def test_printing_and_reading_cannot_disturb_results_or_json(tmp_path, capfd):
    from nofluke.app.cli import main

    solver = """
    import os, sys
    print("loading")
    log = open("log.txt", "w")
    def solve(algorithm, problem):
        print("x" * 200_000, "中文")
        os.write(1, b"\\x80\\x04junk")
        log.write("+")
        return len(sys.stdin.read())
    """
    assert main(["run", str(write_study(tmp_path, solver)), "--json"]) == 0
    assert json.loads(capfd.readouterr().out)["ok"] == 12
    assert (tmp_path / "log.txt").read_text(encoding="utf-8") == "+" * 12


def test_a_command_gets_its_arguments_as_text_and_without_a_shell(tmp_path):
    hostile = ["a b; echo $HOME", "{seed}", nameable("中文 'q'")]
    script = "import sys; print('step 1'); print(f'size={len(sys.argv[1])} echo={sys.argv[2]}')"
    command = [sys.executable, "-S", "-c", script, "{name}", "{seed}"]
    columns = nf.run(
        write_study(tmp_path, factors={"name": hostile}, call=None, command=command, runs=1)
    ).columns()
    assert columns["size"].tolist() == [len(name) for name in hostile]
    assert columns["echo"].tolist() == columns["seed"].tolist()


def test_a_factor_that_the_command_ignores_is_doubted(tmp_path):
    report = nf.run(
        [sys.executable, "-S", "-c", "print(1)"], factors={"a": [1, 2], "b": 5}, path=tmp_path / "s.db"
    )
    notices = {notice["kind"]: notice["text"] for notice in report.to_dict()["notices"]}
    assert "contain {a}, so" in notices["unused_factors"]
    assert "unused_seed" in notices


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("iteration 1\n7\n 1.5E-3\r\n\n", 0.0015),
        ("[info] go\nerror=0.5, time = 2\n", {"error": 0.5, "time": 2}),
        ('{"log": 1}\n{"误差": [3, 2]}', {"误差": [3, 2]}),
        ('log\n{\n  "a": [\n    1\n  ]\n}\n', {"a": [1]}),
        ("3 2.5 1", [3, 2.5, 1]),
        ("3, 2.5, 1", [3, 2.5, 1]),
        ("inf", math.inf),
    ],
)
def test_printed_results(output, expected):
    assert printed_result(output) == expected


@pytest.mark.parametrize(
    "output", ["", "5\ndone", "0,5", "0,5 0,4 0,3", "a=0,5", "a=1 a=2", "0.5 100", "best is 3", "[1]\nbye"]
)
def test_unclear_output_is_not_guessed_at(output):
    with pytest.raises(nf.InputError, match="last line printed"):
        printed_result(output)


@pytest.mark.parametrize(
    ("result", "value", "curve", "steps"),
    [
        (np.float32(0.5), 0.5, [], []),
        (np.array([2]), 2, [], []),
        (True, 1, [], []),
        (np.array([3, 2, 1]), 1, [3, 2, 1], []),
        ([(10, 3), (20, np.float64(2))], 2, [3, 2], [10, 20]),
        ([np.array([10, 3]), np.array([20, 2])], 2, [3, 2], [10, 20]),
        ({20: 2, 10: 3}, 2, [3, 2], [10, 20]),
    ],
)
def test_returned_results(result, value, curve, steps):
    metric = metrics_of(result)["value"]
    assert (metric.value, list(metric.curve or []), list(metric.steps or [])) == (value, curve, steps)


@pytest.mark.parametrize(
    "result",
    [None, math.nan, (0.1, 30), [], {}, "good", 1j, {"x": "text"}, [(2, 1), (1, 1)], np.ones((2, 5))],
)
def test_unusable_results_fail_the_run(result):
    with pytest.raises(nf.InputError, match="it gave"):
        metrics_of(result)


def outcomes_of(task, count, workers):
    batches = local_batches(task, ((x, {"x": x}) for x in range(count)), workers)
    return dict(item for batch in batches for item in batch)


def test_a_crash_or_overrun_among_quick_runs_is_blamed_on_its_own_run(tmp_path):
    def solve(x):
        if x in (700, 701):
            os._exit(3)
        if x == 900:
            time.sleep(60)
        return x

    outcomes = outcomes_of(Task.of(solve, tmp_path, timeout=1), 1200, workers=1)
    assert [outcomes.pop(x).status for x in (700, 701, 900)] == ["crashed", "crashed", "timeout"]
    assert len(outcomes) == 1197
    assert all((each.metrics["value"].value, each.attempts) == (x, 1) for x, each in outcomes.items())


def test_a_quick_run_that_changes_its_arguments_leaves_other_runs_alone(tmp_path):
    layers = [8, 4]
    jobs = ((run, {"layers": layers}) for run in range(500))
    batches = local_batches(Task.of(lambda layers: layers.pop(), tmp_path), jobs, 1)
    assert [outcome.metrics["value"].value for batch in batches for _, outcome in batch] == [4] * 500


def test_numpy_is_seeded_even_if_a_run_is_the_first_to_import_it(tmp_path):
    study = write_study(tmp_path, "def solve(**_):\n import numpy\n return numpy.random.rand()")
    nf.run(study)
    assert all(value == np.random.RandomState(seed).rand() for _, _, seed, _, _, value, _ in results(study))


def test_evaluating_points_without_a_study(tmp_path):
    outcomes = outcomes_of(Task.of(lambda x: 1 / x, tmp_path), 50, workers=2)
    assert outcomes.pop(0).status == "failed"
    assert {x: outcome.metrics["value"].value for x, outcome in outcomes.items()} == {
        x: 1 / x for x in range(1, 50)
    }


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("runs = 3", "exactly one of"),
        ('call = "solver"', "module:function"),
        ('call = "solvr:solve"', "no solvr.py"),
        ('call = "solver:slove"', "no function slove"),
        ('command = "./solve {seed}"', "must be a list"),
        ('command = ["./absent"]', "./absent cannot be started"),
        (r'command = ["bin\run.exe"]', "use / in paths"),
        ('call = "solver:solve"\nrun = 3', "nearest is runs"),
        ('call = "solver:solve"\nruns = 0', "runs cannot be"),
        ('call = "solver:solve"\nruns = 1e12', "limits are"),
        ('call = "solver:solve"\nbetter = "min"', "better cannot be"),
        ('call = "solver:solve"\nproblem = ["sphere"]', "not a factor"),
        ('call = "solver:solve"\n[factors]\nruns = 30', "Move it above"),
        ('call = "solver:solve"\n[factors]\nseed = [1, 2]', "cannot be called seed"),
        ('call = "solver:solve"\n[factors]\na = []', "cannot have the levels"),
        ('call = "solver:solve"\n[factors]\na = [2026-01-01]', "cannot have the levels"),
        ('call = "solver:solve"\n[factors]\na = [1, "1"]', "level 1 twice"),
        ('call = "solver:solve"\n[factors]\nalgo = [1]', "unexpected keyword argument 'algo'"),
        ("call = “solver:solve”", "line 1"),
    ],
)
@pytest.mark.parametrize("lang", ["en", "zh"])
def test_mistakes_in_the_study_file(tmp_path, cli, text, complaint, lang):
    study = write_study(tmp_path)
    study.write_text(text, encoding="utf-8-sig")
    ran = cli("run", study, "--lang", lang)
    assert (ran.status, ran.out) == (2, "")
    assert complaint in ran.err if lang == "en" else "。" in ran.err


def test_the_stored_order_is_the_order_of_running(tmp_path):
    solver = "import itertools\nticks = itertools.count(1)\ndef solve(**_): return next(ticks)"
    study = write_study(tmp_path, solver)
    nf.run(study)
    assert query(study, "SELECT position, value FROM results") == [(n, n) for n in range(1, 13)]


def test_the_flag_overrides_the_files_language_and_a_db_file_cannot_retry(tmp_path, cli):
    study = write_study(tmp_path, lang="zh")
    assert "次运行" in cli("run", study).out
    assert "12 runs" in cli("run", study, "--lang", "en").out
    assert nf.run(study).sources == (study, study.with_suffix(".db"))
    refusal = cli("run", study.with_suffix(".db"), "--retry")
    assert refusal.status == 2
    assert ".toml" in refusal.err
