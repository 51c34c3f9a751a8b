"""A user's function or command as a model for sensitivity analysis."""

import inspect
import math
import pkgutil
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import chdir, closing, contextmanager, nullcontext, redirect_stdout
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nofluke.collect.running.task import Task, load_function, placeholders, split_call
from nofluke.collect.running.values import VALUE, metrics_of
from nofluke.model.errors import InputError
from nofluke.model.experiment import Floats
from nofluke.model.inputs import Input, Model
from nofluke.model.progress import track
from nofluke.options.sensitivity import SensitivityOptions
from nofluke.wording import Message, message

Target: TypeAlias = Callable[..., Any] | str | tuple[str, ...]  # a function, its name, or a command
Columns: TypeAlias = dict[str, np.ndarray]

_SEED = "seed"


@contextmanager
def simulation(
    target: Target, folder: Path, inputs: tuple[Input, ...], options: SensitivityOptions
) -> Iterator[Model]:
    folder = folder.resolve()
    with _as_in_a_worker(target, folder) if isinstance(target, str) else nullcontext():
        yield _model(target, folder, inputs, options)


@contextmanager
def _as_in_a_worker(call: str, folder: Path) -> Iterator[None]:
    """The user's modules are loaded afresh and forgotten again, since two models may share a name."""
    home, module, _ = split_call(call, folder)
    path, before = list(sys.path), dict(sys.modules)
    if (home / f"{module}.py").is_file():
        sys.modules.pop(module, None)
    try:
        with chdir(folder), redirect_stdout(sys.stderr):
            yield
    finally:
        sys.path[:] = path
        own = {each.name for each in pkgutil.iter_modules([str(home)])}
        for name in sys.modules.keys() - before.keys():
            if name.partition(".")[0] in own:
                del sys.modules[name]
        sys.modules.update(before)


def _model(target: Target, folder: Path, inputs: tuple[Input, ...], options: SensitivityOptions) -> Model:
    """A function runs in this process unless workers or a timeout are asked for. A command never does."""
    names = [each.name for each in inputs]
    if isinstance(target, tuple):
        label, wanted = " ".join(target), placeholders(target)
        if unused := [name for name in names if name not in wanted]:
            raise InputError("sensitivity.error.unused_input", names=unused, example=f"{{{unused[0]}}}")
        seeded, function = _SEED in wanted, None
    else:
        function = _loaded(target, folder) if isinstance(target, str) else target
        label = target if isinstance(target, str) else getattr(target, "__name__", type(target).__name__)
        seeded = _SEED in _parameters(function)
        if _takes_vector(function, names):
            target = function = _as_vector(function, names)
    seeded = seeded and _SEED not in names

    def evaluate(points: Floats, streams: NDArray[np.intp]) -> Floats:
        columns = {
            each.name: column.astype(int) if each.distribution == "integer" else column
            for each, column in zip(inputs, np.ascontiguousarray(points.T), strict=True)
        }
        if seeded:
            columns[_SEED] = (streams + options.seed % 2**31 * 1_000_003) % 2**31
        if function and options.vectorized:
            outputs = _all_at_once(function, columns, options.value)
        elif function and not (options.workers or options.timeout):
            outputs = _one_by_one(function, columns, options.value)
        else:
            outputs = _in_workers(Task.of(target, folder, options.timeout), columns, options)
        for index in np.flatnonzero(~np.isfinite(outputs)).tolist():
            raise _failed(columns, index, message("sensitivity.cause.not_finite", value=outputs[index]))
        return outputs

    return Model(label, inputs, evaluate, options.value or "", seeded, costly=function is None)


def _loaded(call: str, folder: Path) -> Callable[..., Any]:
    try:
        return load_function(call, folder)
    except Exception as error:
        raise InputError("run.error.cannot_load", cause=_cause(error)) from error


def _parameters(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(function).parameters
    except ValueError:  # a compiled function may have no signature
        return {}


def _takes_vector(function: Callable[..., Any], names: Sequence[str]) -> bool:
    """Whether it is written `f(x)`, for all the inputs in one array."""
    parameters = _parameters(function)
    required = [
        name
        for name, each in parameters.items()
        if each.default is each.empty and each.kind <= each.POSITIONAL_OR_KEYWORD and name != _SEED
    ]
    return len(required) == 1 and not parameters.keys() & set(names)


def _as_vector(function: Callable[..., Any], names: Sequence[str]) -> Callable[..., Any]:
    return lambda **point: function(np.array([point.pop(name) for name in names]).T, **point)


def _all_at_once(function: Callable[..., Any], columns: Columns, value: str | None) -> Floats:
    count = len(next(iter(columns.values())))
    try:
        result = function(**columns)
        outputs = np.asarray(result[_chosen(result, value)] if isinstance(result, Mapping) else result, float)
    except InputError:
        raise
    except Exception as error:
        raise InputError("sensitivity.error.vectorized", cause=_cause(error)) from error
    if outputs.shape not in ((count,), (count, 1)):
        cause = message("sensitivity.cause.wrong_shape", shape=str(outputs.shape), points=count)
        raise InputError("sensitivity.error.vectorized", cause=cause)
    return outputs.ravel()


def _one_by_one(function: Callable[..., Any], columns: Columns, value: str | None) -> Floats:
    count = len(next(iter(columns.values())))
    outputs: list[float] = []
    for point in track(_points(columns), count, message("sensitivity.progress.running")):
        try:
            result = function(**point)
            plain = isinstance(result, float) and value is None
            metrics = None if plain else metrics_of(result)
        except Exception as error:
            raise _failed(columns, len(outputs), _cause(error)) from error
        outputs.append(result if metrics is None else metrics[_chosen(metrics, value)].value)
    return np.array(outputs)


def _in_workers(task: Task, columns: Columns, options: SensitivityOptions) -> Floats:
    from nofluke.collect.running.pool import local_batches

    outputs = np.full(len(next(iter(columns.values()))), math.nan)
    with closing(local_batches(task, enumerate(_points(columns)), options.workers or 1)) as batches:
        outcomes = (outcome for batch in batches for outcome in batch)
        for index, outcome in track(outcomes, len(outputs), message("sensitivity.progress.running")):
            if outcome.cause:
                raise _failed(columns, index, outcome.cause)
            outputs[index] = outcome.metrics[_chosen(outcome.metrics, options.value)].value
    return outputs


def _points(columns: Columns) -> Iterator[dict[str, Any]]:
    names = list(columns)
    for start in range(0, len(columns[names[0]]), 4096):
        for row in zip(*(column[start : start + 4096].tolist() for column in columns.values()), strict=True):
            yield dict(zip(names, row))  # noqa: B905 (the check would cost a third of the time)


def _chosen(metrics: Mapping[str, Any], value: str | None) -> str:
    if value and value in metrics:
        return value
    if len(metrics) == 1 and (value is None or VALUE in metrics):
        return next(iter(metrics))
    raise InputError("sensitivity.error.which_output", names=list(metrics))


def _cause(error: Exception) -> Message:
    if isinstance(error, InputError):
        return error.message
    return message("run.failure.raised", error=f"{type(error).__name__}: {error}")


def _failed(columns: Columns, index: int, cause: Message) -> InputError:
    point = [f"{name} = {column[index].item():.10g}" for name, column in columns.items()]
    return InputError("sensitivity.error.run_failed", point=point, cause=cause)
