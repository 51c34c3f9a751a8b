"""Finding a font for every character, and measuring text without drawing it."""

import unicodedata
import warnings
from collections.abc import Iterable
from functools import cache
from typing import Any

from matplotlib import font_manager
from matplotlib.font_manager import FontEntry, FontProperties, fontManager
from matplotlib.ft2font import LoadFlags

from nofluke.model.progress import Listener, announce, listener
from nofluke.render.text_runs import printable
from nofluke.render.wrapping import wrap
from nofluke.wording import Lang, message
from nofluke.wording.inline import plain

BASE = "DejaVu Sans"  # comes with matplotlib, so figures are the same everywhere
_PREFERRED = (
    BASE,
    "Noto Sans CJK SC",
    "Source Han Sans SC",
    "Microsoft YaHei",
    "PingFang SC",
    "Hiragino Sans GB",
    "SimHei",
    "Noto Sans CJK JP",
    "Yu Gothic",
    "Hiragino Sans",
    "Malgun Gothic",
    "WenQuanYi Micro Hei",
)
_MOST_LINES = 4


@cache
def _candidates(count: int) -> list[FontEntry]:
    """Upright fonts of normal weight among the first `count` that matplotlib knows, best first."""
    usable = [
        font
        for font in fontManager.ttflist[:count]
        if font.style == "normal"
        and font.weight in (400, "normal")
        and not font.name.startswith("Last Resort")
    ]
    order = {name: place for place, name in enumerate(_PREFERRED)}
    return sorted(usable, key=lambda font: (order.get(font.name, len(order)), font.name, font.fname))


def font_for(character: str) -> FontEntry | None:
    return _first_with(character, len(fontManager.ttflist))


@cache
def _first_with(character: str, count: int) -> FontEntry | None:
    for font in _candidates(count):
        try:
            if font_manager.get_font(font.fname).get_char_index(ord(character)):
                return font
        except (OSError, RuntimeError):  # removed since matplotlib listed it
            continue
    return None


def missing(text: str) -> list[str]:
    """The characters that no font has, even among those installed since matplotlib made its list."""
    if any(font_for(character) is None for character in set(text)):
        _add_new_fonts()
    return sorted(character for character in set(text) if font_for(character) is None)


def advise(text: str, lang: Lang) -> None:
    """Say which font to install, if some characters have none."""
    if lacking := missing(text):
        advice = message("render.no_font", characters=lacking)
        if type(listener.get()) is Listener:  # nobody would hear it
            warnings.warn(plain(advice.text(lang)), stacklevel=2)
        announce(advice)


def _add_new_fonts() -> None:
    for path in sorted(set(font_manager.findSystemFonts()) - {font.fname for font in fontManager.ttflist}):
        try:
            fontManager.addfont(path)
        except (OSError, RuntimeError):  # damaged, or bitmaps only
            continue


def drawable(text: str) -> str:
    """A character without a font is given by its number, so that names stay distinct."""
    inked = (c for c in printable(text) if unicodedata.category(c) != "Cf")  # these break matplotlib's PDF
    return "".join(c if font_for(c) else f"[{ord(c):X}]" for c in inked)


def font(texts: str | Iterable[str], size: float) -> dict[str, Any]:
    """Keywords that make matplotlib set `texts` literally."""
    return {"fontproperties": properties("".join(texts), size), "parse_math": False, "usetex": False}


def properties(text: str, size: float) -> FontProperties:
    needed = {found.name for character in set(text) - {"\n"} if (found := font_for(character))}
    return FontProperties(family=[BASE, *sorted(needed - {BASE}, key=_preference)], size=size)


def _preference(name: str) -> tuple[int, str]:
    return _PREFERRED.index(name) if name in _PREFERRED else len(_PREFERRED), name


def width(text: str, size: float) -> float:
    return size * max(sum(map(_advance, line)) for line in text.split("\n"))


def height(text: str, size: float) -> float:
    return 1.25 * size * (text.count("\n") + 1) if text else 0


def wrapped(text: str, room: float, size: float) -> str:
    """Drawable text in a few lines. Of a longer one, the middle is left out."""
    lines = wrap(drawable(text), room, lambda line: width(line, size), cut=True)
    if len(lines) > _MOST_LINES:
        lines = [*lines[: _MOST_LINES - 2], lines[_MOST_LINES - 2][:-2] + "…", lines[-1]]
    return "\n".join(lines)


@cache
def _advance(character: str) -> float:
    found = font_for(character)
    if found is None:
        return 1.0
    face = font_manager.get_font(found.fname)
    face.set_size(100, 72)
    return face.load_char(ord(character), LoadFlags.NO_HINTING).linearHoriAdvance / 65536 / 100
