"""Results with one part for each metric or dimension of the data."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeVar

from nofluke.model.errors import InputError
from nofluke.model.experiment import Experiment


class _Part(Protocol):
    @property
    def name(self) -> str: ...

    def to_dict(self) -> dict[str, Any]: ...


_AnyPart = TypeVar("_AnyPart", bound=_Part)


def only_part(parts: Sequence[_AnyPart]) -> _AnyPart:
    if len(parts) > 1:
        raise InputError("common.error.several_parts", names=[part.name for part in parts])
    return parts[0]


def parts_to_dict(parts: Sequence[_Part]) -> dict[str, Any]:
    if len(parts) == 1:
        return parts[0].to_dict()
    return {"parts": [{"name": part.name, **part.to_dict()} for part in parts]}


def sources_of(experiments: Iterable[Experiment]) -> tuple[Path, ...]:
    return tuple(dict.fromkeys(path for experiment in experiments for path in experiment.sources))
