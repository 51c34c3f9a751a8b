"""A table of past runs: some inputs, and one output."""

from dataclasses import replace
from typing import Any

import numpy as np

from nofluke.model.design import NOTE_COLUMN
from nofluke.model.errors import InputError, Notice, doubt, notice
from nofluke.model.experiment import Floats
from nofluke.model.inputs import Input, Runs
from nofluke.options.sensitivity import SensitivityOptions
from nofluke.read.filenames import natural_order
from nofluke.read.inputs import declared_inputs
from nofluke.read.plans import find_note
from nofluke.read.tables import Column, Table, read_table
from nofluke.read.words import fold, role_of

_BOOKKEEPING = ("index", "run", "seed", "order", "remark")
_OUTPUTS = ("output", "out", "target", "输出", "响应")


def read_runs(data: Any, options: SensitivityOptions) -> Runs:
    table = read_table(data, options)
    declared = {table.column(name, "--inputs").name: each for name, each in declared_inputs(options).items()}
    plan = find_note(table)  # a sheet from `design` says what its columns are
    factors = plan.named("level", "number", "noise") if plan else table.settings.get("factors", ())
    named = list(declared if options.inputs else factors)
    planned = set(plan.columns) - set(plan.named("value")) if plan else set()
    output, notices = _output(table, {*named, *planned}, options)
    if output.name in named:
        raise InputError("sensitivity.error.output_as_input", name=output.name)
    columns = [table.column(name) for name in named]
    if not named:
        others = [column for column in table.columns if column is not output]
        columns = [column for column in others if _may_be_input(column, table)]
        if unused := [column.title for column in others if not _may_be_input(column, table)]:
            notices.append(notice("sensitivity.notice.unused", names=unused))

    columns.sort(key=lambda column: natural_order(column.name))  # so that the file's order decides no draw
    outputs = output.numbers()
    encoded = [_encoded(column, declared.get(column.name, Input(""))) for column in columns]
    complete = np.isfinite([outputs, *(values for _, values in encoded)]).all(axis=0)
    if not complete.all():
        rows = output.origin.rows[~complete].tolist()
        notices.append(doubt("sensitivity.doubt.incomplete", rows=rows, count=len(rows)))
    varying = [(each, values[complete]) for each, values in encoded if len(np.unique(values[complete])) > 1]
    if not varying:
        raise InputError("sensitivity.error.no_varying_input", source=table.name)
    if not np.ptp(outputs[complete]):
        raise InputError("sensitivity.error.constant_output")
    inputs = tuple(each for each, _ in varying)
    if constant := [each.name for each, _ in encoded if each not in inputs]:
        notices.append(notice("sensitivity.notice.constant", names=constant))
    matrix = np.column_stack([values for _, values in varying])
    return Runs(inputs, matrix, output.name, outputs[complete], (*table.notices, *notices), table.sources)


def _output(table: Table, others: set[str], options: SensitivityOptions) -> tuple[Column, list[Notice]]:
    """The column that is named, or is headed like a result, or else the last."""
    if metrics := table.settings.get("metrics"):  # a study, which has already applied `--value`
        return table.column(metrics[0]), []
    if options.value:
        return table.column(options.value, "--value"), []
    numeric = [c for c in table.columns if c.is_numeric and c.name not in others and not _is_bookkeeping(c)]
    if not numeric:
        raise InputError("sensitivity.error.no_output", source=table.name)
    headed = [each for each in numeric if role_of(each.name) == "value" or fold(each.name) in _OUTPUTS]
    if not headed:
        last = numeric[-1]
        return last, [doubt("sensitivity.doubt.last_column", name=last.name)] if len(numeric) > 1 else []
    if fold(headed[-1].name) == "y" and any(fold(each.name) == "z" for each in numeric):  # a coordinate?
        raise InputError("sensitivity.error.which_output", names=[column.name for column in numeric])
    return headed[-1], []


def _may_be_input(column: Column, table: Table) -> bool:
    if _is_bookkeeping(column) or column.blank.all():
        return False
    return column.is_numeric or 2 * len(column.cells.labels.names) <= len(table)


def _is_bookkeeping(column: Column) -> bool:
    return not column.name or column.name == NOTE_COLUMN or role_of(column.name) in _BOOKKEEPING


def _encoded(column: Column, declared: Input) -> tuple[Input, Floats]:
    """Categories are numbered in the order of their names."""
    if column.is_numeric:
        return replace(declared, name=column.name), column.numbers()
    categories, codes = np.unique(column.labels().tolist(), return_inverse=True)
    return Input(column.name, categories=tuple(categories.tolist())), codes.astype(float)
