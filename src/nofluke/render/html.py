"""The report as one page that loads nothing, or as a fragment for a notebook."""

from base64 import b64encode
from collections.abc import Iterable
from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from nofluke.render.bibliography import cited
from nofluke.render.edition import TEMPLATES, Edition
from nofluke.render.layout import has_spans, rows_of, spans
from nofluke.render.page import DIGIT
from nofluke.render.text_runs import Run, runs, unstyled

_TAGS = {"symbol": "i", "subscript": "sub", "superscript": "sup", "code": "code"}


def render(edition: Edition) -> str:
    return _templates().get_template("page.html").render(edition=edition, document=edition.document)


def fragment(edition: Edition) -> str:
    """The summary, with the rest folded. Its styles reach nothing outside it."""
    template = _templates().get_template("report.html")
    return template.render(edition=edition, document=edition.document, folded=True)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "text": lambda content: _inline(runs(content)),
        "inline": _inline,
        "unstyled": unstyled,
        "cited": cited,
        "kind": lambda block: type(block).__name__,
        "spans": spans,
        "has_spans": has_spans,
        "rows": rows_of,
        "digits": lambda length: round(length / DIGIT, 2),
        "base64": lambda content: b64encode(content).decode(),
    }
    return templates


def _inline(text: Iterable[Run]) -> Markup:
    return Markup("".join(map(_run, text)))


def _run(run: Run) -> str:
    text = str(escape(run.text))
    if run.kind in _TAGS:
        text = f"<{_TAGS[run.kind]}>{text}</{_TAGS[run.kind]}>"
    return f"<b>{text}</b>" if run.strong else text
