"""Every sentence that users read, in English and Chinese.

The key `compare.best` is the entry `best` of `catalogue/compare.toml`. In a template:

    {name}            a field: text stays literal, a list is joined, a Message is worded
    {x:3} {x:.2f}     a number to 3 significant digits (4 by default), or to 2 decimals
    {x:.0%} {p:p}     a percentage; a p-value with its label
    {n:run|runs}      the English word that suits the count n
    {names:or}        a list of alternatives; {names:few} shortens a long list and says so
    {method:cap}      a Message that opens a sentence
    *F* *A_12*        a symbol; `--flag` is something to type
"""

import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from numbers import Integral, Real
from pathlib import Path
from string import Formatter
from typing import Any, Literal, TypeAlias

from nofluke.wording.inline import Code, Inline, Number, PValue, Symbol, Text, plain

Lang: TypeAlias = Literal["en", "zh"]

CATALOGUE = Path(__file__).with_name("catalogue")
_MARKUP = re.compile(r"(`[^`]+`|\*[^*\s]+\*)")
_HAN = "\u3040-\u9fff"  # and kana
# A number may close a name, as in 空列4, so only a letter counts after Chinese.
# Such wide ranges take milliseconds to compile, so that is left until they are used.
_SCRIPT_CHANGE = rf"[{_HAN}][^\W\d{_HAN}]|(?:[^\W{_HAN}]|%)[{_HAN}]"
_TIGHT = f"[{_HAN}]{{2}}|[，。、；：）].|.[，。、；：（]"
_FEW = 6


@dataclass(frozen=True)
class Message:
    """Something to say, before the language is known."""

    key: str
    values: Mapping[str, Any] = field(default_factory=dict)

    def text(self, lang: Lang) -> Text:
        return say(self.key, lang, **self.values)


def message(key: str, /, **values: Any) -> Message:
    return Message(key, values)


def say(key: str, lang: Lang, /, **values: Any) -> Text:
    """The catalogue's entry `key`, with its fields filled."""
    nodes: list[Inline] = []
    for index, piece in enumerate(_MARKUP.split(template(key, lang))):
        if index % 2 == 0:
            nodes += _fill(piece, lang, values)
        elif piece[0] == "`":
            nodes.append(Code(plain(_fill(piece[1:-1], lang, values))))
        else:
            nodes.append(Symbol(*piece[1:-1].split("_", 1)))
    return tuple(nodes)


def say_plain(key: str, lang: Lang, /, **values: Any) -> str:
    return plain(say(key, lang, **values))


def sentences(texts: Iterable[Text], lang: Lang) -> Text:
    """Sentences run together as the language spaces them."""
    return _joined([text for text in texts if text], template("common.join.sentences", lang))


def capitalised(text: Text) -> Text:
    return (text[0][:1].upper() + text[0][1:], *text[1:]) if text and isinstance(text[0], str) else text


@cache
def template(key: str, lang: Lang) -> str:
    name, *path = key.split(".")
    entry = topic(name)
    for step in path:
        entry = entry[step]
    return entry[lang]


@cache
def topic(name: str) -> dict[str, Any]:
    """One file of the catalogue. Files load on demand, since parsing them all would slow start-up."""
    return tomllib.loads((CATALOGUE / f"{name}.toml").read_text(encoding="utf-8"))


def _fill(piece: str, lang: Lang, values: Mapping[str, Any]) -> Text:
    nodes: list[Inline] = []
    for literal, name, spec, _ in Formatter().parse(piece):
        filled = () if name is None else _field(values[name], spec or "", lang)
        if lang == "zh":
            literal = _spaced(plain(tuple(nodes[-1:]))[-1:], literal, plain(filled[:1])[:1])
        nodes += (literal, *filled) if literal else filled
    return tuple(nodes)


def _spaced(before: str, literal: str, after: str) -> str:
    """A Chinese template's words between two fields, spaced to suit the characters that fill them."""
    words = literal.strip(" ")
    if not words:
        return literal or _gap(before + after, typed=False)
    return _gap(before + words[0], literal[0] == " ") + words + _gap(words[-1] + after, literal[-1] == " ")


def _gap(neighbours: str, typed: bool) -> str:
    """A space between Chinese and Latin script, and none within Chinese or beside its punctuation."""
    return " " if re.match(_SCRIPT_CHANGE, neighbours) or (typed and not re.match(_TIGHT, neighbours)) else ""


def _field(value: Any, spec: str, lang: Lang) -> Text:
    if "|" in spec:
        count = len(value) if isinstance(value, list) else value
        return (spec.split("|")[int(count != 1)],)
    if isinstance(value, Message):
        return capitalised(value.text(lang)) if spec == "cap" else value.text(lang)
    if isinstance(value, list):
        return _listed(value, spec, lang)
    if isinstance(value, tuple):
        return value
    if isinstance(value, Real):
        return (_number(value, spec),)
    return (value if isinstance(value, Inline) else str(value),)


def _number(value: Real, spec: str) -> Inline:
    if spec == "p":
        return PValue(float(value), labelled=True)
    if spec.endswith(("f", "%")):
        return Number(float(value), int(spec[1:-1]), "fixed" if spec.endswith("f") else "percent")
    if spec:
        return Number(float(value), int(spec))
    if isinstance(value, Integral):
        return str(value)
    # A setting such as 0.05 or 1e-8 is shown as it was typed, not padded with zeros.
    needed = next((digits for digits in (1, 2, 3) if float(f"{value:.{digits}g}") == value), 4)
    return Number(float(value), needed)


def _listed(items: list[Any], spec: str, lang: Lang) -> Text:
    hidden = len(items) - _FEW if spec == "few" and len(items) > _FEW + 1 else 0
    texts = [_field(item, "", lang) for item in items[: len(items) - hidden]]
    comma = template("common.join.comma", lang)
    if hidden:
        return say("common.join.more", lang, items=_joined(texts, comma), more=hidden)
    if len(texts) < 2:
        return _joined(texts, comma)
    key = "common.join.or" if spec == "or" else "common.join.and"
    return say(key, lang, items=_joined(texts[:-1], comma), last=texts[-1])


def _joined(texts: Sequence[Text], separator: str) -> Text:
    return tuple(node for text in texts for node in (separator, *text))[1:]
