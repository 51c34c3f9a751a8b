"""How often `anova` finds an effect that is not there, and how much of the F test's power it keeps.

python benchmarks/error_rates_anova.py [TRIALS]
"""

import sys
from functools import partial

import numpy as np

import nofluke as nf

L9 = nf.design("L9", factors=3).table
# Each draws one run for each of the relative `spreads`.
EQUAL_MEANS = {
    "Normal": lambda rng, spreads: rng.normal(0, spreads),
    "Exponential": lambda rng, spreads: rng.exponential(spreads) - spreads,
    "Log-normal": lambda rng, spreads: spreads * (rng.lognormal(size=spreads.shape) - np.exp(0.5)) / 2.16,
}
EQUAL_WINS = {
    "Even odds, mild skew": lambda rng, spreads: rng.lognormal(0, 0.4 * spreads / spreads.max()),
    "Even odds, strong skew": lambda rng, spreads: rng.lognormal(0, spreads / spreads.max()),
}


def one_skewed(rng, spreads):
    """Equal means, and no quiet cell to betray the noisy one's shape."""
    skewed, normal = (EQUAL_MEANS[shape](rng, spreads) for shape in ("Log-normal", "Normal"))
    return np.where(spreads == spreads.max(), skewed, normal)


NOISES = EQUAL_WINS | EQUAL_MEANS | {"Log-normal if noisy": one_skewed}


def cells(shape, sizes, noise, *, noisy=1, step=0.0, factor=0):
    """Independent runs. The first cell is `noisy` times as spread; each level of `factor` adds `step`."""
    cell = np.repeat(np.arange(np.prod(shape)), sizes)
    levels = np.unravel_index(cell, shape)
    y = noise(np.where(cell, 1.0, noisy)) + step * levels[factor]
    return {**dict(zip("ABCDE", levels, strict=False)), "y": y}


def blocks(levels, count, noise, *, noisy=1, step=0.0):
    runs = cells((levels,), count, noise, noisy=noisy, step=step)
    block = np.tile(np.arange(count), levels)
    return {"block": block, **runs, "y": runs["y"] + block}


def seeds(noise):
    """B does nothing at all, so its levels repeat whatever luck a seed has with A."""
    a, b, seed = np.indices((3, 4, 10)).reshape(3, -1)
    return {"A": a, "B": b, "seed": seed, "y": noise(np.ones((3, 10)))[a, seed] + noise(np.ones(120)) / 10}


def third_level(layout, noise):
    """The last level is truly higher. Any other difference is false."""
    runs = layout(noise)
    return runs | {"y": runs["y"] + 0.7 * (runs["A"] == 2)}


def any_term(result):
    return bool(result.with_verdict("differs"))


def involves_a(result):
    return any("A" in term for term in result.with_verdict("differs"))


def first_pair(result):
    return result.levels["A"].pairs[0].verdict == "differs"


NULLS = {
    "L9 with three factors": lambda noise: {name: L9[name] for name in "ABC"} | {"y": noise(np.ones(9))},
    "Five two-level factors, 32 runs": partial(cells, (2,) * 5, 1),
    "3 x 4 with 10 shared seeds": seeds,
    "2 levels of 8 runs, one 4 times as noisy": partial(cells, (2,), 8, noisy=4),
    "2 levels of 8 runs, one twice as noisy": partial(cells, (2,), 8, noisy=2),
    "2 levels of 30 runs, one 4 times as noisy": partial(cells, (2,), 30, noisy=4),
    "6 levels of 8 runs, one 5 times as noisy": partial(cells, (6,), 8, noisy=5),
    "2 x 2, one cell of 8 runs 4 times as noisy as three of 30": partial(
        cells, (2, 2), [8, 30, 30, 30], noisy=4
    ),
    "5 levels in 8 blocks, one 5 times as noisy": partial(blocks, 5, 8, noisy=5),
    "5 levels in 30 blocks, one 5 times as noisy": partial(blocks, 5, 30, noisy=5),
    "2 levels in 8 blocks, one 4 times as noisy": partial(blocks, 2, 8, noisy=4),
    "2 levels in 30 blocks, one 4 times as noisy": partial(blocks, 2, 30, noisy=4),
}
BESIDE_AN_EFFECT = {
    "2 x 2 of 30 runs, one cell 4 times as noisy; B is real": (
        partial(cells, (2, 2), 30, noisy=4, step=3, factor=1),
        involves_a,
    ),
    "3 levels of 30 runs, one 4 times as noisy; another is truly higher": (
        partial(third_level, partial(cells, (3,), 30, noisy=4)),
        first_pair,
    ),
    "The same in 30 blocks": (partial(third_level, partial(blocks, 3, 30, noisy=4)), first_pair),
}
EFFECTS = {
    "2 levels of 8 runs, 1.3 SD apart": partial(cells, (2,), 8, step=1.3),
    "2 levels of 30 runs, 0.6 SD apart": partial(cells, (2,), 30, step=0.6),
    "3 levels of 8 runs, 0.7 SD apart": partial(cells, (3,), 8, step=0.7),
    "6 levels of 8 runs, 0.27 SD apart": partial(cells, (6,), 8, step=0.27),
    "2 levels in 30 blocks, 0.6 SD apart": partial(blocks, 2, 30, step=0.6),
    "3 levels in 8 blocks, 0.75 SD apart": partial(blocks, 3, 8, step=0.75),
    "5 levels in 8 blocks, 0.37 SD apart": partial(blocks, 5, 8, step=0.37),
    "Levels of 10 and 30 runs, 1 SD apart": partial(cells, (2,), [10, 30], step=1),
}


def results(simulate, draw, trials):
    noise = partial(draw, np.random.default_rng(0))
    return [nf.anova(simulate(noise)).result for _ in range(trials)]


def by_textbook(result):
    return any(row.pvalue < result.alpha for row in result.terms.values())


def false_rate(simulate, wrong, draw, trials):
    found = results(simulate, draw, trials)
    textbook = f" ({np.mean([*map(by_textbook, found)]):.0%})" if wrong is any_term else ""
    return f"{np.mean([*map(wrong, found)]):.1%}{textbook}"


def power(simulate, draw, trials):
    found = results(simulate, draw, trials)
    ours, textbook = np.mean([*map(any_term, found)]), np.mean([*map(by_textbook, found)])
    return f"{ours / textbook:.1%} (of {textbook:.0%})"


def table(noises, measures):
    print("\n| Situation |", " | ".join(noises), "|\n|---|" + "---|" * len(noises))
    for name, measure in measures.items():
        print(f"| {name} |", " | ".join(map(measure, noises.values())), "|", flush=True)


def main(trials=10_000):
    nulls = {name: (simulate, any_term) for name, simulate in NULLS.items()} | BESIDE_AN_EFFECT
    table(NOISES, {name: partial(false_rate, *null, trials=trials) for name, null in nulls.items()})
    table(EQUAL_MEANS, {name: partial(power, simulate, trials=trials) for name, simulate in EFFECTS.items()})


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
