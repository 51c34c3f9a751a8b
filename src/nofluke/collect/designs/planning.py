"""From a request to a sheet: choose the points, repeat them, shuffle them and name the columns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil
from typing import TypeAlias

import numpy as np

from nofluke.collect.designs.factors import parse_factors
from nofluke.collect.designs.kinds import Kind, find_kind
from nofluke.collect.designs.layout import Layout, check_size
from nofluke.model.design import NOTE_COLUMN, Alias, Codes, Design, Factor, Level, Note
from nofluke.model.errors import InputError, Notice, doubt
from nofluke.options.base import flag
from nofluke.options.design import DesignOptions
from nofluke.stats.model_terms import confounding, count_columns, crossed
from nofluke.wording import Lang, say_plain

SheetColumn: TypeAlias = tuple[str, str, Sequence[Level], Codes]  # role, name, levels, each row's level

_COMMON = {"factors", "levels", "treatments", "replicates", "value", "better", "seed", "lang"}
_WANTED_ERROR_DF = 12  # the customary minimum, by which replicates or blocks are chosen if not given


def plan(name: str, options: DesignOptions) -> Design:
    kind, options = find_kind(name, options)
    own = kind.options.split()
    if foreign := options.changed().keys() - _COMMON - set(own):
        taken = [flag(option) for option in ("factors", "levels", "replicates", *own)]
        raise InputError("design.error.foreign_option", option=flag(min(foreign)), kind=kind.key, taken=taken)
    factors = _factors(kind, options)
    layout = kind.build(factors, options)
    replicates, blocks = _repetition(kind, layout, options)
    check_size(len(layout.codes) * replicates * blocks, len(factors) + len(layout.spare))
    factors += layout.noise
    columns = _columns(factors, layout, replicates, blocks, options)
    roles, names = [role for role, *_ in columns], _unique_names(columns)
    table = {
        name: [levels[code] for code in codes.tolist()]
        for name, (role, _, levels, codes) in zip(names, columns, strict=True)
        if role != "value"
    }
    note = Note(kind.key, tuple(names), tuple(roles), tuple(layout.terms), layout.array, options.better)
    error_df = _error_df(note, table)
    notices = tuple(_doubts(kind, layout, error_df))
    aliases = _aliases(factors, layout)
    return Design(
        note, tuple(factors), table, layout.facts, options.seed, error_df, layout.columns, aliases, notices
    )


def _factors(kind: Kind, options: DesignOptions) -> list[Factor]:
    treatment = say_plain("design.column.treatment", options.lang)
    items = list(options.factors)
    if options.treatments:
        items.insert(0, (treatment, list(options.treatments)))
    elif kind.one_factor and not items and len(options.levels) == 1:
        items = [(treatment, options.levels[0])]
    factors = parse_factors(items, options.levels, usual=kind.levels)
    is_square = kind.key == "latin" and len(factors) == 3 and len({len(f.levels) for f in factors}) == 1
    if kind.one_factor and len(factors) > 1 and not is_square:
        raise InputError("design.error.one_factor", kind=kind.key, count=len(factors))
    if kind.key == "lhs" and not options.levels:
        return [
            replace(f, levels=tuple(sorted(f.levels)), continuous=True)
            if f.numeric and len(f.levels) == 2
            else f
            for f in factors
        ]
    return factors


def _repetition(kind: Kind, layout: Layout, options: DesignOptions) -> tuple[int, int]:
    """How often each row is made within a block, and in how many complete blocks."""
    points = len(layout.codes)
    if kind.key == "single" and not options.blocks:
        return options.replicates or max(3, 1 + ceil(_WANTED_ERROR_DF / points)), 1
    if kind.key == "block":
        return options.replicates or 1, options.blocks or max(3, 1 + ceil(_WANTED_ERROR_DF / (points - 1)))
    return options.replicates or 1, 1 if layout.blocks else options.blocks or 1


def _columns(
    factors: Sequence[Factor], layout: Layout, replicates: int, blocks: int, options: DesignOptions
) -> list[SheetColumn]:
    """The sheet's columns, with the runs in random order within each block."""
    block, replicate, row = np.indices((blocks, replicates, len(layout.codes))).reshape(3, -1)
    blocking = {"block": block} if blocks > 1 else {key: codes[row] for key, codes in layout.blocks.items()}
    chance = np.random.default_rng(options.seed).permutation(len(row))
    order = np.lexsort([chance, *list(blocking.values())[:1]])
    row, numbers = row[order], range(1, len(row) + 1)

    def own(role: str, key: str, codes: Codes) -> SheetColumn:
        return role, say_plain(f"design.column.{key}", options.lang), numbers, codes

    columns = [own("order", "order", np.arange(len(row))), own("point", "point", row // layout.noise_runs)]
    if replicates > 1:
        columns.append(own("replicate", "replicate", replicate[order]))
    columns += [own("block", key, codes[order]) for key, codes in blocking.items()]
    for index, factor in enumerate(factors):
        role = "noise" if factor in layout.noise else "number" if layout.grids and factor.numeric else "level"
        levels = layout.grids[index] if layout.grids else factor.levels
        columns.append((role, factor.name, levels, layout.codes[row, index]))
    columns += [(role, name, numbers, codes[row]) for role, name, codes in _spare(layout, options.lang)]
    result = options.value or say_plain("design.column.value", options.lang)
    return [*columns, ("value", result, (), row[:0])]


def _spare(layout: Layout, lang: Lang) -> Iterator[tuple[str, str, Codes]]:
    widths = Counter(spare.interaction for spare in layout.spare)
    for spare in layout.spare:
        if spare.interaction:
            number = f"({spare.number})" if widths[spare.interaction] > 1 else ""
            yield "crossed", "×".join(spare.interaction) + number, spare.codes
        else:
            yield "empty", say_plain("design.column.empty", lang, number=spare.number), spare.codes


def _unique_names(columns: Sequence[SheetColumn]) -> list[str]:
    """The user's names stand; a column of ours gives way to them."""
    users = ("level", "number", "noise")
    taken = [NOTE_COLUMN, *(name.casefold() for role, name, *_ in columns if role in users)]
    for name, count in Counter(taken).items():
        if count > 1:
            raise InputError("design.error.same_name", name=name)
    names = []
    for role, name, *_ in columns:
        while role not in users and name.casefold() in taken:
            name += "_"
        taken.append(name.casefold())
        names.append(name)
    return names


def _error_df(note: Note, table: dict[str, list[Level]]) -> int:
    """What the planned terms, or else the main effects, leave. A robust design's unit is the point."""
    numeric = note.named("number")
    widths = {
        name: 1 if name in numeric else len(set(table[name])) - 1
        for name in note.named("level", "number", "block")
    }
    terms = [*(note.terms or crossed(note.named("level"), 1)), *crossed(note.named("block"), 1)]
    units = len(set(table[note.named("point" if note.named("noise") else "order")[0]]))
    return units - 1 - count_columns(widths, terms)


def _doubts(kind: Kind, layout: Layout, error_df: int) -> Iterator[Notice]:
    if error_df == 0:
        yield doubt("design.notice.saturated_robust" if layout.noise else "design.notice.saturated")
    elif error_df <= 2:
        yield doubt("design.notice.little_error", df=error_df)
    if kind.key == "oat":
        yield doubt("design.notice.no_interactions")


def _aliases(factors: Sequence[Factor], layout: Layout) -> tuple[Alias, ...]:
    if not layout.array:
        return ()
    codes = {
        f.name: column for f, column in zip(factors, layout.codes.T, strict=True) if f not in layout.noise
    }
    terms = crossed(list(codes), 2) if "generators" in layout.facts else layout.terms
    return tuple(Alias(*alias) for alias in confounding(codes, terms))
