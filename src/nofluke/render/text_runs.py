"""Inline nodes flattened to styled runs, which is all that a format needs to set text."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from nofluke.report.document import Cell
from nofluke.wording.inline import Code, Number, Strong, Symbol

Kind = Literal["text", "number", "symbol", "subscript", "superscript", "code"]

_RELATION = re.compile(r"[)²]? [=<] ")
_BREAKS = re.compile(r"\r\n|[\t\n\r\x85\u2028\u2029]")
# Control codes, overrides of the writing direction, and what XML or UTF-8 cannot hold.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]")


class Run(NamedTuple):
    text: str
    kind: Kind = "text"
    strong: bool = False


def printable(text: str) -> str:
    """Text on one line, with invisible codes spelled out so that nothing acts on them."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(lambda code: ascii(code[0])[1:-1], _BREAKS.sub(" ", text))


def runs(content: Cell, *, powers: bool = True, strong: bool = False) -> Iterator[Run]:
    """With `powers`, large and small numbers read 1.2×10⁻⁵; without, 1.2e-05."""
    match content:
        case None | "":
            pass
        case str():
            yield Run(printable(content), "text", strong)
        case tuple():
            for node in content:
                yield from runs(node, powers=powers, strong=strong)
        case Number():
            yield from _number(content, powers, strong)
        case Symbol():
            yield Run(content.text, "symbol", strong)
            if content.subscript:
                yield Run(content.subscript, "subscript", strong)
        case Code():
            yield Run(printable(content.text), "code", strong)
        case Strong():
            yield from runs(content.content, powers=powers, strong=True)
        case _ if hasattr(content, "expand"):
            yield from runs(content.expand(), powers=powers, strong=strong)
        case _:
            yield Run(str(content).replace("-", "−" if powers else "-"), "number", strong)


def tied(text: Iterable[Run]) -> Iterator[Run]:
    """With no line break inside "p = 0.03"."""
    return (r._replace(text=r.text.replace(" ", "\xa0")) if _RELATION.fullmatch(r.text) else r for r in text)


def unstyled(content: Cell) -> str:
    return "".join(run.text for run in runs(content, powers=False))


def _number(number: Number, powers: bool, strong: bool) -> Iterator[Run]:
    digits, exponent = number.parts()
    if not powers:
        power = "" if exponent is None else f"e{exponent:+03}"
        yield Run(digits.replace("−", "-") + power, "number", strong)
    elif exponent is None:
        yield Run(digits, "number", strong)
    elif number.style == "scientific":  # whole tables of them, in type too small for superscripts
        yield Run(f"{digits}E{exponent:+03}".replace("-", "−"), "number", strong)
    else:
        yield Run(f"{digits}×10", "number", strong)
        yield Run(str(exponent).replace("-", "−"), "superscript", strong)
