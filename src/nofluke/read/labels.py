"""A column of names, held as whole-number codes so that millions of rows cost no Python work."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Codes: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Rows: TypeAlias = Codes | Mask | slice


@dataclass(frozen=True)
class Labels:
    """Row `i` is called `names[codes[i]]`. Names are distinct, all used, and in order of first appearance."""

    codes: Codes
    names: tuple[str, ...]

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Labels":
        numbering: dict[str, int] = defaultdict(count().__next__)
        return cls(np.fromiter(map(numbering.__getitem__, texts), np.int32, len(texts)), tuple(numbering))

    @classmethod
    def constant(cls, name: str, size: int) -> "Labels":
        return cls(np.zeros(size, np.int32), (name,))

    @classmethod
    def concat(cls, pieces: Sequence["Labels"]) -> "Labels":
        merged = cls.of([name for piece in pieces for name in piece.names])
        starts = np.cumsum([0, *(len(piece.names) for piece in pieces)])
        codes = [merged.codes[start:][piece.codes] for piece, start in zip(pieces, starts, strict=False)]
        return cls(np.concatenate(codes), merged.names)

    @classmethod
    def join(cls, pieces: Sequence["Labels"]) -> "Labels":
        """One name for each combination, such as "1000, 0.049"."""
        if len(pieces) == 1:
            return pieces[0]
        codes, firsts = factorize(combine(pieces, len(pieces[0])))
        return cls(codes, tuple(", ".join(filter(None, (piece[row] for piece in pieces))) for row in firsts))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int | np.integer[Any]) -> str:
        return self.names[self.codes[row]]

    def take(self, rows: Rows) -> "Labels":
        old = self.codes[rows]
        codes, firsts = factorize(old)
        return Labels(codes, tuple(self.names[code] for code in old[firsts].tolist()))

    def renamed(self, names: Sequence[str]) -> "Labels":
        """With a new name for each old one. Equal new names merge."""
        if len(set(names)) == len(names):
            return Labels(self.codes, tuple(names))
        new = Labels.of(names)
        return Labels(new.codes[self.codes], new.names)

    def where(self, chosen: Iterable[bool]) -> Mask:
        """The rows whose name is chosen, given one truth value per name."""
        return np.fromiter(chosen, bool, len(self.names))[self.codes]

    def counts(self) -> Codes:
        return np.bincount(self.codes, minlength=len(self.names))

    def tolist(self) -> list[str]:
        return [self.names[code] for code in self.codes.tolist()]


def factorize(keys: NDArray[Any]) -> tuple[Codes, Codes]:
    """Codes in order of first appearance, and the row where each code first appears."""
    if not len(keys):
        return np.zeros(0, np.int32), np.zeros(0, np.int32)
    heads = starts_of_stretches(keys)
    if len(heads) < len(keys) // 4:  # keys mostly come in stretches, and each needs numbering only once
        codes, firsts = factorize(keys[heads])
        return np.repeat(codes, _lengths(heads, len(keys))), heads[firsts]
    del heads
    if keys.dtype.kind not in "iu" or keys.min() < 0 or keys.max() > 4 * len(keys) + 1000:
        keys = np.searchsorted(distinct(keys), keys)
    first = np.full(int(keys.max()) + 1, len(keys), np.int32)
    np.minimum.at(first, keys, np.arange(len(keys), dtype=np.int32))
    firsts = np.sort(first[first < len(keys)])
    first[keys[firsts]] = np.arange(len(firsts))
    return first[keys], firsts


def starts_of_stretches(keys: NDArray[Any]) -> Codes:
    """The rows whose key differs from the one before."""
    changed = np.ones(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], out=changed[1:])
    return changed.nonzero()[0]


def distinct(keys: NDArray[Any]) -> NDArray[Any]:
    """In order. `np.unique` would do, but takes longer, and first imports `numpy.ma`."""
    ordered = np.sort(keys)
    return ordered[starts_of_stretches(ordered)]


def _lengths(starts: Codes, size: int) -> Codes:
    return np.concatenate([starts[1:], [size]]) - starts


def combine(pieces: Iterable[Labels | None], size: int) -> Codes:
    """One whole number per row, equal where all the labels are equal."""
    keys: Codes = np.zeros(size, np.int32)
    span = 1
    for piece in filter(None, pieces):
        if span * len(piece.names) >= 2**31:
            keys, firsts = factorize(keys)
            span = len(firsts)
        span *= len(piece.names)
        keys = keys.astype(np.int32 if span < 2**31 else np.int64, copy=False)
        keys *= len(piece.names)
        keys += piece.codes
    return keys


def count_distinct(pieces: Iterable[Labels | None], size: int) -> int:
    """How many combinations of the labels occur."""
    keys = combine(pieces, size)
    keys.sort()
    return int(np.count_nonzero(keys[1:] != keys[:-1])) + bool(size)


def occurrence(keys: Codes) -> Codes:
    """For each row, how many earlier rows have the same key."""
    order: Rows = slice(None) if (keys[1:] >= keys[:-1]).all() else np.argsort(keys, kind="stable")
    heads = starts_of_stretches(keys[order]).astype(np.int32)
    earlier = np.empty(len(keys), np.int32)
    earlier[order] = np.arange(len(keys), dtype=np.int32) - np.repeat(heads, _lengths(heads, len(keys)))
    return earlier
