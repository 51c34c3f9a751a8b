"""Several tables as one, with further columns that say which table each row came from."""

from dataclasses import replace

import numpy as np

from nofluke.model.errors import InputError, Notice, notice
from nofluke.read.grids.cells import Cells
from nofluke.read.limits import check_limit
from nofluke.read.tidy.table import Column, Origin, Table
from nofluke.read.words import fold, metric_of, role_of
from nofluke.wording import message


def stack(tables: list[Table], fields: dict[str, list[str]]) -> Table:
    """Columns are matched by name. A file that lacks one has empty cells there."""
    files = np.repeat(np.arange(len(tables), dtype=np.int32), list(map(len, tables)))
    names = [table.name for table in tables]
    if len(set(map(str, names))) < len(names):
        names = [f"{t.sources[0].parent.name}/{t.name}" if t.sources else t.name for t in tables]
    origin = Origin(names, np.concatenate([table.origin.rows for table in tables]), files)
    by_name = _matched_columns(tables)
    keys = dict.fromkeys(key for columns in by_name for key in columns)
    check_limit("cells", len(keys) * len(files), names[0])
    stacked = [Column(name, Cells.of_objects(words).take(files), origin) for name, words in fields.items()]
    pieces = [
        columns[key].cells if key in columns else Cells.of_numbers(np.full(len(table), np.nan))
        for key in keys
        for columns, table in zip(by_name, tables, strict=True)
    ]
    for key, cells in zip(keys, Cells.concat(pieces).split(len(files)), strict=True):
        model = next(columns[key] for columns in by_name if key in columns)
        stacked.append(replace(model, cells=cells, origin=origin))
    name = message("read.place.files", first=names[0], more=len(names) - 1) if len(names) > 1 else names[0]
    return replace(tables[0], name=name, columns=tuple(stacked), sections=None, notices=_notices(tables))


def _matched_columns(tables: list[Table]) -> list[dict[str, Column]]:
    by_name = list(map(_by_name, tables))
    common = set.intersection(*map(set, by_name))
    own = [[key for key in columns if key not in common] for columns in by_name]
    is_one_each = all(len(keys) == 1 and not role_of(keys[0]) for keys in own)
    if is_one_each and len({metric_of(keys[0]) for keys in own}) == 1:  # results under each file's own name
        for columns, (key,) in zip(by_name, own, strict=True):
            columns[""] = replace(columns.pop(key), name="value")
    widest = max(by_name, key=len)
    for table, columns in zip(tables, by_name, strict=True):
        if table.has_header != tables[0].has_header or not columns.keys() <= widest.keys():
            first = tables[by_name.index(widest) if table.has_header == tables[0].has_header else 0].name
            header = [column.title for column in table.columns]
            raise InputError("read.error.other_columns", source=table.name, first=first, columns=header)
    return by_name


def _by_name(table: Table) -> dict[str, Column]:
    columns = {fold(c.name) or c.letter: c for c in (table.sections, *table.columns) if c}
    if len(columns) < len(table.columns):
        for column in table.columns:
            table.find(column.name)
    return columns


def _notices(tables: list[Table]) -> tuple[Notice, ...]:
    """What was skipped in every file is said once; the rest names its file."""
    notices: list[Notice] = []
    for table in tables:
        for said in table.notices:
            if said.kind == "skipped" and any(said not in other.notices for other in tables[:50]):
                what = [
                    message("read.skipped.within", what=part, source=table.name)
                    for part in said.values["what"]
                ]
                notices.append(notice(said.key, what=what))
            elif said not in notices[:50]:
                notices.append(said)
    return tuple(notices)
