"""What stands under a table, and a first row that looks like the data, never joins the results unseen."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from nofluke.model.errors import InputError
from nofluke.options.reading import TableOptions
from nofluke.read.tables import read_table

EXACT = np.random.default_rng(5).uniform(60, 95, (10, 3))
VALUES = EXACT.round(2)
NAMES = ["iris", "wine", "glass", "sonar", "yeast", "adult", "heart", "vowel", "ecoli", "pima"]
FUNCTIONS = [f"F{number}" for number in range(1, 11)]


def line(*cells):
    return ",".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells)


def labelled(corner, labels):
    return " / ".join([f"{corner},A,B,C", *(line(n, *row) for n, row in zip(labels, VALUES, strict=True))])


BARE = " / ".join(["A,B,C", *(line(*row) for row in VALUES)])
RUNS, DATASETS, SUITE = labelled("run", range(1, 11)), labelled("dataset", NAMES), labelled("", FUNCTIONS)
LONG = " / ".join(
    ["method,dataset,accuracy", *(line("ABC"[g], NAMES[p], v) for (p, g), v in np.ndenumerate(VALUES))]
)
MEANS, WEIGHTED = EXACT.mean(axis=0), np.average(EXACT, 0, np.arange(1, 11))

SKIPPED = {
    "a number after a gap": f"{BARE} /  / 77.31",
    "two numbers after a gap": f"{BARE} / ,, / ,77.31, / ,0.03,",
    "a row count": f"{BARE} / 10",
    "one column's mean": f"{BARE} / ,{VALUES[:, 1].mean()},",
    "a number under the runs": f"{RUNS} / 2024",
    "a number beside no run": f"{RUNS} /  / ,,77.31",
    "a number under the names": f"{DATASETS} / 0.03",
    "a number under a long table": f"{LONG} / 30",
    "a number under means": f"{BARE} / {line(*MEANS)} /  / 0.03",
    "means of unrounded results": f"{DATASETS} / {line('Gesamt', *MEANS)}",
    "sums of unrounded results": f"{DATASETS} / {line('Σ', *EXACT.sum(axis=0))}",
    "sums beside means": f"{DATASETS} / {line('全国', EXACT[:, 0].sum(), EXACT[:, 1].sum(), MEANS[2])}",
    "means with few digits": f"{SUITE} / {line('Gesamt', *MEANS.round().astype(int))}",
    "weighted means of all": f"{DATASETS} / {line('All', *WEIGHTED)}",
    "all in a phrase": f"{DATASETS} / {line('All 10 datasets', *WEIGHTED)}",
    "all in Chinese": f"{DATASETS} / {line('所有数据集', *WEIGHTED)}",
    "all for each method": f"{LONG} / A,all,70.1 / B,all,80.2 / C,all,75.3",
    "all methods": f"{LONG} / All,,{VALUES.mean()}",
}


@pytest.mark.parametrize("name", SKIPPED)
def test_rows_that_are_no_results_are_skipped_and_named(read, said, name):
    experiment = read(SKIPPED[name])
    assert experiment.groups == tuple("ABC")
    assert_array_equal(experiment.values.swapaxes(1, 2).reshape(-1, 3), VALUES)
    assert "Skipped row" in said(experiment)


DOUBTFUL = {
    "a number far from its column": f"{BARE} / 0.03",
    "a whole number among fractions": f"{BARE} / ,80,",
    "a word after a series": f"{SUITE} / {line('Gesamt', *WEIGHTED)}",
    "a data set that means all": f"{DATASETS} / {line('ALL', *WEIGHTED)}",
    "a row after a gap": f"{BARE} /  / {line(*WEIGHTED)}",
}


@pytest.mark.parametrize("name", DOUBTFUL)
def test_a_doubtful_last_row_is_refused_with_both_cures(read, name):
    end = DOUBTFUL[name].count(" / ") + 1
    with pytest.raises(InputError, match=rf"cell .{end}.*--range 1:11.*--range 1:{end}"):
        read(DOUBTFUL[name])
    assert np.isfinite(read(DOUBTFUL[name], range="1:11").values).sum() == 30
    assert np.isfinite(read(DOUBTFUL[name], range=f"1:{end}").values).sum() > 30


def test_the_cures_count_a_frame_as_a_sheet(read):
    frame = pd.DataFrame([*VALUES, WEIGHTED], [*FUNCTIONS, "Gesamt"], list("ABC"))
    with pytest.raises(InputError, match=r"--range 1:11.*--range 1:12"):
        read(frame)
    assert read(frame, range="1:11").problems == tuple(FUNCTIONS)


def test_one_more_run_is_kept_and_named(read, said):
    experiment = read(f"{BARE} / ,77.31,")
    assert experiment.values[0, 1, -1] == 77.31
    assert "B12" in said(experiment)


IN_STEP = {
    "an average problem": [
        [89, 88, 89, 90],
        [74, 76, 75, 75],
        [70, 69, 70, 70],
        [95, 94, 94, 93],
        [82, 82, 82, 82],
    ],
    "times that double": [[2**power * cost + 1 for cost in (3, 5, 7, 4)] for power in range(9)],
}


@pytest.mark.parametrize("name", IN_STEP)
def test_columns_that_move_together_are_one_reason_to_doubt_a_row_not_many(read, name):
    rows = [row * 2 for row in IN_STEP[name]]
    text = " / ".join(line(n, *row) for n, row in zip(["dataset", *NAMES], ["ABCDEFGH", *rows], strict=False))
    with pytest.raises(InputError, match="--range"):
        read(text)
    assert len(read(text, range=f"1:{len(rows) + 1}").problems) == len(rows)


def test_a_last_run_that_happens_to_count_the_rows_is_not_skipped(read):
    text = " / ".join(["A,B", *(line(run, run) for run in (8, 12, 9, 13, 7, 11, 12, 9, 14, 8)), ",10"])
    with pytest.raises(InputError, match="--range 1:12"):
        read(text)
    assert read(text, range="1:12").values[0, 1, -1] == 10


def test_a_last_method_that_is_always_middling_stays(read):
    rows = (line(name, 60 + ease, 90 + ease, 84 + ease, 78 + ease) for ease, name in enumerate(NAMES))
    assert read(" / ".join(["dataset,SVM,RF,KNN,Ours", *rows])).groups == ("SVM", "RF", "KNN", "Ours")


def test_a_last_column_of_means_under_any_name(read):
    rows = (line(name, *row, row.mean()) for name, row in zip(NAMES, VALUES, strict=True))
    assert read(" / ".join(["dataset,A,B,C,Gesamt", *rows])).groups == tuple("ABC")


def test_a_mean_under_each_of_several_files(read, write):
    paths = [
        write(" / ".join(map(str, ["error", *own, own.mean()])), f"{name}.csv")
        for name, own in zip("ABC", EXACT.T, strict=True)
    ]
    assert_array_equal(read(paths).values[0], EXACT.T)


@pytest.mark.parametrize(
    "text",
    [
        "method,F1,F2 / A only,1.5,2.5 / B only,1.7,2.1 / C only,1.2,2.9 / All,0.9,1.1",
        "name,F1,F2 / M1,1.5,2.5 / M2,1.7,2.1 / M3,1.2,2.9 / M4,1.3,2.2 / Ours,0.9,1.1",
        "name,F1,F2 / a,1.5,2.5 / b,1.7,2.1 / c,1.2,2.9 / d,1.3,2.2 / \nOurs,0.9,1.1",
        "A,B / 0,0 / 3.986579,0 / 0,0 / 0,0 / 3.986579,0",  # equal to the sum above
        "x,z,y / 100,10,5.1 / 200,10,5.7 / 100,30,6.2 / 200,30,6.7 / 150,20,5.9",  # a centre point
    ],
)
def test_last_rows_that_are_results(write, text):
    assert len(read_table(write(text), TableOptions())) == text.count(" / ")


def test_random_results_are_never_dropped_and_seldom_refused():
    rng, refused = np.random.default_rng(6), 0
    for trial in range(1000):
        shape, digits = (rng.integers(4, 27), rng.integers(2, 5)), rng.integers(0, 4)
        values = rng.lognormal(rng.uniform(0, 4), rng.uniform(0.1, 2), shape).round(digits)
        columns = dict(zip("ABCD", values.T, strict=False))
        if trial % 2:
            columns["dataset"] = [chr(ord("a") + row) for row in range(len(values))]
        try:
            assert len(read_table(columns, TableOptions())) == len(values)
        except InputError:
            refused += 1
    assert refused <= 2


RATINGS = np.random.default_rng(7).integers(1, 6, (12, 3))


@pytest.mark.parametrize("head", ["1,2,3", "1,3,5", "1,2,4", "wine,1,2,3"])
def test_a_first_row_that_counts_like_the_ratings_is_asked_about(read, head):
    labels = [f"{name}," if head.startswith("wine") else "" for name in "abcdefghijkl"]
    text = " / ".join([head, *(label + line(*row) for label, row in zip(labels, RATINGS, strict=True))])
    with pytest.raises(InputError, match=r"row 1 .*--header.*--no-header"):
        read(text)
    assert np.isfinite(read(text, header=True).values).sum() == RATINGS.size


def test_a_first_row_that_counts_unlike_the_results_is_a_header(read):
    experiment = read(" / ".join(["1,2,3", *(line(*row) for row in RATINGS * 7 + 20)]))
    assert experiment.groups == ("1", "2", "3")


def test_a_log_that_starts_at_0_and_1_has_no_header(write):
    assert len(read_table(write("0,1 / 10,0.52 / 20,0.31 / 30,0.27"), TableOptions())) == 4
