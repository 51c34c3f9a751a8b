"""Judgements from any source, checked and put on one scale: 0 is a tie, and positive prefers the first."""

from typing import Any, get_args

import numpy as np

from nofluke.model.errors import InputError, Notice, notice
from nofluke.model.ratings import MOST_OBJECTS, Form, Ratings
from nofluke.options.pairs import PairsOptions
from nofluke.read.labels import Labels
from nofluke.read.openings import tidy_by_words
from nofluke.read.ratings.layouts import STATED, Entries, find_entries
from nofluke.read.ratings.names import meaning
from nofluke.read.ratings.scale import centred, check_middle
from nofluke.read.ratings.store import read_store
from nofluke.read.tables import Table, as_paths, read_grid
from nofluke.read.words import fold
from nofluke.wording import message


def read_ratings(data: Any, options: PairsOptions) -> Ratings:
    paths = as_paths(data)
    if paths and len(paths) == 1 and paths[0].suffix.lower() in (".db", ".toml"):
        if options.positive != "first" or options.neutral is not None:
            raise InputError("pairs.error.store_direction", source=paths[0])
        is_survey = paths[0].suffix.lower() == ".toml"  # which stands for its store
        return read_store(paths[0].with_suffix(".db") if is_survey else paths[0])
    return _tabled_ratings(tidy_by_words(read_grid(data, options), options.header, _is_heading), options)


def _tabled_ratings(table: Table, options: PairsOptions) -> Ratings:
    entries = find_entries(table, options)
    given = ~np.isnan(entries.score)
    if not given.any():
        raise InputError("pairs.error.no_answers", source=table.name)
    objects, first, second = _objects(entries, table)
    grades = options.grades or _stated(table, "grades", (3, 5, 7))
    score = centred(entries, grades, options.neutral)
    doubts = check_middle(entries, first, second) if options.neutral is None else []
    subjects = entries.subject.take(given) if entries.subject else Labels(np.zeros(given.sum(), np.int32), ())
    return Ratings(
        objects=objects,
        subjects=subjects.names,
        subject=subjects.codes.astype(np.int32, copy=False),
        first=first[given],
        second=second[given],
        score=score[given] if options.positive == "first" else -score[given],
        form=_stated(table, "form", get_args(Form)),
        grades=grades,
        notices=(*table.notices, *_notices(table, entries, subjects, options), *doubts),
        sources=table.sources,
    )


def _is_heading(text: str) -> bool:
    """A single letter may head a column, but is more often an object's name."""
    return meaning(text) in ("first", "second", "pair") and text.upper() not in "ABIJ"


def _objects(entries: Entries, table: Table) -> tuple[tuple[str, ...], np.ndarray, np.ndarray]:
    both = Labels.concat([entries.first, entries.second])
    if len(both.names) > MOST_OBJECTS:
        raise InputError("pairs.error.too_many", source=table.name, n=len(both.names), most=MOST_OBJECTS)
    spellings: dict[str, str] = {}
    for name in both.names:
        if (other := spellings.setdefault(fold(name).rstrip(".。"), name)) != name:
            raise InputError("pairs.error.spelling", source=table.name, name=name, other=other)
    first, second = both.codes.astype(np.int32, copy=False).reshape(2, -1)
    if (same := (first == second) & ~np.isnan(entries.score)).any():
        raise entries.error("pairs.error.itself", int(same.argmax()), name=both[same.argmax()])
    return both.names, first, second


def _stated(table: Table, name: str, choices: tuple[Any, ...]) -> Any:
    """What an answer sheet's column says about all of its rows."""
    written = {text for c in table.columns if c.name == name for text in c.cells.labels.names} - {""}
    return next((choice for choice in choices if written == {str(choice)}), None)


def _notices(table: Table, entries: Entries, subjects: Labels, options: PairsOptions) -> list[Notice]:
    used = {id(column) for column in (*entries.keys, *entries.values)}
    keys = [column.title for column in (*entries.keys, entries.values[0])]
    notices = [notice("pairs.notice.layout", layout=message(f"pairs.layout.{entries.layout}", columns=keys))]
    notices.append(notice(f"pairs.notice.positive_{options.positive}"))
    unused = [c.title for c in table.columns if id(c) not in used]
    if unused := [name for name in unused if name not in (*STATED, "question")]:
        notices.append(notice("pairs.notice.unused", columns=unused))
    if entries.subject and (silent := len(entries.subject.names) - len(subjects.names)):
        notices.append(notice("pairs.notice.silent", n=silent))
    if options.neutral is not None:
        notices.append(notice("pairs.notice.neutral", neutral=options.neutral))
    return notices
