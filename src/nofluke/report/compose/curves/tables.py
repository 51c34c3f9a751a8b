"""The tables of `curves`."""

from collections.abc import Sequence

from nofluke.analysis.curves.result import Arrivals, Pair, Part, Problem
from nofluke.report.compose.curves.views import (
    Checkpoint,
    Duel,
    ahead,
    checkpoints,
    duels,
    front_runner,
    mark_sense,
    marks,
    sense,
    share_of_budget,
    step_name,
    step_text,
    tally,
)
from nofluke.report.compose.shared import columns
from nofluke.report.document import Cell, Column, Table
from nofluke.wording import Lang, message, say, sentences
from nofluke.wording.inline import Number, PValue, Text

_SHARES = (0.1, 0.5, 1.0)
_STRETCHES_SHOWN = 3


def overview(part: Part, lang: Lang, shown: Sequence[Duel] | None = None) -> Table:
    """One row for each pair: its leads on one problem, or its tallies over a suite."""
    shown = duels(part) if shown is None else shown
    if len(part.problems) == 1:
        pairs = [part.problems[0].pairs[duel.place] for duel in shown]
        return Table(
            "overview",
            say("curves.table.leads", lang, **sense(part)),
            [*columns("pair", lang), Column(say("curves.column.who_when", lang, **sense(part)))],
            [
                [_versus(duel, lang), who_when(pair, part, lang)]
                for duel, pair in zip(shown, pairs, strict=True)
            ],
        )
    stages = [share_of_budget(part, share) for share in _SHARES]
    return Table(
        "overview",
        say("curves.table.overview", lang),
        [
            *columns("pair", lang),
            *(Column(say("curves.column.at_share", lang, share=share)) for share in _SHARES),
            *columns("crossings", lang, of="curves"),
        ],
        [
            [
                _versus(duel, lang),
                *(tally(marks(part, duel, stage)) for stage in stages),
                sum(problem.pairs[duel.place].crosses for problem in part.problems),
            ]
            for duel in shown
        ],
        note=say("curves.note.overview", lang, **mark_sense(part)),
    )


def who_when(pair: Pair, part: Part, lang: Lang) -> Text:
    """The longest stretches, in order of time."""
    if not pair.leads:
        return say(f"common.verdict.{pair.verdict}", lang)
    by_length = sorted(pair.leads, key=lambda lead: lead.start - lead.end)
    longest_of_each = {lead.lower: lead for lead in reversed(by_length)}.values()
    kept = list(dict.fromkeys([*longest_of_each, *by_length]))[:_STRETCHES_SHOWN]
    items = [
        message(
            "curves.stretch.one" if lead.start == lead.end else "curves.stretch.several",
            name=ahead(lead, part),
            start=step_text(lead.start),
            end=step_text(lead.end),
        )
        for lead in pair.leads
        if lead in kept
    ]
    more = len(pair.leads) - len(kept)
    return say(
        "curves.stretch.list", lang, items=items + [message("curves.stretch.more", n=more)] * (more > 0)
    )


def mark_tables(part: Part, alpha: float, lang: Lang) -> list[Table]:
    """Problems by steps for each pair; pairs by steps where there is one problem."""
    stages, shown = checkpoints(part), duels(part)
    heading = say("curves.column.share", lang) if stages[-1].label == "100%" else step_name(part, lang)
    steps = [Column(stage.label, heading) for stage in stages]

    def note(first: object, second: object) -> Text:
        return say("curves.note.marks", lang, first=first, second=second, alpha=alpha, **mark_sense(part))

    if len(part.problems) == 1:
        rows = [[_versus(duel, lang), *_mark_rows(part, duel, stages)[0]] for duel in shown]
        caption = say("curves.table.marks", lang)
        explained = note(message("curves.word.first"), message("curves.word.second"))
        return [Table("marks", caption, [*columns("pair", lang), *steps], rows, note=explained)]
    return [
        Table(
            f"marks_{number}",
            say("curves.table.marks_of_pair", lang, first=duel.first, second=duel.second),
            [*columns("problem", lang, of="curves"), *steps],
            [[p.name, *row] for p, row in zip(part.problems, _mark_rows(part, duel, stages), strict=True)],
            footer=[[sign, *(marks(part, duel, stage).count(sign) for stage in stages)] for sign in "+≈−"],
            note=note(duel.first, duel.second),
        )
        for number, duel in enumerate(shown, 1)
    ]


def leads_table(part: Part, lang: Lang) -> Table:
    """Every stretch of the pairs that are shown."""
    shown = duels(part)
    named = len(part.problems) > 1
    rows: list[list[Cell]] = [
        [
            *[problem.name] * named,
            _versus(duel, lang),
            ahead(lead, part),
            _step(lead.start),
            _step(lead.end),
            PValue(lead.pvalue_adjusted),
        ]
        for problem in part.problems
        for duel in shown
        for lead in problem.pairs[duel.place].leads
    ]
    headers = "problem " * named + f"pair {'better' if part.better else 'lower'} start end smallest_p"
    return Table(
        "leads",
        say("curves.table.stretches", lang),
        columns(headers, lang, of="curves"),
        rows,
        note=say("curves.note.stretches", lang, draws=part.draws),
        key_columns=1 + named,
    )


def target_table(part: Part, alpha: float, lang: Lang) -> Table:
    """Problems that no run solved are only counted: their rows would all read 0 and ∞."""
    reached = [problem for problem in part.problems if reached_on(problem)]
    named = len(part.problems) > 1
    focus = part.control or (front_runner(part) if len(part.groups) > 1 else None)
    rows: list[list[Cell]] = [
        [
            *[problem.name] * named,
            *_arrival_cells(group),
            *([_race_mark(problem, focus, group.name)] if focus else []),
        ]
        for problem in reached
        for group in (problem.target.groups if problem.target else ())
    ]
    headers = columns("problem " * named + "group successes success_rate expected_time", lang, of="curves")
    note = [say("curves.note.target", lang)]
    if focus:
        headers.append(Column(say("curves.column.race", lang, name=focus)))
        note.append(say("curves.note.race", lang, name=focus, alpha=alpha))
    if unreached := len(part.problems) - len(reached):
        note.append(say("curves.note.unreached", lang, n=unreached))
    caption = say("curves.table.target", lang, target=part.target)
    return Table("target", caption, headers, rows, note=sentences(note, lang), key_columns=1 + named)


def reached_on(problem: Problem) -> bool:
    return bool(problem.target and any(group.successes for group in problem.target.groups))


def _arrival_cells(group: Arrivals) -> list[Cell]:
    successes = f"{group.successes}/{len(group.times)}"
    return [group.name, successes, Number(group.success_rate, 0, "percent"), Number(group.expected_time)]


def _race_mark(problem: Problem, focus: str, rival: str) -> str | None:
    for race in problem.target.pairs if problem.target else ():
        if {race.a, race.b} == {focus, rival} and race.verdict != "untestable":
            return "≈" if race.verdict == "not_shown" else "+" if race.lower == rival else "−"
    return None


def _mark_rows(part: Part, duel: Duel, stages: Sequence[Checkpoint]) -> list[tuple[Cell, ...]]:
    return list(zip(*(marks(part, duel, stage) for stage in stages), strict=True))


def _versus(duel: Duel, lang: Lang) -> Text:
    return say("curves.versus", lang, first=duel.first, second=duel.second)


def _step(step: float) -> Cell:
    return int(step) if step.is_integer() else Number(step, 6)
