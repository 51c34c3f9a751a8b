"""SQLite files that know what they hold and in which format.

They use SQLite's rollback journal, not its write-ahead log: the log needs shared memory, which network
file systems lack, and keeps recent data outside the file that people copy.
"""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from nofluke.model.errors import InputError
from nofluke.wording import message

_PATIENCE = 120  # seconds to wait for another program's transaction
_ERRORS = {
    sqlite3.SQLITE_NOTADB: "store.error.foreign",
    sqlite3.SQLITE_CORRUPT: "store.error.damaged",
    sqlite3.SQLITE_ERROR: "store.error.damaged",  # a table or column is missing
    sqlite3.SQLITE_FULL: "store.error.disk",
    sqlite3.SQLITE_IOERR: "store.error.disk",
    sqlite3.SQLITE_BUSY: "store.error.busy",
    sqlite3.SQLITE_CANTOPEN: "store.error.no_access",
    sqlite3.SQLITE_READONLY: "store.error.no_access",
    sqlite3.SQLITE_PERM: "store.error.no_access",
}


@dataclass(frozen=True)
class Store:
    """A kind of file. Inside `reading` and `writing`, SQLite's troubles become InputErrors."""

    kind: str  # also the entry `store.kind.<kind>` of the catalogue
    version: int
    schema: str  # the statements that make an empty one

    @contextmanager
    def reading(self, path: Path) -> Iterator[sqlite3.Connection]:
        """One consistent view. A writer waits for it to end, so fetch rows inside and compute outside."""
        with _snapshot(path) as connection:
            self._check(connection, path)
            yield connection

    @contextmanager
    def writing(self, path: Path) -> Iterator[sqlite3.Connection]:
        """Open or create the file. `with connection:` is a transaction, on the disk once it ends."""
        with (
            explained(path),
            closing(sqlite3.connect(path, timeout=_PATIENCE, check_same_thread=False)) as connection,
        ):
            if not _tables(connection):
                connection.executescript(
                    f"""BEGIN IMMEDIATE; CREATE TABLE nofluke (kind TEXT NOT NULL, format INTEGER NOT NULL);
                    INSERT INTO nofluke VALUES ('{self.kind}', {self.version}); {self.schema}; COMMIT"""
                )
            self._check(connection, path)
            yield connection

    def _check(self, connection: sqlite3.Connection, path: Path) -> None:
        kind, version = _label(connection, path)
        if kind != self.kind:
            raise InputError("store.error.other_kind", path=path, wanted=message(f"store.kind.{self.kind}"))
        if version > self.version:
            raise InputError("store.error.newer", path=path, found=version, known=self.version)


def store_kind(path: Path) -> str:
    with _snapshot(path) as connection:
        return _label(connection, path)[0]


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    """Refuse a second writer. The system frees the lock when its process ends, however that happens."""
    lock = Path(f"{path.resolve()}-lock")
    with explained(path), closing(sqlite3.connect(lock, timeout=0.2)) as connection:
        try:
            connection.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise InputError("store.error.in_use", path=path) from None
            raise
        if not lock.exists():  # its holder removed it while we waited, so it would keep nobody out
            raise InputError("store.error.in_use", path=path)
        try:
            yield
        finally:
            if os.name == "nt":  # which removes no file that is open, and so not the next writer's either
                connection.close()
            with suppress(OSError):  # a leftover does no harm
                lock.unlink()


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn SQLite's errors about the file or the disk into InputErrors."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        # An error without a code comes from Python: stored text or JSON that cannot be decoded.
        key = _ERRORS.get(getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF)
        if key is None or isinstance(error, sqlite3.ProgrammingError):
            raise
        raise InputError(key, path=path, cause=str(error)) from error
    except UnicodeDecodeError as error:  # SQLite's own message quotes the damaged bytes
        raise InputError("store.error.damaged", path=path, cause=error.reason) from error


@contextmanager
def _snapshot(path: Path) -> Iterator[sqlite3.Connection]:
    if not path.is_file():
        raise InputError("store.error.missing", path=path)
    with explained(path), ExitStack() as stack:
        try:
            connection = _begin_reading(path, stack)
        except sqlite3.OperationalError:
            # A writer died in mid-save, and its half-made change cannot be undone in a read-only folder.
            if not Path(f"{path}-journal").exists():
                raise
            copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), path.name)
            for suffix in ("-journal", ""):
                shutil.copyfile(f"{path}{suffix}", f"{copy}{suffix}")
            connection = _begin_reading(copy, stack)
        yield connection


def _begin_reading(path: Path, stack: ExitStack) -> sqlite3.Connection:
    connection = stack.enter_context(closing(sqlite3.connect(path, timeout=_PATIENCE)))
    connection.executescript("PRAGMA query_only = ON; BEGIN; SELECT count(*) FROM sqlite_master")
    return connection


def _tables(connection: sqlite3.Connection) -> list[str]:
    return [name for (name,) in connection.execute("SELECT name FROM sqlite_master")]


def _label(connection: sqlite3.Connection, path: Path) -> tuple[str, int]:
    if "nofluke" in _tables(connection):
        match connection.execute("SELECT kind, format FROM nofluke").fetchall():
            case [(str(kind), int(version))]:
                return kind, version
    raise InputError("store.error.foreign", path=path)
