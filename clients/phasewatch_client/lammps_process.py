"""MPI communication, SIGINT handling and exit handling inside a LAMMPS process."""

import atexit
import ctypes
import signal
import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phasewatch_client.termination import replace_handler
from phasewatch_schemas.errors import InputError


class Communicator:
    """The MPI ranks of one LAMMPS instance. All methods are collective."""

    def __init__(self, lmp: Any) -> None:
        is_parallel = lmp.extract_setting("world_size") > 1
        self._comm = lmp.get_mpi_comm() if is_parallel else None
        if is_parallel and self._comm is None:
            raise InputError("LAMMPS on several MPI ranks requires mpi4py, built with the same MPI")
        self.is_root = self._comm is None or self._comm.rank == 0

    def gather(self, columns: list[NDArray[Any]]) -> list[NDArray[Any]]:
        """Return copies of `columns`, concatenated over all ranks. They are empty except on rank 0."""
        if self._comm is None:
            return [column.copy() for column in columns]
        counts = np.zeros(self._comm.size, np.int64)
        self._comm.Gather(np.array([len(columns[0])], np.int64), counts)
        results = [np.empty((counts.sum(), *column.shape[1:]), column.dtype) for column in columns]
        for column, result in zip(columns, results, strict=True):
            self._comm.Gatherv(column, (result, counts * int(np.prod(column.shape[1:]))) if self.is_root else None)
        return results

    def broadcast(self, value: Any) -> Any:
        """Return rank 0's `value` on every rank."""
        return value if self._comm is None else self._comm.bcast(value)


def defer_interrupts(is_running: Callable[[], bool]) -> Callable[[], None]:
    """Postpone KeyboardInterrupt while `is_running()`, and return a function that undoes this.

    Python would otherwise raise it in the next callback, where ctypes discards it.
    """

    def handle_sigint(number: int, _: Any) -> None:
        if not is_running():
            raise KeyboardInterrupt
        threading.Timer(0.001, signal.pthread_kill, (threading.get_ident(), number)).start()

    return replace_handler(signal.SIGINT, signal.default_int_handler, handle_sigint)


def register_exit_handler(function: Callable[[], None]) -> None:
    """Like `atexit.register`, but `function` also runs on LAMMPS's `quit`, which does not finalize Python."""
    libc, key = ctypes.CDLL(None), ctypes.c_char()
    callback = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: function())
    libc["__cxa_atexit"](callback, None, ctypes.byref(key))
    # On a normal exit, run and unregister the callback while the interpreter still exists.
    atexit.register(lambda _: libc["__cxa_finalize"](ctypes.byref(key)), callback)
