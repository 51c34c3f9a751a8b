"""The default choice of test, methods by name, and doubts."""

import numpy as np
import polars as pl
import pytest
from scipy import stats
from support import ROOT

import nofluke as nf
from nofluke.stats.registry import METHODS


def normal(n, mean=0.0, sd=1.0, seed=0):
    """Exactly normal quantiles, in a random order."""
    return np.random.default_rng(seed).permutation(stats.norm.ppf((np.arange(n) + 0.5) / n, mean, sd))


def skewed(n, scale=1.0, seed=0):
    return scale * np.exp(normal(n, 0, 1.5, seed))


def groups(*samples):
    return dict(zip("ABCDE", samples, strict=False))


def kinds(report):
    return [notice.kind for notice in report.notices if notice.doubt]


ALIKE = groups(normal(20), normal(20, 1, seed=1), normal(20, 2, seed=2))
SKEWED = groups(skewed(20), skewed(20, 3, 1), skewed(20, 9, 2))


@pytest.mark.parametrize(
    ("data", "options", "test", "pairs"),
    [
        (groups(normal(20), normal(20, 1, 3)), {}, "welch_t", "welch_t"),
        (groups(skewed(20), skewed(20, 2)), {}, "guarded_rank_sum", "guarded_rank_sum"),
        (groups(skewed(20), skewed(20) + normal(20, 1)), {"paired": True}, "paired_t", "paired_t"),
        (
            groups(normal(20), normal(20) + skewed(20)),
            {"paired": True},
            "guarded_signed_rank",
            "guarded_signed_rank",
        ),
        (ALIKE, {}, "anova_oneway", "tukey"),
        (ALIKE, {"control": "A"}, "anova_oneway", "dunnett"),
        (groups(normal(20), normal(20, 1), normal(20, 2, 5)), {}, "welch_anova", "games_howell"),
        (groups(normal(20), normal(20, 1), normal(12, 2)), {}, "welch_anova", "games_howell"),
        (SKEWED, {}, "kruskal_wallis", "guarded_rank_sum"),
        (ALIKE, {"paired": True}, "anova_repeated", "paired_t"),
        (SKEWED, {"paired": True}, "friedman", "guarded_signed_rank"),
        ({name: runs[:, None] for name, runs in ALIKE.items()}, {}, "friedman", "wilcoxon_signed_rank"),
    ],
)
def test_every_leaf_of_the_choice(data, options, test, pairs):
    result = nf.compare(data, **options).to_dict()
    assert (result["test"]["method"], result["posthoc"]["method"]) == (test, pairs)


def test_the_guarded_rank_sum_is_the_larger_of_its_two_tests():
    x, y = skewed(12), skewed(25, 4, 1)
    expected = max(stats.mannwhitneyu(x, y, method="exact").pvalue, stats.brunnermunzel(x, y).pvalue)
    assert nf.compare(groups(x, y)).pairs[0].pvalue == pytest.approx(expected)


def test_the_guarded_signed_rank_is_the_larger_of_its_two_tests():
    x, y = skewed(20), skewed(20, 4, 1)
    expected = max(
        stats.wilcoxon(x, y).pvalue, stats.ttest_rel(*stats.rankdata([x, y]).reshape(2, -1)).pvalue
    )
    assert nf.stats.guarded_signed_rank(x, y).pvalue == pytest.approx(expected)


def test_seven_wide_runs_of_eight_on_one_side_are_no_win():
    # By the sign test, which is exact when one spread dwarfs the other, p = 18 / 256.
    data = groups(normal(30, 0, 0.01), [-1, 1, 2, 3, 5, 8, 90, 700])
    report = nf.compare(data)
    assert (report.pairs[0].verdict, kinds(report)) == ("not_shown", ["unconfirmed_ranks"])
    assert nf.compare(data, test="mann_whitney").pairs[0].verdict == "differs"


