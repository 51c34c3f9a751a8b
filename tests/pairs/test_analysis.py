"""The analysis against plain regression, enumeration and simulation."""

import runpy
from dataclasses import replace
from itertools import combinations, permutations, product

import numpy as np
import pytest
from scipy.linalg import null_space
from support import ROOT

import nofluke as nf
from nofluke.analysis.pairs.analyse import analyse
from nofluke.analysis.pairs.forms import recognise
from nofluke.options.pairs import PairsOptions

SIMULATION = runpy.run_path(ROOT / "benchmarks" / "error_rates_pairs.py")
Case, simulate = SIMULATION["Case"], SIMULATION["simulate"]
FORMS = ["original", "haga", "ura", "nakaya"]


def kinds(report):
    return [notice.kind for notice in report.notices]


def design(ratings):
    """Each term's regression columns, with effects that sum to zero."""
    objects, subjects = np.eye(len(ratings.objects)), np.eye(len(ratings.subjects))
    main = (objects[ratings.first] - objects[ratings.second]) @ null_space(np.ones((1, len(objects))))
    who = subjects[ratings.subject] @ null_space(np.ones((1, len(subjects))))
    pair = np.minimum(ratings.first, ratings.second) * 100 + np.maximum(ratings.first, ratings.second)
    pairs = pair[:, None] == np.unique(pair)
    return {
        "main": main,
        "main_x_subject": (main[:, :, None] * who[:, None]).reshape(len(main), -1),
        "order": np.ones((len(main), 1)),
        "order_x_subject": who,
        "combination": pairs * np.sign(ratings.second - ratings.first)[:, None],
        "order_x_pair": pairs,
    }


def fit(columns, names, score):
    matrix = np.hstack([np.zeros((len(score), 1)), *(columns[name] for name in names)])
    coefficients, _, rank, _ = np.linalg.lstsq(matrix, score, rcond=1e-9)
    return np.array([np.sum((score - matrix @ coefficients) ** 2), len(score) - rank]), coefficients[1:]


@pytest.mark.parametrize("missing", [0, 0.2])
@pytest.mark.parametrize("form", FORMS)
def test_tables_equal_regression(form, missing):
    rng = np.random.default_rng(1)
    for objects, subjects in [(5, 2), (5, 7), (6, 3), (7, 4)]:
        ratings = simulate(Case(form, missing=missing, objects=objects, subjects=subjects), rng)
        result, columns = analyse(ratings, PairsOptions()), design(ratings)
        terms = {name: [term.ss, term.df] for name, term in result.panel.terms.items()}
        late = [name for name in ("combination", "order_x_pair") if name in terms]
        early = [name for name in columns if name in terms and name not in late]
        residual, coefficients = fit(columns, early, ratings.score)
        assert list(result.scale.values()) == pytest.approx(
            null_space(np.ones((1, objects))) @ coefficients[: objects - 1]
        )
        for name in early:
            without, _ = fit(columns, [other for other in early if other != name], ratings.score)
            assert terms[name] == pytest.approx(without - residual, abs=1e-8)
        for count, name in enumerate(late, 1):
            before, (residual, _) = residual, fit(columns, early + late[:count], ratings.score)
            assert terms[name] == pytest.approx(before - residual, abs=1e-8)
        assert terms["error"] == pytest.approx(residual)


@pytest.mark.parametrize("missing", [0, 0.2, 0.5])
@pytest.mark.parametrize("form", FORMS)
def test_the_form_is_recognised_and_labels_do_not_matter(form, missing):
    rng = np.random.default_rng(2)
    ratings = simulate(Case(form, missing=missing), rng)
    assert recognise(ratings) == form
    rows, new = rng.permutation(len(ratings.score)), rng.permutation(5)
    shuffled = replace(
        ratings,
        objects=tuple(ratings.objects[old] for old in np.argsort(new)),
        subject=ratings.subject[rows],
        first=new[ratings.second[rows]],
        second=new[ratings.first[rows]],
        score=-ratings.score[rows],
    )
    one, other = (analyse(each, PairsOptions()) for each in (ratings, shuffled))
    assert other.scale == pytest.approx(one.scale)
    assert other.test.pvalue == pytest.approx(one.test.pvalue)


@pytest.mark.parametrize(("form", "missing"), [("ura", 0), ("nakaya", 0.2), ("nakaya", 0.8), ("haga", 0.2)])
def test_differing_tastes_are_not_taken_for_a_preference(form, missing):
    case = Case(form, missing=missing, subjects=40 if missing > 0.5 else 20)
    overall, any_pair, classical = SIMULATION["false_rates"](case, 400, np.random.default_rng(3))
    assert 0.01 < overall < 0.075  # 400 trials measure 5% to within about 2.2 points
    assert 0.01 < any_pair < 0.075
    assert form == "haga" or not classical < 0.2


