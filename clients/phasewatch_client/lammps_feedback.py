"""The daemon's results as LAMMPS sees them: event counts, the stop condition and per-atom labels."""

import math
import time
from typing import Any

import numpy as np
from lammps import LAMMPS_INT
from numpy.typing import NDArray

from phasewatch_client.lammps_process import Communicator
from phasewatch_client.sender import EVENT_KINDS
from phasewatch_schemas.labels import SKIPPED, Event
from phasewatch_schemas.wire import FrameLabels

_HALT_FIX, _LABEL_FIX, _EMPTY_GROUP = "phasewatch_halt", "phasewatch_atoms", "phasewatch_empty"


def get_atom_array(lmp: Any, name: str, dtype: str = "i4") -> NDArray[Any]:
    """Return a view of the per-atom vector `name` for this rank's atoms, without ghosts."""
    count = lmp.extract_setting("nlocal")
    return np.ctypeslib.as_array(lmp.extract_atom(name), (count,)) if count else np.empty(0, dtype)


def remove_fixes(lmp: Any, *fix_ids: str) -> None:
    """Remove those of `fix_ids` that exist."""
    for fix_id in fix_ids:
        if lmp.has_id("fix", fix_id):
            lmp.command(f"unfix {fix_id}")


class EventVariables:
    """The variables v_phasewatch_KIND, and a `fix halt` on v_phasewatch_stop."""

    def __init__(self, lmp: Any, communicator: Communicator) -> None:
        self._lmp, self._communicator = lmp, communicator
        self._halted = self._stop_deferred = False
        self._user_deadline: float | None = None  # of the input's `timer timeout`, which fix halt overwrites
        for name in (*EVENT_KINDS, "stop"):
            lmp.command(f"variable phasewatch_{name} internal 0")

    def add_halt_fix(self, interval: int) -> None:
        self._lmp.command(f"fix {_HALT_FIX} all halt {interval} v_phasewatch_stop > 0 error soft")

    def set_counts(self, events: list[Event]) -> None:
        for kind in EVENT_KINDS:
            self._lmp.set_internal_variable(f"phasewatch_{kind}", sum(event.kind == kind for event in events))

    def set_stop(self, stop: bool, is_setup: bool) -> None:
        stop = stop or self._stop_deferred
        self._stop_deferred = stop and is_setup  # fix halt is not checked during setup
        self._lmp.set_internal_variable("phasewatch_stop", stop)
        if stop:
            remaining = self._lmp.get_thermo("timeremain")
            self._halted, self._user_deadline = True, time.monotonic() + remaining if remaining else None

    def close(self) -> None:
        """Remove the fix and restore the timeout. The variables stay, since the input may refer to them."""
        remove_fixes(self._lmp, _HALT_FIX)
        if self._halted and not self._lmp.get_thermo("timeremain"):  # otherwise the input has set a new timeout
            deadline = self._user_deadline
            timeout = "off" if deadline is None else max(0, math.floor(deadline - time.monotonic()))
            self._lmp.command(f"timer timeout {self._communicator.broadcast(timeout)}")


class AtomLabels:
    """The atom-style variable v_phasewatch, and its copy in i_phasewatch if the input defines that property.

    The labels are stored in the force array of a `fix external` on an empty group, because LAMMPS writes every per-atom
    property to restart files, after which it refuses `change_box` and `replicate`. Column 1 is the label, and column 2
    the id of the atom that it was set for, since the row of a new atom holds zeros or stale values.
    """

    def __init__(self, lmp: Any, communicator: Communicator) -> None:
        self._lmp, self._communicator = lmp, communicator
        self._applied_seq = -1
        self._sorted_ids, self._sorted_labels = np.zeros(1, np.int64), np.full(1, SKIPPED)
        self._initial_ids: set[tuple[str, str]] = set()
        if not lmp.has_id("fix", _LABEL_FIX):
            lmp.commands_string(f"""
                group {_EMPTY_GROUP} empty
                fix {_LABEL_FIX} {_EMPTY_GROUP} external pf/array {2**31 - 1}
                fix_modify {_LABEL_FIX} energy no virial no
                variable phasewatch atom "(f_{_LABEL_FIX}[2]==id)*(f_{_LABEL_FIX}[1]-({SKIPPED}))+({SKIPPED})"
            """)
            self._initial_ids = self._find_consumer_ids()
        self.update_rows(all_rows=True)

    def update_rows(self, all_rows: bool = False) -> None:
        """Look up the labels of new atoms and of rows that LAMMPS cleared by growing the array, or of all rows."""
        if not len(ids := get_atom_array(self._lmp, "id")):
            return
        store = self._lmp.numpy.fix_external_get_force(_LABEL_FIX)
        rows = np.flatnonzero(all_rows | (store[:, 1] != ids))
        indices = np.searchsorted(self._sorted_ids, ids[rows]).clip(max=len(self._sorted_ids) - 1)
        store[rows, 0] = np.where(self._sorted_ids[indices] == ids[rows], self._sorted_labels[indices], SKIPPED)
        store[rows, 1] = ids[rows]
        if self._lmp.extract_atom_datatype("i_phasewatch") == LAMMPS_INT:
            get_atom_array(self._lmp, "i_phasewatch")[:] = store[:, 0]

    def apply_labels(self, newest: FrameLabels | None) -> None:
        """Set each atom's label from rank 0's `newest`, unless it is applied already."""
        table = None
        if newest and newest.ids is not None and len(newest.ids) and newest.seq != self._applied_seq:
            self._applied_seq, order = newest.seq, np.argsort(newest.ids)
            table = newest.ids[order], newest.label[order]
        if table := self._communicator.broadcast(table):
            self._sorted_ids, self._sorted_labels = table
            self.update_rows(all_rows=True)

    def close(self) -> None:
        """Remove the fix, which prevents `replicate`, unless a newer definition may refer to the labels."""
        if self._find_consumer_ids() <= self._initial_ids:
            remove_fixes(self._lmp, _LABEL_FIX)
            self._lmp.command("variable phasewatch delete")

    def _find_consumer_ids(self) -> set[tuple[str, str]]:
        categories = "dump", "compute", "variable"
        return {(category, name) for category in categories for name in self._lmp.available_ids(category)}
