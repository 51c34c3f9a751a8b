"""Time every verb through each of its interfaces, beside its peers, and print the tables of docs/speed.md."""

import argparse
import compileall
import importlib
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import time
import traceback
import warnings
from collections.abc import Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
import psutil
from case import COMMAND, PYTHON, WEB, Case
from harness import HERE, TRIES, through_command, through_python, through_web, time_peer
from tables import MOST_GROWTH, Tables, Timing, markdown

import nofluke

AREAS = ["compare", "curves", "plans", "scores", "sensitivity", "files", "kernels"]
LIBRARIES = "numpy scipy polars pandas autorank scikit-posthocs pingouin statsmodels scikit-learn SALib"
PAGE = HERE.parent / "docs" / "speed.md"
START, END = "<!-- from the benchmark -->", "<!-- end -->"
LEGEND = f"""\
Each interface has nofluke's time and peak memory, and then each peer's time as a multiple of nofluke's. The
goal is 2x unless another is named. **Bold** is a missed goal; *italics* are a peer's bare part of the job,
which sets none. A peer is left out of a large input where it would be slowest by far.

- **Command** is the whole process beside a whole script, each the best of up to {TRIES} tries. Memory is that
  of the largest process.
- **Python** is a call on loaded data beside the peer's call; R's is timed inside R. No null distribution is
  kept from one try to the next. Memory is what Python and NumPy allocate, which leaves out polars.
- **Web** is one request to a warm server, from the upload to the report with its figures. Memory is the
  server's. A peer's whole script stands beside it only where that draws too.
- **Growth** is from the row above to ten times its input, through the interface where it is greatest. The
  goal is at most {MOST_GROWTH}x."""
R_CHECK = "library(exactRankTests); cat(format(getRversion()))"


def r_version() -> str:
    """Empty where R, or its package exactRankTests, is absent."""
    if not shutil.which("Rscript"):
        return ""
    return subprocess.run(["Rscript", "-e", R_CHECK], capture_output=True, encoding="utf-8").stdout


def machine(r: str) -> str:
    listing = Path("/proc/cpuinfo")
    named = listing.exists() and re.search(r"model name\s*: (.*)", listing.read_text(encoding="utf-8"))
    processor, memory = named[1] if named else platform.processor(), psutil.virtual_memory().total / 2**30
    libraries = ", ".join(f"{name} {version(name)}" for name in LIBRARIES.split())
    return (
        f"Measured on {platform.system()} with {os.cpu_count()} cores ({processor}) and {memory:.0f} GB.\n"
        f"Python {platform.python_version()}, {libraries}.\n"
        + (f"R {r} with exactRankTests." if r else "R was skipped: it needs `Rscript` and exactRankTests.")
    )


def measure(case: Case, warm_up: Case, with_r: bool) -> dict[str, Timing]:
    ways = {COMMAND: through_command, PYTHON: through_python, WEB: partial(through_web, warm_up=warm_up)}
    timings = {}
    for interface in case.through:
        ours = case.own[interface]() if interface in case.own else ways[interface](case)
        peers = [peer for peer in case.peers if interface in peer.beside and (with_r or not peer.in_r)]
        timings[interface] = Timing(ours, [(peer, time_peer(peer, case, interface)) for peer in peers])
    return timings


def rows(cases: Iterator[Case], only: str, tables: Tables, with_r: bool) -> Iterator[dict[str, str]]:
    first_of_verb: dict[object, Case] = {}
    for case in cases:
        warm_up, label = first_of_verb.setdefault(case.verb, case), f"{case.name} {case.size}"
        if only not in label:
            continue
        start = time.perf_counter()
        try:
            yield tables.row(case, measure(case, warm_up, with_r))
        except Exception:  # the other cases are still worth their minutes
            traceback.print_exc()
            yield {"Job": case.name, "Input": f"{case.size}: **failed**"}
        print(f"{time.perf_counter() - start:5.1f} s  {label}", file=sys.stderr)


def sections(areas: list[str], only: str) -> Iterator[str]:
    tables, r = Tables(), r_version()
    yield machine(r)
    yield LEGEND
    for area in areas:
        jobs = importlib.import_module(f"jobs_{area}")
        with tempfile.TemporaryDirectory() as folder:
            found = list(rows(jobs.cases(Path(folder), np.random.default_rng()), only, tables, bool(r)))
        if found:
            yield f"## {jobs.TITLE}\n\n{jobs.NOTE}\n\n{markdown(found)}"
    yield f"## Goals\n\n{tables.summary()}"


def rewrite_page(text: str) -> None:
    page = PAGE.read_text(encoding="utf-8")
    before, after = page.partition(START)[0], page.partition(END)[2]
    PAGE.write_text(f"{before}{START}\n{text}\n{END}{after}", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("areas", nargs="*", default=AREAS, metavar="AREA", help=", ".join(AREAS))
    parser.add_argument("--only", default="", help="only the jobs whose name or input contains this")
    parser.add_argument("--write", action="store_true", help="also put the tables into docs/speed.md")
    arguments = parser.parse_args()
    if unknown := set(arguments.areas) - set(AREAS):
        parser.error(f"no area {unknown.pop()}; choose from {', '.join(AREAS)}")
    if arguments.write and (arguments.only or arguments.areas != AREAS):
        parser.error("--write replaces all the tables, so it takes no AREA and no --only")
    if arguments.write and START not in PAGE.read_text(encoding="utf-8"):
        parser.error(f"{PAGE} needs the lines {START} and {END} around the tables")
    warnings.simplefilter("ignore")
    for folder in (Path(nofluke.__file__).parent, HERE):
        compileall.compile_dir(folder, quiet=1)  # as installing does, and did for the peers
    printed = []
    for section in sections(arguments.areas, arguments.only):
        print(section, end="\n\n", flush=True)
        printed.append(section)
    text = "\n\n".join(printed)
    if arguments.write:
        rewrite_page(text)
    sys.exit("**failed**" in text)


if __name__ == "__main__":
    main()
