"""Sets of groups that no test has told apart, for letter displays and diagrams."""

from collections.abc import Iterator
from string import ascii_letters

import numpy as np
from numpy.typing import ArrayLike


def cliques(differs: ArrayLike) -> list[tuple[int, ...]]:
    """Sets such that two groups share one exactly when they do not differ.

    `differs` is a square matrix with the groups in display order. A group that differs from all stands alone.
    """
    differs = np.asarray(differs, dtype=bool)
    if differs.ndim != 2 or differs.shape[0] != differs.shape[1]:
        raise ValueError("differs must be a square matrix")
    # A set of groups is an integer with one bit for each.
    rows = np.packbits(~(differs | differs.T), 1, bitorder="little").tolist()
    alike = [int.from_bytes(row, "little") | 1 << group for group, row in enumerate(rows)]
    homes: list[list[int]] = [[] for _ in alike]  # the cliques that hold each group
    found = []
    for first in range(len(alike)):
        while uncovered := alike[first] & ~_union(homes[first]):
            clique = _grown(alike, first, uncovered.bit_length() - 1, uncovered)
            found.append(clique)
            for group in _members(clique):
                homes[group].append(clique)
    for clique in sorted(found, key=int.bit_count):
        if all(not clique & ~_union(homes[group], but=clique) for group in _members(clique)):
            found.remove(clique)
            for group in _members(clique):
                homes[group].remove(clique)
    return sorted(tuple(_members(clique)) for clique in found)


def _members(groups: int) -> Iterator[int]:
    while groups:
        yield (groups & -groups).bit_length() - 1
        groups &= groups - 1


def _union(sets: list[int], but: int = 0) -> int:
    union = 0
    for each in sets:
        union |= each if each != but else 0
    return union


def _grown(alike: list[int], first: int, last: int, new: int) -> int:
    """A clique around two groups that cannot grow. It favours groups between them, then `new` company."""
    fits, between = alike[first] & alike[last], (1 << last) - (1 << first) if last > first else 0
    for favoured in (between & new, between & ~new, ~between & new, ~between & ~new):
        for group in _members(fits & favoured):
            if fits >> group & 1:
                fits &= alike[group]
    return fits


def compact_letters(differs: ArrayLike) -> list[str]:
    """Each group's letters: groups that share none differ. Past 52 letters come a1, b1, ..., spaced apart."""
    found = cliques(differs)
    letters: list[list[str]] = [[] for _ in range(len(np.asarray(differs)))]
    for index, clique in enumerate(found):
        lap, letter = divmod(index, len(ascii_letters))
        name = f"{ascii_letters[letter]}{lap or ''}"
        for group in clique:
            letters[group].append(name)
    return [(" " if len(found) > len(ascii_letters) else "").join(each) for each in letters]
