"""What must hold for every table."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import ROOT

import nofluke as nf
from nofluke.stats.indicators import components, scores
from nofluke.stats.indicators.components import Retention

METHODS = [
    {},
    {"score": "kpca"},
    *({"score": "topsis", "weights": name} for name in ("entropy", "critic")),
    *({"score": "sum", "weights": name} for name in ("cv", "equal")),
]


def table(seed=0, rows=14, columns=5, shared=1.0):
    rng = np.random.default_rng(seed)
    values = 10 + shared * rng.normal(size=(rows, 1)) + rng.normal(size=(rows, columns))
    return {"who": np.array([f"s{row}" for row in range(rows)])} | {
        f"x{j}": c for j, c in enumerate(values.T)
    }


def placings(data, **keywords):
    return {row["name"]: row["rank"] for row in nf.evaluate(data, resamples=0, **keywords).ranking}


def kinds(report):
    return {notice.kind for notice in report.notices}


@pytest.mark.parametrize("method", METHODS, ids=str)
@pytest.mark.parametrize("seed", range(4))
def test_order_units_and_coding_leave_an_unscreened_ranking(method, seed):
    data, settings = table(seed, shared=seed / 3), {"screen": "none", **method}
    expected = placings(data, cost="x0", **settings)
    changed = data | {"x0": 100 - data["x0"], "x1": 1.8 * data["x1"] + 32, "x2": data["x2"] * 1e-200}
    order = np.random.default_rng(seed).permutation(14)
    assert placings({name: changed[name][order] for name in reversed(changed)}, **settings) == expected


def test_equal_eigenvalues_leave_no_choice_to_the_library():
    grid = np.array(list(itertools.product([1.0, 2.0, 4.0], repeat=4)))
    report = nf.evaluate(grid, screen="none", resamples=0)
    assert_allclose(report.weights, 0.5)


@pytest.mark.parametrize("method", METHODS[:3], ids=str)
def test_row_order_changes_no_figure(method):
    data = table(rows=30)
    shuffled = {name: column[np.random.default_rng(1).permutation(30)] for name, column in data.items()}
    assert (
        nf.evaluate(data, resamples=50, **method).to_dict()
        == nf.evaluate(shuffled, resamples=50, **method).to_dict()
    )


def test_a_system_at_least_as_good_everywhere_never_ranks_lower():
    rng = np.random.default_rng(5)
    for _ in range(300):
        values = rng.integers(1, 6, (rng.integers(4, 15), rng.integers(2, 7))).astype(float)
        values[0] = values[1] + (rng.random(values.shape[1]) < 0.3)
        rank = placings(values * [-1, *[1] * (values.shape[1] - 1)], cost="A")
        rank = np.array([rank[str(row + 1)] for row in range(len(values))])
        assert not np.any((values[:, None] >= values).all(axis=2) & (rank[:, None] > rank))


def test_opposed_indicators_fall_back_on_the_mean():
    report = nf.evaluate({"a": [1, 2, 3, 9], "b": [9, 8, 8, 1]}, screen="none")
    assert "anchor_only" in kinds(report)
    assert report.winners == ["3"]


def test_a_small_table_is_ranked_and_says_what_was_skipped():
    report = nf.evaluate(table(rows=4, columns=6))
    assert "too_few_to_screen" in kinds(report)
    assert report.screening.steps == ("cv",)
    assert [row["rank"] for row in report.ranking] == [1, 2, 3, 4]


def test_screening_stays_within_layers_and_keeps_what_is_pinned():
    data = table(rows=30, columns=3, shared=0)
    data |= {"twin": 2 * data["x0"], "flat": np.full(30, 0.7)}
    dropped = {drop["name"]: drop["reason"] for drop in nf.evaluate(data, screen="correlation").dropped}
    assert dropped == {"flat": "constant", "twin": "correlation"}
    assert "x0" not in nf.evaluate(data, screen="correlation", pin="twin").kept
    layered = nf.evaluate(data, screen="correlation", layers="one=x0,x1,two=x2,twin")
    assert layered.kept == ["x0", "x1", "x2", "twin"]
    assert_allclose(sum(layered.layer_scores.values()), layered.scores, atol=1e-12)


def test_no_coefficient_of_variation_without_a_true_zero():
    data = table(columns=4)
    data = data | {"x0": data["x0"] - 10, "x1": data["x1"] + 1e4, "noise (dB)": data["x2"] + 1e4}
    assert nf.evaluate(data, screen="cv").kept == ["x0", "x2", "x3", "noise (dB)"]
    assert "x1" in nf.evaluate(data, screen="cv", arbitrary_zero="x1").kept


def test_layer_weights_are_shared_out_within_layers():
    report = nf.evaluate(
        table(columns=3), layers="a=x0,x1,b=x2", weight="a=1,b=3", weights="equal", screen="none"
    )
    assert_allclose(report.weights, [0.125, 0.125, 0.75])
    assert "preset weights for the layers and equal weights within them" in " ".join(str(report).split())


@pytest.mark.parametrize(
    ("missing", "said"), [("drop", "values (s0) were left out"), ("mean", "1 missing value was replaced")]
)
def test_the_methods_paragraph_says_what_became_of_gaps(missing, said):
    data = table()
    data["x0"][0] = np.nan
    assert said in nf.evaluate(data, missing=missing).html().partition(">Methods<")[2]


def test_a_scree_plot_numbers_few_components_in_whole_numbers():
    (ax,) = nf.evaluate(table(columns=3), screen="none").figure("scree").axes
    assert [label.get_text() for label in ax.get_xticklabels()] == ["1", "2", "3"]


def test_weights_are_never_ignored_in_silence():
    assert nf.evaluate(table(), weights="critic").method.key == "critic_sum"
    assert "weights_unused" in kinds(nf.evaluate(table(), weights="critic", score="pca"))


def test_topsis_influence_equals_scoring_again():
    unit = np.random.default_rng(0).random((9, 3))
    score = scores.Topsis(unit, lambda sample: np.array([0.5, 0.3, 0.2]))
    for column, influence in enumerate(score.influence()):
        moved = np.where(np.arange(3) == column, unit.mean(axis=0), unit)
        near, far = (np.linalg.norm((moved - end) * score.weights, axis=1) for end in (unit.max(axis=0), 0))
        assert influence == pytest.approx(np.abs(far / (near + far) - score.scores).mean())


def test_a_clear_winner_survives_and_a_narrow_one_does_not():
    data = table(rows=20)
    for name in list(data)[1:]:
        data[name][0] = data[name].max() + 1
    clear = nf.evaluate(data).to_dict()
    assert (clear["winner_survives"], clear["rivals"], clear["ranking"][0]["resampled_high"]) == (True, [], 1)
    for name in list(data)[1:]:
        data[name][1] = data[name][0]
    data["x0"][0] += 1
    data["x1"][1] += 1
    narrow = nf.evaluate(data, screen="none")
    assert not narrow.winner_survives
    assert {*narrow.winners, *narrow.rivals} == {"s0", "s1"}


def test_resampled_intervals_hold_the_ranks_that_the_population_s_weights_give():
    """Equally correlated indicators have equal weights."""
    held = []
    for seed in range(20):
        data = table(seed, rows=30, columns=4, shared=2)
        true = placings(
            {"who": data["who"], "sum": sum((c - c.mean()) / c.std() for c in list(data.values())[1:])}
        )
        rows = nf.evaluate(data, screen="none", resamples=200).ranking
        held += [row["resampled_low"] <= true[row["name"]] <= row["resampled_high"] for row in rows]
    assert np.mean(held) > 0.93


def test_landmarks_approximate_the_exact_kernel_score(monkeypatch):
    unit = np.column_stack(list(table(rows=400, columns=3).values())[1:]) ** [1, 2, 5]
    exact = scores.KernelComponents(unit, Retention())
    monkeypatch.setattr(components, "LANDMARKS", 150)
    assert_allclose(scores.KernelComponents(unit, Retention()).scores, exact.scores, atol=1e-3)


def test_kernel_components_state_their_limit():
    with pytest.raises(nf.InputError, match="at most 50000"):
        nf.evaluate(np.random.default_rng(0).random((50_001, 2)), score="kpca")


def test_a_wide_table_is_resampled():
    report = nf.evaluate(table(rows=40, columns=220), screen="none", resamples=20)
    spread = report.spreads["resampled"]
    assert 0 < np.mean(spread.high - spread.low) < 5


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("score", ["pca", "kpca", "topsis"])
def test_reports(score, lang, tmp_path):
    spec = {"spec": ROOT / "examples/depots.toml", "screen": "correlation,cv,influence"}
    report = nf.evaluate(ROOT / "examples/depots.csv", score=score, lang=lang, resamples=40, **spec)
    assert len(str(report).splitlines()) <= 40
    assert report.winners[0] in str(report)
    assert {"ranking", "indicators", "screening", "agreement"} <= report.tables.keys()
    assert len(report.tables["ranking"]) == 24
    assert "rank_intervals" in report.figures
