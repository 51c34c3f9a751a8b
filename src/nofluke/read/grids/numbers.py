"""Numbers as people write them: 1,5 and 1 234, 85%, −3, 0.605 ± 0.026, and the marks for no number."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nofluke.model.experiment import Floats

# The kinds of cell. UNCLEAR is a number such as 1,234 whose decimal mark the file does not reveal.
BLANK, MISSING, FAILED, TEXT, NUMBER, UNCLEAR = range(6)

_MISSING = r"-+|[/?.\\]|<na>|-nan(\(ind\))?|-?1\.#(ind|qnan)0*|#(n/a|[a-z/0_]+[!?])|err:\d+"
_MISSING_WORDS = "na|n/a|n.a|n.a.|nat|nan|nan(ind)|null|none|nil|missing|无|缺失|空|欠損|なし"
_FAILED_WORDS = (
    "fail|failed|failure|error|err|crash|crashed|timeout|time out|time-out|timed out|t/o|t.o.|tle|oom|oot|dnf"
    "|diverge|diverged|infeasible|out of memory|killed|失败|超时|未收敛|不收敛|发散|失敗|タイムアウト"
)
_WORDS = dict.fromkeys(_MISSING_WORDS.split("|"), MISSING) | dict.fromkeys(_FAILED_WORDS.split("|"), FAILED)

# Most files need none of these expressions, so `re` compiles each when it is first used.
_UNIT = r"[%‰$€£¥元秒]|[mnμu]?s|sec|min|h|[kmg]i?b|[mk]?g|[mck]?m|db|°c|毫秒|分钟|小时|万元"
_WRITTEN = (
    rf"'?(?P<sign>[+-]?) ?(?P<currency>[$€£¥]?)(?P<digits>[.,]?\d[\d.,' ]*?)"
    rf"(?:(?:[ed]| ?[x×*] ?10\^?)(?P<power>[+-]?\d{{1,4}}))? ?(?P<unit>{_UNIT})?[*†‡]*"
)
_VERDICT = r" ?\(?[-+=≈~*†‡↑↓]+\)?"  # the marks that papers put after a result
_WITH_VERDICT = rf"(.*[.,e]\S*\d%?){_VERDICT}"
_WITH_SPREAD = rf"(.+?) ?(?:(?:±|\+/?-|\$?\\pm\$?) ?(.+?)|\( ?±?(.+?) ?\))(?:{_VERDICT}| ?[a-f]{{1,4}})?"
_DIGITS = {
    mark: rf"(\d*|[1-9]\d{{0,2}}(?:[{others}' ]\d{{3}})+)(?:[{mark}](\d*))?" for mark, others in (".,", ",.")
}
_SIGNS = str.maketrans("−–—‐‑‒―’", "-------'", "\u200b\u200e\u200f\ufeff")


class Reading(NamedTuple):
    kind: int
    value: float = math.nan
    unit: str = ""
    sd: float = math.nan
    mark: str = ""  # the decimal mark, where only one reading makes sense


_NAME = Reading(TEXT)


@dataclass(frozen=True, eq=False)
class Lexicon:
    """Distinct cell texts, each read once."""

    texts: Sequence[str]
    kinds: NDArray[np.uint8]
    values: Floats
    annotated: dict[int, Reading] = field(default_factory=dict)  # those with a unit or an SD

    @classmethod
    def of(cls, texts: Sequence[str], decimal: str | None = None) -> "Lexicon":
        """`decimal` is "point" or "comma"; without it the texts themselves must show which."""
        mark = {"point": ".", "comma": ","}.get(decimal or "", "")
        values = _plain_floats(texts)
        readings = {
            index: read_cell(texts[index], mark) for index in np.flatnonzero(np.isnan(values)).tolist()
        }
        if mark == "," or any(r.kind == UNCLEAR or r.mark == "," for r in readings.values()):
            readings = _settle_decimal_mark(texts, mark)
        kinds = np.full(len(texts), NUMBER, np.uint8)
        kinds[list(readings)] = [reading.kind for reading in readings.values()]
        values[list(readings)] = [reading.value for reading in readings.values()]
        return cls(texts, kinds, values, {i: r for i, r in readings.items() if r.unit or r.sd >= 0})

    @classmethod
    def concat(cls, pieces: Sequence["Lexicon"]) -> "Lexicon":
        texts: list[str] = []
        annotated: dict[int, Reading] = {}
        for piece in pieces:
            annotated |= {len(texts) + index: reading for index, reading in piece.annotated.items()}
            texts += piece.texts
        kinds, values = [piece.kinds for piece in pieces], [piece.values for piece in pieces]
        return cls(texts, np.concatenate(kinds), np.concatenate(values), annotated)


def is_unit(text: str) -> bool:
    """A header cell such as "ms" or "(mm)"."""
    return bool(re.fullmatch(rf"[(\[].*[)\]]|{_UNIT}|units?|seconds|单位|-", text, re.IGNORECASE))


def _plain_floats(texts: Sequence[str]) -> Floats:
    """NaN where `float` fails. The loop turns once per failure, not once per text."""
    values: list[float] = []
    remaining = iter(texts)
    while len(values) < len(texts):
        try:
            values.extend(map(float, remaining))
        except ValueError:
            values.append(math.nan)
    floats = np.array(values, float)
    if "_" in "".join(texts):  # float() reads the name 1_10 as 110
        floats[["_" in text for text in texts]] = math.nan
    return floats


def _settle_decimal_mark(texts: Sequence[str], mark: str) -> dict[int, Reading]:
    """Read 1,234 and 1.234 by the habit that the other cells show."""
    readings = dict(enumerate(read_cell(text, mark) for text in texts))
    shown = {reading.mark for reading in readings.values()} - {""}
    # Names such as "1,2" look like decimal commas, so 1.234 is 1234 only beside the likes of 1.234,5.
    grouped = any(r.mark == "," and "." in texts[index] for index, r in readings.items())
    surely_commas = shown == {","} and any(re.search(r"\b0,\d|\d,\d\d\b", text) for text in texts)
    for index, reading in readings.items():
        if reading.kind == UNCLEAR:
            has_comma = "," in texts[index]
            if shown == {","} and (has_comma or grouped):
                readings[index] = read_cell(texts[index], ",")
            elif shown == {"."} or (not has_comma and shown != {","}):
                readings[index] = read_cell(texts[index], ".")
            elif surely_commas:  # the value stands if its column holds only whole numbers
                readings[index] = read_cell(texts[index], ",")._replace(kind=UNCLEAR)
    return readings


def read_cell(text: str, mark: str = "") -> Reading:
    """One cell's meaning. `mark` is the decimal mark, if it is known."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_SIGNS)
    text = text.strip().lower()
    if not text:
        return Reading(BLANK)
    if text[0].isalpha() and not text.startswith(("inf", "err:")) and text not in _WORDS:
        return _NAME
    if text in _WORDS or re.fullmatch(_MISSING, text):
        return Reading(_WORDS.get(text, MISSING))
    if re.fullmatch(r"[+-]?(∞|inf|infinity|1\.#inf0*)", text):
        return Reading(NUMBER, -math.inf if text[0] == "-" else math.inf)
    text = text.removeprefix("**")  # bold, in Markdown
    number = _read_number(text, mark)
    if number.kind != TEXT or len(text) > 80:
        return number
    if (match := re.fullmatch(_WITH_VERDICT, text)) and (bare := _read_number(match[1], mark)).kind != TEXT:
        return bare
    match = re.fullmatch(_WITH_SPREAD, text)
    return _read_mean_and_sd(match[1], match[2] or match[3], mark) if match else number


