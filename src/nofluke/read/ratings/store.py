"""The file in which a survey keeps its answers."""

from pathlib import Path

import numpy as np

from nofluke.model.errors import InputError, notice
from nofluke.model.ratings import Ratings
from nofluke.read.database import Store

ANSWERS = Store(
    "survey",
    1,
    """
    CREATE TABLE survey (form TEXT NOT NULL, grades INTEGER NOT NULL, question TEXT NOT NULL,
        labels TEXT NOT NULL);
    CREATE TABLE objects (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, sha256 TEXT NOT NULL);
    CREATE TABLE subjects (id INTEGER PRIMARY KEY, token TEXT NOT NULL UNIQUE);
    CREATE TABLE answers (subject INTEGER NOT NULL REFERENCES subjects, question INTEGER NOT NULL,
        first INTEGER NOT NULL REFERENCES objects, second INTEGER NOT NULL REFERENCES objects,
        score INTEGER, answered TEXT, PRIMARY KEY (subject, question)) WITHOUT ROWID
    """,
)


def subject_name(number: int) -> str:
    return f"S{number:02}"


def read_store(path: Path) -> Ratings:
    with ANSWERS.reading(path) as connection:
        survey = connection.execute("SELECT form, grades FROM survey").fetchone()
        objects = [name for (name,) in connection.execute("SELECT name FROM objects ORDER BY id")]
        (started,) = connection.execute("SELECT count(*) FROM subjects").fetchone()
        # One text per column: making a Python tuple of each row would take most of the analysis's time.
        columns = connection.execute(
            "SELECT group_concat(subject), group_concat(first), group_concat(second), group_concat(score)"
            " FROM answers WHERE score IS NOT NULL"
        ).fetchone()
    if columns[0] is None:
        raise InputError("pairs.error.no_answers", source=path)
    try:
        numbers, first, second, score = (np.fromstring(text, np.int32, sep=",") for text in columns)
        form, grades = survey
    except (TypeError, ValueError) as error:
        raise InputError("store.error.damaged", path=path, cause=str(error)) from None
    answering, subject = np.unique(numbers, return_inverse=True)
    notices = [notice("pairs.notice.positive_stored")]
    if silent := started - len(answering):
        notices.append(notice("pairs.notice.silent", n=silent))
    return Ratings(
        objects=tuple(objects),
        subjects=tuple(map(subject_name, answering)),
        subject=subject.astype(np.int32),
        first=first - 1,
        second=second - 1,
        score=score.astype(float),
        form=form,
        grades=grades,
        notices=tuple(notices),
        sources=(path,),
    )
