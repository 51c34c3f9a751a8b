"""A TOML file as checked options."""

import tomllib
from collections.abc import Mapping
from dataclasses import MISSING, fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from nofluke.model.errors import InputError
from nofluke.options.base import Options, flag

T = TypeVar("T", bound=Options)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError("store.settings.unreadable", path=path, cause=error.strerror) from None
    except UnicodeDecodeError:
        raise InputError("store.settings.not_utf8", path=path) from None
    except tomllib.TOMLDecodeError as error:
        raise InputError("store.settings.syntax", path=path, cause=str(error)) from None


def check_settings(settings: Mapping[str, Any], kind: type[T], path: Path | str) -> T:
    """`settings`, which came from the file `path`, as options. A field without a default must be there."""
    known = {option.name: option for option in fields(kind)}
    for key in settings:
        if key not in known:
            nearest = get_close_matches(key, known, 1, 0)[0]
            raise InputError("store.settings.unknown_key", path=path, key=key, nearest=nearest)
    for key, option in known.items():
        if key not in settings and option.default is MISSING and option.default_factory is MISSING:
            raise InputError("store.settings.missing_key", path=path, key=key)
    try:
        return kind(**settings)
    except InputError as error:
        if error.message.key != "common.error.bad_option":
            raise
        values = error.message.values
        key = next((key for key in known if flag(key) == values["option"]), values["option"])
        raise InputError("store.settings.bad_value", path=path, key=key, **values) from None
