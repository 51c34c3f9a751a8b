"""Data that is already in Python: pandas and polars frames, dicts of columns, arrays."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from nofluke.model.errors import InputError
from nofluke.read.grids.cells import Cells
from nofluke.read.grids.grid import Grid
from nofluke.wording import Message, message

IN_MEMORY = message("read.place.data")


def grid_of_columns(columns: Mapping[Any, Any], name: str | Message = IN_MEMORY) -> Grid:
    """From each column's name and its values: numbers, text or None."""
    cells = [_cells_of(values, str(key)) for key, values in columns.items()]
    if len({len(column) for column in cells}) > 1:
        lengths = [f"{key} ({len(column)})" for key, column in zip(columns, cells, strict=True)]
        raise InputError("read.error.unequal_columns", columns=lengths)
    return Grid(name, cells, [_levels(key) for key in columns])


def grid_of_object(data: Any, decimal: str | None) -> Grid:
    if isinstance(data, Mapping):
        return grid_of_columns(data)
    if isinstance(data, list | tuple) and data and all(isinstance(row, Mapping) for row in data):
        keys = dict.fromkeys(key for row in data for key in row)
        return grid_of_columns({key: [row.get(key) for row in data] for key in keys})
    if isinstance(data, np.ndarray | list | tuple):
        matrix = data if isinstance(data, np.ndarray) else np.array(data, object)
        if matrix.ndim == 2:
            return Grid(IN_MEMORY, [_cells_of(column, "") for column in matrix.T])
    return _grid_of_frame(data, decimal)


def _grid_of_frame(data: Any, decimal: str | None) -> Grid:
    pandas = sys.modules.get("pandas")  # whoever holds a frame has imported it
    if pandas and isinstance(data, pandas.Series):  # as from groupby(...).mean()
        data = data.to_frame(data.name or "value")
    if pandas and isinstance(data, pandas.DataFrame):  # narwhals drops an index and levels of names
        named = [*_index_columns(data.index), *data.items()]
        return Grid(
            IN_MEMORY, [_cells_of_pandas(v, decimal) for _, v in named], [_levels(k) for k, _ in named]
        )
    import narwhals

    try:
        frame = narwhals.from_native(data).lazy().collect().to_polars()
    except TypeError:
        raise InputError("read.error.not_data", type=type(data).__name__) from None
    from nofluke.read.grids.large import cells_of_series

    return Grid(IN_MEMORY, [cells_of_series(s, decimal) for s in frame], [(name,) for name in frame.columns])


def _index_columns(index: Any) -> list[tuple[Any, Any]]:
    """A named or text index is data; bare row numbers are not."""
    levels = [index.get_level_values(level) for level in range(index.nlevels)]
    return [(v.name, v) for v in levels if v.name is not None or v.dtype.kind not in "iu" or len(levels) > 1]


def _cells_of_pandas(series: Any, decimal: str | None) -> Cells:
    if series.dtype.kind in "iuf":
        has_na = not isinstance(series.dtype, np.dtype) and series.hasnans
        return Cells.of_numbers(
            series.to_numpy(float, na_value=np.nan) if has_na else np.asarray(series.values)
        )
    try:
        codes, distinct = series.array.factorize()
    except TypeError:  # cells that hold lists
        return Cells.of_objects(series.tolist(), decimal)
    return Cells.of_objects([*distinct.tolist(), None], decimal).take(codes)


def _cells_of(values: Any, name: str) -> Cells:
    array = np.asarray(values) if hasattr(values, "__array__") else None
    if isinstance(values, str) or not hasattr(values, "__len__") or (array is not None and array.ndim != 1):
        raise InputError("read.error.not_a_column", name=name)
    if array is None:
        return Cells.of_objects(list(values))
    return Cells.of_numbers(array) if array.dtype.kind in "iuf" else Cells.of_objects(array.tolist())


def _levels(key: Any) -> tuple[str, ...]:
    return tuple("" if part is None else str(part) for part in (key if isinstance(key, tuple) else (key,)))
