"""Each design has the property that it claims, measured here afresh from its runs."""

import json
from collections import Counter
from itertools import combinations
from math import prod

import numpy as np
import pytest
from scipy.stats import qmc
from support import ROOT

import nofluke as nf
from nofluke.collect.designs.filling import discrepancy
from nofluke.collect.designs.irregular import irregular_arrays

WORKED = json.loads((ROOT / "tests/reference/designs.json").read_text(encoding="utf-8"))


def settings(design):
    """(run, factor), in standard order."""
    runs = sorted(design.runs, key=lambda run: run["point"])
    return np.array([[run[factor.name] for factor in design.factors] for run in runs])


def is_balanced(*columns):
    counts = Counter(zip(*columns, strict=True))
    return len(set(counts.values())) == 1 and len(counts) == prod(len(set(column)) for column in columns)


@pytest.mark.parametrize(
    ("levels", "runs"),
    [
        ([2] * 3, 4), ([2] * 7, 8), ([2] * 8, 12), ([2] * 15, 16), ([2] * 19, 20), ([2] * 31, 32),
        ([3] * 4, 9), ([3] * 7, 18), ([3] * 13, 27), ([3] * 25, 54), ([4] * 5, 16), ([4] * 9, 32),
        ([5] * 6, 25), ([5] * 11, 50), ([7] * 8, 49), ([8] * 9, 64), ([9] * 10, 81), ([6] * 3, 36),
        ([4, 2, 2, 2, 2], 8), ([2, 4, 2, 4], 16), ([2, 3, 3, 3], 18), ([3, 2, 2, 2, 2], 12),
        ([6, 3, 3], 18), ([4, 3, 2], 24),
        ([2] * 11 + [3] * 12, 36), ([5, 2, 2, 2], 20), ([8] + [2] * 8, 16), ([9] + [3] * 9, 27),
    ],
)  # fmt: skip
def test_the_smallest_orthogonal_array(levels, runs):
    columns = settings(nf.design("orthogonal", levels=levels)).T
    assert [len(set(column)) for column in columns] == levels
    assert columns.shape[1] == runs
    assert all(is_balanced(a, b) for a, b in combinations(columns, 2))


def test_every_tabled_array_is_orthogonal():
    for array in irregular_arrays():
        assert all(is_balanced(a, b) for a, b in combinations(array.T.tolist(), 2)), array.shape


def test_l9_is_the_printed_table():
    assert settings(nf.design("L9", factors=4)).tolist() == WORKED["l9_or_latin_square"]["array"]


def test_interactions_get_their_textbook_columns():
    l8 = nf.design("oa", factors=4, levels=2, interactions="A:B,A*C").to_dict()
    assert l8["columns"] == {"A": [1], "B": [2], "C": [4], "D": [7], "A:B": [3], "A:C": [5]}
    assert {"term": "A:B", "with": "C:D", "share": 1} in l8["aliases"]
    l27 = nf.design("oa", factors=3, interactions="A:B,A:C,B:C").to_dict()
    assert [l27["columns"][term] for term in ("C", "A:B", "A:C", "B:C")] == [[5], [3, 4], [6, 7], [8, 11]]


def test_two_separate_interactions_do_not_fit_into_l8():
    columns = settings(nf.design("oa", factors=4, levels=2, interactions="A:B,C:D")).T
    assert columns.shape[1] == 16
    assert is_balanced(*columns)


@pytest.mark.parametrize(
    ("factors", "runs", "words"),  # the minimum-aberration designs' defining words of length 3, 4 and 5
    [(5, 8, [2, 1, 0]), (5, 16, [0, 0, 1]), (7, 16, [0, 7, 0]), (9, 16, [4, 14, 8]), (7, 32, [0, 1, 2]),
     (9, 32, [0, 6, 8]), (10, 32, [0, 10, 16]), (8, 64, [0, 0, 2]), (10, 64, [0, 2, 8])],
)  # fmt: skip
def test_fractions_have_minimum_aberration(factors, runs, words):
    design = nf.design("fractional", factors=factors, runs=runs)
    signs = 2 * settings(design).T - 3
    found = [
        sum(abs(np.prod(word, axis=0).sum()) == runs for word in combinations(signs, n)) for n in (3, 4, 5)
    ]
    assert found == words
    assert design.facts["resolution"] == 3 + np.flatnonzero(words)[0]
    by_name = dict(zip("ABCDEFGHIJ", signs, strict=False))
    for name, word in design.facts["generators"].items():
        assert np.array_equal(by_name[name], np.prod([by_name[part] for part in word.split(":")], axis=0))


