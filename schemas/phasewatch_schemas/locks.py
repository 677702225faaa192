"""Mutual exclusion between processes for a spool, a run or a socket.

Where `flock` fails, as on some NFS and Cray mounts, the holder creates a claim file beside the locked file. Each
contender creates its claim before it looks for others, so two can never both succeed.
"""

import atexit
import fcntl
import hashlib
import os
import secrets
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from phasewatch_schemas.errors import InputError

HEARTBEAT_SECONDS = 2.0
CLAIM_TIMEOUT_SECONDS = 60.0  # for a holder on another host, whose process cannot be inspected


def acquire_lock(file: BinaryIO, message: str) -> None:
    """Lock `file` until it is closed or the process ends.

    Parameters
    ----------
    file
        An open file. It is closed if the lock is refused.
    message
        The text of the InputError that is raised if another holder exists.
    """
    try:
        if not _try_lock(file):
            raise InputError(message)
    except BaseException:
        file.close()
        raise


def _try_lock(file: BinaryIO) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except OSError:
        claim = _get_claim_path(file)
        claim.touch()
        if _has_other_claim(claim, claim.stat().st_mtime):  # the file server's clock, on which all hosts agree
            _remove_claim(claim)
            return False
        atexit.register(_remove_claim, claim)
        threading.Thread(target=_refresh_claim, args=(claim, weakref.ref(file)), daemon=True).start()
        return True
    with suppress(OSError):  # without /proc there are no claims
        return not _has_other_claim(_get_claim_path(file), time.time())  # the same mount may lack flock elsewhere
    return True


def _get_claim_path(file: BinaryIO) -> Path:
    """Return a new `.lock-INODE-HOST-PID-FD-TOKEN`, where HOST identifies the boot and the PID namespace."""
    boot_id = Path("/proc/sys/kernel/random/boot_id").read_bytes()
    host = hashlib.sha256(boot_id + bytes(Path("/proc/self/ns/pid").readlink())).hexdigest()[:16]
    name = f".lock-{os.fstat(file.fileno()).st_ino}-{host}-{os.getpid()}-{file.fileno()}-{secrets.token_hex(4)}"
    return Path(f"/proc/self/fd/{file.fileno()}").readlink().with_name(name)


def _has_other_claim(own_claim: Path, now: float) -> bool:
    """Return whether another holder's claim is valid, and remove stale ones."""
    _, inode, own_host, *own_descriptor, _ = own_claim.name.split("-")
    for claim in set(own_claim.parent.glob(f".lock-{inode}-*-*-*-*")) - {own_claim}:
        host, pid, descriptor, _ = claim.name.split("-")[-4:]
        with suppress(FileNotFoundError):  # the claim was released, or its process or descriptor is gone
            is_valid = now - claim.stat().st_mtime < CLAIM_TIMEOUT_SECONDS
            if host == own_host and [pid, descriptor] == own_descriptor:  # closed, and now reused by the caller
                is_valid = False
            elif host == own_host:
                with suppress(PermissionError):  # another user's process
                    is_valid = Path(f"/proc/{pid}/fd/{descriptor}").stat().st_ino == int(inode)
            if is_valid:
                return True
        _remove_claim(claim)
    return False


def _refresh_claim(claim: Path, reference: Callable[[], BinaryIO | None]) -> None:
    """Update the claim's modification time for as long as the file is open."""
    while not getattr(reference(), "closed", True):
        with suppress(OSError):
            os.utime(claim)
        time.sleep(HEARTBEAT_SECONDS)
    _remove_claim(claim)


def _remove_claim(claim: Path) -> None:
    with suppress(OSError):
        claim.unlink()
