"""The ways in which people lay out paired judgements, each turned into one entry per judgement."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from nofluke.model.errors import InputError
from nofluke.model.experiment import Floats
from nofluke.options.pairs import PairsOptions
from nofluke.read.labels import Codes, Labels, count_distinct
from nofluke.read.ratings.names import meaning, split_pairs
from nofluke.read.ratings.store import subject_name
from nofluke.read.tables import Column, Table, numbers

MOST_COUNTED = 10_000_000
STATED = ("form", "grades")  # columns in which an answer sheet describes itself
_NEVER_DATA = ("index", "order", "remark", "run")


@dataclass(frozen=True)
class Entries:
    layout: Literal["long", "subject_rows", "subject_columns", "counts"]
    subject: Labels | None
    first: Labels
    second: Labels
    score: Floats  # as written; NaN where there is none
    keys: Sequence[Column]  # the columns that name subjects and pairs
    values: Sequence[Column]  # the columns of scores or counts
    cells: Codes  # each entry's cell among `values`, counted along the rows

    def error(self, key: str, entry: int, **fields: object) -> InputError:
        row, column = divmod(int(self.cells[entry]), len(self.values))
        return self.values[column].error(key, row, **fields)


@dataclass(frozen=True)
class _RowPairs:
    """The pair that each row of a table is about."""

    first: Labels
    second: Labels
    columns: list[Column]


def find_entries(table: Table, options: PairsOptions) -> Entries:
    if not table.has_header and not (options.first and options.second):
        return _headerless(table)
    subject, score = (_column(table, role, getattr(options, role)) for role in ("subject", "score"))
    pairs = _row_pairs(table, options)
    if pairs is None:
        return _subject_rows(table, subject)
    others = _besides(table, [subject, score, *pairs.columns])
    values = [column for column in others if _holds_scores(column)]
    graded = [(column, grade) for column in others if (grade := _grade(column.name)) is not None]
    if score is None and any(grade < 0 for _, grade in graded):
        columns, grades = zip(*graded, strict=True)
        if sorted(grades) != sorted(-grade for grade in grades):
            raise InputError("pairs.error.lopsided", source=table.name, grades=list(grades))
        return _counts(pairs, columns, grades)
    if score is None and subject is None and len(values) > 1:
        return _subject_columns(table, pairs, values)
    if score is None and len(values) != 1:
        raise InputError("pairs.error.which", source=table.name, flag="--score", columns=table.header)
    score = score or values[0]
    return _long(pairs, subject or _unnamed_subject(table, pairs, score), score)


def _column(table: Table, role: str, name: str | None) -> Column | None:
    if name is not None:
        return table.column(name, f"--{role}")
    found = [column for column in table.columns if meaning(column.name) == role]
    if len(found) < 2:
        return found[0] if found else None
    if exact := table.find(role):
        return exact
    if role in ("first", "second", "pair") or all(re.search(r"\d", column.name) for column in found):
        return None  # such as "judge 1", "judge 2": a column for each
    raise InputError(
        "pairs.error.which", source=table.name, flag=f"--{role}", columns=[c.name for c in found]
    )


def _row_pairs(table: Table, options: PairsOptions) -> _RowPairs | None:
    first, second = _column(table, "first", options.first), _column(table, "second", options.second)
    if first and second:
        return _RowPairs(first.labels(), second.labels(), [first, second])
    named = _column(table, "pair", None)
    column = named or table.columns[0]
    if not named and (column.is_numeric or meaning(column.name) == "subject" or any(_header_pairs(table))):
        return None
    labels = column.labels()
    pairs = split_pairs(labels.names)
    if not named and not any(pairs):
        return None
    if None in pairs:
        raise column.error("pairs.error.not_a_pair", int(np.argmax(labels.codes == pairs.index(None))))
    firsts, seconds = zip(*filter(None, pairs), strict=True)
    return _RowPairs(labels.renamed(firsts), labels.renamed(seconds), [column])


def _besides(table: Table, taken: Sequence[Column | None]) -> list[Column]:
    return [c for c in table.columns if all(c is not each for each in taken) and c.name not in STATED]


def _holds_scores(column: Column) -> bool:
    is_other = column.is_summary or column.is_index or meaning(column.name) in _NEVER_DATA
    return column.is_numeric and not is_other


def _long(pairs: _RowPairs, subject: Column | None, score: Column) -> Entries:
    keys, values = [*filter(None, [subject]), *pairs.columns], score.numbers()
    who = subject.labels() if subject else None
    return Entries("long", who, pairs.first, pairs.second, values, keys, [score], np.arange(len(values)))


def _unnamed_subject(table: Table, pairs: _RowPairs, score: Column) -> Column | None:
    """A column that lists people under an unknown header. Overlooking it would overstate the evidence."""
    found = []
    for column in _besides(table, [score, *pairs.columns]):
        if meaning(column.name) not in ("order", "remark", "run") and not column.blank[0]:
            labels = column.cells.labels
            distinct = count_distinct([labels, pairs.first, pairs.second], len(labels))
            if 1 < len(labels.names) < len(labels) and distinct > count_distinct(
                [pairs.first, pairs.second], len(labels)
            ):
                found.append(column)
    if len(found) > 1:
        raise InputError(
            "pairs.error.which", source=table.name, flag="--subject", columns=[c.name for c in found]
        )
    return found[0] if found else None


def _header_pairs(table: Table) -> list[tuple[str, str] | None]:
    return split_pairs(["" if meaning(c.name) in ("subject", "remark") else c.name for c in table.columns])


def _subject_rows(table: Table, subject: Column | None) -> Entries:
    found = [(c, pair) for c, pair in zip(table.columns, _header_pairs(table), strict=True) if pair]
    if not found:
        raise InputError("pairs.error.layout", source=table.name, columns=table.header)
    values, pairs = zip(*found, strict=True)
    leading = table.columns[0]
    if not subject and leading is not values[0] and meaning(leading.name) in (None, "index"):
        subject = (
            leading if len(leading.cells.labels.names) == len(table) and not leading.blank.any() else None
        )
    who = subject.labels() if subject else Labels.of([subject_name(row + 1) for row in range(len(table))])
    cells = np.arange(len(table) * len(values))
    rows, columns = np.divmod(cells, len(values))
    first, second = (Labels.of(names).take(columns) for names in zip(*pairs, strict=True))
    keys = [subject] if subject else []
    return Entries(
        "subject_rows", who.take(rows), first, second, numbers(values).ravel(), keys, values, cells
    )


def _subject_columns(table: Table, pairs: _RowPairs, values: list[Column]) -> Entries:
    scores, names = numbers(values), [column.title for column in values]
    numbered = len(names) in (3, 5, 7) and all(map(str.isdecimal, names))
    if numbered and np.nanmin(scores) >= 0 and np.ptp(np.nansum(scores, axis=1)) == 0:
        raise InputError("pairs.error.unsigned_counts", source=table.name, top=len(names) // 2)
    cells = np.arange(scores.size)
    rows, columns = np.divmod(cells, len(values))
    who, first, second = Labels.of(names).take(columns), pairs.first.take(rows), pairs.second.take(rows)
    return Entries("subject_columns", who, first, second, scores.ravel(), pairs.columns, values, cells)


def _grade(header: str) -> int | None:
    """The score in a header such as "-2" or "+1 (slightly better)"."""
    number = re.fullmatch(
        r"([-+]?\d{1,3})(?:\.0+)?\s*(?:[(（分].*)?", re.sub("[−–－]", "-", header).replace("＋", "+")
    )
    return int(number[1]) if number else None


def _counts(pairs: _RowPairs, values: Sequence[Column], grades: Sequence[int]) -> Entries:
    counts = np.nan_to_num(numbers(values)).ravel()  # a blank is a grade that nobody chose
    unfit = (counts < 0) | (counts % 1 != 0) | (np.cumsum(np.minimum(counts, 1e15)) > MOST_COUNTED)
    if unfit.any():
        row, column = divmod(int(unfit.argmax()), len(values))
        raise values[column].error("pairs.error.count", row, most=MOST_COUNTED)
    cells = np.repeat(np.arange(len(counts)), counts.astype(int))
    rows, columns = np.divmod(cells, len(values))
    first, second, score = pairs.first.take(rows), pairs.second.take(rows), np.array(grades, float)[columns]
    return Entries("counts", None, first, second, score, pairs.columns, values, cells)


def _headerless(table: Table) -> Entries:
    """Scheffé's own table of counts, or the four columns subject, first, second and score."""
    leading, *others = table.columns
    if len(others) in (3, 5, 7, 9) and len(table) % 2 == 0 and all(c.is_numeric for c in others):
        # Each row names only its first object; its neighbour is the same pair in the other order.
        first = leading.labels()
        second, objects = first.take(np.arange(len(table)) ^ 1), len(first.names)
        if count_distinct([first, second], len(table)) == len(table) == objects * (objects - 1):
            top = len(others) // 2
            return _counts(_RowPairs(first, second, [leading]), others, range(-top, top + 1))
    if len(others) == 3 and _name_objects(leading, *others[:2]):
        return _long(_RowPairs(others[0].labels(), others[1].labels(), others[:2]), leading, others[2])
    raise InputError("pairs.error.no_header", source=table.name)


def _name_objects(subject: Column, first: Column, second: Column) -> bool:
    """Small numbers may be scores instead, in a table with one row for each subject or pair."""
    names = set(first.cells.labels.names), set(second.cells.labels.names)
    rows_are_pairs = first.is_numeric and any(split_pairs(subject.cells.labels.names[:100]))
    if rows_are_pairs or names[0] | names[1] <= {*map(str, range(-3, 4)), ""}:
        subjects_recur = len(subject.cells.labels.names) < len(subject.cells)
        a, b = first.cells.values, second.cells.values
        if not subjects_recur or not np.all((a != b) & (np.minimum(a, b) >= 0)):
            return False
    return bool(names[0] & names[1])