@pytest.mark.parametrize("key", [key for key, method in METHODS.items() if key != "box_cox"])
def test_every_method_is_reached_by_name(key):
    method = METHODS[key]
    option = {"adjustment": "adjust", "posthoc": "posthoc", "effect": "effect_size"}.get(method.kind, "test")
    data = {name: ALIKE[name] for name in ("AB" if method.kind in ("two_sample", "assumption") else "ABC")}
    if key == "mcnemar_exact":
        data = {name: (runs > 0.5) * 1.0 for name, runs in data.items()}
    options = {"paired": method.layout in ("paired", "incomplete"), option: key.replace("_", "-")}
    if method.control == "required":
        options["control"] = "A"
    for lang in ("en", "zh"):
        report = nf.compare(data, lang=lang, **options)
        assert str(report)
        assert report.document.references
    result = report.to_dict()
    if option == "test" and key != "mcnemar_exact" and method.layout != "any":
        own = method.function(*data.values(), **({"alternative": "two-sided"} if key == "page" else {}))
        assert (result["test"]["method"], result["test"]["pvalue"]) == (key, pytest.approx(own.pvalue))
    else:
        overall = (result["effect"] or {}).get("method")
        assert key in (*result["posthoc"].values(), result["test"]["method"], overall)


def test_a_method_for_all_pairs_turns_toward_the_control():
    every, some = nf.compare(ALIKE, posthoc="snk").pairs, nf.compare(ALIKE, posthoc="snk", control="B").pairs
    assert [(pair.a, pair.b, pair.lower) for pair in some] == [("A", "B", "A"), ("C", "B", "B")]
    assert [pair.statistic for pair in some] == [every[0].statistic, -every[2].statistic]


def test_one_sided_tests_take_the_declared_side():
    x, y = normal(15), normal(15, 0.7)
    less, greater = (nf.compare(groups(x, y), alternative=side).pairs[0] for side in ("less", "greater"))
    assert less.pvalue == pytest.approx(stats.ttest_ind(x, y, equal_var=False, alternative="less").pvalue)
    assert (less.verdict, greater.verdict) == ("differs", "not_shown")


def test_equivalence_is_two_one_sided_tests():
    from statsmodels.stats.weightstats import ttost_ind

    x, y = normal(60), normal(60, 0.1)
    pair = nf.compare(groups(x, y), margin=0.5).pairs[0]
    assert pair.pvalue_equivalence == pytest.approx(ttost_ind(x, y, -0.5, 0.5, usevar="unequal")[0])
    assert (pair.equivalent, nf.compare(groups(x, y), margin=0.2).pairs[0].equivalent) == (True, False)


@pytest.mark.parametrize("transform", ["log", "boxcox"])
def test_a_transform_changes_the_test_but_not_the_descriptives(transform):
    report = nf.compare(SKEWED, transform=transform)
    assert report.test.pvalue == pytest.approx(
        stats.f_oneway(*np.log(list(SKEWED.values()))).pvalue, rel=1e-3
    )
    assert report.groups[0].mean == pytest.approx(SKEWED["A"].mean())


def test_folds_get_the_corrected_t_and_the_correlated_posterior():
    a, b = normal(10, 0.8, 0.02), normal(10, 0.78, 0.02, seed=1)
    frame = pl.DataFrame({"model": ["a"] * 10 + ["b"] * 10, "fold": [*range(10)] * 2, "score": [*a, *b]})
    report = nf.compare(frame, rope=0.01)
    posterior = stats.t(9, (a - b).mean(), (a - b).std(ddof=1) * np.sqrt(1 / 10 + 1 / 9))
    assert report.test.pvalue == pytest.approx(2 * posterior.cdf(0))
    belief = report.parts[0].main.beliefs[0]
    assert (belief.less, belief.greater) == pytest.approx((posterior.cdf(-0.01), posterior.sf(0.01)))


def test_cells_copied_from_a_paper_are_tested_from_their_summaries(tmp_path):
    path = tmp_path / "paper.csv"
    path.write_text("problem,A,B\nf1,1.0 ± 0.5,1.4 ± 0.7\nf2,3.0 ± 1.0,3.1 ± 1.1\n", encoding="utf-8")
    pair = nf.compare(path, runs=30).problems[0].pairs[0]
    assert pair.pvalue == pytest.approx(
        stats.ttest_ind_from_stats(1, 0.5, 30, 1.4, 0.7, 30, equal_var=False).pvalue
    )
    assert nf.compare(path).problems == ()


def test_clean_data_raises_no_doubt():
    assert kinds(nf.compare(groups(normal(20), normal(20, 2, seed=1)))) == []


def test_checkpoints_of_one_run_are_doubted():
    steps = np.arange(1, 31)
    assert "checkpoints" in kinds(nf.compare(groups(1 / steps + normal(30, 0, 0.01), 2 / steps)))


