"""Any file, frame or dict as raw cells (`read_grid`) or as a cleaned table (`read_table`).

    table = read_table(data, options)
    y = table.column("error", "--value").numbers()            # floats, NaN for gaps
    levels = table.column("A").labels()                       # .codes and .names, kept as text
    matrix = numbers([c for c in table.columns if c.is_numeric and not c.is_index])
    raise column.error("topic.error.key", row)                # names the file and the cell

Pass on `table.notices` and `table.sources` in the result.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import fields, replace
from os import PathLike
from pathlib import Path
from typing import Any

from nofluke.model.errors import InputError
from nofluke.options.reading import TableOptions
from nofluke.read.formats import TABLE_SOURCES, load
from nofluke.read.grids.delimited import decode, read_delimited
from nofluke.read.grids.frames import grid_of_columns, grid_of_object
from nofluke.read.grids.grid import Grid
from nofluke.read.limits import LIMITS, check_limit
from nofluke.read.tidy.body import tidy
from nofluke.read.tidy.table import Column, Table, numbers

__all__ = [
    "Column", "Grid", "Table", "as_paths", "grid_of_columns", "numbers",
    "read_grid", "read_grids", "read_table", "read_text", "reading_once", "tidy",
]  # fmt: skip

STANDARD_INPUT = Path("-")
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PARSED: ContextVar[dict[tuple[Any, ...], list[Grid]]] = ContextVar("parsed")


@contextmanager
def reading_once() -> Iterator[None]:
    """Within this block files must not change: each is parsed once, however often it is asked for."""
    token = _PARSED.set({})
    try:
        yield
    finally:
        _PARSED.reset(token)


def read_table(data: Any, options: TableOptions) -> Table:
    """One table from a path, "-", a frame, a dict of columns, a list of row dicts or a 2-D array."""
    return tidy(read_grid(data, options), options.header)


def read_grid(data: Any, options: TableOptions) -> Grid:
    """The cells of one file or sheet, within `--range`, with nothing else skipped."""
    first, *others = read_grids(data, options)
    if others:
        raise InputError("read.error.one_sheet")
    return first


def read_grids(data: Any, options: TableOptions) -> list[Grid]:
    """One grid; or, with `--sheet "*"`, one for each sheet that holds anything."""
    paths = as_paths(data)
    if paths is None:
        grids = [grid_of_object(data, options.decimal)]
    elif len(paths) == 1:
        sources = () if paths[0] == STANDARD_INPUT else (paths[0],)
        parsed, key = _PARSED.get({}), (paths[0], *(getattr(options, f.name) for f in fields(TableOptions)))
        if key not in parsed:
            parsed[key] = _read_file(paths[0], options)
        grids = [replace(grid, sources=sources, decimal=options.decimal) for grid in parsed[key]]
    else:
        raise InputError("read.error.one_file", n=len(paths))
    return [grid.crop(options.range) for grid in grids] if options.range else grids


def read_text(path: Path, encoding: str | None = None) -> str:
    """A file's text, for formats that are not tables."""
    return decode(_read_bytes(path), path.name, encoding)[0]


def as_paths(data: Any) -> list[Path] | None:
    """The paths that `data` consists of; None for data in memory."""
    items = data if isinstance(data, list | tuple) else [data]
    if all(isinstance(item, str | PathLike) for item in items):
        return [Path(item) for item in items]
    return None


def _read_file(path: Path, options: TableOptions) -> list[Grid]:
    """Workbooks and text are told apart by content, since extensions often mislead."""
    if path.suffix.lower() in TABLE_SOURCES:
        _check_file(path)
        return [load(TABLE_SOURCES[path.suffix.lower()])(path, options)]
    content = _read_bytes(path)
    name = "stdin" if path == STANDARD_INPUT else path.name
    if not content or content.isspace():
        raise InputError("read.error.empty", source=name)
    if not content.startswith(_WORKBOOK_SIGNATURES):
        return [read_delimited(content, name, options)]
    from nofluke.read.grids.workbooks import choose_sheet, read_sheets

    sheets = read_sheets(content, name, options)
    filled = [grid for grid in sheets.values() if grid.height]
    return filled if options.sheet == "*" and filled else [choose_sheet(sheets)]


def _read_bytes(path: Path) -> bytes:
    if path == STANDARD_INPUT:
        content = sys.stdin.buffer.read(LIMITS["bytes"] + 1)
        check_limit("bytes", len(content), "stdin")
        return content
    _check_file(path)
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError("read.error.unreadable", source=str(path), cause=error.strerror) from None


def _check_file(path: Path) -> None:
    try:
        size = path.stat().st_size
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise InputError("read.error.no_file", source=str(path)) from None
    except OSError as error:
        raise InputError("read.error.unreadable", source=str(path), cause=error.strerror) from None
    if path.is_dir():
        raise InputError("read.error.folder", source=str(path))
    check_limit("bytes", size, path.name)