def test_a_small_panel_on_three_grades_does_not_agree_by_accident():
    case = Case("nakaya", taste=2, objects=4, subjects=4, top=1)  # plain paired t tests give 12%
    assert SIMULATION["false_rates"](case, 400, np.random.default_rng(3))[1] < 0.06


@pytest.mark.parametrize(
    "case",  # without the sign flips, 10% and 8%
    [
        Case("haga", taste=8, objects=6, subjects=2, divisive=1),
        Case("nakaya", objects=2, subjects=21, forced=True),
    ],
)
def test_answers_split_between_the_ends_are_not_taken_for_a_preference(case):
    assert max(SIMULATION["false_rates"](case, 800, np.random.default_rng(3))[:2]) < 0.065


def test_sign_flips_of_several_objects_equal_enumeration():
    scores = np.array([[-1, -1, -1, 2], [3, 3, 2, 3], [-1, 1, 1, 1]])
    report = nf.pairs(dict(zip(["A-B", "A-C", "B-C"], scores.tolist(), strict=True)), form="haga")
    flipped = np.array(list(product((1, -1), repeat=12))).reshape(-1, 3, 4) * scores
    scales = flipped.sum(axis=2) @ [[1, -1, 0], [1, 0, -1], [0, 1, -1]]
    within = flipped.var(axis=2).sum(axis=1)
    f, q = np.sum(scales**2, axis=1) / within, np.ptp(scales, axis=1) / np.sqrt(within)
    assert report.panel.terms["main"].pvalue < 0.05
    assert report.test.pvalue == np.mean(f >= f[0] - 1e-9)
    assert min(pair.pvalue_adjusted for pair in report.pairs) == np.mean(q >= q[0] - 1e-9)


def test_sampled_sign_flips_ignore_the_order_of_the_rows():
    rows = [{"first": "A", "second": "B", "score": score} for score in [1] * 15 + [-1] * 6]
    pvalue = nf.pairs(rows).test.pvalue  # the t test alone gives 0.047
    assert pvalue == pytest.approx(0.0784, abs=0.01)  # the sign test's
    assert nf.pairs(rows[::-1]).test.pvalue == pvalue


def test_an_object_that_divides_opinion_gets_its_own_error():
    cells = {"A-B": [3, -3, 3, -1] * 3, "A-C": [3, -2, 3, -2] * 3, "B-C": [0, 1, 0, 0] * 3}
    report = nf.pairs(cells, form="haga")
    ab, ac, bc = (np.var(scores, ddof=1) / 12 for scores in cells.values())
    assert "divisive" in kinds(report)
    # A's scale value less B's is (2 AB + AC - BC) / 3.
    assert report.pairs[0].statistic == pytest.approx((2 * 0.5 + 0.5 - 0.25) / np.sqrt(4 * ab + ac + bc))
    assert "own variance" in report.html()


def test_a_gap_is_not_a_tie():
    report = nf.pairs({"A-B": [1, None, 1, 1], "A-C": [3, 3, None, 3], "B-C": [2, 2, 2, None]})
    assert report.scale == pytest.approx({"A": 4 / 3, "B": 1 / 3, "C": -5 / 3})
    assert "missing" in kinds(report)


def test_a_subject_without_a_scale_is_named_and_left_out():
    columns = {
        "subject": ["Li", "Wu", "Xu", "Ng"],
        "A-B": [1, 2, 0, -3],
        "A-C": [2, 2, 1, None],
        "B-C": [1, 0, 2, None],
    }
    report, without = nf.pairs(columns), nf.pairs({name: column[:3] for name, column in columns.items()})
    assert report.pairs == without.pairs
    assert "place every object: Ng" in " ".join(str(report).split())


def test_subjects_with_few_pairs_each_get_jackknife_errors():
    ratings = simulate(Case("nakaya", missing=0.8, subjects=40), np.random.default_rng(4))
    result, objects = analyse(ratings, PairsOptions()), np.eye(5)

    def difference(rows):
        matrix = objects[ratings.first[rows]] - objects[ratings.second[rows]]
        return -np.diff(np.linalg.lstsq(matrix, ratings.score[rows])[0])[0]

    left_out = np.array([difference(ratings.subject != each) for each in range(len(ratings.subjects))])
    error = np.sqrt((len(left_out) - 1) * left_out.var())
    assert (result.basis, result.panel) == ("clusters", None)
    assert result.pairs[0].statistic == pytest.approx(difference(slice(None)) / error)


def test_two_objects_give_the_one_sample_t_test():
    from scipy.stats import ttest_1samp

    scores = [2, 1, 0, 1, -1, 2, 1]
    for form in (None, "nakaya"):
        report = nf.pairs({"A-B": scores}, form=form)
        expected = pytest.approx(ttest_1samp(scores, 0).pvalue)
        assert report.test.pvalue == expected
        assert report.pairs[0].pvalue_adjusted == expected


