"""How often `pairs` finds a preference where people have none: `python benchmarks/error_rates_pairs.py`.

Each subject's taste for each object is normal with mean 0. A score is the difference of two tastes plus
standard normal noise (and 0.3 for going first, in the ordered forms), rounded to 7 grades.
"""

import argparse
from dataclasses import dataclass

import numpy as np

from nofluke.analysis.pairs.analyse import analyse
from nofluke.model.ratings import ORDERED_FORMS, PANEL_FORMS, Ratings
from nofluke.options.pairs import PairsOptions


@dataclass(frozen=True)
class Case:
    form: str
    about: str = ""
    taste: float = 0.5  # SD of taste
    missing: float = 0.0
    objects: int = 5
    subjects: int = 20  # for each pair, where every judgement has a new judge
    divisive: int = 0  # tastes differ for only so many objects
    top: int = 3
    forced: bool = False  # only -1 and 1 may be answered
    lead: float = 0.0  # how much people really prefer the last object


CASES = [
    *(
        Case(form, about, **settings)
        for form in PANEL_FORMS
        for about, settings in {
            "equal tastes": {"taste": 0},
            "taste SD 0.5": {},
            "taste SD 1": {"taste": 1},
            "taste SD 1, one object only": {"taste": 1, "divisive": 1},
            "taste SD 1, 3 objects, 5 subjects, 3 grades": {
                "taste": 1,
                "objects": 3,
                "subjects": 5,
                "top": 1,
            },
            "taste SD 2, 5 subjects": {"taste": 2, "subjects": 5},
            "20% missing": {"missing": 0.2},
            "20% missing, 3 objects, 8 subjects, 3 grades": {
                "missing": 0.2,
                "objects": 3,
                "subjects": 8,
                "top": 1,
            },
            "20% missing, 10 objects, 60 subjects": {"missing": 0.2, "objects": 10, "subjects": 60},
            "85% missing, 8 objects, 60 subjects": {"missing": 0.85, "objects": 8, "subjects": 60},
        }.items()
    ),
    *(
        Case(form, about, subjects=10, **settings)
        for form in ("original", "haga")
        for about, settings in {
            "taste SD 0.5": {},
            "20% missing": {"missing": 0.2},
            "taste SD 1, one object only": {"taste": 1, "divisive": 1},
            "taste SD 2, one object only": {"taste": 2, "divisive": 1},
        }.items()
    ),
    Case("nakaya", "taste SD 1, 2 objects, 8 subjects, 3 grades", taste=1, objects=2, subjects=8, top=1),
    Case("haga", "taste SD 2, one object only, 4 judges per cell", taste=2, divisive=1, subjects=4),
    Case("haga", "the same, with 3 objects", taste=2, divisive=1, subjects=4, objects=3),
    *(
        Case(form, f"taste SD 5, one of {objects} objects, {subjects} {who}", 5, 0, objects, subjects, 1)
        for form, who, sizes in [
            ("haga", "judges per cell", [(4, 3), (8, 3), (12, 2)]),
            ("original", "judges per cell", [(3, 2), (6, 3)]),
            ("ura", "subjects", [(3, 8)]),
            ("nakaya", "subjects", [(6, 11)]),
        ]
        for objects, subjects in sizes
    ),
    *(
        Case(
            form,
            f"forced choice, {objects} objects, {subjects} per cell",
            0.5,
            0,
            objects,
            subjects,
            forced=True,
        )
        for form, objects, subjects in [("haga", 3, 8), ("original", 2, 8), ("nakaya", 2, 21), ("ura", 2, 16)]
    ),
    Case("nakaya", "taste SD 5, one of 3 objects, 4 subjects", taste=5, objects=3, subjects=4, divisive=1),
]


def simulate(case: Case, rng: np.random.Generator) -> Ratings:
    ordered, everywhere = case.form in ORDERED_FORMS, np.ones((case.objects, case.objects))
    pairs = np.nonzero(everywhere - np.eye(case.objects) if ordered else np.triu(everywhere, 1))
    first, second = np.tile(pairs, case.subjects)
    subject = np.arange(len(first)) // (len(pairs[0]) if case.form in PANEL_FORMS else 1)
    tastes = rng.normal(0, case.taste, (subject[-1] + 1, case.objects))
    tastes[:, case.divisive or case.objects :] = 0
    tastes[:, -1] += case.lead
    felt = tastes[subject, first] - tastes[subject, second] + rng.normal(0.3 * ordered, 1, len(first))
    given = rng.random(len(first)) >= case.missing
    names, subject = np.unique(subject[given], return_inverse=True)
    objects = tuple(map(str, range(case.objects)))
    score = np.sign(felt) if case.forced else np.clip(felt.round(), -case.top, case.top)
    return Ratings(
        objects, tuple(map(str, names)), subject, first[given], second[given], score[given], case.form
    )


def false_rates(case: Case, trials: int, rng: np.random.Generator) -> np.ndarray:
    """The shares of trials in which the overall test, any pair, and the classical test claim a preference."""
    claims = []
    for _ in range(trials):
        result = analyse(simulate(case, rng), PairsOptions())
        has_test = result.panel and result.panel.terms["error"].df
        classical = result.panel.terms["main"].pvalue < 0.05 if has_test else np.nan
        claims.append(
            [result.test.pvalue < 0.05, any(p.verdict == "differs" for p in result.pairs), classical]
        )
    return np.mean(claims, axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=5000)
    trials = parser.parse_args().trials
    print("| Form | Case | Overall test | Any pair | Classical test |\n|---|---|--:|--:|--:|")
    for seed, case in enumerate(CASES):
        rates = false_rates(case, trials, np.random.default_rng(seed))
        cells = ["" if np.isnan(rate) else f"{rate:.1%}" for rate in rates]
        print("| " + " | ".join([case.form, case.about, *cells]) + " |", flush=True)


if __name__ == "__main__":
    main()
