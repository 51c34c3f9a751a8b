"""A spec file's settings under those of the command line."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from nofluke.options.base import Options
from nofluke.read.settings import check_settings

T = TypeVar("T", bound=Options)

_CHOICES = ("screen", "method")  # lists that a flag replaces; those of names grow instead


def over_spec(options: T, keywords: Mapping[str, Any], settings: Mapping[str, Any], path: Path) -> T:
    """`options`, which came from `keywords`, laid over the `settings` of the file `path`."""
    spec = check_settings(settings, type(options), path)
    changes: dict[str, Any] = {}
    for name in (name for name, value in keywords.items() if value is not None):
        given, earlier = getattr(options, name), getattr(spec, name)
        if isinstance(given, dict):
            given = earlier | given
        elif isinstance(given, tuple) and name not in _CHOICES:
            given = tuple(dict.fromkeys(earlier + given))
        changes[name] = given
    return replace(spec, **changes)


def for_record(given: T, merged: T) -> T:
    """The options that a report repeats in its command: the spec file's lists and tables stay in the file."""
    if merged is given:
        return given
    lists = {
        name: value for name, value in vars(given).items() if isinstance(getattr(merged, name), tuple | dict)
    }
    return replace(merged, **lists)