@pytest.mark.parametrize("form", ["haga", "nakaya"])
def test_a_few_subjects_on_two_objects_must_pass_the_sign_flip_test(form):
    report = nf.pairs({"A-B": [1] * 7 + [-1]}, form=form)  # the t test alone gives 0.02
    assert report.test.pvalue == report.pairs[0].pvalue_adjusted == 2 * (1 + 8) / 2**8
    assert (report.pairs[0].verdict, report.to_dict()["test"]["method"]) == ("not_shown", "sign_flip")
    assert "overruled" in kinds(report)
    assert "sign-flip test did not confirm" in report.html()
    assert nf.pairs({"A-B": [1] * 9 + [-1]}, form=form).pairs[0].verdict == "differs"


@pytest.mark.parametrize("missing", [0.2, 0.6])  # the second leaves some pairs' effects undetermined
def test_the_solver_for_many_pairs_agrees(monkeypatch, missing):
    ratings = simulate(Case("ura", missing=missing, objects=8, subjects=2), np.random.default_rng(6))
    usual = analyse(ratings, PairsOptions()).panel
    monkeypatch.setattr("nofluke.stats.preference.classical._MANY_PAIRS", 0)
    fast = analyse(ratings, PairsOptions()).panel
    assert fast.terms["combination"].df == usual.terms["combination"].df
    assert fast.combination == pytest.approx(usual.combination, nan_ok=True)


def test_repeats_are_averaged_and_a_reversed_check_is_not_uras_form():
    pairs = list(combinations("ABCD", 2))
    rows = [{"subject": s, "first": a, "second": b, "score": s % 2} for s in (1, 2, 3) for a, b in pairs]
    report = nf.pairs([*rows, {"subject": 1, "first": "B", "second": "A", "score": -3}])
    rows[0]["score"] = 2
    assert (report.form, report.scale) == ("nakaya", pytest.approx(nf.pairs(rows).scale))
    assert "repeats" in kinds(report)


def test_circular_triads_equal_enumeration():
    ratings = simulate(Case("nakaya", objects=6, missing=0.05), np.random.default_rng(5))
    for index, subject in enumerate(analyse(ratings, PairsOptions()).subjects):
        mine = zip(
            *(c[ratings.subject == index] for c in (ratings.first, ratings.second, ratings.score)),
            strict=True,
        )
        beats = {(a, b) if score > 0 else (b, a) for a, b, score in mine if score}
        circular = sum({(a, b), (b, c), (c, a)} <= beats for a, b, c in permutations(range(6), 3)) // 3
        ordered = sum({(a, b), (b, c), (a, c)} <= beats for a, b, c in permutations(range(6), 3))
        assert (subject.circular_triads, subject.decided_triads) == (circular, circular + ordered)
        zeta = (
            1 - circular / 8 if subject.judgements == 15 and ordered else np.nan
        )  # at most 8 among 6 objects
        assert subject.zeta == pytest.approx(zeta, nan_ok=True)


def test_a_pair_on_which_all_agree_is_still_tested():
    report = nf.pairs({"A-B": [1, 0, 1, 0, 1, 1], "A-C": [2] * 6, "B-C": [0, 1, 0, 1, 0, 0]})
    assert report.pairs[1].verdict == "differs"
    assert report.pairs[1].ci_low < report.pairs[1].difference


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize(
    ("data", "kind"),
    [
        ({"A-B": [1], "A-C": [2], "B-C": [0]}, "one_subject"),
        ({"A-B": [1] * 3, "A-C": [2] * 3, "B-C": [0] * 3}, "unanimous"),
        ({"A-B": [0] * 3, "A-C": [0] * 3, "B-C": [0] * 3}, "unanimous"),
        ({"first": ["A", "A", "B"], "second": ["B", "C", "C"], "score": [1, -1, 0]}, "one_judge"),
    ],
)
def test_without_an_error_term_nothing_is_claimed(data, kind, lang):
    report = nf.pairs(data, lang=lang)
    assert report.to_dict()["test"]["pvalue"] is None
    assert {pair.verdict for pair in report.pairs} == {"untestable"}
    assert kind in kinds(report)
    assert report.document.tables()


def test_a_name_that_is_rarely_used_raises_a_doubt():
    pairs = {"first": ["tea"] * 12 + ["taa"], "second": ["milk"] * 13, "score": [1, 0, 2] * 4 + [1]}
    assert "rare" in kinds(nf.pairs(pairs))


def test_circular_preferences_raise_a_doubt():
    report = nf.pairs({"A-B": [2, 1, 2, 2], "A-C": [-2, -2, -1, -2], "B-C": [2, 2, 2, 1]})
    assert "combination" in kinds(report)
    assert report.panel.combination[0, 1] == pytest.approx(1.75)
    assert "combination" in [figure.name for figure in report.document.figures()]
