"""The hook for LAMMPS, used from Python or from an input script.

Frames come from two callbacks, neither of which changes the trajectory. `fix python/invoke` runs at the end of each
time step, also under respa, but requires the PYTHON package. `fix external` covers run setup and minimization, and
the time steps if that package is missing; its frame stays pending until the step is known to be complete.
"""

import ctypes
import math
import re
import sys
import tempfile
import traceback
import weakref
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np
from lammps import lammps
from numpy.typing import NDArray

from phasewatch_client.hook import Hook
from phasewatch_client.lammps_feedback import AtomLabels, EventVariables, get_atom_array, remove_fixes
from phasewatch_client.lammps_process import Communicator, defer_interrupts, register_exit_handler
from phasewatch_client.lammps_scalars import ScalarLog
from phasewatch_client.sender import RunRefused
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame, expand_selection, normalize_species_map

MIN_VERSION = 20240207
_EXTERNAL_FIX, _INVOKE_FIX = "phasewatch", "phasewatch_invoke"
_MINIMIZING = 2  # as returned by lammps_is_running
_RESPA_ERROR = "run_style respa requires a LAMMPS with the PYTHON package; otherwise use `phasewatch send --follow`"
_attached_hooks: set["LammpsHook"] = set()  # LAMMPS holds only a raw pointer to the callback


class _PendingFrame(NamedTuple):
    step: int
    build_frame: Callable[[], Frame]
    scalars: dict[str, float]  # of the user's functions
    is_logged: bool  # `fix print` does not run during minimization


