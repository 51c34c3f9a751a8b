"""The command line's grammar, made from the verbs' options."""

import argparse
import re
from collections.abc import Sequence
from dataclasses import MISSING, Field, fields
from typing import Any, Literal, NoReturn, get_args, get_origin

from nofluke import __version__
from nofluke.app.verbs import VERBS, Verb
from nofluke.model.errors import InputError
from nofluke.options.base import flag, required_type
from nofluke.render import FORMATS
from nofluke.wording import Lang, say_plain

_NEGATIVE_NUMBER = re.compile(r"-\.?\d")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError("cli.usage_error", cause=message, command=self.prog)


class _JoinItems(argparse.Action):
    """`--cost a --cost b` means `--cost a,b`."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: str | None = None) -> None:
        earlier = getattr(namespace, self.dest)
        setattr(namespace, self.dest, values if earlier is None else f"{earlier},{values}")


def language(arguments: Sequence[str]) -> Lang:
    return "zh" if re.search(r"--lang[ =]zh\b", " ".join(arguments), re.IGNORECASE) else "en"


def parse(arguments: Sequence[str], lang: Lang) -> tuple[Verb, dict[str, Any]]:
    """The verb and its settings. Only the chosen verb's options are loaded."""
    if not arguments or arguments[0] not in VERBS:
        overview = _overview(lang)
        overview.parse_args(arguments or ["--help"])
        overview.error("the command must come first")
    verb = VERBS[arguments[0]]
    return verb, vars(verb_parser(verb, lang).parse_intermixed_args(_attach_negatives(arguments[1:])))


def verb_parser(verb: Verb, lang: Lang) -> argparse.ArgumentParser:
    parser = _Parser(
        prog=f"nofluke {verb.name}",
        usage=f"%(prog)s {verb.argument}{'...' if verb.count == '+' else ''} [options]",
        description=say_plain(f"cli.verb.{verb.name}", lang),
        allow_abbrev=False,
    )
    if verb.argument:
        about = _help(f"{verb.name}.argument", lang)
        parser.add_argument("argument", metavar=verb.argument, nargs=verb.count, help=about)
    for option in fields(verb.options):
        if not option.metadata.get("python_only"):
            _add_option(parser, option, _help(verb.options.help_key(option.name), lang), lang)
    if verb.reports:
        about = say_plain("cli.option.output", lang, formats=list(FORMATS))
        parser.add_argument("-o", "--output", action="append", metavar="PATH", help=about)
        parser.add_argument("--json", action="store_true", help=_help("cli.option.json", lang))
        parser.add_argument("--full", action="store_true", help=_help("cli.option.full", lang))
    return parser


def _overview(lang: Lang) -> argparse.ArgumentParser:
    parser = _Parser(prog="nofluke", description=_help("cli.about", lang), epilog=_help("cli.more", lang))
    parser.add_argument("--version", action="version", version=f"nofluke {__version__}")
    parser.add_argument("--lang", choices=get_args(Lang), help=_help("common.option.lang", lang))
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name in VERBS:
        commands.add_parser(name, help=_help(f"cli.verb.{name}", lang))
    return parser


def _add_option(parser: argparse.ArgumentParser, option: Field[Any], about: str, lang: Lang) -> None:
    """Values stay text here: the options class converts and checks them for every interface."""
    wanted = required_type(option.type)
    if wanted is bool:
        parser.add_argument(flag(option.name), action=argparse.BooleanOptionalAction, help=about)
        return
    if option.default not in (None, MISSING, ()):
        shown = option.default if isinstance(option.default, tuple) else (option.default,)
        about = say_plain("cli.default", lang, help=about, default=",".join(map(str, shown)))
    origin = get_origin(wanted)
    parser.add_argument(
        flag(option.name),
        action=_JoinItems if origin in (tuple, dict) else "store",
        metavar="|".join(map(str, get_args(wanted))) if origin is Literal else None,
        help=about,
    )


def _attach_negatives(arguments: Sequence[str]) -> list[str]:
    """Write `--target -1e-3` as `--target=-1e-3`, or argparse would take the value for a flag."""
    attached: list[str] = []
    for argument in arguments:
        if attached and _NEGATIVE_NUMBER.match(argument) and re.fullmatch(r"--[\w-]+", attached[-1]):
            attached[-1] += f"={argument}"
        else:
            attached.append(argument)
    return attached


def _help(key: str, lang: Lang) -> str:
    return say_plain(key, lang).replace("%", "%%")
