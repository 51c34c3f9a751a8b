"""One record for each result in a table, and notices of how the table was understood."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import numpy as np

from nofluke.model.errors import Notice, notice
from nofluke.model.experiment import Floats, Pairing
from nofluke.options.reading import ExperimentOptions
from nofluke.read.grids.numbers import BLANK, FAILED
from nofluke.read.labels import Labels, Mask, combine, factorize, occurrence
from nofluke.read.layouts.layout import CELL_ROLES, Layout
from nofluke.read.layouts.preparing import with_settings_of_plan, with_truths_as_numbers
from nofluke.read.layouts.roles import find_layout, run_kind
from nofluke.read.records import Records
from nofluke.read.tidy.table import Column, Table, measured
from nofluke.read.words import axis_of, fold, numbered, role_of, role_of_series, statistics_in
from nofluke.wording import Message, message

_STATED_ROLES = ("group", "problem", "run", "step", "order", "metric", "by", "value")


def records_of(table: Table, options: ExperimentOptions, traces: bool = False) -> Records:
    table = with_truths_as_numbers(with_settings_of_plan(table), options.value)
    layout = find_layout(table, options, traces)
    values, failed, sd = _measure(layout)
    _refuse_pairs_of_rows(layout)
    for column in layout.free:  # a tracker's status says why a result is missing
        if role_of(column.name) == "remark":
            failed = failed | (np.isnan(values) & (column.cells.kinds == FAILED)[:, None])
    gaps = _gaps(layout, np.isnan(values) & ~failed)
    columns: dict[str, Any] = {role: _spread(layout, role) for role in ("group", "problem", "run", "metric")}
    records = Records(
        value=values.ravel(),
        part=_spread(layout, "by"),
        step=_steps(layout),
        order=_order(layout),
        sd=None if sd is None else sd.ravel(),
        failed=failed.ravel() if failed.any() else None,
        pairing=_pairing(layout),
        better=table.settings.get("better"),
        directions=table.settings.get("directions", {}),
        value_label=layout.measures[0].name if len(layout.measures) == 1 and table.has_header else "",
        group_label=_label(layout, "group"),
        step_label=_label(layout, "step"),
        run_label=_label(layout, "run"),
        notices=(*_statement(layout), *table.notices, *layout.notices, *gaps),
        sources=table.sources,
        **columns,
    )
    if records.run is None and "step" not in layout.keys and layout.across.keys() & {"group", "step"}:
        rows = occurrence(layout.cells())  # so that `--paired` can pair by row, whatever the gaps
        run = Labels(np.repeat(rows, len(layout.measures)), tuple(map(str, range(1, rows.max() + 2))))
        if "problem" not in layout.keys or 2 * np.count_nonzero(rows == 1) > np.count_nonzero(rows == 0):
            records = replace(records, run=run)
    statistic = _spread(layout, "statistic")
    if statistic is None:
        return records
    if records.metric is None and options.metric and fold(options.metric) in map(fold, statistic.names):
        return replace(records, metric=statistic)
    return _means_with_sd(records, statistic)


def _refuse_pairs_of_rows(layout: Layout) -> None:
    """Papers put a mean in one row and its SD in the next, and two runs look just the same."""
    if layout.keys.keys() & {"run", "step", "statistic", "metric", "by"} or not layout.across:
        return
    for column in layout.keys.get("problem", []) + layout.keys.get("group", []):
        if column.blank[1::2].all() and len(layout.table) == 2 * layout.count(CELL_ROLES):
            raise column.error("read.error.two_rows", 1)


def _measure(layout: Layout) -> tuple[Floats, Mask, Floats | None]:
    """Arrays shaped (row, measure). Different metrics may be in different units."""
    if "metric" not in layout.across:
        return measured(layout.measures)
    pieces = [measured([column]) for column in layout.measures]
    sds = [np.full_like(piece.values, np.nan) if piece.sd is None else piece.sd for piece in pieces]
    sd = np.hstack(sds) if any(piece.sd is not None for piece in pieces) else None
    return np.hstack([piece.values for piece in pieces]), np.hstack([piece.failed for piece in pieces]), sd


def _spread(layout: Layout, role: str) -> Labels | None:
    """The role's name for each record, from the record's row, its column or both."""
    width = len(layout.measures)
    pieces = []
    if down := layout.labels(role):
        pieces.append(down if width == 1 else Labels(np.repeat(down.codes, width), down.names))
    if across := layout.across.get(role):
        pieces.append(Labels(np.tile(across.codes, len(layout.table)), across.names))
    return Labels.join(pieces) if pieces else None


def _steps(layout: Layout) -> Floats | None:
    if across := layout.across.get("step"):
        steps = np.array([(numbered(name) or ("", np.nan))[1] for name in across.names])
        return np.tile(steps[across.codes], len(layout.table))
    if "step" not in layout.keys:
        return None
    column = layout.keys["step"][0]
    steps = column.numbers(gaps=False)
    if np.isinf(steps).any():
        raise column.error("read.error.not_a_number", int(np.isinf(steps).argmax()))
    return _per_record(steps, layout)


def _order(layout: Layout) -> Floats | None:
    """Numbers, or dates and times written year first."""
    if "order" not in layout.keys:
        return None
    column = layout.keys["order"][0]
    if column.is_numeric:
        return _per_record(column.numbers(), layout)
    labels = column.cells.labels
    times = np.full(len(labels.names), np.nan)
    for code, name in enumerate(labels.names):
        try:
            if name:
                times[code] = datetime.fromisoformat(name.replace("/", "-")).replace(tzinfo=UTC).timestamp()
        except ValueError:
            raise column.error("read.error.not_a_time", labels.tolist().index(name)) from None
    return _per_record(times[labels.codes], layout)


def _per_record(per_row: Floats, layout: Layout) -> Floats:
    return per_row if len(layout.measures) == 1 else np.repeat(per_row, len(layout.measures))


def _pairing(layout: Layout) -> Pairing:
    """Seeds, subjects and folds pair; bare run numbers do not."""
    kinds = set(map(run_kind, layout.keys.get("run", ())))
    if "run" in layout.across:
        kinds |= {role_of_series(layout.across["run"].names) or "", role_of(_label(layout, "run")) or ""}
    if "fold" in kinds:
        return "folds"
    paired = layout.table.settings.get("paired", bool(kinds & {"seed", "subject"}))
    return "paired" if paired else "independent"


def _label(layout: Layout, role: str) -> str:
    """What the table calls a role: a header, or the word in "Resamples:, 1, 2" or "Gen 1, Gen 2"."""
    columns = layout.keys.get(role, [])
    names = [column.name for column in columns if layout.table.has_header]
    if role == "run" and all(c.is_file_name or not role_of(c.name) for c in columns):  # "seed1", "seed2"
        names = [kind for kind in map(run_kind, columns) if kind != "run"] or names
    if role in layout.across and role != "group":
        corners = [c.name.rstrip(":") for c in layout.table.columns if axis_of(role_of(c.name)) == role]
        names += [name for name in corners if name not in names] or [
            (numbered(layout.across[role][0]) or ("",))[0]
        ]
    return ", ".join(name for name in names if name and not name.startswith("{"))


def _gaps(layout: Layout, gaps: Mask) -> list[Notice]:
    """Name the empty cells, but not those below a column that is merely shorter than its neighbours."""
    if not gaps.any():
        return []
    blank = np.array([column.cells.kinds == BLANK for column in layout.measures]).T
    if "step" in layout.across or "run" in layout.across:
        gaps = gaps & ~np.logical_and.accumulate(blank[:, ::-1], axis=1)[:, ::-1]
    elif "group" in layout.across and not layout.keys.keys() - {"run"}:
        gaps = gaps & ~np.logical_and.accumulate(blank[::-1], axis=0)[::-1]
    count = int(gaps.sum())
    shown = [layout.measures[index].address(row) for row, index in np.argwhere(gaps)[:4]]
    key = "read.notice.empty_cells" if count <= 4 else "read.notice.many_empty_cells"
    return [notice(key, n=count, cells=shown)] if count else []


def _means_with_sd(records: Records, statistic: Labels) -> Records:
    """Of rows or columns labelled Mean, Std, Best and so on, the means are the values."""
    labels = statistics_in(statistic.names) or (statistic.names[0], None)
    means, sds = (statistic.where(name == label for name in statistic.names) for label in labels)
    if others := [name for name in statistic.names if name not in labels]:
        said = notice("read.notice.means_only", mean=labels[0], others=others)
        records = replace(records, notices=(*records.notices, said))
    keys = factorize(combine([records.group, records.problem, records.metric, records.part], len(records)))[0]
    sd = np.full(keys.max() + 1, np.nan)
    sd[keys[sds]] = records.value[sds]
    repeated = np.bincount(keys[means]).max() > 1
    return replace(records, sd=sd[keys] if sds.any() and not repeated else None).take(means)


def _title(column: Column, table: Table) -> str | Message:
    if column.is_file_name:
        return message("read.role.file_names" if table.sources else "read.role.keys")
    if column.name and not column.name.endswith(":") and (table.has_header or not column.letter):
        return column.name
    return message("read.role.column", letter=column.letter) if column.letter else message("read.role.index")


def _statement(layout: Layout) -> list[Notice]:
    """The guessed roles in one line, except those that a header spells out; and the unused columns."""
    guesses = []
    for role in _STATED_ROLES:
        columns = layout.measures if role == "value" and not layout.across else layout.keys.get(role, [])
        sources = [] if role in layout.given else [_title(column, layout.table) for column in columns]
        sources += [message("read.role.headers")] * (role in layout.across)
        if sources and not (len(sources) == 1 and str(sources[0]).lower() == role):
            guesses.append(message("read.role.is", role=message(f"read.role.{role}"), columns=sources))
    notices = [notice("read.notice.roles", roles=guesses)] if guesses else []
    if not layout.table.has_header and layout.table.sources:
        notices.append(notice("read.notice.no_header"))
    keys = [column for role in CELL_ROLES for column in layout.keys.get(role, ())]
    slips = [pair for column in keys for pair in column.slips.items()]
    notices += [notice("read.notice.slip", slip=slip, name=name) for slip, name in slips[:5]]
    made_here = [c for c in layout.free if c.is_file_name or c is layout.table.sections]
    unused = [column.title for column in layout.free if column not in made_here]
    if unused := list(dict.fromkeys(filter(None, unused))):
        notices.append(notice("read.notice.skipped", what=[message("read.skipped.columns", columns=unused)]))
    return notices
