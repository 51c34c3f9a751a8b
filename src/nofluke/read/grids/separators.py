"""Which character parts the cells of a text file. A general sniffer takes decimal commas for it."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

_SEPARATORS = "\t;|，,"  # those that cells are least likely to hold come first
_DIGIT = re.compile(r"\d")
_NUMBER_LIKE = (
    r"\s*[-+−]?[$€£¥]?[.,]?\d(\d|[.,']\d|\s\d{3})*\.?([eE][-+]?\d+)?\s*([%€]|[a-z]{1,3}|[±(].*)?\s*"
)
_SAMPLE = 40  # lines from each end of the file


class _Trial(NamedTuple):
    """What a separator makes of the sample. Greater is better."""

    has_numbers: bool
    fits_header: bool  # the line above the numbers is as wide as they are, or there is none
    share_of_numbers: float


def choose_separator(text: str, decimal: str | None) -> str:
    """One that lays numbers bare under a header of the same width. " " is any white space."""
    lines = _sample(text)
    commas_are_decimal = decimal == "comma" and not any('"' in line for line in lines)
    possible = _SEPARATORS.removesuffix(",") if commas_are_decimal else _SEPARATORS
    splits = {separator: rows for separator in possible + " " if (rows := _rows(lines, separator))}
    if len(splits) < 2:
        return next(iter(splits), "\t")
    trials = {separator: _try(rows, separator) for separator, rows in splits.items()}
    spaces = trials.pop(" ", None)
    best = max(trials, key=lambda separator: trials[separator][:2])
    if best != "," and trials[best].has_numbers:
        return best
    is_better = spaces and spaces.has_numbers and spaces > trials[best]
    return " " if is_better and (best != "," or _commas_are_in_numbers(lines)) else best


def _commas_are_in_numbers(lines: list[str]) -> bool:
    """As in "1,5 2,5": in most lines, every comma outside quotes could be part of a number."""
    bare = [line for line in (re.sub(r'"[^"]*"', "", line) for line in lines) if "," in line]
    return 2 * sum(bool(re.search(r"\D,|,\D|\.\d+,|,\d\d?[.,]", line)) for line in bare) <= len(bare)


def split_lines(lines: Iterable[str], separator: str) -> list[list[str]]:
    if separator == " ":
        lines = (line.replace("\t", " ").replace("\u3000", " ").strip() for line in lines)
    return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))


def _sample(text: str) -> list[str]:
    lines = text[:100_000].split("\n", _SAMPLE)[:_SAMPLE] + text[-100_000:].rsplit("\n", _SAMPLE)[-_SAMPLE:]
    return [
        line[:500]
        for line in dict.fromkeys(lines)
        if line.strip() and (line[0] != "#" or line.startswith(("#\t", "#;", "#|", "#,")))
    ]


def _rows(lines: list[str], separator: str) -> list[list[str]] | None:
    """None unless the separator splits a good share of the lines that have digits."""
    text = "".join(lines)
    if separator not in text and not (separator == " " and "\u3000" in text):
        return None
    rows = split_lines(lines, separator)
    split, with_digits = _split_rows(rows, separator)
    return rows if 3 * len(split) >= with_digits else None


def _split_rows(rows: list[list[str]], separator: str) -> tuple[list[list[str]], int]:
    """Of the rows that have digits: those with several cells, and how many there are in all."""
    with_digits = [row for row in rows if _DIGIT.search("".join(row))] or rows
    return [row for row in with_digits if len(row) > 1 and (separator != "\t" or any(row[1:]))], len(
        with_digits
    )


def _try(rows: list[list[str]], separator: str) -> _Trial:
    split = _split_rows(rows, separator)[0]
    width = Counter(map(len, split)).most_common(1)[0][0]
    is_number = re.compile(_NUMBER_LIKE).fullmatch
    numbers = [sum(map(bool, map(is_number, row))) * (len(row) > 1) for row in rows]
    first = next((index for index, row in enumerate(rows) if numbers[index] and len(row) == width), 0)
    above = len(rows[first - 1]) if first else width
    fits_header = above == width or (above > 1 and separator not in ", ")  # these two also occur in titles
    has_numbers = 3 * sum(map(bool, numbers)) >= len(split)
    filled = sum(bool(cell) for row in split for cell in row)
    return _Trial(has_numbers, fits_header, sum(numbers) / max(filled, 1))
