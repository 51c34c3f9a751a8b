"""The command line: translate arguments, call the verb, show what it returns."""

import errno
import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from nofluke.app.arguments import language, parse
from nofluke.app.console import ConsoleListener
from nofluke.app.verbs import Verb
from nofluke.model.errors import InputError
from nofluke.model.progress import announce, listener
from nofluke.options.base import errors_in
from nofluke.render import json
from nofluke.wording import message


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    lang = language(arguments)
    listening = listener.set(ConsoleListener(lang))
    try:
        with errors_in(lang):
            _execute(*parse(arguments, lang))
    except InputError as error:
        print(f"nofluke: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    finally:
        listener.reset(listening)
    return 0


def _execute(verb: Verb, settings: dict[str, Any]) -> None:
    outputs, as_json, full = (settings.pop(name, None) for name in ("output", "json", "full"))
    positional = [settings.pop("argument")] if verb.argument else []
    for path in outputs or ():
        from nofluke.render.files import check

        if not path.lower().endswith(verb.sheets):
            check(path)
    report = verb.function(*positional, **settings)
    if not verb.reports:
        return
    saved = [report.save(path) for path in outputs or ()]
    with _until_read_enough():
        if as_json:
            print(json.text(report), flush=True)
        else:
            report.show(full=full)
    for path in () if as_json else saved:
        announce(message("cli.saved", path=path))


@contextmanager
def _until_read_enough() -> Iterator[None]:
    """A pager or `head` may close the pipe early, which Windows reports as an invalid argument."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EINVAL):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
