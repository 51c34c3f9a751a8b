"""What the page offers for each analysis, made from the verbs' own options."""

from collections.abc import Callable, Sequence
from dataclasses import MISSING, Field, dataclass, field, fields
from importlib.util import find_spec
from typing import Any, Literal, get_args, get_origin

from nofluke.app.verbs import VERBS
from nofluke.collect.designs.kinds import KINDS
from nofluke.options.base import flag, required_type
from nofluke.render import FORMATS
from nofluke.stats.registry import METHODS
from nofluke.wording import Lang, capitalised, say, say_plain, topic
from nofluke.wording.inline import plain

# Options that name files on this computer, or only steer running code, are not the page's to set.
_WITHHELD = {"spec", "vectorized", "workers", "timeout"}
_METHOD_KINDS = {
    "test": ("two_sample", "omnibus"),
    "posthoc": ("posthoc",),
    "adjust": ("adjustment",),
    "effect": ("effect",),
    "check": ("assumption",),
}
_RESULT_ROLES = "group problem run value+ step order by ignore+"


@dataclass(frozen=True)
class Form:
    first: str  # the options that are always in view
    roles: str = ""  # the options that name columns; + marks those that take several
    example_file: str = ""
    example: dict[str, Any] = field(default_factory=dict)
    fixed: dict[str, Any] = field(default_factory=dict)
    data: Literal["needed", "optional", "none"] = "needed"  # with none, the argument is the setting "kind"
    groups: Callable[[Any], Sequence[str]] = lambda result: ()  # to suggest as the control


FORMS = {
    "compare": Form(
        "better control paired",
        _RESULT_ROLES,
        "operators.csv",
        {"better": "low"},
        groups=lambda result: result.parts[0].experiment.groups,
    ),
    "curves": Form(
        "better control target",
        _RESULT_ROLES,
        "convergence.csv",
        {"better": "low"},
        groups=lambda result: result.parts[0].groups,
    ),
    "anova": Form("better", "factors+ block+ value+", "tuning.csv"),
    "pairs": Form("positive form", "subject first second score", "chime_answers.csv"),
    "evaluate": Form(
        "score weights",
        "name+ benefit+ cost+ ignore+",
        "depots.csv",
        {"cost": "cost_per_parcel,energy_per_parcel,damage_per_1000,complaints_per_1000"},
    ),
    "sensitivity": Form("", "inputs+ value", "desk_runs.csv", fixed={"tables_only": True}),
    "design": Form(
        "factors runs replicates better",
        example={"kind": "orthogonal", "factors": "population=20,40,80,F=0.4,0.6,0.8,CR=0.1,0.5,0.9"},
        data="none",
    ),
    "power": Form("effect groups power", _RESULT_ROLES, example={"effect": "0.5"}, data="optional"),
}


def offered(verb: str) -> list[Field[Any]]:
    options = fields(VERBS[verb].options)
    return [each for each in options if not each.metadata.get("python_only") and each.name not in _WITHHELD]


def downloads(verb: str) -> list[str]:
    """The suffixes on offer, the chief one first. A zip holds everything."""
    if sheets := VERBS[verb].sheets:
        return [*sheets, ".docx"]
    return [*dict.fromkeys(suffix for suffix in (".docx", *FORMATS, ".zip") if suffix != ".html")]


def _download_label(verb: str, suffix: str, lang: Lang) -> str:
    key = f"{'sheet' if suffix in VERBS[verb].sheets else 'save'}_{suffix[1:]}"
    if suffix == ".zip" and not find_spec("typst"):
        key += "_without_pdf"
    return say_plain(f"ui.page.{key}", lang) if key in topic("ui")["page"] else suffix[1:].upper()


def setup(lang: Lang) -> dict[str, Any]:
    """Everything that the page draws itself from."""
    words = {key: say_plain(f"ui.page.{key}", lang) for key in topic("ui")["page"]}
    return {"lang": lang, "words": words, "analyses": [_analysis(verb, lang) for verb in FORMS]}


def _analysis(verb: str, lang: Lang) -> dict[str, Any]:
    form = FORMS[verb]
    inputs = [_input(verb, option, lang) for option in offered(verb) if option.name != "lang"]
    first = form.first.split()
    if form.data == "none":
        kinds = [[kind.key, say_plain(f"ui.kinds.{kind.key}", lang)] for kind in KINDS]
        inputs.append({"name": "kind", "flag": "", "label": say_plain("ui.kind", lang), "choices": kinds})
        first.insert(0, "kind")
    return {
        "verb": verb,
        "name": say_plain(f"ui.name.{verb}", lang),
        "question": say_plain(f"cli.verb.{verb}", lang),
        "hint": say_plain(f"ui.hint.{verb}", lang),
        "data": form.data,
        "downloads": [[suffix, _download_label(verb, suffix, lang)] for suffix in downloads(verb)],
        "first": first,
        "inputs": inputs,
        "roles": [{"name": role.rstrip("+"), "several": "+" in role} for role in form.roles.split()],
        "exampleFile": form.example_file,
        "example": form.example,
    }


def _input(verb: str, option: Field[Any], lang: Lang) -> dict[str, Any]:
    wanted, name = required_type(option.type), option.name
    described = {"name": name, "flag": flag(name), "label": _label(VERBS[verb].options.help_key(name), lang)}
    if name in topic("ui")["label"] and name in FORMS[verb].first.split():
        described["label"] = say_plain(f"ui.label.{name}", lang)
    default = "" if option.default in (None, MISSING, ()) else option.default
    described["placeholder"] = str(default).lower() if wanted is bool else str(default)
    if wanted is bool or get_origin(wanted) is Literal:
        values = ("true", "false") if wanted is bool else map(str, get_args(wanted))
        worded = topic("ui")["choice"]
        return described | {
            "choices": [[v, say_plain(f"ui.choice.{v}", lang) if v in worded else v] for v in values]
        }
    kinds = _METHOD_KINDS.get(name, ()) if verb == "compare" else ()
    return described | {"suggestions": [key for key, method in METHODS.items() if method.kind in kinds]}


def _label(key: str, lang: Lang) -> str:
    return plain(capitalised(say(key, lang)))


def keywords(verb: str, settings: dict[str, Any]) -> dict[str, Any]:
    """The page's settings as a verb's keywords. The page gives even a single column as a list."""
    given = {}
    for option in offered(verb):
        value = settings.get(option.name)
        if value not in (None, "", []):
            single = isinstance(value, list) and required_type(option.type) is str
            given[option.name] = value[-1] if single else value
    return given | FORMS[verb].fixed
