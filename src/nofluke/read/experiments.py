"""The one way in for results that are to be compared."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from nofluke.model.errors import InputError, notice
from nofluke.model.experiment import Experiment
from nofluke.options.base import flag
from nofluke.options.reading import ROLE_OPTIONS, ExperimentOptions
from nofluke.read.align import align, merged
from nofluke.read.arrays import experiments_of_dict
from nofluke.read.filenames import list_files
from nofluke.read.formats import ARRAY_READERS, PATH_READERS, TABLE_READERS, load
from nofluke.read.layouts.folders import may_hold_results, read_as_one
from nofluke.read.layouts.measures import FILE_NAME
from nofluke.read.layouts.melt import records_of
from nofluke.read.layouts.stacking import stack
from nofluke.read.records import Records
from nofluke.read.tables import Table, as_paths, read_table
from nofluke.wording import Message, message


def read_experiments(data: Any, options: ExperimentOptions, *, traces: bool = False) -> list[Experiment]:
    """One experiment for each metric and part of `data`: paths, a frame, or a dict of arrays or columns.

    Gaps stay NaN. With `traces`, the data must have steps, and each experiment has a Trace per problem.
    """
    if isinstance(data, Mapping) and data and all(map(_is_table, data.values())):
        return _read_table(_tables_of_groups(data, options), options, traces)
    if isinstance(data, Mapping) and (experiments := experiments_of_dict(data, options, traces)):
        return experiments
    paths = as_paths(data)
    if paths is None and isinstance(data, list | tuple) and not isinstance(data[0], Mapping):
        raise InputError("read.error.unnamed_lists")  # rows of a table, or one list per group?
    if paths is None:
        return _read_table(read_table(data, options), options, traces)
    if not paths:
        raise InputError("read.error.empty", source=Records.source)
    return _read_format(paths, options, traces) or _read_table(read_as_one(paths, options), options, traces)


def _is_table(data: Any) -> bool:
    """A frame with named columns, or a list of row dicts."""
    if isinstance(data, list):
        return bool(data) and isinstance(data[0], Mapping)
    return any(isinstance(name, str) for name in getattr(data, "columns", ()))


def _tables_of_groups(data: Mapping[Any, Any], options: ExperimentOptions) -> Table:
    """The keys play the part of file names."""
    names = list(map(str, data))
    tables = [replace(read_table(own, options), name=str(name)) for name, own in data.items()]
    return stack(tables, {FILE_NAME: names})


def _read_format(paths: list[Path], options: ExperimentOptions, traces: bool) -> list[Experiment] | None:
    """None unless the files are in one of the listed formats."""
    files = list_files(paths)
    suffixes = {file.suffix.lower() for file in files}
    for reader, wanted in PATH_READERS.items():
        if suffixes.intersection(wanted) and (records := load(reader)(files, options)) is not None:
            experiments = _align_format(records, paths[0].name or str(paths[0]), options, traces)
            return _with_sources(experiments, records.sources, files)
    for suffix, reader in ARRAY_READERS.items():
        if suffix in suffixes and (arrays := load(reader)(files, options)):
            used = tuple(file for file in files if file.suffix.lower() == suffix)
            return _with_sources(read_experiments(arrays, options, traces=traces), used, files)
    return None


def _with_sources(
    experiments: list[Experiment], used: tuple[Path, ...], files: list[Path]
) -> list[Experiment]:
    """Name the files that went unused, if they could hold results."""
    read = set(used)
    unused = [file.name for file in files if file not in read and may_hold_results(file)]
    what = [message("read.skipped.files", files=unused)]
    skipped = [notice("read.notice.skipped", what=what)] if unused else []
    return [replace(one, sources=used, notices=merged([*one.notices, *skipped])) for one in experiments]


def _read_table(table: Table, options: ExperimentOptions, traces: bool) -> list[Experiment]:
    for reader in TABLE_READERS:
        if (records := load(reader)(table, options)) is not None:
            return _align_format(records, table.name, options, traces)
    return align(replace(records_of(table, options, traces), source=table.name), options, traces)


def _align_format(
    records: Records, source: str | Message, options: ExperimentOptions, traces: bool
) -> list[Experiment]:
    """A format fixes the roles, so an option that names a column must not go unheeded."""
    for role in ROLE_OPTIONS:
        if getattr(options, role) and role not in records.role_options:
            raise InputError("read.error.fixed_roles", source=source, option=flag(role))
    return align(replace(records, source=source), options, traces)
