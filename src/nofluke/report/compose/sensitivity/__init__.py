"""The report of `sensitivity`."""

from nofluke.analysis.sensitivity.result import Sensitivity
from nofluke.report.compose.sensitivity import figures, prose, tables
from nofluke.report.compose.shared import first_screen, paper_sections, paragraph
from nofluke.report.document import Block, Paragraph, Section, Summary, Table
from nofluke.wording import Lang, say, sentences

_ON_SCREEN = 8  # inputs


def summary(result: Sensitivity, lang: Lang) -> Summary:
    shown = [*tables.indices(result, lang, _ON_SCREEN), *tables.morris(result, lang, _ON_SCREEN)]
    shown += tables.local(result, lang, _ON_SCREEN)
    blocks: list[Paragraph | Table] = [paragraph(prose.findings(result, lang), lang), *shown[:1]]
    return first_screen(sentences(prose.reading(result, lang), lang), blocks, result.notices, lang)


def sections(result: Sensitivity, lang: Lang) -> list[Section]:
    parts: dict[str, list[Block]] = {
        "indices": [*tables.indices(result, lang), *figures.indices(result, lang)],
        "morris": [*tables.morris(result, lang), *figures.morris(result, lang)],
        "local": [*tables.local(result, lang), *figures.local(result, lang)],
        "propagation": [*tables.propagation(result, lang), *figures.propagation(result, lang)],
        "inputs": [tables.inputs(result, lang), *tables.surrogates(result, lang), *figures.fit(result, lang)],
    }
    return [
        *(
            Section(say(f"sensitivity.heading.{name}", lang), blocks)
            for name, blocks in parts.items()
            if blocks
        ),
        *paper_sections(prose.methods(result, lang), prose.findings(result, lang), lang),
    ]


def citations(result: Sensitivity) -> list[str]:
    keys = ["sobol2001", "saltelli2010"] * ("total" in result.indices)
    keys += ["song2016"] * ("shapley" in result.indices)
    keys += ["morris1991", "campolongo2007"] * bool(result.morris)
    tried = result.surrogate.r2 if result.surrogate else {}
    return keys + [key for kind, key in (("svr", "suykens1999"), ("gmdh", "ivakhnenko1971")) if kind in tried]
