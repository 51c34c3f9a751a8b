"""From experiments to the findings on each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from nofluke.analysis.compare import doubts
from nofluke.analysis.compare.comparison import compare_samples
from nofluke.analysis.compare.conduct import about_conduct
from nofluke.analysis.compare.levels import compare_suite
from nofluke.analysis.compare.prepare import Versions, complete_versions, prepared, samples_of
from nofluke.analysis.compare.request import Request
from nofluke.analysis.compare.results import Comparison, Group, Pair, Test
from nofluke.analysis.compare.suite import Suite
from nofluke.analysis.experiments import control_named
from nofluke.analysis.parts import only_part, parts_to_dict, sources_of
from nofluke.model.errors import InputError, Notice, notices_of_parts
from nofluke.model.experiment import Experiment
from nofluke.options.compare import CompareOptions


@dataclass(frozen=True)
class Part:
    """The findings on one metric or dimension."""

    experiment: Experiment
    main: Comparison  # of the one problem, or across problems
    suite: Suite | None
    notices: tuple[Notice, ...]

    @property
    def name(self) -> str:
        return self.experiment.part

    def to_dict(self) -> dict[str, Any]:
        return {
            "metric": self.experiment.metric,
            "better": self.experiment.better,
            "pairing": self.experiment.pairing,
            "control": self.main.samples.control,
            **self.main.to_dict(),
            **(self.suite.to_dict() if self.suite else {"problems": []}),
        }


@dataclass(frozen=True)
class CompareResult:
    parts: tuple[Part, ...]
    request: Request

    @property
    def options(self) -> CompareOptions:
        return self.request.options

    @property
    def groups(self) -> tuple[Group, ...]:
        return only_part(self.parts).main.groups

    @property
    def test(self) -> Test:
        main = only_part(self.parts).main
        return main.named_check or main.test

    @property
    def pairs(self) -> tuple[Pair, ...]:
        return only_part(self.parts).main.pairs

    @property
    def problems(self) -> tuple[Comparison, ...]:
        suite = only_part(self.parts).suite
        return suite.problems if suite else ()

    @property
    def notices(self) -> list[Notice]:
        return notices_of_parts([(p.name, (*p.experiment.notices, *p.notices)) for p in self.parts])

    @property
    def sources(self) -> tuple[Path, ...]:
        return sources_of(part.experiment for part in self.parts)

    def to_dict(self) -> dict[str, Any]:
        return {"alpha": self.options.alpha, **parts_to_dict(self.parts)}


def compare_experiments(experiments: Sequence[Experiment], request: Request) -> CompareResult:
    control = control_named(request.options.control, experiments)
    if control != request.options.control:
        request = replace(request, options=replace(request.options, control=control))
    parts = []
    for experiment in experiments:
        try:
            parts.append(_part(experiment, request))
        except InputError as error:
            files = experiment.sources[:1] if len(experiment.sources) == 1 else ()
            if place := ", ".join(filter(None, [*map(str, files), experiment.part])):
                raise InputError("compare.error.in_data", source=place, cause=error.message) from None
            raise
    return CompareResult(tuple(parts), request)


def _part(experiment: Experiment, request: Request) -> Part:
    versions, notices = prepared(experiment, request)
    measured, set_back = versions.measured, bool(versions.alternatives)
    if len(experiment.problems) > 1:
        suite, dropped = compare_suite(versions, request)
        main, problems = suite.across, suite.problems
    else:
        main, dropped = _one_problem(versions, request)
        suite, problems = None, ()
    notices += [
        *dropped,
        *about_conduct(measured),
        *doubts.about_round_off(problems or [main]),
        *doubts.about_overruled(main, problems, set_back),
        *doubts.about_verdicts(main, request),
        *(each for found in (main, *problems[:1]) for each in doubts.about_methods(found)),
        *(doubts.about_scales(main, request) if suite else ()),
        *(doubts.about_suite(problems, suite.flips) if suite else ()),
    ]
    return Part(measured, main, suite, tuple(notices))


def _one_problem(versions: Versions[Experiment], request: Request) -> tuple[Comparison, list[Notice]]:
    runs = versions.map(lambda experiment: samples_of(experiment, 0, request.options.control))
    samples, dropped = complete_versions(runs, request)
    if samples.tested.sizes.max() < 2:
        key = "compare.error.one_run" if versions.tested.reported_sd is None else "compare.error.runs_unknown"
        raise InputError(key, names=list(samples.tested.names))
    return compare_samples([samples], request)[0], dropped
