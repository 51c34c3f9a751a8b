"""Suites: marks, summaries across problems, and what flips a verdict."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

import nofluke as nf
from nofluke.stats.bootstrap import stratified_iqm
from nofluke.wording.inline import Strong, plain


def suite(seed=0, shifts=(0, 0.3, 2), problems=10, runs=15):
    rng = np.random.default_rng(seed)
    scale = 10 ** rng.uniform(-3, 3, (problems, 1))
    return {
        f"g{index}": scale
        * np.exp(rng.normal(shift + rng.normal(0, 0.5, (problems, 1)), 0.5, (problems, runs)))
        for index, shift in enumerate(shifts)
    }


def holm_verdicts(means):
    names = list(means)
    pairs = [(a, b) for index, a in enumerate(names) for b in names[index + 1 :]]
    pvalues = [stats.wilcoxon(means[a], means[b], method="exact").pvalue for a, b in pairs]
    return dict(zip(pairs, multipletests(pvalues, method="holm")[0], strict=True))


def test_problems_count_once_by_their_means():
    data = suite()
    report = nf.compare(data)
    means = {name: runs.mean(axis=1) for name, runs in data.items()}
    assert report.test.statistic == pytest.approx(stats.friedmanchisquare(*means.values()).statistic)
    assert {(p.a, p.b): p.verdict == "differs" for p in report.pairs} == holm_verdicts(means)
    assert {group.n for group in report.groups} == {10}


def test_within_problems_holm_runs_over_that_problems_pairs():
    data = suite()
    report = nf.compare(data, control="g0", test="mann_whitney")
    for index, problem in enumerate(report.problems):
        own = [
            stats.mannwhitneyu(data[n][index], data["g0"][index], method="exact").pvalue for n in ("g1", "g2")
        ]
        assert [p.pvalue_adjusted for p in problem.pairs] == pytest.approx(
            multipletests(own, method="holm")[1]
        )


def test_a_mark_follows_the_test_where_the_mean_points_the_other_way():
    steady = np.tile(np.linspace(2, 3, 20), (2, 1))
    mostly_lower = np.where(np.arange(20) == 0, 1000, steady - 1.5)
    report = nf.compare({"steady": steady, "spiky": mostly_lower}, better="low", control="steady")
    table = report.document.tables()[0]
    _, spiky, control = table.rows[0]
    assert (spiky.mark, isinstance(control, Strong), plain(table.footer[0][1])) == ("+", True, "2/0/0")


@pytest.mark.parametrize("seed", range(5))
def test_flips_are_those_found_by_trying_each_problem(seed):
    means = {name: runs.mean(axis=1) for name, runs in suite(seed, (0, 0.6, 1.2)).items()}
    report = nf.compare({name: values[:, None] for name, values in means.items()})
    names, whole = report.parts[0].experiment.problems, holm_verdicts(means)
    expected = {
        (pair, names[index])
        for index in range(10)
        for pair, differs in holm_verdicts({name: np.delete(v, index) for name, v in means.items()}).items()
        if differs != whole[pair]
    }
    flips = [flip for flip in report.parts[0].suite.flips if flip.change == "problem"]
    assert {((flip.a, flip.b), cause) for flip in flips for cause in flip.causes} == expected


def test_nemenyi_can_turn_on_a_rival():
    # A beats C on 14 of 20 problems, and B then lies between them: 1.1 ranks apart with B, 0.4 without.
    a = np.array([0.0] * 14 + [3.0] * 6)
    data = {"A": a, "B": np.where(a == 0, 1, 4.0), "C": np.full(20, 2.0)}
    report = nf.compare({name: values[:, None] for name, values in data.items()}, posthoc="nemenyi")
    assert ("A", "C", True, "rival") in [flip[:4] for flip in report.parts[0].suite.flips]


def test_a_verdict_carried_by_outlying_runs_turns_on_the_summary():
    runs = np.tile(np.arange(9.0), (12, 1))
    report = nf.compare({"A": runs, "B": np.where(runs == 8, 100 + np.arange(12)[:, None], runs)})
    assert "turns_on_summary" in [notice.kind for notice in report.notices]
    assert nf.compare({"A": runs, "B": np.where(runs == 8, 100, runs)}, summary="median").pairs[0].pvalue == 1


def test_the_interquartile_mean_and_its_stratified_interval():
    strata = list(np.random.default_rng(1).normal(np.arange(4)[:, None], 1, (4, 20)))
    found = stratified_iqm(np.sort(strata).reshape(1, -1), np.full(4, 20), 0.95, 0)
    theirs = stats.bootstrap(
        strata,
        lambda *s, axis: stats.trim_mean(np.concatenate(s, axis), 0.25, axis),
        method="percentile",
        rng=1,
    )
    assert found.estimate == pytest.approx(stats.trim_mean(np.concatenate(strata), 0.25))
    assert (found.ci_low[0], found.ci_high[0]) == pytest.approx(theirs.confidence_interval, abs=0.03)


def test_standings_and_profiles_of_a_clear_order():
    runs = np.tile([0.0, 1.0], (8, 1))
    found = nf.compare({"worst": runs + 8, "best": runs, "middle": runs + 4}, better="low").parts[0].suite
    assert [(row.name, row.place_low, row.place_high) for row in found.standings] == [
        ("best", 1, 1),
        ("middle", 2, 2),
        ("worst", 3, 3),
    ]
    assert [row.iqm for row in found.standings] == pytest.approx([8.5 / 9, 4.5 / 9, 0.5 / 9])
    thresholds, shares = found.profiles
    assert [shares[name][thresholds == 0.5].item() for name in ("best", "middle", "worst")] == [1, 0.5, 0]


def test_the_bayesian_signed_rank_test_matches_its_definition():
    gaps, rope = np.round(np.random.default_rng(3).normal(0.3, 1, 12), 1), 0.25
    with_prior = np.append(gaps, 0)
    sums = np.round(with_prior[:, None] + with_prior, 9)
    weights = np.random.default_rng(4).dirichlet([1] * 12 + [0.5], 40_000)
    less, greater = (
        np.einsum("si,ij,sj->s", weights, np.heaviside(side * sums - 2 * rope, 0.5), weights)
        for side in (-1, 1)
    )
    expected = np.bincount(np.argmax([less, 1 - less - greater, greater], axis=0), minlength=3) / 40_000
    found = nf.stats.bayesian_signed_rank(gaps, 0 * gaps, rope=rope)
    assert (found.less, found.within, found.greater) == pytest.approx(expected, abs=0.01)


def test_metrics_are_never_pooled(tmp_path):
    lines = [
        f"{a},f{p},{metric},{p + (a == 'A') * sign}"
        for a in "AB"
        for p in range(9)
        for metric, sign in (("HV", 1), ("IGD", -1))
    ]
    path = tmp_path / "metrics.csv"
    path.write_text("\n".join(["algorithm,problem,metric,value", *lines]), encoding="utf-8")
    report = nf.compare(path)
    assert [(part["name"], part["pairs"][0]["lower"]) for part in report.to_dict()["parts"]] == [
        ("HV", "B"),
        ("IGD", "A"),
    ]
    names = [table.name for table in report.document.tables()]
    assert len(set(names)) == len(names)


def test_one_failed_run_on_each_problem_does_not_reverse_the_verdict():
    rng = np.random.default_rng(0)
    data = {"A": rng.normal(10, 1, (10, 30)), "B": rng.normal(15, 1, (10, 30))}
    data["A"][:, 0], data["A"][:, 1] = np.inf, -np.inf
    assert nf.compare(data, better="low").pairs[0].winner("low") == "A"


def test_summaries_without_spread_are_marked_by_the_rank_sum_test(tmp_path):
    path = tmp_path / "paper.csv"
    path.write_text("problem,A,B,C\nf1,0 ± 0,0 ± 0,3 ± 0\nf2,1 ± 1,2 ± 1,3 ± 1\n", encoding="utf-8")
    level, apart = nf.compare(path, runs=10, control="A").problems[0].pairs
    assert (level.pvalue, apart.pvalue) == pytest.approx((1, 2 / 184_756))  # C(20, 10)
    with pytest.raises(nf.InputError, match="--summary median"):
        nf.compare(path, runs=10, summary="median")


def test_with_few_problems_the_screen_gives_each_its_verdict():
    report = nf.compare(suite(shifts=(0, 5), problems=3))
    assert str(report).count("g0 is lower than g1") == 3


def test_means_across_unlike_scales_are_doubted():
    assert "mixed_scales" in [notice.kind for notice in nf.compare(suite(), test="paired_t").notices]


@pytest.mark.parametrize("paired", [False, True])
def test_problems_tested_together_get_what_each_would_get_alone(paired):
    rng = np.random.default_rng(2)
    values = np.maximum(rng.normal(rng.normal(0, 0.5, (3, 14, 1)), 1, (3, 14, 12)), 0).round(1)
    if not paired:
        values[0, ::3, -2:] = values[2, ::4, :3] = np.nan
    options = {"test": "wilcoxon", "paired": paired, "better": "high"}
    suite = nf.compare(dict(zip("ABC", values, strict=True)), **options)
    for index, together in enumerate(suite.problems):
        alone = nf.compare(dict(zip("ABC", values[:, index], strict=True)), **options)
        assert list(map(list, together.groups)) == [pytest.approx(list(group)) for group in alone.groups]
        for ours, theirs in zip(together.pairs, alone.pairs, strict=True):
            assert ours[:4] == theirs[:4]
            assert (ours.pvalue_adjusted, ours.effect_low) == pytest.approx(
                (theirs.pvalue_adjusted, theirs.effect_low)
            )


def test_ragged_groups_agree_with_scipy_pair_by_pair():
    rng = np.random.default_rng(3)
    data = {
        name: rng.poisson(2, size).astype(float) for name, size in zip("ABCD", (9, 30, 17, 9), strict=True)
    }
    data["B"][:2] = data["C"][0] = np.inf
    for test, theirs in (("mann_whitney", stats.mannwhitneyu), ("brunner_munzel", stats.brunnermunzel)):
        for pair in nf.compare(data, test=test, exact=False).pairs:
            assert pair.pvalue == pytest.approx(theirs(data[pair.a], data[pair.b]).pvalue)


def test_a_named_independent_test_uses_the_runs_that_have_no_partner():
    x, y = np.random.default_rng(4).normal(size=(2, 12))
    x[:3] = np.nan
    report = nf.compare({"A": x, "B": y}, paired=True, test="welch_t")
    assert report.pairs[0].pvalue == pytest.approx(stats.ttest_ind(x[3:], y, equal_var=False).pvalue)


@pytest.mark.parametrize("paired", [False, True])
def test_a_problem_that_only_one_group_ran_is_still_described(tmp_path, paired):
    runs = suite(shifts=(0, 1), problems=4, runs=5)
    runs["g0"][0], runs["g1"][0] = [121, 122, 123, 124, 125], np.nan
    nf.compare(runs, paired=paired).save(tmp_path / "report.html")
    assert "1.58" in (tmp_path / "report.html").read_text("utf-8")  # the SD of those five runs


def test_small_groups_beside_a_huge_one_get_what_they_would_get_alone():
    rng = np.random.default_rng(0)
    runs = {f"g{size}": rng.integers(0, 9, size) for size in (50_000, 3, 5, 8, 12)}
    for pair in nf.compare(runs, test="mann_whitney", exact=False).pairs:
        expected = stats.mannwhitneyu(runs[pair.a], runs[pair.b], method="asymptotic")
        assert (pair.statistic, pair.pvalue) == pytest.approx(tuple(expected))


def test_the_control_is_found_whatever_its_case():
    report = nf.compare({"OX": [1, 2, 3], "PMX": [4, 5, 7]}, control="ox")
    assert (report.pairs[0].b, report.to_dict()["control"]) == ("OX", "OX")


def test_checkpoints_are_doubted_in_a_suite_too():
    falling = np.sort(np.random.default_rng(5).random((2, 4, 15)))[..., ::-1]
    assert "checkpoints" in [notice.kind for notice in nf.compare({"A": falling[0], "B": falling[1]}).notices]


@pytest.mark.parametrize("spread", [0, 9])
def test_a_large_matrix_colours_only_the_pairs_that_differ(spread):
    values = np.random.default_rng(6).normal(np.linspace(0, spread, 31)[:, None, None], 1, (31, 20, 1))
    report = nf.compare({f"g{index}": rows for index, rows in enumerate(values)})
    (figure,) = (each for each in report.document.figures() if each.name == "pair_matrix")
    differing = sum(pair.verdict == "differs" for pair in report.pairs)
    assert np.isfinite(figure.panels[0].values).sum() == 2 * differing
    assert bool(differing) == bool(spread) and report.figure("pair_matrix").axes
