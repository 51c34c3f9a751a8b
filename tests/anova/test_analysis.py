"""Awkward data, adjusted means, regression, and how rarely noise passes for an effect."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats as scipy_stats

import nofluke as nf
from nofluke.stats.linear_tails import _l_skewness
from nofluke.stats.shared_error import adjust_shared_error


def grid(*sizes):
    return np.indices(sizes).reshape(len(sizes), -1)


def kinds(result):
    return {notice["kind"] for notice in result["notices"]}


def column(result, key):
    return {name: row[key] for name, row in result["terms"].items() if name != "residual"}


def residual_ss(y, *factors):
    """By least squares on indicator columns, which shares nothing with the code under test."""
    indicators = [np.ones((len(y), 1)), *(factor[:, None] == np.unique(factor) for factor in factors)]
    matrix = np.hstack(indicators)
    return np.sum((y - matrix @ np.linalg.lstsq(matrix, y)[0]) ** 2), len(y) - np.linalg.matrix_rank(matrix)


@pytest.fixture
def two_way():
    a, b, _ = grid(3, 4, 3)
    return {"A": a, "B": b, "y": 2.0 * a + np.random.default_rng(1).normal(size=36).round(3)}


@pytest.mark.parametrize("seed", range(8))
def test_type_two_is_a_comparison_of_models_even_with_empty_cells(seed):
    rng = np.random.default_rng(seed)
    a, b, c, day = rng.integers(0, [[3], [4], [2], [5]], (4, 30))
    y = rng.normal(size=30) + a
    data = {"A": a, "B": b, "C": c, "day": day, "y": y}
    terms = nf.anova(data, factors="A*B,C", block="day").to_dict()["terms"]
    cell = 4 * a + b
    models = {
        "A": ([day, b, c], a),
        "A:B": ([day, a, b, c], cell),
        "C": ([day, cell], c),
        "day": ([cell, c], day),
    }
    for name, (given, term) in models.items():
        expected = np.subtract(residual_ss(y, *given), residual_ss(y, *given, term))
        assert (terms[name]["ss"], terms[name]["df"]) == pytest.approx(expected)


@pytest.mark.parametrize("ss_type", [1, 2, 3])
def test_three_unbalanced_factors_agree_with_statsmodels(ss_type):
    import pandas as pd
    from statsmodels.formula.api import ols
    from statsmodels.stats.anova import anova_lm

    rng = np.random.default_rng(2)
    frame = pd.DataFrame(rng.integers(0, [2, 3, 2], (150, 3)), columns=list("pqr")).assign(
        y=rng.normal(size=150)
    )
    theirs = anova_lm(ols("y ~ C(p, Sum) * C(q, Sum) * C(r, Sum)", frame).fit(), typ=ss_type)
    theirs.index = theirs.index.str.replace(r"C\(|, Sum\)", "", regex=True)
    ours = nf.anova(frame, factors="p*q*r", ss_type=ss_type).to_dict()["terms"]
    for name in ours.keys() - {"residual"}:
        assert ours[name]["pvalue"] == pytest.approx(theirs.loc[name, "PR(>F)"])


@pytest.mark.parametrize(("offset", "scale"), [(1e9, 1), (0, 1e-200), (0, 1e200), (0, -1)])
def test_offset_scale_and_row_order_change_no_p_value(two_way, offset, scale):
    order = np.random.default_rng(0).permutation(36)
    moved = {name: values[order] for name, values in {**two_way, "y": offset + scale * two_way["y"]}.items()}
    report = nf.anova(moved, better="low")
    for key in ("pvalue", "pvalue_adjusted"):
        assert column(report.to_dict(), key) == pytest.approx(
            column(nf.anova(two_way).to_dict(), key), rel=1e-4
        )
    assert report.to_dict()["best"]["A"] == ("2" if scale < 0 else "0")
    assert "A affects y" in str(report)


def test_tukey_matches_scipy_with_unequal_groups():
    rng = np.random.default_rng(3)
    groups = [rng.normal(mean, 1, size) for mean, size in ((0, 5), (1, 9), (2, 7))]
    data = {"g": np.repeat(list("abc"), [5, 9, 7]), "y": np.concatenate(groups)}
    theirs = scipy_stats.tukey_hsd(*groups)
    ours = nf.anova(data, textbook=True).to_dict()["pairs"]["g"]
    upper = np.triu_indices(3, 1)
    assert [pair["pvalue_adjusted"] for pair in ours] == pytest.approx(theirs.pvalue[upper])
    assert [pair["ci_low"] for pair in ours] == pytest.approx(theirs.confidence_interval().low[upper])


def test_the_guards_reduce_to_welch_and_paired_t():
    rng = np.random.default_rng(4)
    x, y = np.kron(rng.normal(0, 3, 4), [1, -1]), 1 + np.kron(rng.normal(0, 1, 10), [1, -1])  # no skew
    found = nf.anova({"g": ["x"] * 8 + ["y"] * 20, "v": [*x, *y]}).to_dict()["terms"]["g"]
    assert found["pvalue_guard"] == pytest.approx(scipy_stats.ttest_ind(x, y, equal_var=False).pvalue)
    a, b, seed = grid(2, 3, 6)
    v = rng.normal(size=36)
    found = nf.anova({"A": a, "B": b, "seed": seed, "v": v}).to_dict()["terms"]["A"]
    assert found["pvalue_guard"] == pytest.approx(
        scipy_stats.ttest_rel(*v.reshape(2, 3, 6).mean(axis=1)).pvalue
    )


def test_seeds_nested_in_a_factor_test_it_between_seeds():
    site, run, method = grid(2, 3, 4)
    y = np.random.default_rng(4).normal(size=24)
    data = {"site": site, "method": method, "seed": 3 * site + run, "y": y}
    found = nf.anova(data).to_dict()["terms"]["site"]
    assert found["pvalue_guard"] == pytest.approx(
        scipy_stats.ttest_ind(*y.reshape(2, 3, 4).mean(axis=2)).pvalue
    )


def test_adjusted_means_undo_simpsons_paradox():
    """The new method is better on either task, but was mostly tried on the hard one."""
    method, task = (
        np.repeat(["new", "new", "old", "old"], [2, 8, 8, 2]),
        np.repeat([0, 1, 0, 1], [2, 8, 8, 2]),
    )
    y = 10.0 - 5 * task + (method == "new") + np.tile([-0.1, 0.1], 10)
    result = nf.anova({"method": method, "task": task, "y": y}, better="high").to_dict()
    assert result["levels"]["method"] == pytest.approx({"new": 7, "old": 9})
    assert result["adjusted_levels"]["method"] == pytest.approx({"new": 8.5, "old": 7.5})
    assert result["best"]["method"] == "new"
    assert result["pairs"]["method"][0]["difference"] == pytest.approx(1)


def test_interacting_factors_are_chosen_together():
    a, b, run = grid(2, 3, 2)
    y = np.array([[6, 6, 6], [9, 0, 1]])[a, b] + 0.1 * run
    result = nf.anova({"A": a, "B": b, "y": y}, better="high").to_dict()
    assert result["best"] == {"A": "1", "B": "0"}
    assert result["predicted"]["value"] == pytest.approx(9.05)


def test_a_saturated_design_has_no_p_values_and_says_why():
    runs = nf.design("L9", factors=4).table
    result = nf.anova({name: runs[name] for name in "ABCD"} | {"y": [3, 1, 4, 1, 5, 9, 2, 6, 5.5]}).to_dict()
    assert set(column(result, "pvalue").values()) == {None}
    assert result["terms"]["A"]["verdict"] == "untestable"
    assert sum(column(result, "ss").values()) == pytest.approx(result["total"]["ss"])
    assert "saturated" in kinds(result)


@pytest.mark.parametrize(
    ("slope", "offset", "kind"), [(0, 0.7, "constant"), (0.1, 0.7, "exact_fit"), (0.1, 1e9, "exact_fit")]
)
def test_round_off_is_no_effect(two_way, slope, offset, kind):
    report = nf.anova({**two_way, "y": offset + slope * two_way["A"]}, value="y", better="low")
    result = report.to_dict()
    assert set(column(result, "pvalue").values()) == {None}
    assert result["terms"]["B"]["ss"] == 0
    assert kind in kinds(result)
    assert report.tables


def test_copies_of_a_run_are_counted_once():
    a, b, _ = grid(3, 3, 20)
    once = np.random.default_rng(5).normal(size=(3, 3))
    copied = nf.anova({"A": a, "B": b, "y": once[a, b]}, factors="A,B", value="y").to_dict()
    single = nf.anova({"A": a[::20], "B": b[::20], "y": once.ravel()}).to_dict()
    assert copied["terms"]["A"]["pvalue_guard"] == pytest.approx(single["terms"]["A"]["pvalue"])
    assert "copies" in kinds(copied)


def test_aliased_terms_are_named_and_not_tested(two_way):
    result = nf.anova({**two_way, "twin": two_way["A"] + 1}, factors="A,twin,B").to_dict()
    assert list(result["terms"]) == ["A", "B", "residual"]
    assert "dropped_terms" in kinds(result)
    nested = nf.anova({**two_way, "half": two_way["B"] // 2}, factors="half,B").to_dict()
    assert (nested["terms"]["half"]["df"], nested["terms"]["half"]["verdict"]) == (0, "untestable")


def test_an_empty_cell_costs_the_interaction_a_degree_of_freedom(two_way):
    two_way["y"][:3] = [np.nan, -np.inf, np.nan]
    result = nf.anova(two_way, better="low").to_dict()
    assert (result["n"], result["terms"]["A:B"]["df"]) == (33, 5)
    assert {"empty_cells", "left_out"} <= kinds(result)
    assert result["best"]["A"] == "0"
    with pytest.raises(nf.InputError, match="--ss-type 2"):
        nf.anova(two_way, ss_type=3)


def test_regression_recovers_a_surface_and_its_peak():
    rng = np.random.default_rng(6)
    t, p = rng.uniform([[1000], [0]], [[1010], [0.01]], (2, 25))
    y = 50 - (t - 1004) ** 2 - 1e6 * (p - 0.007) ** 2 + rng.normal(0, 0.01, 25)
    result = nf.anova({"t": t, "p": p, "y": y}, model="quadratic", better="high").to_dict()
    assert result["best"] == pytest.approx({"t": 1004, "p": 0.007}, rel=0.005)
    u, v = t - 1005, p * 100  # the same model, well conditioned
    matrix = np.column_stack([np.ones(25), u, v, u * v, u**2, v**2])
    fitted = np.column_stack([np.ones(25), t, p, t * p, t**2, p**2]) @ list(
        result["regression"]["coefficients"].values()
    )
    assert fitted == pytest.approx(matrix @ np.linalg.lstsq(matrix, y)[0], abs=1e-6)


@pytest.mark.parametrize(
    ("change", "kind"),
    [
        (lambda y, order, a, b: y + 0.2 * order, "drift"),
        (lambda y, order, a, b: np.exp(2 * y), "not_normal"),
        (lambda y, order, a, b: y + 3 * a * b, "lack_of_fit"),
    ],
)
def test_residual_checks_raise_their_doubts(change, kind):
    rng = np.random.default_rng(7)
    a, b, _ = grid(2, 3, 10)
    data = {"order": rng.permutation(60), "A": a, "B": b, "y": rng.normal(size=60)}
    assert not any(notice["doubt"] for notice in nf.anova(data, factors="A,B").to_dict()["notices"])
    changed = {**data, "y": change(data["y"], data["order"], a, b)}
    assert kind in kinds(nf.anova(changed, factors="A,B").to_dict())


@pytest.mark.parametrize(("dfs", "error_df"), [([2, 2, 2], 2), ([1, 1, 3, 6], 1), ([1] * 7, 8)])
def test_the_adjustment_for_a_shared_error_matches_simulation(dfs, error_df):
    rng = np.random.default_rng(8)
    f = rng.chisquare(dfs, (100_000, len(dfs))) / dfs / (rng.chisquare(error_df, (100_000, 1)) / error_df)
    chance = np.mean(np.any(f > scipy_stats.f.isf(0.03, dfs, error_df), axis=1))
    pvalues = np.array([0.03] + [0.9] * (len(dfs) - 1))
    assert adjust_shared_error(pvalues, np.array(dfs), error_df)[0] == pytest.approx(chance, rel=0.05)


def test_skew_weakens_only_the_side_that_a_missed_tail_could_fake():
    tail = scipy_stats.expon.ppf((np.arange(10) + 0.5) / 10)
    tail -= tail.mean()

    def guarded(shift):
        y = np.r_[4 * tail + shift, np.tile(tail, 3)]
        found = nf.anova({"A": np.repeat([0, 1], [10, 30]), "y": y}, value="y").to_dict()
        assert found["pairs"]["A"][0]["pvalue_adjusted"] == pytest.approx(
            found["terms"]["A"]["pvalue_adjusted"]
        )
        return found["terms"]["A"]["pvalue_guard"]

    welch = scipy_stats.ttest_ind(4 * tail + 3.5, np.tile(tail, 3), equal_var=False).pvalue
    assert guarded(3.5) == pytest.approx(welch)
    assert welch < 0.05 < guarded(-3.5)


def test_l_skewness_matches_its_definition_in_each_cell():
    rng = np.random.default_rng(10)
    cells = rng.permutation(np.repeat(np.arange(4), [3, 8, 30, 5]))
    values = np.where(cells == 3, 1.0, rng.lognormal(cells))
    found = _l_skewness(values, cells, np.bincount(cells))
    for cell in range(3):
        low, middle, high = np.array([*combinations(np.sort(values[cells == cell]), 3)]).T
        # Hosking's definition, as a mean over all triples
        assert found[cell] == pytest.approx(np.mean(high - 2 * middle + low) / np.mean(high - low))
    assert np.isnan(found[3])


def even_odds(spreads, runs=150):
    """Log-normal quantiles with one median, so that each cell beats any other half of the time."""
    return np.exp(np.outer(spreads, scipy_stats.norm.ppf((np.arange(runs) + 0.5) / runs)))


@pytest.mark.parametrize("blocked", [False, True])
def test_a_tail_that_wins_no_more_often_is_no_winner(blocked):
    rng = np.random.default_rng(11)
    a, block = grid(2, 150)
    y = rng.permuted(even_odds([1, 0.25]), axis=1).ravel()
    data = {"A": a, "block": block, "y": y + block} if blocked else {"A": a, "y": y}
    result = nf.anova(data, better="low").to_dict()
    assert result["terms"]["A"]["pvalue_guard"] < 0.001
    assert result["terms"]["A"]["verdict"] == result["pairs"]["A"][0]["verdict"] == "not_shown"
    assert "not_by_ranks" in kinds(result)
    assert nf.anova(data, textbook=True).to_dict()["terms"]["A"]["verdict"] == "differs"


@pytest.mark.parametrize("blocked", [False, True])
def test_a_real_third_level_makes_no_winner_of_the_other_two(blocked):
    a, block = grid(3, 150)
    y = np.random.default_rng(12).permuted(even_odds([1, 0.25, 0.25]), axis=1).ravel() - 0.6 * (a == 2)
    data = {"A": a, "block": block, "y": y + block} if blocked else {"A": a, "y": y}
    pairs = nf.anova(data).to_dict()["pairs"]["A"]
    assert pairs[0]["pvalue"] < 0.001
    assert [(pair["verdict"], pair["lower"]) for pair in pairs] == [
        ("not_shown", "1"),
        ("differs", "2"),
        ("differs", "2"),
    ]


def test_a_real_factor_makes_no_winner_of_a_tail_in_one_cell():
    a, b, _ = grid(2, 2, 300)
    result = nf.anova({"A": a, "B": b, "y": even_odds([1, 0.25, 0.25, 0.25], 300).ravel() + 3 * b}).to_dict()
    assert max(column(result, "pvalue").values()) < 0.001
    assert column(result, "verdict") == {"A": "not_shown", "B": "differs", "A:B": "not_shown"}


def test_few_skewed_runs_rarely_fake_a_difference_in_means():
    rng = np.random.default_rng(13)
    x, y = (rng.lognormal(size=(2, 1500, 8)) - np.exp(0.5)) * [[[4]], [[1]]]
    passed = scipy_stats.ttest_ind(x, y, axis=1).pvalue < 0.05
    assert passed.mean() > 0.13
    levels = np.repeat([0, 1], 8)
    results = [nf.anova({"A": levels, "y": values}).result for values in np.hstack([x, y])[passed]]
    assert (
        sum(bool(result.with_verdict("differs")) for result in results) < 0.07 * 1500
    )  # 6%, and its sampling error


@pytest.mark.parametrize("blocked", [False, True])
def test_on_normal_data_few_of_the_textbook_findings_are_lost(blocked):
    rng = np.random.default_rng(14)
    a, block = grid(5, 8)
    runs = {"A": a, "block": block} if blocked else {"A": a}
    found = [nf.anova({**runs, "y": rng.normal(0.45 * a)}).result for _ in range(120)]
    terms = [result.terms["A",] for result in found]
    assert sum(row.verdict == "differs" for row in terms) > 0.93 * sum(row.pvalue < 0.05 for row in terms)
    pairs = [result.levels["A"].pairs[3] for result in found]
    assert sum(pair.verdict == "differs" for pair in pairs) > 0.85 * sum(pair.pvalue < 0.05 for pair in pairs)


@pytest.mark.parametrize(("better", "sign"), [("low", 1), ("high", -1)])
def test_failed_runs_count_as_worse_than_any_and_blanks_are_left_out(better, sign):
    good, flaky = sign * np.linspace(4, 6, 10), [*(sign * np.array([3.9, 4, 4.1])), *["timeout"] * 6, None]
    data = {"method": ["good"] * 10 + ["flaky"] * 10, "y": [*good, *flaky]}
    result = nf.anova(data, better=better).to_dict()
    assert result["levels"]["method"] == pytest.approx({"good": 5 * sign, "flaky": sign * (12 + 6 * 8.1) / 9})
    assert (result["best"], result["better"], result["alpha"]) == ({"method": "good"}, better, 0.05)
    assert {"penalised", "left_out"} <= kinds(result)
    assert nf.anova(data).to_dict()["n"] == 13


def test_a_failure_among_positive_results_keeps_a_logarithm():
    data = {"method": list("aaabbb"), "y": [10, 10, 10, 1000, 1000, "failed"]}
    result = nf.anova(data, value="y", better="high", transform="log").to_dict()
    assert result["levels"]["method"] == pytest.approx({"a": 1, "b": (3 + 3 - 1) / 3})


def small_noisy_cell(rng):
    cells = np.repeat(np.arange(4), [8, 30, 30, 30])
    return {"A": cells // 2, "B": cells % 2, "y": rng.normal(size=98) * np.where(cells, 1, 4)}


def small_noisy_cell_with_skew(rng):
    """All means are 0."""
    noise = rng.exponential(size=38) - 1
    return {"A": np.repeat([0, 1], [8, 30]), "y": noise * np.repeat([4, 1], [8, 30])}


def luck_shared_by_seed(rng):
    a, b, seed = grid(3, 4, 8)
    return {"A": a, "B": b, "seed": seed, "y": rng.normal(size=(3, 8))[a, seed] + rng.normal(0, 0.1, 96)}


def many_factors(rng):
    return dict(zip("ABCDE", grid(2, 2, 2, 2, 2), strict=True)) | {"y": rng.normal(size=32)}


@pytest.mark.parametrize(
    "noise", [small_noisy_cell, small_noisy_cell_with_skew, luck_shared_by_seed, many_factors]
)
def test_noise_rarely_shows_an_effect_where_the_textbook_often_does(noise):
    rng = np.random.default_rng(9)
    results = [nf.anova(noise(rng)).result for _ in range(150)]
    assert np.mean([bool(result.with_verdict("differs")) for result in results]) < 0.09
    assert np.mean([min(row.pvalue for row in result.terms.values()) < 0.05 for result in results]) > 0.25


def written(report, folder):
    report.save(folder / "report.md")
    return (folder / "report.md").read_text(encoding="utf-8")


def test_the_methods_paragraph_says_what_became_of_failed_and_missing_runs(tmp_path):
    data = {"method": list("aaaaabbbbb"), "y": [1, 2, 3, 2, None, 5, 6, 7, "timeout", "timeout"]}
    methods = written(nf.anova(data, better="low"), tmp_path).partition("## Methods")[2]
    assert "2 failed runs were given a penalty" in methods
    assert "1 missing or failed result was left out" in methods


@pytest.mark.parametrize(("effect", "is_flagged"), [(0, True), (5, False)])
def test_the_best_level_of_a_factor_without_effect_may_be_luck(effect, is_flagged):
    a, b, repeat = np.indices((2, 2, 6)).reshape(3, -1)
    report = nf.anova({"A": a, "B": b, "y": 9 * a + (effect + 0.01) * b + repeat / 5}, better="low")
    assert ("The choice for B may be luck." in " ".join(str(report).split())) == is_flagged