@pytest.mark.parametrize(
    ("interleaved", "drift", "expected"),
    [(True, 0, []), (True, 0.1, ["drift"]), (False, 0, ["run_in_sequence"])],
)
def test_the_order_of_runs(interleaved, drift, expected):
    when = np.arange(40)
    frame = pl.DataFrame(
        {
            "algorithm": np.array(["a", "b"])[when % 2 if interleaved else when // 20],
            "when": when,
            "value": normal(40) + drift * when,
        }
    )
    assert kinds(nf.compare(frame, order="when")) == expected


def test_a_tiny_effect_in_many_runs_is_called_small():
    assert kinds(nf.compare(groups(normal(4000), normal(4000, 0.1, seed=1)))) == ["negligible"]


def test_unequal_budgets_are_doubted_until_one_is_chosen():
    rows = [
        (name, run, step, 1 / step + noise)
        for name, steps in (("a", (10, 20)), ("b", (10, 20, 40)))
        for run, noise in enumerate(normal(10))
        for step in steps
    ]
    frame = pl.DataFrame(rows, ["algorithm", "run", "evaluations", "error"], orient="row")
    assert "unequal_budgets" in kinds(nf.compare(frame))
    assert "unequal_budgets" not in kinds(nf.compare(frame, at=20))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"test": "paired_t"}, "--paired"),
        ({"test": "kruskal_walis"}, "kruskal_wallis"),
        ({"posthoc": "dunnett"}, "--control"),
        ({"posthoc": "tukey", "adjust": "holm"}, "its own correction"),
        ({"control": "AA"}, "the groups are A, B and C"),
        ({"alternative": "less"}, "--control"),
        ({"test": "mcnemar", "paired": True}, "two outcomes"),
        ({"test": "mann_whitney", "posthoc": "tukey"}, "both test the pairs"),
        ({"transform": "log"}, "above 0"),
    ],
)
def test_requests_that_cannot_be_met_name_their_cure(options, words):
    with pytest.raises(nf.InputError, match=words):
        nf.compare(ALIKE, **options)


@pytest.mark.parametrize(
    "arguments", [["operators.csv"], ["classifiers.csv"], ["suite.csv", "--control", "NewDE"]]
)
def test_the_first_screen_fits_and_json_is_the_result(cli, arguments):
    path = ROOT / "examples" / arguments[0]
    lines = cli("compare", path, "--better", "low", *arguments[1:]).out.splitlines()
    assert [line.split()[0] for line in lines if line[:1].strip()] == ["Read", "Result", "Doubts"]
    assert len(lines) <= 40
    assert cli("compare", path, "--json").json() == nf.compare(path).to_dict()


def test_ties_do_not_make_unlike_success_rates_equivalent():
    pair = nf.compare(groups([1] * 100, [1] * 70 + [0] * 30), margin=0.01).pairs[0]
    assert (pair.verdict, pair.equivalent) == ("differs", False)


def test_infinity_on_the_good_side_is_not_called_a_failure():
    data = groups([np.inf] * 9 + [1], normal(10))
    assert [kinds(nf.compare(data, better=side)) for side in ("high", "low")] == [
        ["infinite_best"],
        ["failed_runs"],
    ]


def test_the_screen_says_when_a_test_is_one_sided_or_only_a_check():
    data = groups(normal(20), normal(20, 5, seed=1))
    assert "one-sided" in str(nf.compare(data, alternative="greater"))
    assert "A is lower than B. Welch's t test" in str(nf.compare(data, test="shapiro_wilk"))


@pytest.mark.parametrize(
    ("sizes", "options"),
    [
        ((5, 6, 5), {"posthoc": "williams", "control": "g0"}),
        ((5,) * 22, {"posthoc": "williams", "control": "g0"}),
        ((5,) * 10, {"adjust": "bergmann_hommel"}),
        ((5,) * 10, {"posthoc": "dunn", "adjust": "bergmann_hommel"}),
        ((900, 900), {"test": "mann_whitney", "exact": True}),
        ((5, 6, 4), {"test": "durbin", "paired": True}),
    ],
)
def test_a_method_says_in_chinese_why_it_cannot_take_the_data(sizes, options):
    runs = np.random.default_rng(0).normal(size=(len(sizes), max(sizes)))
    runs[np.arange(max(sizes)) >= np.array(sizes)[:, None]] = np.nan
    with pytest.raises(nf.InputError, match="请") as refusal:
        nf.compare({f"g{index}": row for index, row in enumerate(runs)}, lang="zh", **options)
    assert not {"needs", "takes", "large"} & set(str(refusal.value).split())
