"""Folders, frames, dicts and curves."""

import subprocess
import sys
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

import nofluke as nf
from nofluke.model.errors import InputError

VALUES = np.random.default_rng(2).normal(size=(2, 2, 3)).round(3)  # (problem, group, run)
GROUPS, PROBLEMS = ("L_SHADE", "PSO"), ("f2", "f10")
ROWS = [
    {"algorithm": GROUPS[g], "problem": PROBLEMS[p], "run": r + 1, "value": float(VALUES[p, g, r])}
    for p, g, r in np.ndindex(VALUES.shape)
]


def assert_is_the_study(experiment):
    assert (experiment.groups, experiment.problems) == (GROUPS, PROBLEMS)
    assert_array_equal(experiment.values, VALUES)


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("{algorithm}.csv", None),
        ("results_{algorithm}_final.csv", None),
        ("{problem}.csv", None),
        ("{algorithm}_{problem}.csv", None),
        ("{algorithm}/{algorithm}_{problem}_run_{run}.txt", None),
        ("{problem}/{algorithm}/{run}/log.csv", None),
        ("{algorithm}_{problem}_{run}.csv", "{group}_{problem}_{run}.csv"),
        ("{run}-{problem}/{algorithm}.out", "{run}-{problem}/{group}"),
    ],
)
def test_roles_from_file_and_folder_names(read, write, tmp_path, name, pattern):
    columns = [column for column in ROWS[0] if f"{{{column}}}" not in name]
    files = {}
    for row in ROWS:
        files.setdefault(name.format(**row), [",".join(columns)]).append(
            ",".join(str(row[c]) for c in columns)
        )
    for file, lines in files.items():
        write(" / ".join(lines), file)
    write("Results of 12 runs", "README.txt")
    assert_is_the_study(read(tmp_path, pattern=pattern))


def test_files_of_bare_numbers(read, write):
    paths = [write("1.5 / 2.5 / 3", "new.txt"), write("4,5 / 6,25", "old.txt")]
    with pytest.raises(InputError, match="no headers"):
        read(paths)
    experiment = read(paths, decimal="comma")
    assert experiment.groups == ("new", "old")
    assert_array_equal(experiment.values, [[[1.5, 2.5, 3], [4.5, 6.25, np.nan]]])


def test_files_may_differ_in_column_order_and_decimal_mark(read, write):
    experiment = read(
        [write("run,loss / 1,1.5 / 2,1.250", "a.csv"), write("Loss;Run / 2,5;1 / 2,250;2", "b.csv")]
    )
    assert_array_equal(experiment.values, [[[1.5, 1.25], [2.5, 2.25]]])


def test_an_error_names_the_file_among_several(read, write):
    paths = [write("run,loss / 1,1.5 / 2,2 / 3,4", "a.csv"), write("run,loss / 1,2 / 2,? ? / 3,5", "b.csv")]
    with pytest.raises(InputError, match=r'b\.csv, row 3 of column "loss"'):
        read(paths)


def test_a_file_whose_column_is_named_otherwise_is_not_dropped(read, write):
    paths = [
        write(f"run,{name} / 1,1.5 / 2,2", f"{file}.csv")
        for file, name in {"a": "value", "b": "value", "c": "cost"}.items()
    ]
    with pytest.raises(InputError, match=r"c\.csv has other columns"):
        read(paths)


def test_files_that_head_their_results_with_their_own_names(read, write):
    experiment = read(
        [write("seed,new / 1,1.5 / 2,2", "new.csv"), write("seed,old / 2,4 / 1,3.5", "old.csv")]
    )
    assert (experiment.groups, experiment.values.tolist()) == (("new", "old"), [[[1.5, 2], [3.5, 4]]])


def test_one_sheet_per_problem(read, said, tmp_path):
    book = openpyxl.Workbook()
    for problem, values in zip(PROBLEMS, VALUES, strict=True):
        sheet = book.create_sheet(problem)
        for row in [GROUPS, *values.T.tolist()]:
            sheet.append(row)
    book.save(tmp_path / "suite.xlsx")
    assert "not f10" in said(read(tmp_path / "suite.xlsx"))
    assert_is_the_study(read(tmp_path / "suite.xlsx", sheet="*"))


@pytest.mark.parametrize(
    "make",
    [
        list,
        pl.DataFrame,
        pl.LazyFrame,
        pd.DataFrame,
        lambda rows: pd.DataFrame(rows).convert_dtypes().astype({"algorithm": "category"}),
        lambda rows: pd.DataFrame(rows).set_index(["problem", "run"]),
        lambda rows: pd.DataFrame(rows).pivot_table("value", ["problem", "run"], "algorithm", sort=False),
        lambda rows: pd.DataFrame(rows).pivot_table("value", "run", ["problem", "algorithm"], sort=False),
        lambda rows: pl.DataFrame(rows).to_dict(as_series=False),
        lambda rows: {g: dict(zip(PROBLEMS, VALUES[:, n], strict=True)) for n, g in enumerate(GROUPS)},
    ],
)
def test_data_in_memory(read, make):
    assert_is_the_study(read(make(ROWS)))


