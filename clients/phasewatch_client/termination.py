"""Flush open senders on SIGTERM, which batch schedulers send at a job's time limit."""

import ctypes
import faulthandler
import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol

_EXIT_TIMEOUT = 20.0  # seconds; Slurm sends SIGKILL 30 s after SIGTERM


class Terminable(Protocol):
    def prepare_termination(self) -> None: ...

    def close(self) -> None: ...


def is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def replace_handler(number: int, expected: Any, handler: Any) -> Callable[[], None]:
    """Set `handler` for signal `number` if the current one is `expected`. Return a function that undoes this."""

    def swap_handlers(old: Any, new: Any) -> None:
        if is_main_thread() and signal.getsignal(number) is old:
            signal.signal(number, new)

    swap_handlers(expected, handler)
    return lambda: swap_handlers(handler, expected)


class SigtermHandler:
    """Calls `prepare_termination` on the registered senders, then does what SIGTERM would have done.

    If that is the default action, the senders are closed first. A handler of the program's own closes them itself.
    """

    def __init__(self) -> None:
        self._senders: list[Terminable] = []
        self._previous_handler: Any = None  # None while not installed
        self._pipe: int | None = None
        self._exit_lock = threading.Lock()
        self._defer_depth = 0
        self._deferred_call: Callable[[], None] | None = None

    def register(self, sender: Terminable) -> None:
        self._senders.append(sender)
        handler = signal.getsignal(signal.SIGTERM)
        if self._previous_handler is not None or handler in (None, signal.SIG_IGN):
            return
        self._previous_handler = handler
        if is_main_thread():
            signal.signal(signal.SIGTERM, self._handle_signal)
        if handler is signal.SIG_DFL:
            # A Python handler cannot run while an engine executes C code, or be set from another thread.
            # faulthandler's has neither limit, and its output wakes the watcher thread.
            self._pipe = self._pipe or self._start_watcher()
            faulthandler.register(signal.SIGTERM, self._pipe, all_threads=False, chain=is_main_thread())

    def unregister(self, sender: Terminable) -> None:
        self._senders = [other for other in self._senders if other is not sender]
        if not self._senders and is_main_thread() and not self._exit_lock.locked():
            self._uninstall_handler()

    @contextmanager
    def defer_signal(self) -> Iterator[None]:
        """Postpone the handler to the end of the block, so that it never sees a sender in an inconsistent state."""
        increment = int(is_main_thread())
        self._defer_depth += increment
        try:
            yield
        finally:
            self._defer_depth -= increment
            if increment and not self._defer_depth and (call := self._deferred_call):
                self._deferred_call = None
                call()

    def reset_after_fork(self) -> None:
        """Keep a child's SIGTERM from reaching the parent's senders."""
        self._senders, self._pipe = [], None
        self._uninstall_handler()

    def _uninstall_handler(self) -> None:
        if self._previous_handler is not None:
            handler = signal.getsignal(signal.SIGTERM)
            faulthandler.unregister(signal.SIGTERM)
            signal.signal(signal.SIGTERM, self._previous_handler if handler == self._handle_signal else handler)
            self._previous_handler = None

    def _start_watcher(self) -> int:
        reader, writer = os.pipe()

        def watch_pipe() -> None:
            if os.read(reader, 1):
                self._flush_and_exit()

        threading.Thread(target=watch_pipe, name="phasewatch-sigterm", daemon=True).start()
        return writer

    def _handle_signal(self, number: int, stack_frame: Any) -> None:
        if self._defer_depth:
            self._deferred_call = lambda: self._handle_signal(number, stack_frame)
        elif not callable(self._previous_handler) and signal.getsignal(number) == self._handle_signal:
            self._flush_and_exit()
        else:
            for sender in self._senders:
                sender.prepare_termination()
            if callable(self._previous_handler):
                self._previous_handler(number, stack_frame)

    def _flush_and_exit(self) -> None:
        try:
            if self._exit_lock.acquire(timeout=_EXIT_TIMEOUT):  # the other caller blocks until the process dies
                for sender in self._senders:
                    sender.prepare_termination()
                for sender in self._senders:
                    sender.close()
        finally:
            ctypes.CDLL(None).signal(signal.SIGTERM, None)  # SIG_DFL; `signal.signal` requires the main thread
            os.kill(os.getpid(), signal.SIGTERM)


sigterm_handler = SigtermHandler()
_fork_state = threading.local()


def _block_sigterm() -> None:
    _fork_state.mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])


def _restore_signal_mask() -> None:
    signal.pthread_sigmask(signal.SIG_SETMASK, _fork_state.mask)


# SIGTERM stays blocked in a child until the inherited handler is removed.
os.register_at_fork(after_in_child=sigterm_handler.reset_after_fork)
os.register_at_fork(before=_block_sigterm, after_in_parent=_restore_signal_mask, after_in_child=_restore_signal_mask)
