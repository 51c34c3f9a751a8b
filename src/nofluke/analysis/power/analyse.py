"""From an effect size or a pilot experiment to a plan."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from nofluke.analysis.compare.assumptions import FEWEST_TO_CHECK
from nofluke.analysis.compare.levels import summarised
from nofluke.analysis.compare.prepare import cleaned, complete_units, samples_of
from nofluke.analysis.compare.request import Request
from nofluke.analysis.compare.samples import Samples
from nofluke.analysis.compare.select import choose
from nofluke.analysis.experiments import control_named
from nofluke.analysis.parts import sources_of
from nofluke.analysis.power.design import TESTS, Design
from nofluke.analysis.power.pilot import Observed, observed_effects, pilot_sd
from nofluke.analysis.power.results import Plan, PowerResult
from nofluke.model.errors import InputError, Notice, doubt, notice, notices_of_parts
from nofluke.model.experiment import Experiment
from nofluke.options.compare import CompareOptions
from nofluke.options.power import PowerOptions
from nofluke.stats.ranks import midranks
from nofluke.stats.registry import METHODS
from nofluke.wording import message


def plan_sizes(experiments: Sequence[Experiment], options: PowerOptions) -> PowerResult:
    for one, other in (("effect", "difference"), ("runs", "problems")):
        if getattr(options, one) and getattr(options, other):
            raise InputError("power.error.both", one=one, other=other)
    if options.power <= options.alpha:
        raise InputError("power.error.low_power", alpha=options.alpha)
    options = replace(options, control=control_named(options.control, experiments))
    request = Request.of(CompareOptions(test=options.test, control=options.control, alpha=options.alpha))
    plans = [_from_pilot(experiment, options, request) for experiment in experiments]
    plans = plans or [_settled(Plan(_design(options, request, None)), options)]
    doubted = (replace(plan, notices=(*plan.notices, *_doubts(plan, options))) for plan in plans)
    return PowerResult(tuple(doubted), sources_of(experiments))


def _design(options: PowerOptions, request: Request, pilot: Samples | None) -> Design:
    across = pilot.across if pilot else bool(options.problems)
    paired = pilot.paired if pilot else across or options.paired
    if options.test:
        named = [method for method in request.test if method.key in TESTS]
        fitting = [m for m in named if paired is None or (m.layout == "paired") == paired]
        if not named:
            raise InputError("power.error.unknown_test", name=options.test, known=list(TESTS))
        if not fitting:
            raise InputError(f"power.error.{'paired' if paired else 'independent'}", name=options.test)
        test = fitting[0].key
    elif METHODS[choose(pilot, request)[0].pairs].ranks if pilot else across:
        test = "wilcoxon_signed_rank" if paired else "mann_whitney"
    else:
        test = "paired_t" if paired else "student_t"
    overall, one_sided = METHODS[test].kind == "omnibus", options.alternative != "two-sided"
    if overall and one_sided:
        raise InputError("power.error.no_side", name=test)
    if overall and not (options.groups or pilot):
        raise InputError("power.error.needs_groups", name=test)
    if pilot and pilot.reported is not None and METHODS[test].ranks:
        raise InputError("compare.error.needs_runs", method=test)
    k = options.groups or (len(pilot.names) if pilot else 2)
    comparisons = 1 if overall else k - 1 if options.control else math.comb(k, 2)
    unit: Literal["runs", "pairs", "problems"]
    unit = "problems" if across else "pairs" if METHODS[test].layout == "paired" else "runs"
    return Design(test, unit, k, comparisons, options.alpha, one_sided, options.power, options.seed)


def _settled(plan: Plan, options: PowerOptions) -> Plan:
    """The plan with the effect, spread and size that the user gave in place of the pilot's."""
    sd, effect = options.sd or plan.sd, options.effect
    if options.difference:
        if not sd:
            raise InputError("power.error.needs_sd")
        effect = options.difference / plan.design.in_units(1, sd)
    from_pilot = effect is None and bool(plan.observed)
    size = options.runs or options.problems or plan.size
    return replace(
        plan,
        effect=plan.observed[0].effect if from_pilot else effect,
        sd=sd,
        size=size,
        from_pilot=from_pilot,
    )


