"""What a report was made from: checksums of the inputs, the options, and the command that makes it again."""

import copy
import hashlib
import os
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from nofluke import __version__
from nofluke.app.call import typed, written_call
from nofluke.options.base import Options
from nofluke.wording import say
from nofluke.wording.inline import Code, Text

_LISTED_FILES = 5  # more are summarised by one checksum
_LIBRARIES = ("NumPy", "SciPy", "polars", "matplotlib")


class Provenance:
    """Made as soon as the result is, so that later changes to a file or an array do not enter the record."""

    def __init__(self, verb: str, options: Options, argument: Any, sources: Sequence[Path]) -> None:
        self._verb = verb
        self._options = options
        self._words = _as_words(argument)
        self.paths = [Path(source).absolute() for source in sources]  # still right after a change of folder
        self._files = {path: _file_digest(path) for path in self.paths if path.is_file()}
        self._function = getattr(argument, "__name__", "model") if callable(argument) else None
        # Frames are slow to hash but cheap to copy; arrays cost the same either way.
        self._frame = copy.copy(argument) if _is_frame(argument) else None
        in_memory = self._words is None and self._frame is None and not self._function
        self._checksum = _checksum(argument) if in_memory else None

    @property
    def command(self) -> str:
        """A shell command or, where the data or an option exists only in Python, a call."""
        argument = (self._function or "data") if self._words is None else self._words
        return written_call(self._verb, self._options, argument)

    def record(self) -> list[tuple[Text, Text]]:
        from importlib.metadata import version
        from platform import python_version

        settings = {
            option.name: getattr(self._options, option.name)
            for option in fields(self._options)
            if not option.metadata.get("python_only")
        }
        seed = settings.pop("seed", None)
        in_force = [f"{name}={typed(value)}" for name, value in settings.items() if typed(value)]
        versions = [f"nofluke {__version__}", f"Python {python_version()}"]
        versions += [f"{name} {version(name)}" for name in _LIBRARIES]
        rows: list[tuple[str, Text]] = [
            ("command", (Code(self.command),)),
            *(("input", text) for text in self._inputs()),
            ("options", (Code(" ".join(in_force)),)),
            *([] if seed is None else [("seed", (str(seed),))]),
            ("versions", (", ".join(versions),)),
        ]
        return [(say(f"render.record.{name}", self._options.lang), text) for name, text in rows]

    def _inputs(self) -> Iterator[Text]:
        lang = self._options.lang
        if self._checksum or self._frame is not None:
            yield say("render.record.memory", lang, digest=self._checksum or _checksum(self._frame))
        if len(self._files) <= _LISTED_FILES:
            for path, digest in self._files.items():
                yield say("render.record.file", lang, name=path.name, digest=digest)
            return
        # The checksum of the files' sorted checksums, one to a line: renaming the folder changes nothing.
        joint = hashlib.sha256("".join(f"{digest}\n" for digest in sorted(self._files.values())).encode())
        shared = set.intersection(*(set(path.parents) for path in self._files))
        folder = max(shared, default=Path()).name or "/"
        yield say("render.record.files", lang, count=len(self._files), name=folder, digest=joint.hexdigest())


def _as_words(argument: Any) -> list[str] | None:
    """The positional arguments as a shell would pass them, or None for a Python object."""
    items = [] if argument is None else argument if isinstance(argument, list | tuple) else [argument]
    return list(map(os.fspath, items)) if all(isinstance(item, str | os.PathLike) for item in items) else None


def _is_frame(data: Any) -> bool:
    return hasattr(type(data), "columns")


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _checksum(data: Any) -> str:
    """CRC-32, since SHA-256 would be a large share of analysing a million runs."""
    crc = 0
    for chunk in _chunks(data):
        crc = zlib.crc32(chunk, crc)
    return f"{crc:08x}"


def _chunks(data: Any) -> Iterator[bytes | memoryview]:
    """Names and values as bytes, the same for a dict, a pandas frame and a polars frame."""
    import numpy as np  # not every verb needs it

    if _is_frame(data) and not hasattr(data, "items"):
        data = {column.name: column for column in (data.collect() if hasattr(data, "collect") else data)}
    if isinstance(data, Mapping) or _is_frame(data):
        labels = getattr(data, "index", None)
        if labels is not None and type(labels).__name__ != "RangeIndex":
            yield from _chunks(labels)
        for name, values in data.items():
            yield repr(str(name)).encode()
            yield from _chunks(values)
        return
    try:
        array = np.asarray(data)
    except ValueError:  # ragged
        for item in data:
            yield from _chunks(item)
        return
    yield repr(array.shape).encode()
    if array.dtype.kind in "biuf":
        yield np.ascontiguousarray(array, dtype="<f8").data
    else:
        yield repr(array.tolist()).encode()