@pytest.mark.parametrize(
    ("v", "k", "b"),
    [(4, 3, 4), (5, 2, 10), (6, 3, 10), (7, 3, 7), (7, 4, 7), (8, 4, 14), (9, 3, 12), (10, 4, 15),
     (11, 5, 11), (13, 3, 26), (15, 6, 35), (16, 4, 20), (21, 5, 21)],
)  # fmt: skip
def test_the_smallest_balanced_incomplete_blocks(v, k, b):
    runs = nf.design("bibd", treatments=v, block_size=k).runs
    blocks = [sorted(run["treatment"] for run in runs if run["block"] == i + 1) for i in range(b)]
    assert len(runs) == b * k
    assert all(len(set(block)) == k for block in blocks)
    meetings = Counter(pair for block in blocks for pair in combinations(block, 2))
    assert (len(meetings), len(set(meetings.values()))) == (v * (v - 1) / 2, 1)


def test_bibd_parameters():
    case = WORKED["bibd"]
    expected = {key: case[key] for key in "vbrk"} | {"lambda": case["lam"]}
    assert nf.design("bibd", treatments=4, block_size=3).facts == expected


def test_latin_square():
    table = nf.design("latin-square", treatments=6, seed=3).table
    assert len(table["row"]) == 36
    assert all(is_balanced(table[a], table[b]) for a, b in combinations(["row", "column", "treatment"], 2))


def test_latin_square_of_three_named_factors():
    columns = settings(nf.design("latin", factors="driver,car,fuel", levels=4)).T
    assert columns.shape == (3, 16)
    assert all(is_balanced(a, b) for a, b in combinations(columns, 2))


def test_blocks_are_complete_and_shuffled_within():
    table = nf.design("rcbd", factors="A=1,2,3,B=x,y", blocks=4).table
    assert table["block"] == sorted(table["block"])
    assert is_balanced(table["block"], table["A"], table["B"])
    assert len({tuple(table["point"][i : i + 6]) for i in range(0, 24, 6)}) > 1


def test_run_order_is_random_and_repeatable():
    firsts = Counter(nf.design("factorial", factors=2, seed=seed).runs[0]["point"] for seed in range(200))
    assert min(firsts[point] for point in (1, 2, 3, 4)) > 30
    assert nf.design("lhs", factors=3, seed=5).runs == nf.design("lhs", factors=3, seed=5).runs


def test_d_optimal_matches_exhaustive_search():
    case = WORKED["d_optimal"]
    design = nf.design("d-optimal", factors={"x": case["candidates"]}, model="quadratic", runs=case["runs"])
    assert settings(design).ravel().tolist() == case["points"]
    assert design.facts["determinant"] == pytest.approx(case["det_XtX"])


def test_d_optimal_reaches_hadamards_bound():
    matrix = np.column_stack([np.ones(12), 2 * settings(nf.design("optimal", factors=11, runs=12)) - 1])
    assert np.linalg.det(matrix.T @ matrix) == pytest.approx(12**12)


def test_uniform_design_beats_the_printed_lattice():
    case = WORKED["uniform_design"]
    printed = case["centred_L2_discrepancy_squared"]
    assert discrepancy((np.array(case["levels"]) - 0.5) / 7) == pytest.approx(printed)
    design = nf.design("uniform", factors=2, levels=7)
    assert np.array_equal(np.sort(settings(design), axis=0).T, [range(1, 8)] * 2)
    assert design.facts["discrepancy_squared"] == pytest.approx(qmc.discrepancy((settings(design) - 0.5) / 7))
    assert design.facts["discrepancy_squared"] <= printed


