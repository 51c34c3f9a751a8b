"""Which runs belong together, and where each stands on the run axis."""

from dataclasses import replace

import numpy as np

from nofluke.model.errors import InputError, Notice, notice
from nofluke.model.experiment import Pairing
from nofluke.read.labels import Codes, Labels, combine, count_distinct, factorize, occurrence
from nofluke.read.records import Records


def choose_pairing(records: Records, paired: bool | None, cells: Codes, notices: list[Notice]) -> Pairing:
    """What the user asked for; else what the keys imply, with a notice of which was assumed."""
    if paired is False or np.bincount(cells).max() == 1:
        return "independent"
    if records.run is None:
        if paired:
            raise InputError("read.error.no_pair_key", source=records.source)
        return "independent"
    keys = [records.problem, records.run]
    shared = count_distinct([*keys, records.group], len(records)) >= 1.25 * count_distinct(keys, len(records))
    if paired and not shared:
        raise InputError("read.error.no_shared_keys", source=records.source)
    if paired:
        return "folds" if records.pairing == "folds" else "paired"
    if records.pairing != "independent" and shared:
        if records.run_label:
            notices.append(notice("read.notice.paired", key=records.run_label))
        return records.pairing
    if shared:
        notices.append(notice("read.notice.independent"))
    return "independent"


def run_places(
    records: Records, problem: Labels, cells: Codes, pairing: Pairing
) -> tuple[Codes, tuple[str, ...]]:
    """Each record's position on the run axis, and the names of the positions if they pair."""
    present = ~np.isnan(records.value)
    if records.run is None:
        places = occurrence(cells)
        # A few repeats in a table of single values are slips; repeats throughout are runs.
        if records.problem and 2 * np.count_nonzero(places == 1) <= np.count_nonzero(places == 0):
            _refuse_repeats(records, cells[present], np.flatnonzero(present))
            return np.zeros_like(places), ()
        return places, ()
    whole_key = [problem, records.group, records.run]
    if count_distinct(whole_key, len(records)) < len(records):  # empty cells may repeat a key
        keys, firsts = factorize(combine(whole_key, len(records)))
        _refuse_repeats(records, keys[present], np.flatnonzero(present))
        if pairing == "independent":
            return occurrence(cells[firsts])[keys], ()
    elif pairing == "independent":
        return occurrence(cells), ()
    keys, firsts = factorize(combine([problem, records.run], len(records)))
    places = occurrence(problem.codes[firsts])[keys]
    if len(records.run.names) <= 2 * (places.max() + 1):
        return records.run.codes, records.run.names
    return places, tuple(map(str, range(1, places.max() + 2)))  # each problem has seeds of its own


def _refuse_repeats(records: Records, keys: Codes, rows: Codes) -> None:
    if len(repeats := rows[occurrence(keys) == 1]):
        raise records.repeated(repeats)


def with_problems_as_runs(records: Records) -> Records:
    """`--no-paired` says that the rows of a table with one value per cell are mere repeats."""
    cells = count_distinct([records.problem, records.group], len(records))
    if records.problem is None or cells < len(records):
        return records
    return replace(records, problem=None, run=records.problem, sd=None)
