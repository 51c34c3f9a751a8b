"""A process that outlives a killed runner, to kill its worker and all that the worker started.

The system closes the guard's input when the runner dies. Being a process of its own, the guard
acts even when the worker is stuck in compiled code.
"""

import os
import signal
import sys
from contextlib import suppress


def kill_family(pid: int, *, ended: bool = False) -> None:
    """Of a worker that has `ended`, only its process group can still be found."""
    if not ended:
        import psutil

        family = []
        with suppress(psutil.Error):
            worker = psutil.Process(pid)
            family = [worker, *worker.children(recursive=True)]
        for process in family:
            with suppress(psutil.Error):
                process.kill()
    if sys.platform != "win32":
        with suppress(OSError):  # the group also holds those whose parent has gone
            os.killpg(pid, signal.SIGKILL)


def take_children_along() -> None:
    """Windows has no process groups, but it ends a job's processes when the job's owner ends."""
    if sys.platform == "win32":
        import ctypes

        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        limits = (ctypes.c_uint32 * 36)()  # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, whose class is 9
        limits[4] = 0x2000  # JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        kernel.SetInformationJobObject(job, 9, limits, ctypes.sizeof(limits))
        kernel.AssignProcessToJobObject(job, ctypes.c_void_p(-1))  # this process


if __name__ == "__main__":
    watched = int(sys.argv[1])
    if sys.platform == "win32":
        import _winapi

        # Windows soon gives a number to another process, unless somebody holds a handle on it.
        _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, watched)
    sys.stdin.buffer.read()
    kill_family(watched)
