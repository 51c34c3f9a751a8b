"""What a column's contents suggest, whatever its header says."""

import re
from collections.abc import Sequence

import numpy as np

from nofluke.model.experiment import Floats
from nofluke.read.labels import (
    Codes,
    Labels,
    combine,
    count_distinct,
    distinct,
    factorize,
    occurrence,
    starts_of_stretches,
)
from nofluke.read.tidy.table import Column

_PEEK = 50_000  # rows that stand for a long column


def _peek(column: Column) -> Floats:
    """A long column's numbers at scattered rows."""
    size = len(column.cells)
    cells = column.cells.take(np.arange(_PEEK) * 7_919_113 % size) if size > _PEEK else column.cells
    values = cells.values
    return values[~np.isnan(values)]


def is_whole(column: Column) -> bool:
    values = _peek(column)
    return bool(np.all(values == np.floor(values)))


def has_digits(column: Column) -> bool:
    """Many cells are numbers, perhaps with a word or a sign attached, as in "12 apples" or "<0.1"."""
    texts = list(filter(None, column.cells.take(slice(100)).labels.tolist()))
    return 3 * sum(bool(re.fullmatch(r"\W{0,2}\d[\d.,]*\W*[^\W\d]*", text)) for text in texts) > len(texts)


def is_constant(column: Column) -> bool:
    if column.is_numeric:
        values = column.cells.values
        return bool(np.all(values == values[0]))
    return len(set(column.cells.labels.names) - {""}) < 2 and not column.blank.any()


def has_few_values(column: Column, most: int = 200) -> bool:
    return len(distinct(_peek(column))) <= min(len(column.cells) / 2, most)


def is_planned(column: Column) -> bool:
    """Numbers that were chosen rather than measured: a few values, in blocks, in a cycle or equally often."""
    if not has_few_values(column) or is_constant(column):
        return False
    labels = column.filled
    stretches = labels.codes[starts_of_stretches(labels.codes)]
    in_cycle = np.array_equal(stretches, np.arange(len(stretches)) % len(labels.names))
    fewest, most = int(labels.counts().min()), int(labels.counts().max())
    return (in_cycle and fewest >= 3 and most <= 2 * fewest) or most == fewest >= 6


def counts_rows(column: Column) -> bool:
    """The numbers are evenly spaced, as 1, 2, 3 or 10, 20, 30 are, and occur equally often, in any order."""
    values, counts = np.unique(_peek(column), return_counts=True)
    if (len(values) < 5 and not (len(values) == 4 and values[0] in (0, 1))) or np.abs(values).max() > 1e15:
        return column.is_counter
    is_even = np.allclose(np.diff(values), values[1] - values[0], rtol=1e-9, atol=0)
    in_order = np.all(np.diff(_peek(column)) > 0) or counts.min() > 1
    return column.is_counter or bool(is_even and counts.min() == counts.max() and in_order)


def _counts(column: Column, groups: Labels) -> Codes:
    labels = column.cells.labels
    shape = len(groups.names), len(labels.names)
    return np.bincount(combine([groups, labels], len(labels)), minlength=shape[0] * shape[1]).reshape(shape)


def is_balanced(column: Column, groups: Labels) -> bool:
    """Every group has each of the column's few values about equally often."""
    if not has_few_values(column) or len(column.cells.labels.names) > 200:
        return False
    counts = _counts(column, groups)
    return counts.shape[1] > 1 and bool(np.all(counts.min(axis=0) >= 0.85 * counts.max(axis=0)))


def is_shared(labels: Labels, groups: Labels) -> bool:
    """Most of the names occur in more than one group."""
    pairs = count_distinct([labels, groups], len(labels))
    return len(groups.names) == 1 or pairs >= 1.5 * len(labels.names)


def counts_up(names: Sequence[str]) -> bool:
    """The names are 1, 2, 3, ... or 0, 1, 2, ..."""
    if len(names) < 2 or names[0] not in ("0", "1"):
        return False
    return all(name == str(number) for number, name in enumerate(names, int(names[0])))


def are_alike(first: str, second: str) -> bool:
    """Names of one series, such as A and B, or Op1 and Op2."""
    stems = [re.sub(r"(\d+|(?<![a-zA-Z])[a-zA-Z])$", "", name) for name in (first, second)]
    return bool(first and second) and stems[0] == stems[1] and first.islower() == second.islower()


def trends(values: Floats, cells: Codes) -> bool:
    """Whether, within cells, values rise or fall with their position, as along a curve.

    This is Spearman's test summed over the cells, at a level that repeats reach once in 1,000 tables.
    """
    present = ~np.isnan(values)
    values, cells = values[present], factorize(cells[present])[0]
    sizes = np.bincount(cells)
    by_value = cells * np.int64(len(values)) + np.searchsorted(np.sort(values), values)
    ordered = np.sort(by_value)
    ranks = (np.searchsorted(ordered, by_value) + np.searchsorted(ordered, by_value, "right")) / 2
    x, y = (each - (np.bincount(cells, each) / sizes)[cells] for each in (occurrence(cells), ranks))
    spreads = np.bincount(cells, x * x) * np.bincount(cells, y * y)
    if not spreads.any():
        return False
    correlation = abs(x @ y) / np.sqrt(spreads).sum()
    z = abs(x @ y) / np.sqrt(np.sum(spreads / np.maximum(sizes - 1, 1)))
    return bool((z > 3.3 and correlation > 0.25) or (z > 2.4 and correlation > 0.95))


def mostly_rises(values: Floats, cells: Codes) -> bool:
    order = np.argsort(cells, kind="stable")
    onward = np.diff(values[order])[np.diff(cells[order]) == 0]
    return bool(len(onward) and np.mean(onward > 0) > 0.65)
