"""Planning sizes: the formulas against simulation, and the verb as users call it."""

import numpy as np
import pytest
from statsmodels.stats.power import FTestAnovaPower, TTestIndPower, TTestPower
from support import ROOT

import nofluke as nf
from nofluke import stats

TRIALS = 4000
OPERATORS, CLASSIFIERS = (ROOT / "examples" / f"{name}.csv" for name in ("operators", "classifiers"))


@pytest.mark.parametrize(
    "test", ["student_t", "paired_t", "mann_whitney", "wilcoxon_signed_rank", "sign_test"]
)
@pytest.mark.parametrize("runs", [8, 20, 60])
@pytest.mark.parametrize("alternative", ["two-sided", "greater"])
def test_the_detectable_effect_is_found_as_often_as_promised(test, runs, alternative):
    plan = nf.power(runs=runs, test=test, alternative=alternative).plan
    x, y = np.random.default_rng(0).normal(size=(2, TRIALS, runs))
    found = getattr(stats, test)(x + plan.detectable, y * (not plan.design.paired), alternative=alternative)
    assert np.mean(found.pvalue <= 0.05) == pytest.approx(0.8, abs=0.04)


@pytest.mark.parametrize("test", ["anova_oneway", "anova_blocks", "kruskal_wallis", "friedman"])
@pytest.mark.parametrize(("groups", "runs"), [(2, 12), (3, 5), (4, 35), (12, 26)])
def test_overall_tests_reach_their_power(test, groups, runs):
    effect = nf.power(runs=runs, groups=groups, test=test).plan.detectable
    means = np.arange(groups) / np.arange(groups).std() * effect
    data = np.random.default_rng(1).normal(size=(TRIALS // 2, groups, runs)) + means[:, None]
    assert np.mean(getattr(stats, test)(data).pvalue <= 0.05) == pytest.approx(0.8, abs=0.05)


def test_sizes_agree_with_statsmodels():
    def needed(**keywords):
        return nf.power(**keywords).to_dict()["needed"]

    assert needed(difference=3, sd=10, power=0.9) == np.ceil(
        TTestIndPower().solve_power(0.3, None, 0.05, 0.9)
    )
    assert needed(effect=0.4, paired=True) == np.ceil(TTestPower().solve_power(0.4, None, 0.05, 0.8))
    assert needed(effect=0.5, groups=5) == np.ceil(TTestIndPower().solve_power(0.5, None, 0.005, 0.8))
    assert needed(effect=0.5, groups=5, control="DE") == np.ceil(
        TTestIndPower().solve_power(0.5, None, 0.0125, 0.8)
    )
    in_all = FTestAnovaPower().solve_power(0.25, None, 0.05, 0.8, k_groups=4)
    assert needed(effect=0.25, groups=4, test="anova") == np.ceil(in_all / 4)


def test_the_plan_holds_for_compare_itself():
    runs = nf.power(effect=1).plan.needed.n
    trials = np.random.default_rng(0).normal(size=(400, 2, runs))
    verdicts = [nf.compare({"a": x + 1, "b": y}).pairs[0].verdict for x, y in trials]
    assert verdicts.count("differs") / len(verdicts) > 0.8 * 0.95 - 0.04


@pytest.mark.parametrize(
    "test", ["student_t", "paired_t", "mann_whitney", "wilcoxon_signed_rank", "sign_test"]
)
def test_a_large_pilot_gives_the_true_effect(test):
    paired = stats.METHODS[test].layout == "paired"
    x, y = np.random.default_rng(0).normal(size=(2, 4000))
    plan = nf.power({"a": 3 * x, "b": 3 * y + 1.5}, test=test, paired=paired).plan
    assert plan.effect == pytest.approx(0.5 / (2**0.5 if paired else 1), abs=0.05)


@pytest.mark.parametrize("test", ["anova_oneway", "anova_blocks", "kruskal_wallis", "friedman"])
def test_a_large_pilot_gives_the_true_overall_effect(test):
    runs = np.random.default_rng(0).normal(size=(3, 3000)) + np.array([[0], [0.5], [1]])
    plan = nf.power(
        dict(zip("abc", runs, strict=True)), test=test, paired=stats.METHODS[test].layout == "paired"
    ).plan
    assert plan.effect == pytest.approx(np.std([0, 0.5, 1]), abs=0.04)


def test_a_pilot_with_many_zeros_plans_for_its_own_distribution():
    def draw(rng, shape):
        x, y = rng.normal(size=(2, *shape))
        return np.maximum(x - 0.2, 0), np.maximum(y - 0.8, 0)

    rng = np.random.default_rng(0)
    plan = nf.power(dict(zip("ab", draw(rng, (5000,)), strict=True))).plan
    assert plan.design.test == "mann_whitney"
    found = stats.mann_whitney(*draw(rng, (TRIALS, plan.needed.n)), exact=False)
    assert np.mean(found.pvalue <= 0.05) == pytest.approx(0.8, abs=0.06)


def test_a_table_of_problems_plans_problems(cli):
    found = cli("power", CLASSIFIERS, "--better", "high", "--json").json()
    assert (found["test"]["method"], found["unit"], found["n"], found["comparisons"]) == (
        "wilcoxon_signed_rank",
        "problems",
        24,
        10,
    )
    assert found["needed"] == found["pairs"][0]["needed"]
    assert "effect_may_be_zero" in [notice["kind"] for notice in found["notices"]]


def test_a_difference_takes_the_pilots_spread():
    plan = nf.power({"a": [1, 3, 5], "b": [10, 14, 18]}, difference=2, test="t").plan
    assert (plan.sd, plan.effect) == pytest.approx((10**0.5, 2 / 10**0.5))


def test_printed_means_and_sds_serve_as_a_pilot(tmp_path):
    path = tmp_path / "printed.csv"
    path.write_text("problem,A,B\nf1,10 ± 2,11 ± 2\n", encoding="utf-8")
    assert nf.power(path, runs=30).plan.needed.n == 64


def test_folds_are_not_planned_as_if_independent():
    scores = {"model": ["a"] * 5 + ["b"] * 5, "fold": [1, 2, 3, 4, 5] * 2, "accuracy": np.arange(10.0) ** 2}
    with pytest.raises(nf.InputError, match="overlap"):
        nf.power(scores)


def test_too_few_problems_detect_nothing(cli):
    assert "no effect can be found" in cli("power", "--problems", 6, "--groups", 4).out


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize(
    ("pilot", "keywords"),
    [
        (None, {}),
        (None, {"effect": 1e-9}),
        (None, {"effect": 99, "alpha": 1e-12, "runs": 2}),
        (None, {"effect": 0.4, "groups": 3, "test": "friedman", "problems": 5}),
        (OPERATORS, {"better": "low", "control": "OX", "alternative": "less"}),
        ({"a": [1, 1, 1], "b": [1, 1, 1]}, {}),
        ({"a": [1, 1, 1], "b": [2, 2, 2]}, {"test": "t"}),
        ({"a": [1, 2, np.inf], "b": [4, 5, np.inf], "c": [0, 0, 0]}, {"test": "anova"}),
        ({"a": [1, 2, 3], "b": [4, 5, 6], "c": [7, 8, 9]}, {"test": "friedman", "paired": True}),
        ({"group": ["a", "b"] * 6, "time": np.arange(12.0), "cost": np.arange(12.0) ** 2}, {}),
    ],
)
def test_every_kind_of_plan_makes_a_whole_report(pilot, keywords, lang):
    report = nf.power(pilot, lang=lang, **keywords)
    assert report.document.figures() and report.to_dict()["format"] == 1
    assert len(str(report).splitlines()) <= 40
    assert "nan" not in str(report).lower()


@pytest.mark.parametrize(
    ("arguments", "cure"),
    [
        (["--effect", 1, "--difference", 1], "only one"),
        (["--difference", 1], "--sd"),
        (["--effect", 0], "above 0"),
        (["--power", 0.01], "exceed"),
        (["--test", "quade"], "sign_test"),
        (["--test", "anova"], "--groups"),
        (["--test", "friedman", "--groups", 3, "--alternative", "less"], "one-sided"),
        (["--problems", 9, "--test", "mann_whitney"], "paired test"),
        ([OPERATORS, "--test", "friedman"], "--paired"),
        ([OPERATORS, "--problems", 9], "--runs"),
        ([CLASSIFIERS, "--runs", 9], "--problems"),
    ],
)
def test_bad_requests_name_their_cure(cli, arguments, cure):
    run = cli("power", *arguments)
    assert run.status == 2
    assert cure in run.err


def test_runs_are_planned_within_each_problem_of_a_suite():
    runs = np.random.default_rng(0).normal(size=(2, 4, 15))
    runs[1] += np.array([[0.7], [2], [0], [0]])
    runs[:, 2], runs[1, 3, 1:] = 0, np.nan  # a problem that both solve, and one with a single run
    report = nf.power({"A": runs[0], "B": runs[1]}, runs=30)
    close, clear, solved = report.plan.problems
    alone = nf.power({"A": runs[0, 0], "B": runs[1, 0]}, runs=30, test="mann_whitney").plan
    assert (close.needed, close.achieved) == (alone.needed, alone.achieved)
    assert clear.needed.n < close.needed.n and solved.needed.n is None
    assert "power.notice.problems_skipped" in [each.key for each in report.result.notices]
    assert [row["needed"] for row in report.to_dict()["problems"]] == [close.needed.n, clear.needed.n, None]
    assert len(report.tables["pilot_problems"]) == 3 and "of the 3 problems" in " ".join(str(report).split())
