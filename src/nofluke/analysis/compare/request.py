"""The methods that the user asked for by name, looked up and checked."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import Any

from nofluke.model.errors import InputError
from nofluke.options.compare import CompareOptions
from nofluke.stats.method import Method
from nofluke.stats.registry import METHODS
from nofluke.stats.results import Unsuitable

BAYESIAN_TESTS = ("bayesian_signed_rank", "bayesian_correlated_t")
# A familiar name stands for one method on independent runs and another on paired ones.
_FAMILIAR = {
    "anova": ("anova_oneway", "anova_blocks"),
    "t": ("student_t", "paired_t"),
    "t_test": ("student_t", "paired_t"),
    "welch": ("welch_t",),
    "wilcoxon": ("mann_whitney", "wilcoxon_signed_rank"),
    "rank_sum": ("mann_whitney",),
    "signed_rank": ("wilcoxon_signed_rank",),
    "sign": ("sign_test",),
    "mcnemar": ("mcnemar_exact",),
    "kruskal": ("kruskal_wallis",),
    "shapiro": ("shapiro_wilk",),
    "kolmogorov_smirnov": ("lilliefors",),
    "tukey": ("tukey", "tukey_blocks"),
    "nemenyi": ("nemenyi_kruskal", "nemenyi_friedman"),
    "conover": ("conover_kruskal", "conover_friedman"),
    "bonferroni_dunn": ("bonferroni_dunn", "bonferroni_dunn_friedman"),
    "hodges_lehmann": ("hodges_lehmann", "hodges_lehmann_paired"),
    "rank_biserial": ("rank_biserial", "rank_biserial_paired"),
    "cohens_d": ("cohens_d", "cohens_dz"),
    "hedges_g": ("hedges_g", "hedges_gz"),
}
_KINDS = {
    "test": ("two_sample", "omnibus", "posthoc", "assumption", "effect"),
    "posthoc": ("posthoc", "two_sample"),
    "adjust": ("adjustment",),
    "effect-size": ("effect",),
    "check": ("assumption",),
}


@dataclass(frozen=True)
class Request:
    """Each of `test`, `posthoc` and `effect` holds the variants that a name may stand for."""

    options: CompareOptions
    test: tuple[Method, ...] = ()
    posthoc: tuple[Method, ...] = ()
    effect: tuple[Method, ...] = ()
    checks: tuple[Method, ...] = ()
    adjust: str | None = None
    bayesian: str | None = None

    @classmethod
    def of(cls, options: CompareOptions) -> "Request":
        if options.rope is not None and options.rope < 0:
            raise InputError("compare.error.negative_rope")
        bayesian = next((key for key in BAYESIAN_TESTS if key == _spelling(options.test)), None)
        test = _look_up(None if bayesian else options.test, "test")
        kind = test[0].kind if test else None
        checks = [method for name in options.check for method in _look_up(name, "check")]
        return cls(
            options,
            test=test if kind in ("two_sample", "omnibus", "assumption") else (),
            posthoc=_look_up(options.posthoc, "posthoc") or (test if kind == "posthoc" else ()),
            effect=_look_up(options.effect_size, "effect-size") or (test if kind == "effect" else ()),
            checks=(*checks, *(test if kind == "assumption" else ())),
            adjust=next((method.key for method in _look_up(options.adjust, "adjust")), None),
            bayesian=bayesian,
        )

    @property
    def rope(self) -> float | None:
        return 0.0 if self.options.rope is None and self.bayesian else self.options.rope

    @cached_property
    def keywords(self) -> dict[str, Any]:
        """What array functions may take, apart from the side."""
        options = self.options
        return {
            "alpha": options.alpha,
            "conf_level": 1 - options.alpha,
            "exact": options.exact,
            "zeros": options.zeros,
            "test_fraction": options.folds and 1 / options.folds,
        }

    def run(self, key: str, *samples: Any, **keywords: Any) -> Any:
        with refusals_of(key):
            return METHODS[key].run(*samples, **self.keywords, **keywords)


@contextmanager
def refusals_of(key: str) -> Iterator[None]:
    """Array functions refuse data that they cannot take with a ValueError."""
    try:
        yield
    except Unsuitable as error:
        raise InputError(f"compare.unsuitable.{error.reason}", method=key, **error.limits) from None
    except ValueError as error:
        raise InputError("compare.error.method_refuses", method=key, cause=str(error)) from None


def _spelling(name: str | None) -> str:
    return (name or "").strip().lower().replace("-", "_").replace(" ", "_")


def _look_up(name: str | None, option: str) -> tuple[Method, ...]:
    if name is None:
        return ()
    keys = _FAMILIAR.get(_spelling(name), (_spelling(name),))
    if keys[0] in METHODS and METHODS[keys[0]].kind in _KINDS[option]:
        return tuple(METHODS[key] for key in keys)
    known = [key for key, method in METHODS.items() if method.kind in _KINDS[option]]
    nearest = get_close_matches(keys[0], known, 1, 0)[0]
    raise InputError("compare.error.unknown_method", option=option, name=name, nearest=nearest)
