"""One set of judgements, written down in many ways."""

import pytest

import nofluke as nf
from nofluke.read.ratings.names import split_pairs

PAIRS = [("A", "B"), ("A", "C"), ("B", "C")]
SCORES = {"Li": [1, 2, 0], "Wu": [-1, 2, 2], "Xu": [0, 1, 1], "Ng": [2, 2, -1]}
SCALE = {"A": 0.75, "B": 0, "C": -0.75}  # row sums of the mirrored totals 2, 7 and 2, over 3 x 4


def long(header="subject,first,second,score", row="{subject},{a},{b},{score}", change=lambda score: score):
    rows = [
        row.format(subject=subject, a=a, b=b, score=change(score))
        for subject, scores in SCORES.items()
        for (a, b), score in zip(PAIRS, scores, strict=True)
    ]
    return "\n".join([header, *rows]).strip()


def by_subject(header, row="{0},{1},{2},{3}"):
    return "\n".join([header, *(row.format(subject, *scores) for subject, scores in SCORES.items())])


def by_pair(header, row):
    columns = zip(PAIRS, *SCORES.values(), strict=True)
    return "\n".join([header, *(row.format(*pair, ",".join(map(str, scores))) for pair, *scores in columns)])


@pytest.fixture
def read(tmp_path):
    def read_text(text, **keywords):
        (tmp_path / "data.csv").write_text(text + "\n", encoding="utf-8")
        return nf.pairs(tmp_path / "data.csv", **keywords)

    return read_text


@pytest.mark.parametrize(
    ("text", "keywords"),
    [
        (long(), {}),
        (long(""), {}),
        (long("被试,先,后,评分"), {}),
        (long("Taste test\n\nRating;Stimulus A;Stimulus B;Listener ID", "{score};{a};{b};{subject}"), {}),
        (long("judge,pair,loudness", "{subject},{a} vs {b},{score}"), {}),
        (long("who,left,right,score"), {}),
        (long("p,q,r,s"), {"subject": "p", "first": "q", "second": "r", "score": "s"}),
        (long(row="{subject},{b},{a},{score}"), {"positive": "second"}),
        (long(change=lambda score: score + 3), {"neutral": 3, "grades": 5}),
        (long(change="{:+}".format) + "\nZed,A,B,\nZed,A,C,NA", {}),
        (by_subject("subject,A-B,A-C,B-C"), {}),
        (by_subject("name,A vs B,A vs C,B vs C,age group", "{0},{1},{2},{3},2"), {}),
        (by_subject("AB,AC,BC", "{1},{2},{3}"), {}),
        (by_subject(",A,A,B\nsubject,B,C,C"), {}),
        (by_subject("subject,A:B,A:C,B:C") + "\nMean,0.5,1.75,0.5", {}),
        (by_pair("first,second,Li,Wu,Xu,Ng", "{},{},{}"), {}),
        (by_pair("first,second,1,2,3,4", "{},{},{}"), {}),
        (by_pair("比较,1,2,3,4", "{}-{},{}"), {}),
        (by_pair("Sounds,1,2,3,4", "{}-{},{}"), {"header": True}),
        (by_pair(",judge 1,judge 2,judge 3,judge 4", "{}-{},{}"), {}),
        (by_pair("pair,S1,S2,S3,S4,mean", "{}→{},{},0.5"), {}),
    ],
)
def test_layouts_of_a_panel_agree(read, text, keywords):
    report = read(text, **keywords)
    assert (report.form, report.judges, report.scale) == ("nakaya", 4, pytest.approx(SCALE))


@pytest.mark.parametrize(
    "text",
    [
        "first,second,-2,-1,0,1,2\nA,B,0,1,1,1,1\nA,C,0,0,0,1,3\nB,C,0,1,1,1,1",
        "pair,+2 (much better),+1,0,−1,−2,total\nA-B,1,1,1,1,,4\nA-C,3,1,,,,4\nB-C,1,1,1,1,,4",
        long("first,second,score", "{a},{b},{score}"),
    ],
)
def test_judgements_without_subjects_are_hagas_form_with_a_doubt(read, text):
    report = read(text)
    assert (report.form, report.judges, report.scale) == ("haga", 12, pytest.approx(SCALE))
    assert [notice.kind for notice in report.notices if notice.doubt] == ["no_subjects"]


