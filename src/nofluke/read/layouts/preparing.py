"""What a table of results needs before its roles are guessed."""

from dataclasses import replace

import numpy as np

from nofluke.read.grids.cells import Cells
from nofluke.read.tidy.table import Column, Table
from nofluke.read.words import KEY_MEANINGS, metric_of, role_of

_TRUTHS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0, "是": 1.0, "否": 0.0, "": np.nan}


def _is_key(column: Column) -> bool:
    return role_of(column.name) in KEY_MEANINGS or not column.name


def with_truths_as_numbers(table: Table, value: str | None) -> Table:
    """True and False count as 1 and 0, where they are results rather than settings."""
    nothing_else = all(_is_key(column) for column in table.columns if column.is_numeric)

    def converted(column: Column) -> Column:
        is_result = nothing_else or column.name == value or metric_of(column.name)
        if column.is_numeric or not is_result or role_of(column.name) not in (None, "value", "trait"):
            return column
        labels = column.cells.labels
        if not any(labels.names) or not all(name.lower() in _TRUTHS for name in labels.names):
            return column
        numbers = np.array([_TRUTHS[name.lower()] for name in labels.names])
        return replace(column, cells=Cells.of_numbers(numbers[labels.codes]))

    return replace(table, columns=tuple(map(converted, table.columns)))
