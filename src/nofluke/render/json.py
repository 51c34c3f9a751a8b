"""The result as strict JSON."""

import json
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nofluke.render.edition import Edition, Source


def render(edition: "Edition") -> str:
    return text(edition.source) + "\n"


def text(source: "Source") -> str:
    return json.dumps(source.to_dict(), ensure_ascii=False, allow_nan=False)
