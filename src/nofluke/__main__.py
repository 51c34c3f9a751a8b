"""The `nofluke` program. It owns its process, so it can spare the libraries work that no command needs."""

import gc
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import LazyLoader

# Importing `scipy.special` imports every part of NumPy, down to its Fortran wrapper and its test helpers.
_UNUSED = {"numpy.ctypeslib", "numpy.f2py", "numpy.testing"}


class _OnFirstUse:
    """An import hook by which those modules load only if something in them is used."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in _UNUSED else None
        if spec and spec.loader:
            spec.loader = LazyLoader(spec.loader)
        return spec


def launch() -> int:
    # Idle BLAS threads sleep after 2^18 cycles. By default they spin for about as long as a command lasts.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "18")
    sys.meta_path.insert(0, _OnFirstUse())
    # Sweeping the libraries for cycles, as they load and again at exit, is a quarter of a short command.
    gc.set_threshold(100_000)
    from nofluke.app.cli import main

    status = main()
    gc.freeze()
    return status


if __name__ == "__main__":
    sys.exit(launch())
