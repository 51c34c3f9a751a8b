"""The kinds of design, and the names that people give them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

from nofluke.collect.designs import classical, filling, fractions, incomplete, optimal, orthogonal
from nofluke.collect.designs.layout import Layout
from nofluke.model.design import Factor
from nofluke.model.errors import InputError
from nofluke.options.design import DesignOptions


@dataclass(frozen=True)
class Kind:
    key: str
    build: Callable[[Sequence[Factor], DesignOptions], Layout]
    options: str = ""  # those that it takes besides the common ones
    levels: int | None = 2  # of a factor that lists none; None is a continuous range
    one_factor: bool = False


KINDS = (
    Kind("single", classical.factorial, "blocks", one_factor=True),
    Kind("factorial", classical.factorial, "blocks"),
    Kind("fractional", fractions.fractional, "blocks runs resolution"),
    Kind("block", classical.factorial, "blocks"),
    Kind("bibd", incomplete.incomplete_blocks, "blocks block_size", one_factor=True),
    Kind("latin", classical.latin_square, one_factor=True),
    Kind("orthogonal", orthogonal.orthogonal, "blocks runs interactions", 3),
    Kind("optimal", optimal.optimal, "blocks runs model", None),
    Kind("robust", orthogonal.robust, "runs interactions noise", 3),
    Kind("uniform", filling.uniform, "blocks runs model", None),
    Kind("lhs", filling.latin_hypercube, "blocks runs model", None),
    Kind("oat", classical.one_at_a_time, "blocks baseline", 3),
)
_SPELLINGS = {
    "single": "singlefactor onefactor oneway crd completelyrandomised 单因素 完全随机",
    "factorial": "full fullfactorial twofactor twoway grid 全因子 全因素 析因 全面 双因素",
    "fractional": "fraction fractionalfactorial 部分因子 部分析因",
    "block": "rcbd rbd randomisedblock randomisedcompleteblock 区组 随机区组",
    "bibd": "bib incomplete incompleteblock balancedincompleteblock 平衡不完全区组",
    "latin": "latinsquare 拉丁方",
    "orthogonal": "oa orthogonalarray 正交 正交表",
    "optimal": "doptimal 最优 d最优",
    "robust": "taguchi 稳健 田口",
    "uniform": "ud 均匀",
    "lhs": "latinhypercube hypercube 拉丁超立方",
    "oat": "ofat oneatatime onefactoratatime 单因素轮换",
}
_ARRAY = re.compile(r"\s*L_?(\d{1,6})\s*(?:\((\d{1,2})\^\d+\)|\(.*\))?\s*", re.IGNORECASE)


def find_kind(name: str, options: DesignOptions) -> tuple[Kind, DesignOptions]:
    """The kind of that name. An array's name, such as L9 or L16(4^5), also sets the runs and levels."""
    if array := _ARRAY.fullmatch(name):
        runs = int(array[1])
        if options.runs not in (None, runs):
            raise InputError("design.error.array_runs", name=name, own=runs, runs=options.runs)
        usual = 3 if runs % 9 == 0 else next((levels for levels in (5, 7) if runs % levels**2 == 0), 2)
        kind, _ = find_kind("robust" if options.noise else "orthogonal", options)
        return replace(kind, levels=int(array[2] or usual)), replace(options, runs=runs)
    plain = re.sub(r"[\s_-]|designs?$|设计$|试验(设计)?$", "", name.lower()).replace("ized", "ised")
    plain = plain.replace("blocks", "block")
    if plain == "taguchi" and not options.noise:
        plain = "orthogonal"
    kinds = {spelling: kind for kind in KINDS for spelling in (kind.key, *_SPELLINGS[kind.key].split())}
    if plain not in kinds:
        nearest = kinds[get_close_matches(plain, kinds, 1, 0)[0]].key
        raise InputError(
            "design.error.unknown_kind", name=name, nearest=nearest, kinds=[kind.key for kind in KINDS]
        )
    return kinds[plain], options
