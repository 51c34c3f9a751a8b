"""Text files: commas, semicolons, tabs, bars or white space between the cells."""

import csv
import io
import re
from itertools import chain, islice, zip_longest

from nofluke.model.errors import InputError, Notice, notice
from nofluke.options.reading import TableOptions
from nofluke.read.grids.cells import Cells
from nofluke.read.grids.grid import Grid
from nofluke.read.grids.numbers import Lexicon
from nofluke.read.grids.separators import choose_separator, split_lines
from nofluke.read.labels import Labels
from nofluke.read.limits import check_limit

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp932", "cp1252"]
_MARKUP = re.compile(r'\s*(\[\s*[{\[]|\{\s*"|<(\?xml|!doctype|html|table|meta))', re.IGNORECASE)
_LARGE = 3_000_000  # characters from which importing polars pays


def decode(content: bytes, name: object, encoding: str | None = None) -> tuple[str, str]:
    """The text of a file, and the encoding that it was read in."""
    encoding = encoding or _encoding_of(content)
    if encoding is None:
        raise InputError("read.error.not_text", source=name)
    try:
        return content.decode(encoding).removeprefix("\ufeff"), encoding
    except (LookupError, UnicodeError):
        raise InputError("read.error.encoding", source=name, encoding=encoding) from None


def _encoding_of(content: bytes) -> str | None:
    if content.isascii() and b"\0" not in content:  # nothing to ask, and chardet takes 60 ms to start
        return "ascii"
    import chardet

    # Numbers and English names say nothing, and would outweigh a Chinese header. UTF-16 cannot be cut up.
    words = (word[0] for word in islice(re.finditer(rb"[\x80-\xff][@-\xff]*", content), 2000))
    sample = content if b"\0" in content else b" ".join(dict.fromkeys(words))
    return chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)["encoding"]


def read_delimited(content: bytes, name: str, options: TableOptions) -> Grid:
    text, encoding = decode(content, name, options.encoding)
    if _MARKUP.match(text):
        raise InputError("read.error.markup", source=name)
    notices: tuple[Notice, ...] = ()
    if encoding in ("gb18030", "cp932", "cp1252") and not options.encoding:
        notices = (notice("read.notice.encoding", encoding=encoding),)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = text.rstrip("\x1a")
    if declared := re.match(r'"?sep=(.)"?\n', text):
        separator, text = declared[1], text[declared.end() - 1 :]
    else:
        separator = choose_separator(text, options.decimal)
    try:
        columns = _split(text, separator, name, options.decimal)
    except csv.Error:
        raise InputError("read.error.quotes", source=name) from None
    return Grid(name, columns, separator=separator, notices=notices)


def _split(text: str, separator: str, name: str, decimal: str | None) -> list[Cells]:
    if len(text) > _LARGE and separator in "\t;|,":
        from nofluke.read.grids.large import split_large

        head = text[: max(text.find("\n", 100_000), 100_000)]
        width = max(map(len, split_lines(io.StringIO(head), separator)))
        _check_size(width, text.count("\n"), name)
        if columns := split_large(text, separator, width, decimal):
            return columns
    texts, width = _plain_rectangle(text, separator) or _any_rows(text, separator, name)
    _check_size(width, len(texts) // max(width, 1), name)
    labels = Labels.of(texts)
    lexicon = Lexicon.of(labels.names, decimal)
    return [Cells(codes, lexicon) for codes in labels.codes.reshape(width, -1)] if width else []


def _plain_rectangle(text: str, separator: str) -> tuple[list[str], int] | None:
    """The cells column by column, and the width, if no cell is quoted and all lines are equally wide.

    One split of the whole text is three times as fast as the csv module, which makes a list for each line.
    """
    if separator == " " or '"' in text:
        return None
    text = text.removesuffix("\n")
    height, width = text.count("\n") + 1, text.partition("\n")[0].count(separator) + 1
    cells = text.replace("\n", f"{separator}\n{separator}").split(separator)
    if len(cells) != height * (width + 1) - 1 or cells[width :: width + 1].count("\n") != height - 1:
        return None
    return list(chain.from_iterable(cells[column :: width + 1] for column in range(width))), width


def _any_rows(text: str, separator: str, name: str) -> tuple[list[str], int]:
    rows = split_lines(io.StringIO(text), separator)
    if rows and any(cell.count("\n") > 1 and cell.endswith("\n") for cell in rows[-1]):
        raise csv.Error  # a quote that never closes has swallowed the rest of the file
    width = max(map(len, rows), default=0)
    _check_size(width, len(rows), name)  # before short rows are padded
    return list(chain.from_iterable(zip_longest(*rows, fillvalue=""))), width


def _check_size(width: int, height: int, name: str) -> None:
    check_limit("columns", width, name)
    check_limit("cells", width * height, name)
