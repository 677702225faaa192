"""Orderly shutdown on SIGTERM and Ctrl-C."""

import signal
import threading


class SignalFlag(threading.Event):
    """Set by any of the signals `numbers`. Poll it, because the handler would deadlock with a `wait` it interrupts.

    Attributes
    ----------
    exit_status
        128 plus the number of the first signal.
    """

    def __init__(self, *numbers: signal.Signals) -> None:
        super().__init__()
        self.exit_status = 0
        for number in numbers or (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self._handle_signal)

    def _handle_signal(self, number: int, _: object) -> None:
        if number == signal.SIGINT:
            signal.signal(number, signal.SIG_DFL)  # a second Ctrl-C terminates at once
        if not self.is_set():
            self.exit_status = 128 + number
            self.set()
