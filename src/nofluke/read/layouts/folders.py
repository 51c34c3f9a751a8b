"""Several files as one table, with their names as further columns."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from nofluke.model.errors import InputError, notice
from nofluke.model.progress import track
from nofluke.options.reading import ExperimentOptions
from nofluke.read.filenames import list_files, match_name
from nofluke.read.formats import PATH_READERS, TABLE_SOURCES
from nofluke.read.layouts.measures import FILE_NAME
from nofluke.read.layouts.stacking import stack
from nofluke.read.tables import read_grids, tidy
from nofluke.read.tidy.table import Table
from nofluke.read.words import fold, role_of, role_of_series
from nofluke.wording import message

_TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".txt", ".dat", ".out", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_WORD_BEFORE_NUMBER = r"(?i)(?<![a-z])(run|seed|fold|trial|rep|dim)_(?=\d)"
_DASHED_TAIL = r"(?i)[- ](f|d|dim|run|seed|fold|trial|rep)[-_]?\d.*"
_DIGEST = r"(?i)(?<![a-z])(summary|avg|average|means?|stats)(?![a-z])|汇总|统计|平均"
_NOT_RESULTS = re.compile(r"readme|licen[cs]e|requirements|notes?$|说明", re.IGNORECASE)


def read_as_one(paths: Sequence[Path], options: ExperimentOptions) -> Table:
    files, skipped = _choose_files(paths, options.pattern)
    tables = [
        tidy(grid, options.header)
        for path in track(files, len(files), message("read.progress"))
        for grid in read_grids(path, options)
    ]
    sources = tuple(dict.fromkeys(source for table in tables for source in table.sources))
    tables, settings = _set_aside(tables, skipped) if len(tables) > 1 else (tables, {})
    table = tables[0]
    if len(tables) > 1 or options.pattern:
        fields = (
            _pattern_fields(tables, options.pattern)
            if options.pattern
            else _guessed_fields(tables, options.sheet == "*")
        )
        table = stack(tables, fields)
        if options.pattern and "{group}" in fields:
            settings["group"] = "{group}"
    what = [message("read.skipped.files", files=skipped)]
    notices = (notice("read.notice.skipped", what=what),) if skipped else ()
    return replace(
        table, notices=table.notices + notices, settings={**table.settings, **settings}, sources=sources
    )


def _choose_files(paths: Sequence[Path], pattern: str | None) -> tuple[list[Path], list[str]]:
    """The files to read, and the names of the tables that are passed over."""
    chosen: list[Path] = []
    skipped: list[str] = []
    for path in paths:
        found = list_files([path])
        if found == [path]:
            if pattern and match_name(pattern, path) is None:
                raise InputError("read.error.no_match", source=str(path), pattern=pattern)
            chosen.append(path)
            continue
        tables = [file for file in found if _is_table(file)]
        if pattern:
            wanted = [
                file for file in (found if Path(pattern).suffix else tables) if match_name(pattern, file)
            ]
        else:
            wanted = [file for file in tables if file.parent == path] or tables
        if not wanted:
            key = "read.error.no_match" if pattern else "read.error.no_tables"
            raise InputError(key, source=str(path), pattern=pattern)
        passed = set(filter(may_hold_results, found)) - set(wanted)
        skipped += dict.fromkeys(_shown(file, path) for file in found if file in passed)
        chosen += wanted
    return list(dict.fromkeys(chosen)), skipped


def may_hold_results(path: Path) -> bool:
    is_listed = any(path.suffix.lower() in suffixes for suffixes in PATH_READERS.values())
    return _is_table(path) or (is_listed and not _NOT_RESULTS.match(path.stem))


def _is_table(path: Path) -> bool:
    suffix = path.suffix.lower()
    return (suffix in _TABLE_SUFFIXES or suffix in TABLE_SOURCES) and not _NOT_RESULTS.match(path.stem)


def _shown(file: Path, folder: Path) -> str:
    return (file.relative_to(folder) if file.is_relative_to(folder) else file).as_posix()


def _set_aside(tables: list[Table], skipped: list[str]) -> tuple[list[Table], dict[str, object]]:
    """SAES keeps each metric's direction in a file of its own, and many keep a digest beside their runs."""
    names = {table.name for table in tables if isinstance(table.name, str)}
    headers = {tuple(table.header) for table in tables if not re.search(_DIGEST, str(table.name))}
    kept = []
    settings: dict[str, object] = {}
    for table in tables:
        if list(map(fold, table.header)) == ["metricname", "maximize"]:
            pairs = zip(*(column.texts() for column in table.columns), strict=True)
            settings["directions"] = {
                name: "high" if fold(up) in ("true", "1") else "low" for name, up in pairs
            }
        elif table.name == "experiment.csv" and "experiment_details.csv" in names:
            skipped.append("experiment.csv")  # EvoloPy's averages
        elif headers and tuple(table.header) not in headers:
            skipped.append(str(table.name))
        else:
            kept.append(table)
    return kept or tables, settings


