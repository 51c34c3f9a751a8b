"""Breaking English and Chinese text into lines."""

import re
from collections.abc import Callable
from itertools import pairwise

CJK = r"\u1100-\u11ff\u2e80-\ua4cf\uac00-\ud7af\uf900-\ufaff\ufe30-\ufe4f\uff00-\uffef\U00020000-\U0003ffff"
_OPENING = "（“‘《「【"
_CLOSING = "，。、；：！？）”’》」】"
_PAIR = r"[(\[][-\d.e+]+, "  # as in F(2, 33) and [0.1, 0.4]
# A line may break at a space or beside a CJK character, but not inside "p = 0.03" or before a comma.
_WORD = re.compile(
    rf"[{_OPENING}]*(?:[{CJK}]|(?: [=<>±] |{_PAIR}|[^ {CJK}{_OPENING}])+|$)[{_CLOSING},.;:)]* *| +",
)
_LONG_WORD = rf"[^ {CJK}]{{33,}}"  # slow to compile, and a terminal does not need it


def has_cjk(text: str) -> bool:
    return re.search(f"[{CJK}]", text) is not None


def words(text: str) -> list[str]:
    """The unbreakable pieces of `text`, each with the spaces that follow it."""
    return [word for word in _WORD.findall(text) if word]


def wrap(text: str, room: float, measure: Callable[[str], float], *, cut: bool = False) -> list[str]:
    """Lines no wider than `room`. A wider word stays whole, or with `cut` continues on the next line."""
    if measure(text) <= room:
        return [text]
    lines = [""]
    for word in words(text):
        for piece in word if cut and measure(word.rstrip()) > room else [word]:
            if lines[-1] and piece.strip() and measure(lines[-1] + piece.rstrip()) > room:
                lines.append("")
            lines[-1] += piece
    return [line.rstrip() for line in lines]


def breakable(text: str) -> list[str]:
    """`text`, cut inside any word too long for a line, such as a checksum or a path."""
    long_words = re.finditer(_LONG_WORD, text)
    cuts = [at for word in long_words for at in range(word.start() + 8, word.end(), 8)]
    return [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]
