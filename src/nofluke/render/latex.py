"""The report as a LaTeX document, for pdflatex in English and xelatex in Chinese."""

from collections.abc import Iterator, Sequence

from nofluke.render.bibliography import cited
from nofluke.render.edition import Edition
from nofluke.render.page import MARGIN, TEXT_HEIGHT, TEXT_WIDTH, picture_size
from nofluke.render.tex_tables import PACKAGES, continued, floats
from nofluke.render.tex_text import is_standard, typeset
from nofluke.report.document import Block, Figure, Paragraph, Table
from nofluke.wording import Lang
from nofluke.wording.inline import Text

_CLASSES = {
    "en": "% !TeX program = pdflatex\n\\documentclass[a4paper]{article}",
    "zh": "% !TeX program = xelatex\n\\documentclass[a4paper,zihao=5]{ctexart}\n"
    r"\ctexset{section/format=\Large\bfseries}\pagestyle{plain}",
}
_NEED_T1 = frozenset('"«»ÐÞðþĄąĐđĘęĮįŲų')  # LaTeX's default encoding lacks them
_HEADING = 50  # points that a heading above a table takes
_STYLE = (
    rf"\usepackage[margin={MARGIN}bp]{{geometry}}"
    + r"""
\usepackage{iftex}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \usepackage{lmodern}
  \renewcommand\rmdefault{ptm}
\else
  \usepackage{fontspec}
  \IfFontExistsTF{Times New Roman}{\setmainfont{Times New Roman}}
    {\IfFontExistsTF{Liberation Serif}{\setmainfont{Liberation Serif}}{}}
\fi
\usepackage[font=small,labelfont=bf,labelsep=SEPARATOR,skip=4pt]{caption}
% Here, tables and figures stay where they are written. In a paper, the same code floats.
\newcommand\inplace[1]{\par\addvspace{10pt}\noindent\minipage{\linewidth}\captionsetup{type=#1}}
\renewenvironment{table}{\inplace{table}}{\endminipage\par\addvspace{12pt}}
\renewenvironment{table*}{\inplace{table}}{\endminipage\par\addvspace{12pt}}
\renewenvironment{figure}{\inplace{figure}}{\endminipage\par\addvspace{12pt}}
\newenvironment{labelled}{\list{}{\leftmargin=6em\labelwidth=5.5em\labelsep=0.5em\itemsep=0pt
  \renewcommand\makelabel[1]{\textbf{##1}\hfil}}\raggedright}{\endlist}
\setlength\parindent{0pt}
\setlength\parskip{4pt}
\setlength\emergencystretch{4em}
\hyphenpenalty=10000 % names stay whole
\raggedbottom"""
)


def render(edition: Edition) -> str:
    lang = edition.document.lang
    body = "\n\n".join(_body(edition))
    style = _STYLE.replace("SEPARATOR", "quad" if lang == "zh" else "period")
    return "\n".join(
        [_CLASSES[lang], style, preamble(body, lang), r"\begin{document}", body, "\\end{document}\n"]
    )


def preamble(source: str, lang: Lang) -> str:
    """What a document must load in order to hold `source`. In Chinese it is taken to use ctex."""
    lines = [PACKAGES]
    if not _NEED_T1.isdisjoint(source):
        lines.append(r"\usepackage{iftex}\ifPDFTeX\usepackage[T1]{fontenc}\fi")
    foreign = [c for c in sorted(set(source)) if not is_standard(c) and not (lang == "zh" and _in_ctex(c))]
    if foreign:
        from nofluke.render.tex_glyphs import definitions

        lines += definitions(foreign)
    return "\n".join(lines) + "\n"


def _in_ctex(character: str) -> bool:
    """Every set of fonts that ctex may choose has the Chinese characters and punctuation of GB 2312."""
    return character >= "\u3000" and bool(character.encode("gb2312", "ignore"))


def _body(edition: Edition) -> Iterator[str]:
    document = edition.document
    yield rf"{{\LARGE\bfseries\raggedright {typeset(document.title)}\par}}\medskip"
    yield _labelled([(label, texts) for _, label, texts in edition.overview()])
    for section in document.sections:
        yield rf"\section*{{{typeset(section.heading)}}}"
        yield from (_block(block, edition) for block in section.blocks)
    if document.references:
        yield rf"\section*{{{typeset(edition.say('render.references'))}}}"
        yield from (
            rf"{{\small\hangindent=1.5em {typeset(cited(work))}\par}}" for work in document.references
        )
    yield rf"\section*{{{typeset(edition.say('render.record.heading'))}}}"
    yield "{\\small\n" + _labelled([(label, [text]) for label, text in document.record]) + "}"


def _labelled(items: Sequence[tuple[Text, Sequence[Text]]]) -> str:
    lines = [rf"\item[{typeset(label)}] " + "\n\n".join(map(typeset, texts)) for label, texts in items]
    return "\n".join([r"\begin{labelled}", *lines, r"\end{labelled}"])


def _block(block: Block, edition: Edition) -> str:
    match block:
        case Paragraph():
            return typeset(block.text)
        case Table():
            return floats(block, edition, TEXT_WIDTH, TEXT_HEIGHT - _HEADING)
        case Figure():
            return "\n".join(_figure(block, edition))


def _figure(figure: Figure, edition: Edition) -> Iterator[str]:
    for index, sheet in enumerate(edition.sheets(figure)):
        width, _ = picture_size(sheet.width, sheet.height)
        yield r"\begin{figure}\centering"
        yield rf"\includegraphics[width={int(width)}bp]{{{edition.link(sheet, 'pdf')}}}"
        if index == 0:
            yield rf"\caption{{{typeset(edition.title(figure))}}}\label{{fig:{figure.name}}}"
        else:
            yield continued("figure", edition)
        yield r"\end{figure}"
