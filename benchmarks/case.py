"""What a benchmark is made of. A module `jobs_<area>.py` yields `Case`s from `cases(folder, rng)`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import peers

COMMAND, PYTHON, WEB = INTERFACES = "Command", "Python", "Web"


class Cost(NamedTuple):
    seconds: float
    memory: float | None = None  # bytes at the peak


@dataclass(frozen=True)
class Peer:
    name: str
    function: Callable[..., object] | str  # of peers.py, or the name of one in peers.R
    arguments: tuple = ()  # literals that follow the data
    goal: float | None = 2  # how many times faster we aim to be; None if the peer does only part of the job
    beside: Sequence[str] = (COMMAND, PYTHON)

    @property
    def in_r(self) -> bool:
        return isinstance(self.function, str)


@dataclass(frozen=True)
class Case:
    """One job on one input. Its command, its call and its request are all made from this."""

    name: str
    size: str
    verb: str | Callable[..., object]  # or an array function, which only Python has
    argument: Path | str | None = None
    keywords: Mapping[str, Any] = field(default_factory=dict)
    load: Callable[[Any], object] = peers.frame  # turns the argument into what calls and peers take
    peers: Sequence[Peer] = ()
    through: Sequence[str] = INTERFACES
    scale: str = ""  # its place in a series of the same name
    limits: Mapping[str, Cost] = field(default_factory=dict)  # by interface
    reset: Callable[[], object] = lambda: None  # undoes one try before the next
    own: Mapping[str, Callable[[], Cost]] = field(default_factory=dict)  # interfaces that it times itself


def series(small: Any, usual: int) -> Iterator[tuple[str, Any]]:
    yield from (("small", small), ("usual", usual), ("tenfold", 10 * usual))


def sized(*counts: int) -> str:
    return " x ".join(f"{count:,}" for count in counts)
