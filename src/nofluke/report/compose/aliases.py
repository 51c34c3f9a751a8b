"""The table of what a design confounds, for plans and for their analyses."""

from collections.abc import Sequence

from nofluke.model.design import Alias, Term, term_label
from nofluke.report.compose.shared import columns
from nofluke.report.document import Table
from nofluke.wording import Lang, say


def alias_table(aliases: Sequence[Alias], lang: Lang) -> Table:
    """One row per term. A chain of interactions stands once, under its first member."""
    found: dict[Term, tuple[list[str], list[str]]] = {}
    repeated: set[Term] = set()
    for alias in aliases:
        if alias.term not in repeated:
            found.setdefault(alias.term, ([], []))[alias.share < 1].append(term_label(alias.interaction))
            if alias.share == 1:
                repeated.add(alias.interaction)
    rows = [
        [
            term_label(term),
            ", ".join(whole) or "–",
            say("design.levels", lang, levels=partly) if partly else "–",
        ]
        for term, (whole, partly) in found.items()
    ]
    header = columns("term wholly partly", lang, of="design")
    return Table("aliases", say("design.caption.aliases", lang), header, rows)
