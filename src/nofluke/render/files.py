"""Which files a save makes: one format by its suffix, or a folder with everything."""

import os
import re
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from nofluke.model.errors import InputError, import_extra
from nofluke.model.progress import announce, track
from nofluke.render import FORMATS
from nofluke.render.edition import Edition, Source
from nofluke.wording import message

IMAGE_FORMATS = ("pdf", "svg", "png")


def is_folder(path: str | os.PathLike[str]) -> bool:
    """Whether `path` asks for everything. A suffix that we do not know is an error."""
    text = os.fspath(path)
    suffix = Path(text).suffix.lower()
    if not text or "\0" in text:
        raise InputError("render.error.no_path")
    if text.endswith(("/", os.sep)) or not suffix:
        return True
    if suffix in FORMATS:
        return False
    if os.path.isdir(Path(text).expanduser()):  # noqa: PTH112 (unlike Path.is_dir, it never raises)
        return True
    raise InputError("render.error.unknown_suffix", path=text, suffix=suffix, known=list(FORMATS))


def check(path: str | os.PathLike[str]) -> None:
    """Refuse, before a long analysis, what could not be saved after it."""
    if not is_folder(path) and Path(path).suffix.lower() == ".pdf":
        import_extra("typst", "pdf")


def one_format(source: Source, path: Path) -> dict[Path, str | bytes]:
    edition = Edition(source, re.sub(r"[^\w-]", "_", path.stem) + "-figures")
    content = import_module(FORMATS[path.suffix.lower()]).render(edition)
    return {**{path.parent / name: image for name, image in edition.linked.items()}, path: content}


def everything(source: Source, folder: Path) -> dict[Path, str | bytes]:
    from nofluke.render import bibliography, csv, latex, tex_tables

    edition, document = Edition(source), source.document
    for figure in track(document.figures(), len(document.figures()), message("render.drawing")):
        for sheet in edition.sheets(figure):
            for suffix in IMAGE_FORMATS:
                edition.link(sheet, suffix)
    files = dict(edition.linked)
    for suffix, module in track(FORMATS.items(), len(FORMATS), message("render.writing")):
        if suffix == ".pdf" and find_spec("typst") is None:
            announce(message("render.no_pdf"))
        else:
            files[f"report{suffix}"] = import_module(module).render(edition)
    fragments = {table.name: tex_tables.fragment(table, edition) for table in document.tables()}
    for table in document.tables():
        files[f"tables/{table.name}.tex"] = fragments[table.name]
        files[f"tables/{table.name}.csv"] = csv.table_file(table, document.lang)
    files["preamble.tex"] = latex.preamble("".join(fragments.values()), document.lang)
    files["references.bib"] = bibliography.bibtex(document.references)
    return {folder / name: content for name, content in files.items()}
