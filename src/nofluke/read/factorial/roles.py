"""Which columns are the value, the factors and the blocks: as given, as remembered, or as they look."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from nofluke.model.design import NOTE_COLUMN, Note, Term
from nofluke.model.errors import InputError, Notice, notice
from nofluke.options.anova import AnovaOptions
from nofluke.read.factorial import looks
from nofluke.read.factorial.terms import listed_columns, listed_terms, with_margins
from nofluke.read.tables import Column, Table
from nofluke.read.words import role_of


@dataclass
class Roles:
    """Names of columns."""

    values: list[str]
    blocks: list[str]
    terms: list[Term]
    factors: list[str]
    empty: list[str] = field(default_factory=list)
    crossed: dict[str, Term] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)


def find_roles(table: Table, note: Note | None, options: AnovaOptions) -> Roles:
    roles = _given(table, options)
    planned = set(note.columns) - set(note.named("value")) if note else set()
    taken = {NOTE_COLUMN, *roles.values, *roles.factors, *roles.blocks, *planned}
    free = [
        c for c in table.columns if c.name not in taken and not c.blank.all() and not looks.is_bookkeeping(c)
    ]
    results = [] if roles.values else _guess_values(roles, table, free, note)
    free = [column for column in free if column.name not in roles.values]
    if note:
        _remember(roles, note)
    elif "factors" in table.settings:  # a study knows its own
        if not roles.factors:
            _from_study(roles, table)
    else:
        _guess_spare(roles, table, free)
        if not roles.factors:
            _guess_factors(roles, table, free, options)
    if others := [name for name in results if name not in (*roles.values, *roles.factors)]:
        roles.notices.append(notice("anova.notice.other_values", names=others))
    return roles


def _given(table: Table, options: AnovaOptions) -> Roles:
    values = listed_columns(options.value, table, "--value")
    blocks = listed_columns(options.block, table, "--block")
    terms = [term for term in listed_terms(options.factors, table) if not set(term) & set(blocks)]
    factors = [term[0] for term in terms if len(term) == 1]
    if both := [name for name in values if name in (*factors, *blocks)]:
        raise InputError("anova.error.two_roles", name=both[0])
    return Roles(values, blocks, terms, factors)


def _guess_values(roles: Roles, table: Table, free: Sequence[Column], note: Note | None) -> list[str]:
    """Choose by name, else the last measurements. Returns every column that might have been meant."""
    if metrics := list(table.settings.get("metrics", ())):
        roles.values = metrics[:1]
        return metrics
    numeric = [column for column in free if column.is_numeric and not looks.is_block(column)]
    measured = [column for column in numeric if note or looks.is_measured(column)]
    measured = measured or [c for c in numeric[-1:] if looks.is_named_result(c.name) or not looks.is_even(c)]
    if not measured:
        raise InputError("anova.error.not_filled" if note else "anova.error.no_value", source=table.name)
    names = [column.name for column in measured if not column.is_summary] or [measured[-1].name]
    planned = note.named("value") if note else ()

    def likelihood(name: str) -> tuple[bool, ...]:
        return name in planned, role_of(name) == "value", looks.is_named_result(name)

    repeats = [column.name for column in numeric if looks.is_repeat(column)]
    roles.values = repeats if len(repeats) > 1 else [max(names if note else names[::-1], key=likelihood)]
    return names


def _remember(roles: Roles, note: Note) -> None:
    factors = note.named("level", "number")
    if not roles.factors:
        roles.factors = [name for name in factors if name not in roles.blocks]
        roles.terms = [term for term in note.terms if set(term) <= set(roles.factors)]
    unclaimed = set(note.columns) - {*roles.factors, *roles.blocks}
    roles.blocks += [name for name in note.named("block") if name in unclaimed]
    roles.empty = [name for name in note.named("empty") if name in unclaimed]
    roles.crossed = {
        name: looks.interaction_in(name, factors) for name in note.named("crossed") if name in unclaimed
    }


def _from_study(roles: Roles, table: Table) -> None:
    """Problems are not settings to choose from, so beside other factors they are blocks."""
    columns = [table.column(name) for name in table.settings["factors"] if name not in roles.blocks]
    varied = [column for column in columns if len(column.cells.labels.names) > 1]
    roles.factors = [c.name for c in varied if not looks.is_block(c)] or [c.name for c in varied]
    roles.blocks += [column.name for column in varied if column.name not in roles.factors]


def _guess_spare(roles: Roles, table: Table, free: Sequence[Column]) -> None:
    """An orthogonal array's empty and interaction columns, as textbooks head them."""
    for column in free:
        if looks.is_empty_column(column, table.header):
            roles.empty.append(column.name)
        elif (term := looks.interaction_in(column.name, table.header)) and looks.has_levels(column):
            roles.crossed[column.name] = term


def _guess_factors(roles: Roles, table: Table, free: Sequence[Column], options: AnovaOptions) -> None:
    """Columns with repeated levels; failing those, numbers to regress on."""
    free = [column for column in free if column.name not in (*roles.empty, *roles.crossed)]
    before = table.header[: table.header.index(roles.values[-1])]
    # Uneven numbers to the right of the value are further results.
    settings = [c for c in free if not c.is_numeric or c.name in before or looks.is_even(c)]
    found = list(filter(looks.has_levels, settings))
    found = [column for column in found if not looks.numbers_settings(column, found)]
    blocks = list(filter(looks.is_block, found))
    if len(roles.values) > 1:
        if not found:  # a table of rows by columns: what names the rows is a block
            blocks = [column for column in free if not column.is_numeric or looks.is_block(column)][:1]
    elif len(blocks) == len(found):
        blocks = []
        if not found and (options.value or looks.is_named_result(roles.values[0])):
            numbers = [c for c in free if c.is_numeric and looks.count_levels(c)[0] > 1]
            found = [c for c in numbers if c.name in before] or (numbers if options.model else [])
    block_names = [column.name for column in blocks]
    roles.factors = [column.name for column in found if column.name not in block_names]
    roles.blocks += [name for name in block_names if role_of(name) != "seed" or not found]
    if interactions := [term for term in roles.crossed.values() if set(term) <= set(roles.factors)]:
        roles.terms = with_margins([*((name,) for name in roles.factors), *interactions])
    if roles.factors:
        roles.notices.append(notice("anova.notice.guessed"))