def _pattern_fields(tables: list[Table], pattern: str) -> dict[str, list[str]]:
    matches = [match_name(pattern, table.sources[0]) or {} for table in tables if table.sources]
    return {f"{{{field}}}": [match[field] for match in matches] for field in matches[0]} if matches else {}


def _guessed_fields(tables: list[Table], by_sheet: bool) -> dict[str, list[str]]:
    """The parts of the file names that vary. Those that say what they are, such as "run3", take that role."""
    paths = [_path_parts(table, by_sheet) for table in tables]
    depth = min(map(len, paths))
    surplus = [
        ["/".join(parts[: len(parts) - depth + 1]), *parts[len(parts) - depth + 1 :]] for parts in paths
    ]
    fields: dict[str, list[str]] = {}
    known: list[list[str]] = []
    for level in zip(*surplus, strict=True):
        for words in _varying_words(list(level)):
            if len(set(zip(*known, words, strict=True))) == max(len(set(zip(*known, strict=True))), 1):
                continue  # says nothing new, as a file named after its folder
            known.append(words)
            role = role_of_series(list(dict.fromkeys(words)))
            if role == "number" and fields:
                role = "problem" if _holds_runs(tables[0]) else "run"
            name = f"{{{role}}}" if role not in (None, "number", "index") else FILE_NAME
            while name in fields:
                name += "'"
            fields[name] = words
    return fields


def _path_parts(table: Table, by_sheet: bool) -> list[str]:
    path = table.sources[0].absolute() if table.sources else Path("stdin")
    sheet = str(table.name).removeprefix(path.name).strip(" []") if by_sheet else ""
    return [*path.parent.parts, path.stem, sheet]


def _holds_runs(table: Table) -> bool:
    roles = {role_of(column.name) for column in table.columns}
    return bool(roles & {"run", "seed", "fold"}) or (
        len(table) > 1 and not roles & {"step", "iteration", "problem"}
    )


def _varying_words(names: list[str]) -> list[list[str]]:
    """The names cut into the parts that vary on their own: L_SHADE_f1_out gives L_SHADE and f1."""
    if all(re.search(_DASHED_TAIL, name) for name in names):  # CMA-ES-F1-3
        names = [re.sub(_DASHED_TAIL, lambda tail: re.sub("[- ]", "_", tail[0]), name) for name in names]
    split = [re.sub(_WORD_BEFORE_NUMBER, r"\1", name).split("_") for name in names]
    tails: list[list[str]] = []
    while min(map(len, split)) > 1:
        head, tail = ["_".join(words[:-1]) for words in split], [words[-1] for words in split]
        is_last_to_vary = len(set(head)) == 1 < len(set(tail))
        if is_last_to_vary or len(set(head)) * len(set(tail)) > 1.5 * len(set(zip(head, tail, strict=True))):
            break
        tails.insert(0, tail)
        split = [words[:-1] for words in split]
    while len({words[0] for words in split}) == 1 and all(
        words[1:] and words[1][:1].isalpha() for words in split
    ):
        split = [words[1:] for words in split]
    return [words for words in (list(map("_".join, split)), *tails) if len(set(words)) > 1]
