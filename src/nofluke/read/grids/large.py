"""Parquet, large text files and polars columns. Only these pay for importing polars."""

from pathlib import Path

import numpy as np
import polars as pl

from nofluke.model.errors import InputError
from nofluke.options.reading import TableOptions
from nofluke.read.grids.cells import TYPED, Cells
from nofluke.read.grids.grid import Grid
from nofluke.read.grids.numbers import Lexicon
from nofluke.read.limits import check_limit

_KEY_COLUMNS = 20
_HEAD = 10  # rows that stay text, since a header such as 1.10 may be among them
_PEEK = 20_000  # rows that show whether a column holds names or measurements


def read_parquet(path: Path, options: TableOptions) -> Grid:
    """Column by column, so that the text of only one is ever in memory."""
    try:
        scan = pl.scan_parquet(path, glob=False)
        schema = scan.collect_schema()
        check_limit("columns", len(schema), path.name)
        check_limit("cells", len(schema) * scan.select(pl.len()).collect().item(), path.name)
        columns = []
        for index, dtype in enumerate(schema.dtypes()):
            column = pl.nth(index).cast(pl.Categorical) if dtype == pl.String else pl.nth(index)
            series = scan.select(column).collect(engine="streaming").to_series()
            columns.append(cells_of_series(series, options.decimal))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(
            "read.error.damaged", source=path.name, cause=str(error).partition("\n")[0]
        ) from None
    header = [("" if name.startswith("__index_level_") else name,) for name in schema]
    return Grid(path.name, columns, header)


def split_large(text: str, separator: str, width: int, decimal: str | None) -> list[Cells] | None:
    """None for a file too irregular for polars, which the csv module then reads."""
    schema = {str(index): pl.String for index in range(width)}
    try:
        series = pl.read_csv(
            text.encode(), has_header=False, separator=separator, schema=schema
        ).get_columns()
    except pl.exceptions.PolarsError:
        return None
    height = len(series[0])
    columns = [_cells_of_text(series.pop(0), height, decimal) for _ in range(min(width, _KEY_COLUMNS))]
    if series:  # a column for each step, say: these are read as one
        columns += _cells_of_text(pl.concat(series), height, decimal).split(height)
    return columns


def cells_of_series(series: pl.Series, decimal: str | None) -> Cells:
    if series.dtype.is_numeric():
        return Cells.of_numbers((series.cast(pl.Float64) if series.dtype.is_decimal() else series).to_numpy())
    if series.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return Cells.of_objects(series.to_list(), decimal)
    series = (series.cast(pl.String).fill_null("") if series.has_nulls() else series).cast(pl.Categorical)
    distinct = series.unique()
    numbering = np.zeros(distinct.to_physical().to_numpy().max(initial=0) + 1, np.int32)
    numbering[distinct.to_physical().to_numpy()] = np.arange(len(distinct))
    return Cells(numbering[series.to_physical().to_numpy()], Lexicon.of(distinct.to_list() or [""], decimal))


def _cells_of_text(series: pl.Series, height: int, decimal: str | None) -> Cells:
    """Measurements become numbers at once; a column with few distinct cells may be names, and stays text."""
    peek = series.gather_every(len(series) // _PEEK + 1)
    if peek.n_unique() < len(peek) // 4 or decimal == "comma" or peek.str.contains(",", literal=True).any():
        return cells_of_series(series, decimal)
    padded = peek.str.contains(r"^\s|\s$").any()  # the odd padded cell is read as text
    numbers = (series.str.strip_chars() if padded else series).cast(pl.Float64, strict=False).to_numpy()
    as_text = np.isnan(numbers)
    as_text.reshape(-1, height)[:, :_HEAD] = True
    texts = cells_of_series(series.filter(pl.Series(as_text)), decimal)
    codes = np.full(len(series), TYPED, np.int32)
    codes[as_text] = texts.codes
    return Cells(codes, texts.lexicon, numbers)
