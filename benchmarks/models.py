"""What `run` and `sensitivity` call. Worker processes load this, so it imports no array library."""

import math


def solve(algorithm, seed):
    return seed % 7 + algorithm


def ishigami(a, b, c):
    return math.sin(a) * (1 + 0.1 * c**4) + 7 * math.sin(b) ** 2


def g_function(x):
    """Sobol's, on an array (point, input)."""
    count = x.shape[1]
    return ((abs(4 * x - 2) + range(count)) / range(1, count + 1)).prod(axis=1)
