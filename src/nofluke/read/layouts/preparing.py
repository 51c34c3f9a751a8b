"""What a table of results needs before its roles are guessed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nofluke.read.grids.cells import Cells
from nofluke.read.tidy.table import Column, Table
from nofluke.read.words import metric_of, role_of

_TRUTHS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0, "是": 1.0, "否": 0.0, "": np.nan}


def with_settings_of_plan(table: Table) -> Table:
    """A sheet made by `design` says which way is better, and which of its columns only describe the plan."""
    if not any(column.name.startswith("nofluke") for column in table.columns):
        return table
    from nofluke.model.design import NOTE_COLUMN
    from nofluke.read.plans import find_note

    note = find_note(table)
    if note is None:
        return table
    planned = {"better": note.better, "ignore": (NOTE_COLUMN, *note.named("point"))}
    return replace(table, settings=planned | dict(table.settings))


def with_truths_as_numbers(table: Table, named: Sequence[str]) -> Table:
    """True and False count as 1 and 0, where they are results rather than settings."""
    nothing_else = all(column.is_key for column in table.columns if column.is_numeric)

    def converted(column: Column) -> Column:
        is_result = nothing_else or column.name in named or metric_of(column.name)
        if column.is_numeric or not is_result or role_of(column.name) not in (None, "value", "trait"):
            return column
        labels = column.cells.labels
        if not any(labels.names) or not all(name.lower() in _TRUTHS for name in labels.names):
            return column
        numbers = np.array([_TRUTHS[name.lower()] for name in labels.names])
        return replace(column, cells=Cells.of_numbers(numbers[labels.codes]))

    return replace(table, columns=tuple(map(converted, table.columns)))