def _read_mean_and_sd(mean_text: str, sd_text: str, mark: str) -> Reading:
    if sd_text.endswith("%") and not mean_text.endswith("%"):  # 85.2 ± 0.3%
        mean_text += "%"
    elif mean_text.endswith("%") and not sd_text.endswith("%"):
        sd_text += "%"
    mean, sd = _read_number(mean_text, mark), _read_number(sd_text, mark)
    if TEXT in (mean.kind, sd.kind) or sd.value < 0:
        return Reading(TEXT)
    return Reading(max(mean.kind, sd.kind), mean.value, mean.unit or sd.unit, sd.value, mean.mark or sd.mark)


def _read_number(text: str, mark: str) -> Reading:
    match = re.fullmatch(_WRITTEN, text) if len(text) < 400 else None
    if not match:
        return Reading(TEXT)
    unit = match["unit"] or match["currency"]
    power = int(match["power"] or 0) - {"%": 2, "‰": 3}.get(unit, 0)
    values = {}
    for candidate, pattern in _DIGITS.items():
        if parts := re.fullmatch(pattern, match["digits"].rstrip()):
            whole = re.sub(r"\D", "", parts[1])
            values[candidate] = float(f"{match['sign']}0{whole}.{parts[2] or 0}e{power}")
    if not values:
        return Reading(TEXT)
    if len(values) == 1:
        ((mark, value),) = values.items()
        return Reading(NUMBER, value, unit, mark=mark)
    if mark or values["."] == values[","]:
        return Reading(NUMBER, values[mark or "."], unit)
    return Reading(UNCLEAR)
