import ast
import subprocess
import sys

import pytest
from support import ROOT

SOURCE = ROOT / "src" / "nofluke"
ALLOWED = {
    "wording": (),
    "stats": (),
    "model": ("wording",),
    "options": ("model", "wording"),
    "read": ("model", "options", "wording"),
    "analysis": ("model", "options", "stats", "wording"),
    "collect": ("model", "options", "read", "stats", "wording"),
    "report": ("analysis", "model", "options", "stats", "wording"),
    "render": (
        "model.errors",
        "model.experiment.Floats",
        "model.progress",
        "report.document",
        "report.plots",
        "wording",
    ),
}


def imported_names(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("package", ALLOWED)
def test_imports_run_one_way(package):
    allowed = tuple(f"nofluke.{name}" for name in (package, "__version__", *ALLOWED[package]))
    wrong = [
        (str(path.relative_to(SOURCE)), name)
        for path in (SOURCE / package).rglob("*.py")
        for name in imported_names(path)
        if name.startswith("nofluke") and not name.startswith(allowed)
    ]
    assert wrong == []


def modules_loaded_by(code):
    script = f"import contextlib, sys\nwith contextlib.suppress(SystemExit):\n {code}\nprint(*sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", script], encoding="utf-8", cwd=ROOT)
    return set(output.splitlines()[-1].split())


def test_help_loads_no_numerical_library():
    loaded = modules_loaded_by(
        "from nofluke.app import arguments, cli, verbs;"
        "[arguments.verb_parser(verb, 'en').format_help() for verb in verbs.VERBS.values()];"
        "cli.main(['--help'])"
    )
    assert not loaded & {"numpy", "scipy", "matplotlib", "polars"}


def test_comparing_loads_no_slow_library():
    loaded = modules_loaded_by("from nofluke.app import cli; cli.main(['compare', 'examples/operators.csv'])")
    assert "numpy" in loaded
    assert not loaded & {"scipy.stats", "matplotlib", "pandas", "sklearn"}


def test_the_program_leaves_unused_parts_of_numpy_until_they_are_used():
    launch = "from nofluke.__main__ import launch; sys.argv[1:] = ['power', '--effect', '1']; launch()"
    assert "numpy.f2py.crackfortran" not in modules_loaded_by(launch)
    assert "unittest" in modules_loaded_by(f"{launch}; import numpy; numpy.testing.assert_equal(1, 1)")