def test_parquet(read, tmp_path):
    pl.DataFrame(ROWS).write_parquet(tmp_path / "study.parquet")
    assert_is_the_study(read(tmp_path / "study.parquet"))


def test_a_text_index_names_problems_and_its_mean_row_is_skipped(read):
    frame = pd.DataFrame(VALUES[0].T, index=["iris", "x", "y"], columns=GROUPS)
    frame.loc["mean"] = frame.mean()
    assert read(frame).problems == ("iris", "x", "y")
    assert read(
        {name: frame[name][::step][1:3] for name, step in zip(GROUPS, (1, -1), strict=True)}
    ).problems == ("x", "y")


def test_dicts_of_arrays(read, said):
    experiment = read({"A": [1, 2, None], 1.10: np.array([4, 5])})
    assert (experiment.groups, experiment.pairing) == (("A", "1.1"), "independent")
    assert_array_equal(experiment.values, [[[1, 2, np.nan], [4, 5, np.nan]]])
    assert "1 missing value" in said(experiment)
    assert read({"A": [1, 2], "B": [3, 5]}, paired=True).runs == ("1", "2")
    assert_array_equal(read({"A": VALUES[:, 0], "B": VALUES[:, 1].tolist()}).values, VALUES)


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        ({"A": [1, 2], "B": [3, 4, 5]}, {"paired": True}, "same number of runs"),
        ({"A": [1, 2], "B": [[3, 4], [5, 6]]}, {}, "do not fit"),
        ({"A": [], "B": [1]}, {}, "do not fit"),
        ({"A": [1, 2], "B": [3, 4]}, {"traces": True}, "do not fit"),
        ({"A": [1.5, 2, 3], "B": [3, "x", 5]}, {}, 'row 2 of column "B"'),
        ({}, {}, "no data"),
        (3.5, {}, "float cannot be read"),
        ([], {}, "no data"),
    ],
)
def test_unfit_data_in_memory(read, data, options, cause):
    with pytest.raises(InputError, match=cause):
        read(data, **options)


def test_options_are_obeyed_or_refused_for_every_source(read, write):
    arrays = {"A": [1, 2], "B": [3, 4, 5], "C": [6, 7]}
    assert read(arrays, ignore="b").groups == ("A", "C")
    timings = write(
        '{"results": [{"command": "a", "times": [1, 2]}, {"command": "b", "times": [3, 4]}]}', "t.json"
    )
    for data, option in [(arrays, "ignore"), (arrays, "part"), (timings, "ignore"), (timings, "problem")]:
        with pytest.raises(InputError, match=f"--{option}"):
            read(data, **{option: "zz"})


def test_columns_are_listed_as_text_or_as_a_list(read):
    text = 'A,"B, fast",C,D / 1.5,2.5,3.5,4.5 / 1.2,2.7,3.1,4.4'
    for listed in ("B, fast,D", ["B, fast", "D"]):
        assert read(text, ignore=listed).groups == ("A", "C")


def test_a_design_sheet_remembers_which_way_is_better(read, said, tmp_path):
    nf.design("block", treatments="A,B,C", blocks=6, better="high").save(tmp_path / "plan.csv")
    frame = pd.read_csv(tmp_path / "plan.csv").dropna(axis=1, how="all")
    experiment = read(frame.assign(result=np.random.default_rng(1).random(len(frame))))
    assert (experiment.better, experiment.pairing, experiment.values.shape) == ("high", "paired", (1, 3, 6))
    assert "nofluke_design" not in said(experiment)


def test_shared_leading_digits_are_subtracted_exactly(read):
    texts = [["1000000000000.4", "1000000000000.3"], ["1000000000000.2", "1000000000000.9"]]
    experiment = read("A,B / " + " / ".join(map(",".join, zip(*texts, strict=True))))
    exact = [[float(Decimal(text) - Decimal("1000000000000.2")) for text in group] for group in texts]
    assert (experiment.offset, experiment.values[0].tolist()) == (1000000000000.2, exact)
    assert read({"A": [0.2, 0.2], "B": [0.19999999999999998, 0.2]}).offset == 0  # round-off is not magnified


LOG = "algorithm,run,evaluations,best / A,1,1,9 / A,1,4,5 / A,2,2,8 / A,2,3,7 / B,1,1,6 / B,1,5,2 / B,2,1,4"


