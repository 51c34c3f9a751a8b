"""One column's cells, each a text or a number, without a Python object per cell."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from itertools import accumulate
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nofluke.model.experiment import Floats
from nofluke.read.grids.numbers import NUMBER, Lexicon
from nofluke.read.labels import Codes, Labels, Rows, factorize
from nofluke.read.words import clean

TYPED = -1  # the code of a cell that its source stores as a number
_NO_TEXTS = Lexicon.of([""])


@dataclass(frozen=True)
class Cells:
    """Cell `i` is the text `lexicon.texts[codes[i]]` or, if its code is TYPED, the number `typed[i]`."""

    codes: Codes
    lexicon: Lexicon
    typed: NDArray[Any] | None = None

    @classmethod
    def of_numbers(cls, numbers: NDArray[Any]) -> "Cells":
        """NaN is an empty cell."""
        gaps = np.isnan(numbers)
        codes = np.where(gaps, 0, TYPED) if gaps.any() else np.broadcast_to(np.int8(TYPED), len(numbers))
        return cls(codes, _NO_TEXTS, numbers)

    @classmethod
    def of_objects(cls, objects: Sequence[Any], decimal: str | None = None) -> "Cells":
        """From Python values of any types, as a workbook or a list holds them."""
        if any(issubclass(kind, bool | timedelta) for kind in set(map(type, objects))):
            objects = list(map(_plain, objects))
        try:
            distinct = list(dict.fromkeys(objects))
        except TypeError:  # lists and the like
            return cls.of_objects([str(item) for item in objects], decimal)
        numbering = dict(zip(distinct, range(len(distinct)), strict=True))
        places = np.fromiter(map(numbering.__getitem__, objects), np.int32, len(objects))
        numbers = np.array([item if _is_number(item) else np.nan for item in distinct], float)
        as_text = np.isnan(numbers)
        texts = [_text_of(distinct[index]) for index in np.flatnonzero(as_text).tolist()]
        codes = np.where(as_text, np.cumsum(as_text) - 1, TYPED).astype(np.int32)[places]
        return cls(codes, Lexicon.of(texts or [""], decimal), None if as_text.all() else numbers[places])

    @classmethod
    def concat(cls, pieces: Sequence["Cells"]) -> "Cells":
        """Each piece keeps its own reading of its texts, so files may differ in their decimal marks."""
        lexicons = list(dict.fromkeys(piece.lexicon for piece in pieces))
        sizes = (len(lexicon.texts) for lexicon in lexicons)
        starts = dict(zip(lexicons, accumulate(sizes, initial=0), strict=False))
        own = np.concatenate([piece.codes for piece in pieces], dtype=np.int32)
        shifts = np.repeat(
            np.array([starts[piece.lexicon] for piece in pieces], np.int32), list(map(len, pieces))
        )
        any_typed = any(piece.typed is not None for piece in pieces)
        typed = np.concatenate([piece.values for piece in pieces]) if any_typed else None
        return cls(np.where(own == TYPED, own, own + shifts), Lexicon.concat(lexicons), typed)

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Rows) -> "Cells":
        return Cells(self.codes[rows], self.lexicon, None if self.typed is None else self.typed[rows])

    def split(self, height: int) -> list["Cells"]:
        """Columns that were joined end to end, apart again."""
        return [self.take(slice(start, start + height)) for start in range(0, len(self), height)]

    def text(self, row: int | np.integer[Any]) -> str:
        code = self.codes[row]
        if code == TYPED and self.typed is not None:
            return str(self.typed[row]).removesuffix(".0")
        return clean(self.lexicon.texts[code])

    @cached_property
    def kinds(self) -> NDArray[np.uint8]:
        if self.lexicon is _NO_TEXTS:
            return (self.codes == TYPED).view(np.uint8) * np.uint8(NUMBER)
        kinds = self.lexicon.kinds[self.codes]
        if self.typed is not None:
            kinds[self.codes == TYPED] = NUMBER
        return kinds

    @property
    def values(self) -> Floats:
        """NaN for every cell that is not a number."""
        if self.typed is None:
            return self.lexicon.values[self.codes]
        if self.lexicon is _NO_TEXTS:
            return self.typed.astype(float, copy=False)
        return np.where(self.codes == TYPED, self.typed, self.lexicon.values[self.codes])

    @cached_property
    def labels(self) -> Labels:
        """Every cell as a name; an empty cell is ""."""
        keys = self.codes
        if self.typed is not None:
            keys = self.typed
            if self.codes.max(initial=TYPED) != TYPED:
                numbers = factorize(np.where(self.codes == TYPED, self.typed, 0))[0]
                keys = np.where(self.codes == TYPED, numbers + len(self.lexicon.texts), self.codes)
        codes, firsts = factorize(keys)
        names = self.take(firsts)._texts()
        return Labels(codes, names).renamed(names)

    def _texts(self) -> tuple[str, ...]:
        """Whole numbers are named in bulk, since there may be a million runs."""
        if self.typed is None:
            return tuple(clean(self.lexicon.texts[code]) for code in self.codes.tolist())
        is_whole = (self.codes == TYPED) & (np.abs(self.typed) < 1e15) & (self.typed == np.floor(self.typed))
        texts = list(map(str, np.where(is_whole, self.typed, 0).astype(np.int64).tolist()))
        for row in np.flatnonzero(~is_whole).tolist():
            texts[row] = self.text(row)
        return tuple(texts)


def _plain(item: Any) -> Any:
    """A duration in seconds; a truth value as text, since True and 1 are the same key of a dict."""
    if isinstance(item, timedelta):
        return item.total_seconds()
    return str(item) if isinstance(item, bool) else item


def _is_number(item: Any) -> bool:
    """Whole numbers too long for a float, such as seeds, stay text."""
    if isinstance(item, float):
        return True
    return not isinstance(item, str) and isinstance(item, Real) and abs(float(item)) < 2**53


def _text_of(item: Any) -> str:
    if type(item) is str:
        return item
    if item is None or isinstance(item, float):
        return ""
    if isinstance(item, datetime):
        return str(item).removesuffix(" 00:00:00")
    return str(getattr(item, "value", item))  # a spreadsheet's error, or an enum
