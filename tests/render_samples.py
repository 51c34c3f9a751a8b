"""Documents for the renderers' tests: every node, every plot, and names that look like markup."""

from itertools import combinations
from types import SimpleNamespace

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

from nofluke.render.edition import Edition
from nofluke.render.figures.style import house_style
from nofluke.report.document import (
    Column,
    Document,
    Figure,
    Paragraph,
    Reference,
    Section,
    Summary,
    Table,
)
from nofluke.report.plots import (
    Axis,
    BarPlot,
    Bars,
    BoxPlot,
    HeatMap,
    IntervalPlot,
    Ruler,
    Series,
    Strip,
    XYPlot,
)
from nofluke.wording.inline import Code, Interval, Measure, Number, PValue, Strong, Symbol

HOSTILE = ["=1+1", "DE_best&50%", "$x^2", "<b>粒子群</b>", "$a$ #b|c", "[x]*y*\\z~", "差分進化", "αβ--Ж"]
ARTICLE = Reference(
    "demsar2006",
    "article",
    {
        "author": "Demšar, Janez",
        "title": "Statistical comparisons of classifiers over multiple data sets",
        "journal": "Journal of Machine Learning Research",
        "volume": "7",
        "pages": "1--30",
        "year": "2006",
    },
)


def numbers_table(names):
    rows = [
        [
            name,
            30 * index,
            Number(12.3456 / 40**index),
            Measure(Number(1.5 * 10**index, 3), Number(0.25, 2), mark="+−≈"[index % 3]),
            Interval(Number(-1.25 * index, 3), Number(20.5, 3)),
            Strong((PValue(0.04 / 30**index),)) if index else None,
        ]
        for index, name in enumerate(names)
    ]
    columns = [
        Column("Name"),
        Column((Symbol("n"),)),
        Column("Mean"),
        Column("Mean ± SD", names[0]),
        Column("95% CI", names[0]),
        Column((Symbol("p"),)),
    ]
    footer = [["Total", 840, None, "3/3/2", None, None]]
    return Table("numbers", ("Numbers of ", *names[:4]), columns, rows, footer, ("Bold: ", names[1], "."))


def wide_table(algorithms=15, problems=60):
    rng = np.random.default_rng(1)
    sizes = 10 ** rng.uniform(-9, 9, (problems, algorithms))
    rows = [
        [
            f"F{at}",
            *(Measure(Number(x, 3, "scientific"), Number(x / 7, 3, "scientific"), mark="+") for x in row),
        ]
        for at, row in enumerate(sizes, 1)
    ]
    columns = [Column("Problem"), *(Column(f"Algorithm{at:02}") for at in range(algorithms))]
    return Table("wide", ("Mean ± SD on each problem.",), columns, rows, note=("+ is better.",))


def plots(names):
    rng = np.random.default_rng(2)
    count, steps = len(names), np.arange(1, 41)
    centres = np.linspace(1, count, count)
    curves = [np.exp(-steps * centre / 9) for centre in centres]
    series = [Series(n, steps, y, low=y / 2, high=y * 2) for n, y in zip(names, curves, strict=True)]
    strip = Strip(names[0], [(5, 15, names[1]), (22, 40, names[-1])])
    points = Series("", rng.normal(size=count), rng.normal(size=count), "points", labels=names)
    bars = [Bars(name, rng.uniform(0, 1, count)) for name in ("first", "total")]
    cliques = [(0, 2), tuple(range(count // 2, count))]
    matrix = rng.normal(size=(count, count))
    return {
        "curves": XYPlot(series, Axis(names[2]), Axis(names[1], log=True), [strip], names[2]),
        "scatter": XYPlot([points, Series("", [-1, 1], [-1, 1], "guide")], Axis("x"), Axis("y")),
        "levels": XYPlot([Series("", range(count), centres, "line_points")], Axis(ticks=names), Axis("y")),
        "boxes": BoxPlot(names, [rng.normal(c, 1, 20) for c in centres], Axis(names[2]), ["ab"] * count),
        "intervals": IntervalPlot(names, centres, centres - 2, centres + 2, Axis("d"), 0, 0.5, centres > 2),
        "bars": BarPlot(names, bars, Axis("weight")),
        "heat": HeatMap(names, names, matrix, names[2], 0, np.where(matrix > 1, "+", "").tolist()),
        "ruler": Ruler(names, list(centres), Axis("Mean rank"), cliques, [(names[2], 1.5)]),
    }


def document(lang="en", names=HOSTILE, tables=(), figures=None):
    sentence = (
        Strong((names[0],)),
        " leads: ",
        Symbol("χ"),
        "² ≈ ",
        Number(-1.234e-7),
        ", ",
        Symbol("A", "12"),
        " = ",
        Number(0.256, 1, "percent"),
        ", η² ≥ ",
        Number(float("inf")),
        ", ",
        PValue(0.0, labelled=True),
        "; use ",
        Code("--better low"),
        ".",
    )
    table = numbers_table(names)
    shown = [Figure(name, (name, " of ", names[2]), [plot]) for name, plot in plots(names).items()]
    chosen = [figure for figure in shown if figures is None or figure.name in figures]
    return Document(
        title=("Report on ", names[3]),
        lang=lang,
        summary=Summary([(", ".join(names),)], [Paragraph(sentence), table], [(names[2],), (names[3],)]),
        sections=[
            Section(
                (names[1],), [Paragraph(sentence), *(Paragraph((name,)) for name in names), table, *tables]
            ),
            Section(("Figures",), chosen),
        ],
        references=[ARTICLE],
        record=[(("Command",), (Code("nofluke compare 'a&b_1%.csv'"),)), (("Input",), (Code("0f" * 32),))],
    )


def source(document):
    return SimpleNamespace(document=document, to_dict=lambda: {"format": 1})


def edition(*arguments, **keywords):
    return Edition(source(document(*arguments, **keywords)))


def texts(canvas):
    return [text for text in canvas.findobj(Text) if text.get_visible() and text.get_text()]


def faults(canvas):
    """Labels that overlap or leave the canvas, as matplotlib itself measures them."""
    with house_style():
        painter = FigureCanvasAgg(canvas)
        painter.draw()
        boxes = [(text.get_text(), text.get_window_extent(painter.get_renderer())) for text in texts(canvas)]
    boxes = [(text, box.padded(-1)) for text, box in boxes]
    cut = [text for text, box in boxes if canvas.bbox.count_contains(box.corners()) < 4]
    return cut + [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other)]