@pytest.mark.parametrize(
    ("labels", "last"),
    [
        (["mp3-64-mp3-128", "mp3-64-aac", "mp3-128-aac"], ("mp3-128", "aac")),
        (["x-1 vs x-2"], ("x-1", "x-2")),
        (["(1,2)", "(1,3)", "(2,3)"], ("2", "3")),
        (["old tea - new tea", "old tea - cocoa", "new tea - cocoa"], ("new tea", "cocoa")),
        (["甲对乙", "甲对丙", "乙对丙"], ("乙", "丙")),
        (["A-B", "A-C", "B-C", "e-mail"], None),
        (["Q-1", "Q-2", "Q-3"], None),
        (["a-b-c"], None),
    ],
)
def test_names_in_a_label(labels, last):
    assert split_pairs(labels)[-1] == last


@pytest.mark.parametrize(
    ("text", "keywords", "said"),
    [
        (long() + "\nLi,A,A,0", {}, "D14: A is compared with itself"),
        (long() + "\nLi,B,A,99", {}, "D14: the score 99 is outside"),
        (long() + "\nLi,B,A,inf", {}, "D14"),
        (long() + "\nLi,B,A,good", {}, "D14"),
        (long(), {"grades": 3}, "D3: the score 2 is outside the scale of -1 to 1"),
        (long(change=lambda score: score + 3), {}, "--neutral"),
        (long() + "\nLi,D,E,1", {}, "joins D and E"),
        (long() + "\nLi,tea,A,1\nWu,Tea,A,1", {}, "only in case"),
        (long() + "\nLi,Bb,A,1", {}, 'Only one subject judged "Bb"'),
        ("first,second,-1,0,l\nA,B,1,2,3", {}, "evenly around 0"),
        (long(), {"form": "ura"}, "--form nakaya"),
        (long("first,second,score", "{a},{b},{score}"), {"form": "nakaya"}, "--subject"),
        (long("subject,first,second,sweet,sour", "{subject},{a},{b},{score},0"), {}, "--score"),
        (by_pair("Sounds,1,2,3,4", "{}-{},{}"), {}, "--header"),
        ("Sounds,2,1,3\nA-B,1,-1,0\nA-C,2,-2,1\nB-C,0,2,1", {}, "no header"),
        ("Li,1,2,0\nWu,2,1,2\nXu,0,1,1", {}, "no header"),
        (long("p,q,r,s"), {}, "no pairs were found"),
        ("first,second,-1,0,1\nA,B,1,2.5,3", {}, "D2"),
        ("first,second,-1,0,1\nA,B,1,1e12,3", {}, "D2"),
        ("first,second,1,2,3\nA,B,1,2,3\nA,C,2,2,2", {}, "counts per grade"),
        (
            "subject,first,second,score\nLi,A,B,1\nLi,B,C,1\nWu,C,D,0\nWu,D,E,0",
            {},
            "No subject judged enough",
        ),
        ("first,second,score\n" + "\n".join(f"o{n},o{n + 1},0" for n in range(100)), {}, "101 objects"),
    ],
)
def test_bad_input_is_explained(read, text, keywords, said):
    for lang in ("zh", "en"):
        with pytest.raises(nf.InputError) as refusal:
            read(text, lang=lang, **keywords)
        explanation = str(refusal.value)
    assert said in explanation


@pytest.mark.parametrize(
    "columns",
    [
        {"A-B": [1, 2, 3, 2], "A-C": [2, 3, 1, 2], "B-C": [2, 1, 2, 3]},
        {"A-B": [1, 2, 3, 2]},
        {"A-B": [0, 1, 2, 2], "B-A": [2, 1, 0, 0]},
        {"A-B": [1, 1, 0, 1], "B-A": [0, 0, 1, 0]},
    ],
)
def test_a_short_scale_that_is_not_centred_is_refused(columns):
    with pytest.raises(nf.InputError, match="--neutral"):
        nf.pairs(columns)
    assert nf.pairs(columns, neutral=0).scale


@pytest.mark.parametrize(
    ("columns", "doubted"),
    [
        ({"A-B": [1, 0, 2], "A-C": [2, 3, 2], "B-C": [1, 1, 2]}, False),
        ({"A-B": [1, 1, 2], "A-C": [3, 3, 3], "B-C": [1, 2, 2]}, True),
        ({"A-B": [1, 0, 2], "A-C": [2, 0, 1], "B-C": [1, 1, 2]}, True),
    ],
)
def test_strong_preferences_are_not_taken_for_an_offset(columns, doubted):
    assert ("none_negative" in [notice.kind for notice in nf.pairs(columns).notices]) == doubted


def test_numbered_objects_need_no_header(read):
    numbered = long("").translate(str.maketrans("ABC", "123"))
    assert list(read(numbered).scale.values()) == pytest.approx(list(SCALE.values()))
