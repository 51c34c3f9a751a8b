"""The record that describes a method to menus, documentation and the analyses."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from inspect import signature
from typing import Any, Literal, TypeAlias, TypeVar, get_args

Kind: TypeAlias = Literal["two_sample", "omnibus", "posthoc", "assumption", "adjustment", "effect"]
Layout: TypeAlias = Literal["independent", "paired", "incomplete", "any"]


@dataclass(frozen=True)
class Method:
    key: str
    function: Callable[..., Any]
    kind: Kind
    layout: Layout = "any"  # "incomplete" is paired, with gaps allowed
    ranks: bool = False  # whether it compares ranks or signs, not means
    symbol: str = ""  # of its statistic
    citations: tuple[str, ...] = ()
    family_wise: bool = True  # whether a post hoc test or adjustment controls the family-wise error
    follow_up: str = ""  # an overall test's customary post hoc test, and the reverse

    @cached_property
    def options(self) -> frozenset[str]:
        """The keywords that the function takes."""
        parameters = signature(self.function).parameters.values()
        return frozenset(each.name for each in parameters if each.kind is each.KEYWORD_ONLY)

    @cached_property
    def control(self) -> Literal["no", "optional", "required"]:
        """A test that has a control by default cannot do without one."""
        if "control" not in self.options:
            return "no"
        return "optional" if signature(self.function).parameters["control"].default is None else "required"

    def suits(self, paired: bool) -> bool:
        return self.layout == "any" or (self.layout != "independent") == paired

    def run(self, *samples: Any, **options: Any) -> Any:
        """Call the function with those of `options` that it takes.

        A side or a control changes the question asked, so neither is dropped silently.
        """
        for name, neutral in (("alternative", "two-sided"), ("control", None)):
            if options.get(name, neutral) != neutral and name not in self.options:
                raise ValueError(f"{self.key} takes no {name}")
        return self.function(*samples, **{name: options[name] for name in self.options & options.keys()})


@cache
def summary_taken(function: Callable[..., Any]) -> type | None:
    """The summary, such as `Moments`, that a function's annotation says it takes in place of runs."""
    first = next(iter(signature(function).parameters.values()))
    return next((kind for kind in get_args(first.annotation) if hasattr(kind, "_fields")), None)


LISTED: list[Method] = []
_Function = TypeVar("_Function", bound=Callable[..., Any])


def listed(
    kind: Kind, layout: Layout, symbol: str, citations: str, *, key: str = "", **fields: Any
) -> Callable[[_Function], _Function]:
    """Enter the decorated function in the registry, under its own name unless `key` gives another."""

    def enter(function: _Function) -> _Function:
        described = {"symbol": symbol, "citations": tuple(citations.split()), **fields}
        LISTED.append(Method(key or function.__name__, function, kind, layout, **described))
        return function

    return enter