class LammpsHook(Hook):
    """`lmp` is a `lammps` object, or the SELF argument of an input script. See `Hook` for the other parameters.

    The input can read event counts as v_phasewatch_KIND and, with `labels=True`, atom labels as v_phasewatch.
    A string in `scalars` is an equal-style formula, such as "density" or "c_msd[4]".
    """

    default_scalars: ClassVar = {
        "temperature": "c_thermo_temp",
        "pressure": "c_thermo_press",
        "potential_energy": "c_thermo_pe",
        "volume": "vol",
    }
    restart_suffix = ".restart"

    def __init__(self, lmp: Any, every: int, to: str | None = None, run: str = "run", **options: Any) -> None:
        super().__init__(every, to, run, **options)
        self._lmp = lmp = lmp if hasattr(lmp, "command") else lammps(ptr=lmp)
        self._has_python = lmp.has_style("fix", "python/invoke")
        self._check_engine()
        self._communicator = Communicator(lmp)
        self._pending: _PendingFrame | None = None
        self._scalar_log: ScalarLog | None = None
        self._writes_restarts = False
        self._use_type_labels()
        self._variables = EventVariables(lmp, self._communicator)
        self._labels = AtomLabels(lmp, self._communicator) if options.get("labels") else None
        self._restore_sigint = defer_interrupts(lambda: bool(lmp.lmp and lmp.lib.lammps_is_running(lmp.lmp)))
        _attached_hooks.add(self)
        try:
            self._add_fixes()
            self._open_on_all_ranks()  # after the fixes, so that an error in them does not take the run's name
            if self._restarts:
                lmp.command(f'restart {self._restarts.interval} "{self._restarts.get_path("*")}"')
                self._writes_restarts = True
        except BaseException:
            self.close()
            raise

    def _check_engine(self) -> None:
        lmp = self._lmp
        if lmp.version() < MIN_VERSION:
            raise InputError(f"the hook requires LAMMPS {MIN_VERSION} or later, got {lmp.version()}")
        if not lmp.extract_setting("box_exist"):
            raise InputError("attach after the box exists: after create_box, read_data or read_restart")
        if lmp.has_id("fix", _EXTERNAL_FIX):
            raise InputError("this LAMMPS instance already has a hook; close that one first")
        if self._sender_options.get("labels") and not lmp.extract_setting("tag_enable"):
            raise InputError("labels=True requires atom ids; remove 'atom_modify id no'")
        if self._restarts and re.search('[*%"]', path := str(self._restarts.get_path(0))):
            raise InputError(f'LAMMPS cannot write restart files whose path contains *, % or ", got {path}')
        if self._is_respa_unsupported():
            raise InputError(_RESPA_ERROR)

    def _is_respa_unsupported(self) -> bool:
        return not self._has_python and bool(self._lmp.extract_global("respa_levels"))

    def _use_type_labels(self) -> None:
        """Make type labels the default species names, and valid in the `species` and `select` options."""
        with tempfile.TemporaryDirectory() as directory:
            path = Path(directory, "labelmap")
            path.touch()  # only rank 0 writes it
            self._lmp.command(f'labelmap write "{path}"')
            lines = path.read_text("utf-8").splitlines()
        atom_line = next((line for line in lines if line.startswith("labelmap atom")), "")
        labels, options = dict(re.findall(r'(\d+) """ (\S+) """', atom_line)), self._sender_options
        species = normalize_species_map(options.get("species"))
        options["species"] = {number: species.get(label, label) for number, label in labels.items()} | species
        options["select"] = expand_selection(options.get("select"), labels)

    def _add_fixes(self) -> None:
        lmp, interval = self._lmp, self.every
        if self._labels:
            interval = 1
        elif not lmp.opened:  # an embedded interpreter holds the GIL, so it handles SIGTERM only during a callback
            interval = math.gcd(self.every, 10)
        formulas = {name: source for name, source in self._scalars.items() if isinstance(source, str)}
        self._scalars = {name: source for name, source in self._scalars.items() if name not in formulas}
        self._scalar_log = ScalarLog(lmp, formulas, self.every)  # first, so that it prints before the callbacks run
        lmp.command(f"fix {_EXTERNAL_FIX} all external pf/callback {interval} {self.every}")
        lmp.command(f"fix_modify {_EXTERNAL_FIX} energy no virial no")  # its virial is uninitialized before its setup
        lmp.set_fix_external_callback(_EXTERNAL_FIX, self._on_post_force)
        if self._has_python:
            # The fix looks the function up in __main__, and never releases it.
            name, hook = "_phasewatch_end_of_step", weakref.proxy(self)
            setattr(sys.modules["__main__"], name, lambda _: hook._on_end_of_step())
            lmp.command(f"fix {_INVOKE_FIX} all python/invoke {self.every} end_of_step {name}")
        if self._stop_predicate:
            self._variables.add_halt_fix(self.every)

    def _open_on_all_ranks(self) -> None:
        """Raise a refusal on every rank, since the others would deadlock."""
        error: Exception | None = None
        try:
            self._open_sender(self._communicator.is_root)
        except (InputError, OSError) as cause:
            error = RunRefused(str(cause))
        except Exception as cause:
            error = cause
        if error := self._communicator.broadcast(error):
            raise error

    def _detach_from_engine(self) -> None:
        self._restore_sigint()
        _attached_hooks.discard(self)
        self._send_pending()
        if self._scalar_log:
            self._scalar_log.close()
        if self._lmp.lmp:  # None after `lmp.close()`
            remove_fixes(self._lmp, _EXTERNAL_FIX, _INVOKE_FIX)
            self._variables.close()
            # `restart 0` would also cancel the input's own two-file schedule.
            if self._restarts and self._writes_restarts:
                self._lmp.command(f'restart {2**31 - 1} "{self._restarts.get_path("*")}"')
            if self._labels:
                self._labels.close()

    def _close_sender(self) -> None:
        self._send_pending()
        super()._close_sender()

    def _on_post_force(self, _: None, step: int, count: int, ids: Any, positions: Any, forces: Any) -> None:
        if self._labels:
            self._labels.update_rows()
        if step % self.every:
            return
        if count:
            forces[:] = 0
        lmp = self._lmp
        is_minimizing = lmp.lib.lammps_is_running(lmp.lmp) == _MINIMIZING
        is_setup = ctypes.c_int.from_address(lmp.lib.lammps_last_thermo(lmp.lmp, b"setup", 0)).value
        if is_setup:
            self._send_pending()
            if self.sender and self._is_respa_unsupported():
                self.sender.send_failure(_RESPA_ERROR, step)
        if is_setup or is_minimizing or not self._has_python:
            self._handle_step(step, is_setup=bool(is_setup), is_complete=bool(is_setup), is_logged=not is_minimizing)

    def _on_end_of_step(self) -> None:
        try:
            self._handle_step(self._lmp.extract_global("ntimestep"), is_setup=False, is_complete=True)
        except Exception:  # as ctypes does for the other callback; LAMMPS would abort the run
            traceback.print_exc()

    def _handle_step(self, step: int, is_setup: bool, is_complete: bool, is_logged: bool = True) -> None:
        if self._pending and self._pending.step != step:  # a line search replaces the frame of its own step
            self._send_pending()
        self._pending = _PendingFrame(step, self._capture_state(step), self._evaluate_scalars(), is_logged)
        if is_complete:
            self._send_pending()
        if self._labels:
            self._labels.apply_labels(self.sender.labels if self.sender else None)
        events = self._collect_events()
        events = self._communicator.broadcast(None if events == self.events else events)
        if events is not None:
            self._variables.set_counts(events)
        self._variables.set_stop(events is not None and self._update_events(events), is_setup)
        self._prune_restarts(step - self.every)  # LAMMPS writes a step's restart file after this callback

    def _send_pending(self) -> None:
        pending, self._pending = self._pending, None
        if pending:
            logged = self._scalar_log.read_values(pending.step) if self._scalar_log and pending.is_logged else {}
            self._send_frame(pending.step, pending.build_frame, logged | pending.scalars)

    def _capture_state(self, step: int) -> Callable[[], Frame]:
        """Copy the current state to rank 0, and return a function that builds its frame there."""
        lmp = self._lmp
        count = lmp.extract_setting("nlocal")
        columns = {
            "positions": np.ctypeslib.as_array(lmp.extract_atom("x")[0], (count, 3)) if count else np.empty((0, 3)),
            "types": get_atom_array(lmp, "type"),
        }
        if lmp.extract_setting("tag_enable"):
            columns["ids"] = get_atom_array(lmp, "id").astype(np.int64)
        if lmp.extract_setting("radius_flag") > 0:
            columns["radii"] = get_atom_array(lmp, "radius", "f8")
        low, high, xy, yz, xz, periodic, _ = lmp.extract_box()
        return partial(
            _build_frame,
            **dict(zip(columns, self._communicator.gather(list(columns.values())), strict=True)),
            cell=[[high[0] - low[0], 0, 0], [xy, high[1] - low[1], 0], [xz, yz, high[2] - low[2]]],
            pbc=periodic,
            origin=low,
            step=step,
            time=lmp.extract_global("atime") + (step - lmp.extract_global("atimestep")) * lmp.extract_global("dt"),
            dimensions=lmp.extract_setting("dimension"),
        )


def _build_frame(types: NDArray[np.int32], **fields: Any) -> Frame:
    is_present = np.bincount(types) > 0
    species_index = (np.cumsum(is_present) - 1).astype(np.uint8)[types]
    return Frame(species=species_index, species_names=list(map(str, np.flatnonzero(is_present))), **fields)


def _close_senders() -> None:
    """Close only the senders, since the LAMMPS instances may already be destroyed."""
    for hook in list(_attached_hooks):
        hook._close_sender()


register_exit_handler(_close_senders)
attach = LammpsHook
