"""From a plan to its analysis, by way of the programs that people fill sheets in with."""

import subprocess

import numpy as np
import pandas as pd
import pytest
from support import program

import nofluke as nf
from nofluke.read.plans import read_plan

REQUESTS = {
    "single": ({"treatments": "a,b,c"}, "treatment"),
    "factorial": ({"factors": 2, "replicates": 3}, "A B A:B"),
    "fractional": ({"factors": 4, "replicates": 2}, "A B C D A:B A:C A:D"),
    "block": ({"treatments": 4}, "block treatment"),
    "bibd": ({"treatments": 7, "block_size": 3}, "block treatment"),
    "latin": ({"treatments": 4}, "row column treatment"),
    "orthogonal": ({"factors": "A,B,C=2,D=2", "levels": 2, "interactions": "A:B"}, "A B C D A:B"),
    "optimal": ({"factors": "x=0..5,kind=p,q", "model": "quadratic"}, "x kind x:kind x^2"),
    "robust": ({"factors": 3, "noise": 2}, "A B C"),
    "uniform": ({"factors": "x=0..5,y=1..2", "runs": 12}, "x y x:y x^2 y^2"),
    "lhs": ({"factors": 2, "model": "linear"}, "A B"),
    "oat": ({"factors": 2, "replicates": 2}, "A B"),
}


def fill(path, result="y"):
    """Fill in the results, and sort the rows by them."""
    excel = path.suffix == ".xlsx"
    frame = pd.read_excel(path, engine="openpyxl") if excel else pd.read_csv(path)
    frame[result] = 20 + frame.iloc[:, 1] + np.random.default_rng(0).normal(size=len(frame)).round(2)
    frame = frame.sort_values(result)
    (frame.to_excel if excel else frame.to_csv)(path, index=False)
    return frame


@pytest.fixture
def plan(tmp_path):
    factors = {"温度": [80, 85, 90], "speed": ["slow", "medium", "fast"], "rate": [0.1, 0.25, 1]}
    return nf.design("orthogonal", factors=factors, better="high").save(tmp_path / "plan.csv")


def test_the_range_table_is_in_the_reports_language_and_keeps_numbers(plan, tmp_path):
    fill(plan)
    report = nf.anova(plan, lang="zh")
    table = pd.read_excel(
        report.save(tmp_path / "out.xlsx"), "ranges", engine="openpyxl", dtype=object
    ).set_index("项目")
    assert list(table) == ["温度", "speed", "rate", "空列4"]
    best = report.to_dict()["best"]
    assert table.loc["优水平"].tolist()[:3] == [int(best["温度"]), best["speed"], float(best["rate"])]


def test_only_the_terminal_is_told_of_a_flag(tmp_path):
    report = nf.design("L9", factors=3)
    assert "-o plan.csv" in str(report)
    assert "-o plan" not in report.save(tmp_path / "plan.md").read_text("utf-8")


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("kind", REQUESTS)
def test_a_bare_anova_gives_each_design_its_own_analysis(kind, lang, tmp_path):
    keywords, terms = REQUESTS[kind]
    design = nf.design(kind, better="high", **keywords)
    fill(design.save(tmp_path / "plan.csv"), "result")
    report = nf.anova(tmp_path / "plan.csv", lang=lang)
    result = report.to_dict()
    assert list(result["terms"]) == [*terms.split(), "residual"]
    assert result["best"].keys() == {f.name for f in design.factors} - set(design.note.named("noise"))
    assert bool(result["regression"]) == (kind in ("optimal", "uniform", "lhs"))
    assert bool(result["signal_to_noise"]) == (kind == "robust")
    for each in (report, nf.design(kind, lang=lang, **keywords)):
        assert len(str(each).splitlines()) <= 40
        assert each.tables


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_chinese_sheet_keeps_levels_in_their_planned_order(suffix, tmp_path):
    design = nf.design("正交", factors="速度=慢,中,快,B=3,C=3", lang="zh")
    frame = fill(design.save(tmp_path / f"plan{suffix}"), "结果")
    result = nf.anova(tmp_path / f"plan{suffix}").to_dict()
    assert list(result["levels"]["速度"]) == ["慢", "中", "快"]
    assert result["levels"]["速度"] == pytest.approx(frame.groupby("速度")["结果"].mean().to_dict())
    assert "空列4" in result["ranges"]


