"""Columns that no role claims. One that splits the rows must not be pooled in silence."""

from nofluke.model.errors import InputError, doubt
from nofluke.read.layouts import clues
from nofluke.read.layouts.layout import CELL_ROLES, Layout
from nofluke.read.tidy.table import Column
from nofluke.read.words import metric_of, role_of

_FEW = 12  # distinct numbers; a column with more is a measurement or a name, not a setting
_ALL_ROLES = (*CELL_ROLES, "run", "step")


def place_leftovers(layout: Layout) -> None:
    """Such a column names the problems if nothing else does; otherwise it gives separate analyses."""
    candidates = [column for column in layout.free if _could_be_key(column, layout)]
    if not candidates:
        return
    if layout.has_row_numbers():
        layout.release("run")
    cells = layout.count(CELL_ROLES)
    splitting: list[Column] = []
    for column in candidates:
        finer = layout.count(CELL_ROLES, *splitting, column)
        if finer > cells and _splits(column, layout):
            splitting.append(column)
            cells = finer
    if not splitting:
        return
    groups = layout.groups()
    crossed = all(role_of(c.name) != "remark" and clues.is_shared(c.filled, groups) for c in splitting)
    sparse = any(column.is_numeric and column.blank.any() for column in splitting)
    if sparse or not crossed or len(splitting) > (1 if layout.has("problem") else 3):
        names = [column.title for column in splitting]
        raise InputError("read.error.splits", source=layout.table.name, columns=names, first=names[0])
    layout.assign(_role_for(splitting, layout), *splitting)


def _could_be_key(column: Column, layout: Layout) -> bool:
    if not column.is_numeric or column.is_file_name:
        return not column.blank.all()
    if metric_of(column.name) or column.is_summary or role_of(column.name) in ("step", "iteration", "index"):
        return False
    return clues.has_few_values(column, _FEW) or clues.is_balanced(column, layout.groups())


def _splits(column: Column, layout: Layout) -> bool:
    """Whether a column that varies among a group's rows sets conditions apart, or just describes each run."""
    size, is_long = len(layout.table), "group" in layout.keys
    is_remark, is_name = role_of(column.name) == "remark", len(column.filled.names) > size / 2
    if "run" not in layout.keys:
        if is_remark or (is_long and is_name):  # a name or a time for each run
            return not is_remark and clues.is_shared(column.filled, layout.groups())
        return is_long or not layout.has("problem") or layout.count(CELL_ROLES, column) < size
    if (keyed := layout.count(_ALL_ROLES)) < size:
        return layout.count(_ALL_ROLES, column) > keyed and (column.is_file_name or not is_name)
    runs = (*CELL_ROLES, "run")
    if is_remark or column.is_file_name or layout.count(runs, column) > layout.count(runs):
        return False
    if not is_long and len(column.filled.names) == size:  # row labels beside row numbers
        return not layout.has("problem")
    return _splits_numbered_runs(column, layout)


def _splits_numbered_runs(column: Column, layout: Layout) -> bool:
    """A planned condition is shared out evenly among the groups; an outcome, such as "converged", is not."""
    is_even = "group" in layout.keys and clues.is_balanced(column, layout.groups())
    if is_even and (not column.is_numeric or clues.is_planned(column)):
        return True
    if not column.is_numeric and len(column.filled.names) <= min(_FEW, len(layout.table) / 2):
        layout.notices.append(doubt("read.doubt.pooled", column=column.title))
    return False


def _role_for(columns: list[Column], layout: Layout) -> str:
    names_each_row = layout.count(CELL_ROLES, *columns) == len(layout.table)
    numbers = sorted(columns[0].filled.names, key=lambda name: (len(name), name))
    if names_each_row and len(columns) == 1 and not layout.has("run") and clues.counts_up(numbers):
        return "run"
    if names_each_row and "run" in layout.keys and layout.count(("run",)) == layout.count((), *columns):
        layout.release("run")
    return "by" if layout.has("problem") else "problem"
