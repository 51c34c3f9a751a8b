"""The verbs. Each exists once, and the command line, Python and the web page all call it.

The verb `x` is the function `x` of `app/verbs/x.py`, with `XOptions` in `options/x.py`,
a composer `report/compose/x`, and the entries `x.title` and `x.argument` in the catalogue.
"""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal

from nofluke.options.base import Options


@dataclass(frozen=True)
class Verb:
    name: str
    argument: str = ""  # its positional argument, as usage shows it
    count: Literal["+", "?"] | None = None  # how many it takes, if not exactly one
    reports: bool = True  # whether it returns a Report
    sheets: tuple[str, ...] = ()  # the suffixes under which it saves a sheet to fill in

    @property
    def options(self) -> type[Options]:
        return getattr(import_module(f"nofluke.options.{self.name}"), f"{self.name.title()}Options")

    @property
    def function(self) -> Callable[..., Any]:
        return getattr(import_module(f"nofluke.app.verbs.{self.name}"), self.name)


VERBS = {
    verb.name: verb
    for verb in (
        Verb("compare", "DATA", "+"),
        Verb("curves", "DATA", "+"),
        Verb("anova", "DATA"),
        Verb("power", "PILOT", "?"),
        Verb("design", "KIND", sheets=(".xlsx", ".csv")),
        Verb("run", "STUDY.toml"),
        Verb("pairs", "DATA"),
        Verb("survey", "SURVEY.toml", reports=False),
        Verb("evaluate", "DATA"),
        Verb("sensitivity", "MODEL"),
        Verb("methods"),
        Verb("ui", reports=False),
    )
}
