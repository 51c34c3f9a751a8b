import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass

import pytest
from support import nameable

from nofluke import InputError
from nofluke.options.base import Options
from nofluke.read.database import Store, sole_writer, store_kind
from nofluke.read.settings import check_settings, read_toml

STORE = Store("study", 1, "CREATE TABLE notes (text)")
# Dies in a transaction so large that part of it has already reached the file.
CRASH = """
import os, sqlite3, sys
db = sqlite3.connect(sys.argv[1])
db.execute("PRAGMA cache_size = 1")
db.execute("UPDATE notes SET text = 'lost'")
db.executemany("INSERT INTO notes VALUES (?)", [("x" * 1000,)] * 200)
os._exit(1)
"""


@pytest.fixture
def path(tmp_path):
    path = tmp_path / nameable("数据 #1?%20.db").replace("?", "" if os.name == "nt" else "?")
    with STORE.writing(path) as db, db:
        db.execute("INSERT INTO notes VALUES ('kept')")
    return path


def notes(path):
    with STORE.reading(path) as db:
        return db.execute("SELECT text FROM notes").fetchall()


def test_the_one_file_holds_everything(path, tmp_path):
    assert list(tmp_path.iterdir()) == [path]
    assert notes(shutil.copy(path, tmp_path / "copy.db")) == [("kept",)]
    assert store_kind(path) == "study"


def test_reading_sees_only_what_a_writer_has_committed(path):
    with STORE.writing(path) as db, db:
        db.execute("DELETE FROM notes")
        assert notes(path) == [("kept",)]


@pytest.mark.parametrize("writable", [True, False])
def test_reading_after_a_crash(path, writable, monkeypatch):
    subprocess.run([sys.executable, "-S", "-c", CRASH, path], check=False)
    assert path.stat().st_size > 100_000
    if not writable:  # permissions would not stop an administrator, so open it as a read-only folder would
        connect = sqlite3.connect
        monkeypatch.setattr(
            sqlite3,
            "connect",
            lambda file, **rest: connect(
                file.as_uri() + ("?mode=ro" if file == path else ""), uri=True, **rest
            ),
        )
    assert notes(path) == [("kept",)]


@pytest.mark.parametrize(
    ("statement", "complaint"),
    [
        ("UPDATE nofluke SET format = 2", "Upgrade nofluke"),
        ("UPDATE nofluke SET kind = 'survey'", "does not hold the runs of a study"),
        ("DROP TABLE nofluke", "not a database that nofluke made"),
    ],
)
def test_other_databases_are_refused_and_left_alone(path, statement, complaint):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(statement)
    before = path.read_bytes()
    for opening in (STORE.reading, STORE.writing):
        with pytest.raises(InputError, match=complaint), opening(path):
            pass
    assert path.read_bytes() == before


def test_damaged_and_missing_files(path):
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(InputError, match="is damaged"):
        notes(path)
    path.write_text("a,b\n1,2\n" * 100, encoding="utf-8")
    with pytest.raises(InputError, match="not a database"):
        notes(path)
    path.unlink()
    with pytest.raises(InputError, match="There is no file"):
        notes(path)
    assert not path.exists()


def test_one_writer_at_a_time(path):
    with sole_writer(path), pytest.raises(InputError, match="already writing"), sole_writer(path):
        pass
    with sole_writer(path):
        assert notes(path) == [("kept",)]


@dataclass(frozen=True, kw_only=True)
class Settings(Options):
    title: str
    most_runs: int = 1


def test_settings_from_notepad(tmp_path):
    (tmp_path / "s.toml").write_bytes('title = "试验"\r\nmost_runs = 3\r\n'.encode("utf-8-sig"))
    assert check_settings(read_toml(tmp_path / "s.toml"), Settings, "s.toml") == Settings(
        title="试验", most_runs=3
    )


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "title is missing"),
        (b'title = "a"\nmost_runs = 1.5', 'most_runs cannot be "1.5". Give a whole number'),
        (b'titel = "a"', "nearest is title"),
        (b'title = "C:\\Users"', "line 1"),
        ('title = "试验"'.encode("gbk"), "not UTF-8"),
    ],
)
def test_bad_settings_name_file_and_cause(tmp_path, content, complaint):
    (tmp_path / "s.toml").write_bytes(content)
    with pytest.raises(InputError, match=f"s.toml.*{complaint}"):
        check_settings(read_toml(tmp_path / "s.toml"), Settings, "s.toml")
