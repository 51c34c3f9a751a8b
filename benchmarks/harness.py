"""Timing a case through each interface, and a peer beside it."""

import contextlib
import io
import json
import re
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from case import PYTHON, Case, Cost, Peer

import nofluke as nf

HERE = Path(__file__).resolve().parent
TRIES = 7
PATIENCE, LONG = 0.7, 2.0  # seconds
# A small parent for the timed process, since a child's peak memory starts at its parent's.
LAUNCHER = """
import subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start)
if sys.platform == "linux":
    import resource
    print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)
"""
fetch = build_opener(ProxyHandler({})).open


def command(*arguments) -> list[str]:
    return [sys.executable, "-m", "nofluke", *map(str, arguments)]


def best(attempt: Callable[[], Cost], reset: Callable[[], object] = lambda: None) -> Cost:
    """The quickest try. Tries stop once patience is spent, but only a long one stands alone."""
    costs: list[Cost] = []
    spent = 0.0
    while len(costs) < TRIES and spent < (PATIENCE if len(costs) > 1 else LONG):
        reset()
        costs.append(attempt())
        spent += costs[-1].seconds
    return min(costs)


def numbers_from(arguments: list[str]) -> Cost:
    done = subprocess.run(arguments, cwd=HERE, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise RuntimeError(done.stderr)
    return Cost(*map(float, done.stdout.split()))


def time_process(arguments: list[str]) -> Cost:
    return numbers_from([sys.executable, "-S", "-c", LAUNCHER, *arguments])


def time_call(call: Callable[[], object]) -> Cost:
    with contextlib.redirect_stdout(io.StringIO()):  # some peers print
        start = time.perf_counter()
        call()
        return Cost(time.perf_counter() - start)


def best_call(call: Callable[[], object], reset: Callable[[], object]) -> float:
    """A long try that stood alone does not count if it had modules to import."""
    modules = len(sys.modules)
    seconds = best(partial(time_call, call), reset).seconds
    return best_call(call, reset) if seconds >= LONG and len(sys.modules) > modules else seconds


def forget_distributions() -> None:
    """Empty the caches of `nofluke.stats`, so that no try gains from the last one's null distributions."""
    for name, module in list(sys.modules.items()):
        if name.startswith("nofluke.stats."):
            for function in list(vars(module).values()):
                getattr(function, "cache_clear", lambda: None)()


def through_command(case: Case) -> Cost:
    words = [case.verb] if case.argument is None else [case.verb, case.argument]
    for name, value in case.keywords.items():
        flag = "--" + name.replace("_", "-")
        words += [flag] if value is True else [flag, value]
    return best(partial(time_process, command(*words)), case.reset)


def through_python(case: Case) -> Cost:
    function = case.verb if callable(case.verb) else getattr(nf, case.verb)
    call = partial(function, *loaded(case), **case.keywords)

    def reset() -> None:
        case.reset()
        forget_distributions()

    seconds = best_call(call, reset)
    reset()
    tracemalloc.start()
    try:
        call()
        return Cost(seconds, tracemalloc.get_traced_memory()[1])
    finally:
        tracemalloc.stop()


def through_web(case: Case, warm_up: Case) -> Cost:
    """One request to a new workbench that has answered a small one, from the upload to the report's page."""
    with serving("ui") as (address, peak_memory):
        request_for(warm_up, address)()
        return Cost(time_call(request_for(case, address)).seconds, peak_memory())


def request_for(case: Case, address: str) -> Callable[[], bytes]:
    settings, files, content = dict(case.keywords), [], b""
    if isinstance(case.argument, Path):
        content = case.argument.read_bytes()
        files.append([case.argument.name, len(content)])
    elif case.argument:
        settings["kind"] = case.argument
    body = json.dumps({"settings": settings, "files": files}).encode() + b"\n" + content

    def request() -> bytes:
        answer = json.load(fetch(f"{address}analyses/{case.verb}", body))
        return fetch(f"{address}{answer['report']}.html").read()

    return request


@contextlib.contextmanager
def serving(*arguments) -> Iterator[tuple[str, Callable[[], float | None]]]:
    """A server's address, and a function that gives its peak memory so far."""

    def peak_memory() -> float | None:
        if sys.platform != "linux":
            return None
        status = Path(f"/proc/{server.pid}/status").read_text(encoding="utf-8")
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024

    with subprocess.Popen(command(*arguments, "--port", 0), stderr=subprocess.PIPE) as server:
        try:
            yield re.search(rb"http://127\.0\.0\.1:\d+/", server.stderr.readline())[0].decode(), peak_memory
        finally:
            server.kill()


def loaded(case: Case) -> list[object]:
    return [] if case.argument is None else [case.load(case.argument)]


def time_peer(peer: Peer, case: Case, interface: str) -> float:
    """Beside a call, the peer's call on data that is loaded; otherwise its whole script, loading included."""
    given = [] if case.argument is None else [str(case.argument)]
    if peer.in_r:
        script = ["Rscript", "peers.R", peer.function, "time" if interface == PYTHON else "print", *given]
        if interface == PYTHON:
            return numbers_from(script).seconds
    elif interface == PYTHON:
        return best_call(partial(peer.function, *loaded(case), *peer.arguments), case.reset)
    else:
        arguments = [*(f"peers.{case.load.__name__}({each!r})" for each in given), *map(repr, peer.arguments)]
        source = f"import peers; print(peers.{peer.function.__name__}({', '.join(arguments)}))"
        script = [sys.executable, "-c", source]
    return best(partial(time_process, script), case.reset).seconds
