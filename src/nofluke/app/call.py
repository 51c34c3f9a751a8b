"""A verb's call written out, as a shell command or in Python, so that a reader can make it again."""

import os
import shlex
from dataclasses import fields
from typing import Any

from nofluke.options.base import Options, flag


def written_call(verb: str, options: Options, argument: list[str] | str) -> str:
    """`argument` is the words that a shell would pass, or the name of what exists only in Python."""
    changed = options.changed()
    objects = [
        option.name
        for option in fields(options)
        if option.metadata.get("python_only")
        and not isinstance(getattr(options, option.name), bool | None)  # a switch is not data
    ]
    if isinstance(argument, str):
        arguments = [argument]
    elif objects or not all(map(_can_be_typed, changed.values())):
        arguments = [repr(argument)] if len(argument) > 1 else list(map(repr, argument))
    else:
        flags = [word for name, value in changed.items() for word in _flag_words(name, value)]
        paths = [f"./{word}" if word.startswith("-") else word for word in argument]
        return _shell_line(["nofluke", verb, *paths, *flags])
    arguments += [f"{name}={value!r}" for name, value in changed.items()]
    arguments += [f"{name}={name}" for name in objects]
    return f"nf.{verb}({', '.join(arguments)})"


def _can_be_typed(value: Any) -> bool:
    """On the command line, commas separate items, so no item may hold one."""
    if isinstance(value, dict):
        return all(_can_be_typed((name,)) and "=" not in name for name in value) and all(
            _can_be_typed(item) for item in value.values()
        )
    if isinstance(value, tuple):
        return all(str(item) == str(item).strip() and not {",", "，"} & set(str(item)) for item in value)
    return isinstance(value, str | int | float)


def typed(value: Any) -> str:
    """An option's value as it is typed after its flag."""
    if isinstance(value, dict):
        return ",".join(
            name if not any(value.values()) and item == "" else f"{name}={typed(item)}"
            for name, item in value.items()
        )
    if isinstance(value, tuple | list):
        return ",".join(map(typed, value))
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else str(value)


def _flag_words(name: str, value: Any) -> list[str]:
    if isinstance(value, bool):
        return [flag(name if value else f"no_{name}")]
    text = typed(value)
    return [f"{flag(name)}={text}"] if text.startswith("-") else [flag(name), text]


def _shell_line(words: list[str]) -> str:
    """Quoted for this system's shell, and only where needed: Chinese names stay bare."""
    quote = (lambda word: '"' + word.replace('"', '\\"') + '"') if os.name == "nt" else shlex.quote
    safe = "_-./:=+" + ("\\" if os.name == "nt" else ",")
    return " ".join(
        word if word and all(letter.isalnum() or letter in safe for letter in word) else quote(word)
        for word in words
    )