def test_latin_hypercube_has_one_run_in_each_slice():
    points = settings(nf.design("lhs", factors={"x": (-5, 5), "y": [0, 1e-6]}, runs=50))
    assert np.array_equal(np.sort((points - [-5, 0]) // [0.2, 2e-8], axis=0).T, [range(50)] * 2)


def test_robust_design_crosses_its_arrays():
    table = nf.design("taguchi", factors=3, noise="load=light,heavy,air=dry,damp").table
    assert len(table["point"]) == 36
    assert is_balanced(table["point"], table["load"], table["air"])


def test_one_at_a_time():
    points = settings(nf.design("ofat", factors="A=1,2,3,B=5,6", baseline={"A": 2}))
    assert points.tolist() == [[2, 5], [1, 5], [3, 5], [2, 6]]


@pytest.mark.parametrize(
    "keywords",
    [
        {"factors": "A=1,2,3,B=1,2"},
        {"factors": "A=1，2，3；B=1，2"},
        {"factors": ["A=1,2,3", "B=1,2"]},
        {"factors": {"A": np.arange(1, 4), "B": (1.0, 2.0)}},
        {"factors": {"A": 3, "B": range(1, 3)}},
        {"factors": "A=1:3:1,B=2"},
        {"factors": "A=1..3,B", "levels": "3,2"},
        {"factors": "A,B", "levels": [3, 2]},
        {"factors": 2, "levels": "3,2"},
        {"levels": "3,2"},
    ],
)
def test_spellings_of_factors(keywords):
    assert nf.design("Full factorial", **keywords).to_dict()["factors"] == {"A": [1, 2, 3], "B": [1, 2]}


@pytest.mark.parametrize(
    ("kind", "keywords", "words"),
    [
        ("orthogonal", {"factors": 5, "runs": 9}, "--runs 18"),
        ("orthogonal", {"factors": 6, "levels": 6}, "optimal"),
        ("orthogonal", {"factors": 3, "interactions": "A:Z"}, "A:Z"),
        ("fractional", {"factors": 9, "runs": 32, "resolution": 5}, "--runs 128, or --resolution 4"),
        ("fractional", {"factors": 8, "runs": 8}, "--runs 16"),
        ("fractional", {"factors": 3, "levels": 3}, "orthogonal"),
        ("bibd", {"treatments": 7, "block_size": 3, "blocks": 8}, "--blocks 7"),
        ("bibd", {"treatments": 4, "block_size": 4}, "--block-size 3"),
        ("optimal", {"factors": 3, "model": "quadratic", "runs": 6}, "--runs 10"),
        ("uniform", {"levels": "3,4", "runs": 13}, "--runs 12"),
        ("uniform", {"factors": 2, "runs": 10**9}, "--runs 500"),
        ("factorial", {"factors": 60}, "limit"),
        ("factorial", {"factors": 10**9}, "limit"),
        ("factorial", {"factors": {"A": range(10**12)}}, "1000"),
        ("factorial", {"factors": 2, "replicates": 10**12}, "limit"),
        ("lhs", {"factors": 2, "runs": 10**12}, "limit"),
        ("factorial", {"factors": "A=1,1.0"}, "distinct"),
        ("factorial", {"factors": "A=1,2,A=3,4"}, "twice"),
        ("factorial", {"factors": 2, "resolution": 4}, "does not apply"),
        ("lhs", {"factors": "x=2..1"}, "lower end first"),
        ("factorial", {}, "No factors"),
        ("robust", {"factors": 3}, "--noise"),
        ("L9", {"factors": 3, "runs": 27}, "--replicates"),
        ("orthagonal", {}, "nearest is orthogonal"),
    ],
)
def test_an_impossible_request_names_the_way_out(kind, keywords, words):
    with pytest.raises(nf.InputError, match=words):
        nf.design(kind, **keywords)
