"""What a report was made from: checksums of the inputs, the options, and the command that makes it again."""

import copy
import hashlib
import os
import platform
import shlex
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from nofluke import __version__
from nofluke.options.base import Options, flag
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
        changed = self._options.changed()
        objects = [
            option.name
            for option in fields(self._options)
            if option.metadata.get("python_only")
            and not isinstance(getattr(self._options, option.name), bool | None)  # a switch is not data
        ]
        if self._words is not None and not objects and all(map(_can_be_typed, changed.values())):
            flags = [word for name, value in changed.items() for word in _flag_words(name, value)]
            paths = [f"./{word}" if word.startswith("-") else word for word in self._words]
            return _shell_line(["nofluke", self._verb, *paths, *flags])
        if self._words is None:
            arguments = [self._function or "data"]
        else:
            arguments = [repr(self._words)] if len(self._words) > 1 else list(map(repr, self._words))
        arguments += [f"{name}={value!r}" for name, value in changed.items()]
        arguments += [f"{name}={name}" for name in objects]
        return f"nf.{self._verb}({', '.join(arguments)})"

    def record(self) -> list[tuple[Text, Text]]:
        from importlib.metadata import version

        settings = {
            option.name: getattr(self._options, option.name)
            for option in fields(self._options)
            if not option.metadata.get("python_only")
        }
        seed = settings.pop("seed", None)
        in_force = [f"{name}={_typed(value)}" for name, value in settings.items() if _typed(value)]
        versions = [f"nofluke {__version__}", f"Python {platform.python_version()}"]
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


def _can_be_typed(value: Any) -> bool:
    """On the command line, commas separate items, so no item may hold one."""
    if isinstance(value, dict):
        return all(_can_be_typed((name,)) and "=" not in name for name in value) and all(
            _can_be_typed(item) for item in value.values()
        )
    if isinstance(value, tuple):
        return all(str(item) == str(item).strip() and not {",", "，"} & set(str(item)) for item in value)
    return isinstance(value, str | int | float)


def _typed(value: Any) -> str:
    if isinstance(value, dict):
        return ",".join(
            name if not any(value.values()) and item == "" else f"{name}={_typed(item)}"
            for name, item in value.items()
        )
    if isinstance(value, tuple | list):
        return ",".join(map(_typed, value))
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else str(value)


def _flag_words(name: str, value: Any) -> list[str]:
    if isinstance(value, bool):
        return [flag(name if value else f"no_{name}")]
    text = _typed(value)
    return [f"{flag(name)}={text}"] if text.startswith("-") else [flag(name), text]


def _shell_line(words: list[str]) -> str:
    """Quoted for this system's shell, and only where needed: Chinese names stay bare."""
    quote = (lambda word: '"' + word.replace('"', '\\"') + '"') if os.name == "nt" else shlex.quote
    safe = "_-./:=+" + ("\\" if os.name == "nt" else ",")
    return " ".join(
        word if word and all(letter.isalnum() or letter in safe for letter in word) else quote(word)
        for word in words
    )