def test_steps_are_never_samples(read):
    last, early = read(LOG), read(LOG, at=3)
    assert (last.values.tolist(), last.budgets.tolist()) == ([[[5, 7], [2, 4]]], [[[4, 3], [5, 1]]])
    assert (early.values.tolist(), early.budgets.tolist()) == ([[[9, 7], [6, 4]]], [[[3, 3], [3, 1]]])


def test_irregular_logs_carry_their_last_value_forward(read):
    header, *rows = LOG.split(" / ")
    (trace,) = read(" / ".join([header, *rows[1::-1], *rows[2:]]), traces=True).traces
    assert trace.steps.tolist() == [1, 2, 3, 4, 5]
    assert_array_equal(trace.values, [[[9, 9, 9, 5, 5], [np.nan, 8, 7, 7, 7]], [[6, 6, 6, 6, 2], [4] * 5]])
    assert trace.last_steps.tolist() == [[4, 3], [5, 1]]


def test_thinned_curves_agree_with_a_plain_search(read):
    rng = np.random.default_rng(3)
    logs = {(g, r): np.sort(rng.choice(10**6, 300, replace=False)) for g in range(2) for r in range(4)}
    rows = [
        {"group": f"g{g}", "seed": r, "step": s, "value": -s} for (g, r), log in logs.items() for s in log
    ]
    experiment = read(pd.DataFrame(rows).sample(frac=1, random_state=0), traces=True)
    (trace,) = experiment.traces
    assert (len(trace.steps), len(trace.log[0])) == (1000, 2400)
    for (g, r), log in logs.items():
        expected = [-log[log <= step].max() if step >= log[0] else np.nan for step in trace.steps]
        assert_array_equal(
            trace.values[experiment.groups.index(f"g{g}"), experiment.runs.index(str(r))], expected
        )


CURVES = np.arange(24.0, 0, -1).reshape(2, 2, 6) + 0.5  # (group, run, step)


@pytest.mark.parametrize("traces", [False, True])
@pytest.mark.parametrize(
    "layout",
    ["steps restart", "steps in columns", "bare steps in columns", "groups in columns", "runs in columns"],
)
def test_layouts_of_curves(read, layout, traces):
    cells = [("AB"[g], r + 1, s + 1, CURVES[g, r, s]) for g, r, s in np.ndindex(CURVES.shape)]
    frame = pd.DataFrame(cells, columns=["method", "run", "iteration", "loss"])
    by_step = frame.pivot(index=["method", "run"], columns="iteration", values="loss").droplevel("run")
    data = {
        "steps restart": frame.drop(columns="run"),
        "steps in columns": by_step.add_prefix("Gen "),
        "bare steps in columns": by_step,
        "groups in columns": frame.pivot(index=["run", "iteration"], columns="method", values="loss"),
        "runs in columns": frame.pivot(
            index=["method", "iteration"], columns="run", values="loss"
        ).add_prefix("run"),
    }[layout]
    experiment = read(data, traces=traces)
    assert_array_equal(
        experiment.traces[0].values if traces else experiment.values[0], CURVES if traces else CURVES[..., -1]
    )


def test_arrays_of_curves(read):
    assert_array_equal(read(dict(zip("AB", CURVES, strict=True)), traces=True).traces[0].values, CURVES)
    suite = {name: np.stack([curves, 2 * curves]) for name, curves in zip("AB", CURVES, strict=True)}
    assert_array_equal(read(suite, at=2).values, [CURVES[..., 1], 2 * CURVES[..., 1]])


def test_one_curve_per_group_is_not_a_sample(read, said, write):
    rows = [f"{0.9**n:.4f},{0.8**n:.4f}" for n in range(12)]
    assert "checkpoints" in said(nf.compare(write(" / ".join(["A,B", *rows]))).result)
    for header in ("epoch", "iteration"):
        with pytest.raises(InputError, match="checkpoints are not samples"):
            read(" / ".join([f"{header},A,B", *(f"{n},{row}" for n, row in enumerate(rows))]))


def test_small_inputs_load_no_frame_library(write):
    code = (
        "import sys; from nofluke.read.experiments import *; o = ExperimentOptions();"
        "read_experiments(sys.argv[1], o); read_experiments({'A': [1, 2], 'B': [3, 5]}, o);"
        "print(sorted({'polars', 'pandas', 'narwhals', 'scipy', 'chardet'} & set(sys.modules)))"
    )
    done = subprocess.run(
        [sys.executable, "-c", code, write("A,B / 1.5,2 / 3,4")], capture_output=True, check=True
    )
    assert done.stdout.strip() == b"[]"