def test_a_sheet_survives_a_spreadsheet_program(plan, tmp_path):
    office = [program("soffice", "libreoffice"), f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"]
    fill(plan)
    convert = ["--headless", "--infilter=CSV:44,34,76", "--convert-to", "xlsx", "--outdir", tmp_path, plan]
    subprocess.run([*office, *convert], check=True, capture_output=True)
    assert nf.anova(plan.with_suffix(".xlsx")).to_dict()["terms"] == nf.anova(plan).to_dict()["terms"]


def test_renamed_columns_lost_rows_and_another_code_page(plan):
    frame = fill(plan).iloc[1:].rename(columns={"speed": "转速", "y": "产率"})
    frame.assign(备注="").to_csv(plan, sep=";", decimal=",", encoding="gb18030")
    result = nf.anova(plan).to_dict()
    assert (result["design"]["array"], result["metric"], result["n"]) == ("L9(3^4)", "产率", 8)
    assert list(result["terms"]) == ["温度", "转速", "rate", "residual"]


def test_robust_analysis_is_of_each_points_ratio(tmp_path):
    frame = fill(nf.design("robust", factors=3, noise=2).save(tmp_path / "plan.csv"))
    points = frame.groupby(["A", "point"])["y"]
    expected = (10 * np.log10(points.mean() ** 2 / points.var())).groupby("A").mean()
    result = nf.anova(tmp_path / "plan.csv").to_dict()
    assert list(result["signal_to_noise"]["levels"]["A"].values()) == pytest.approx(expected.tolist())
    assert result["terms"]["residual"]["df"] == 2


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_levels_stay_text_and_reach_a_runner_as_given(suffix, tmp_path):
    factors = {"=f": ["=1+1", "@x", "007"], "on": [True, False], "y": [-1, 2.5]}
    design = nf.design("factorial", factors=factors)
    path = design.save(tmp_path / f"plan{suffix}")
    assert b",=1+1" not in path.read_bytes()
    expected = [{"=f": run["=f"], "on": run["on"] == "True", "y": run["y"]} for run in design.runs]
    assert read_plan(path).settings == expected


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_filled_sheet_is_never_overwritten(suffix, tmp_path, cli):
    path = tmp_path / f"plan{suffix}"
    for factors in (2, 3):
        assert cli("design", "factorial", "--factors", factors, "-o", path).status == 0
    fill(path)
    filled = path.read_bytes()
    refused = cli("design", "factorial", "--factors", 3, "-o", path)
    assert (refused.status, path.read_bytes()) == (2, filled)
    assert "Choose another name" in refused.err


def test_a_remark_or_a_stranger_is_not_overwritten_either(plan):
    for text in (pd.read_csv(plan).assign(remark="done").to_csv(index=False), "a,b\n1,2\n"):
        plan.write_text(text, encoding="utf-8")
        with pytest.raises(nf.InputError, match="not an untouched plan"):
            nf.design("factorial", factors=2).save(plan)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda frame: frame.assign(y=None), "no results yet"),
        (lambda frame: frame.replace("format=1", "format=2", regex=True), "Upgrade"),
        (lambda frame: frame.assign(nofluke_design="see my notes"), "has been altered"),
        (lambda frame: frame.replace("=orthogonal", "=ortho", regex=True), "has been altered"),
        (lambda frame: frame.drop(columns="speed"), "lost the column speed"),
    ],
)
def test_a_spoilt_sheet_is_explained(plan, change, words):
    change(fill(plan)).to_csv(plan, index=False)
    with pytest.raises(nf.InputError, match=words):
        nf.anova(plan)


def test_a_study_run_from_a_plan_is_analysed_as_planned(tmp_path):
    nf.design("orthogonal", factors="a=1,2,3,b=0.5,1.5,2.5,c=x,y,z").save(tmp_path / "plan.csv")
    solver = "import random\ndef solve(a, b, c, seed):\n    return a + random.Random(seed).gauss(0, 0.1)\n"
    (tmp_path / "tuned.py").write_text(solver, encoding="utf-8")
    study = 'call = "tuned:solve"\nplan = "plan.csv"\nruns = 6\nbetter = "low"\n'
    (tmp_path / "study.toml").write_text(study, encoding="utf-8")
    nf.run(tmp_path / "study.toml", workers=1)
    result = nf.anova(tmp_path / "study.db").to_dict()
    assert (result["n"], result["design"]["array"], result["best"]["a"]) == (54, "L9(3^4)", "1")
    assert [result["terms"][name]["verdict"] for name in "abc"] == ["differs", "not_shown", "not_shown"]
