"""Literal text for LaTeX, under any engine."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby

from nofluke.render.text_runs import Run, runs, tied
from nofluke.render.wrapping import breakable
from nofluke.report.document import Cell

_SPECIAL = {
    **{letter: "\\" + letter for letter in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "\xa0": "~",
}
_SIGNS = {
    "−": "-",
    "±": r"\pm",
    "×": r"\times",
    "≈": r"\approx",
    "～": r"\sim",
    "≤": r"\leq",
    "≥": r"\geq",
    "≠": r"\neq",
    "∞": r"\infty",
    "√": r"\surd",
    "→": r"\rightarrow",
    "←": r"\leftarrow",
    "↑": r"\uparrow",
    "↓": r"\downarrow",
    "∈": r"\in",
    "′": r"^\prime",
    "ε": r"\varepsilon",
    "λ": r"\lambda",
    "Λ": r"\Lambda",
    "⁻": "^-",
    "⁺": "^+",
}
_MATH = {
    **{letter: "\\" + unicodedata.name(letter).split()[-1].lower() for letter in "αβγδζηθικμνξπρστυφχψω"},
    **{letter: "\\" + unicodedata.name(letter).split()[-1].title() for letter in "ΓΔΘΞΠΣΥΦΨΩ"},
    **{letter: f"^{digit}" for digit, letter in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **{letter: f"_{digit}" for digit, letter in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **_SIGNS,
}
_TABLE = str.maketrans(_SPECIAL | {letter: f"${{{math}}}$" for letter, math in _MATH.items()})
_LIGATURE = re.compile(r"([-',])(?=\1)")
_COMMANDS = {
    "symbol": "textit",
    "subscript": "textsubscript",
    "superscript": "textsuperscript",
    "code": "texttt",
}
_PLAIN_PUNCTUATION = "–—‘’“”…†‡•"


def escape(text: str) -> str:
    return _LIGATURE.sub(r"\1{}", unicodedata.normalize("NFC", text).translate(_TABLE))


def is_standard(character: str) -> bool:
    """Whether every LaTeX installation can set it, once escaped."""
    latin = character <= "ž" and character not in "ĦħĵĸĿŀŉŊŋŦŧ"
    return latin or character in _PLAIN_PUNCTUATION or character in _MATH


def typeset(content: Cell) -> str:
    return inline(tied(runs(content)))


def inline(text: Iterable[Run]) -> str:
    groups = ((strong, "".join(map(_run, group))) for strong, group in groupby(text, lambda run: run.strong))
    return "".join(rf"\textbf{{{piece}}}" if strong else piece for strong, piece in groups)


def _run(run: Run) -> str:
    text = r"\allowbreak{}".join(map(escape, breakable(run.text)))
    if run.kind == "code":  # a shell needs straight quotes
        text = text.replace("'", r"\textquotesingle{}")
    return rf"\{_COMMANDS[run.kind]}{{{text}}}" if run.kind in _COMMANDS else text