def _from_pilot(experiment: Experiment, options: PowerOptions, request: Request) -> Plan:
    suite = len(experiment.problems) > 1
    across = suite and not options.runs
    if options.problems and not suite:
        raise InputError("power.error.problems_of_one")
    if experiment.pairing == "folds" and not across:
        raise InputError("power.error.folds")
    if experiment.reported_sd is not None:
        experiment = replace(experiment, reported_runs=options.runs)
    experiment, notices = cleaned(experiment, request)
    if across:
        plan = _from_samples(summarised(experiment, "mean", options.control), options, request)
        if experiment.values.shape[-1] > 1 and experiment.pairing != "folds":
            notices = [*notices, notice("power.notice.runs_within", n=experiment.values.shape[-1])]
    elif suite:
        plan = _within_problems(experiment, options, request)
    else:
        plan = _from_samples(samples_of(experiment, 0, options.control), options, request)
    return replace(plan, name=experiment.part, notices=(*experiment.notices, *notices, *plan.notices))


def _from_samples(samples: Samples, options: PowerOptions, request: Request) -> Plan:
    samples, dropped = complete_units(samples, Request(request.options))
    if samples.sizes.min() < 2:
        raise InputError("power.error.small_pilot", name=samples.names[samples.sizes.argmin()])
    design = _design(options, request, samples)
    observed = observed_effects(samples, replace(design, groups=len(samples.names)))
    sd = pilot_sd(samples, design)
    # Problems have their own scales, and an effect on ranks has no size in the data's units.
    meaningful = options.difference or not (samples.across or design.ranks)
    plan = Plan(
        design,
        sd=sd if meaningful and 0 < sd < math.inf else None,
        size=int(samples.sizes.min()),
        pilot=samples,
        observed=_hardest_first([each for each in observed if math.isfinite(each.effect)], samples),
        name=samples.problem,
        notices=tuple(dropped),
    )
    # One problem without spread must not stop the plans for the others.
    return (
        plan
        if samples.problem and options.difference and not (plan.sd or options.sd)
        else _settled(plan, options)
    )


def _within_problems(experiment: Experiment, options: PowerOptions, request: Request) -> Plan:
    """A plan for the runs, with one of its own for each problem that has enough of them to tell."""
    plans, skipped = [], []
    for index, problem in enumerate(experiment.problems):
        samples = samples_of(experiment, index, options.control)
        shared = samples.present.all(0).sum() if samples.paired else samples.sizes.min(initial=2)
        if len(samples.names) < 2 or shared < 2 or options.control not in (None, *samples.names):
            skipped.append(problem)
        else:
            plans.append(_from_samples(samples, options, request))
    if not plans:
        raise InputError("power.error.runs_of_suite")
    fullest = max(plans, key=lambda plan: plan.design.groups)
    notices = notices_of_parts([(plan.name, plan.notices) for plan in plans])
    if skipped:
        notices.append(notice("power.notice.problems_skipped", names=skipped))
    plan = Plan(fullest.design, size=options.runs, pilot=fullest.pilot, notices=tuple(notices))
    same_for_all = options.effect or (options.difference and options.sd)
    return _settled(plan, options) if same_for_all else replace(plan, problems=tuple(plans))


def _hardest_first(observed: list[Observed], samples: Samples) -> tuple[Observed, ...]:
    """The smallest effect first; where one group is known to lead, its pairs before the others."""
    leader = None
    if samples.better and not samples.control:
        if samples.paired:
            centres = midranks(samples.values, 0).mean(1)
        else:
            centres = np.array([np.median(group) for group in samples.groups])
        leader = samples.names[centres.argmin() if samples.better == "low" else centres.argmax()]
    return tuple(sorted(observed, key=lambda each: (leader not in each.names, each.effect, each.names)))


def _doubts(plan: Plan, options: PowerOptions) -> list[Notice]:
    doubts, design, needed = [], plan.design, plan.needed and plan.needed.n
    if any(each.from_pilot and each.observed[0].low == 0 for each in plan.problems):
        doubts.append(doubt("power.notice.effects_may_be_zero"))
    if plan.pilot and all(each.effect is None for each in plan.problems or [plan]):
        doubts.append(doubt("power.notice.no_effect"))
    if plan.from_pilot:
        most = design.needed(plan.observed[0].low).n if plan.observed[0].low > 0 else None
        if most is None:
            doubts.append(doubt("power.notice.effect_may_be_zero"))
        elif needed and most > 2 * needed:
            count = message(f"power.count.{design.unit}", n=most)
            doubts.append(doubt("power.notice.effect_uncertain", low=plan.observed[0].low, count=count))
    if plan.effect and needed and needed < FEWEST_TO_CHECK and not (options.test or design.ranks):
        by_ranks = replace(design, test="wilcoxon_signed_rank" if design.paired else "mann_whitney")
        enough = min(by_ranks.needed(plan.effect).n or FEWEST_TO_CHECK, FEWEST_TO_CHECK)
        if enough > needed:
            doubts.append(doubt("power.notice.few_runs", fewest=FEWEST_TO_CHECK, enough=enough))
    return doubts
