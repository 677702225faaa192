"""CURVE keys. They are in the user's configuration directory, so nodes that share a home directory need no setup.

secret.key               this user's key for both daemons and clients; created on first use
clients/NAME.key         public keys that this user's daemons admit, besides the user's own
servers/HOST_PORT.key    public keys of other users' daemons
"""

import os
import struct
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import zmq
from zmq.utils import z85

from phasewatch_schemas.errors import InputError


def get_key_directory() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "phasewatch" / "keys"


def load_key_pair() -> tuple[bytes, bytes]:
    """Return this user's public and secret key, creating them if necessary."""
    path = get_key_directory() / "secret.key"
    if not path.exists():
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, buffering=0) as temporary, suppress(FileExistsError):
            temporary.write(zmq.curve_keypair()[1] + b"\n")
            os.fsync(temporary.fileno())
            os.link(temporary.name, path)  # atomic, so concurrent processes agree on one key
    if path.stat().st_mode & 0o077:
        raise InputError(f"{path} is accessible to other users: delete it to get a new key, or chmod 600 it")
    secret = read_key(path)
    return zmq.curve_public(secret), secret


def parse_key(text: str, source: str) -> bytes:
    """Return the Z85 key in `text`. Raise InputError, naming `source`, if it is invalid."""
    key = text.strip().encode(errors="replace")
    with suppress(KeyError, ValueError, struct.error):
        if len(key) == 40 and z85.decode(key):
            return key
    raise InputError(f"{source} is not a CURVE key: expected 40 Z85 characters")


def read_key(path: Path) -> bytes:
    return parse_key(path.read_text("utf-8-sig", errors="replace"), str(path))


def get_client_key_path(name: str) -> Path:
    return get_key_directory() / "clients" / f"{quote(name, safe='@')}.key"


def get_server_key_path(endpoint: str) -> Path:
    name = quote(endpoint.removeprefix("tcp://").replace(":", "_"), safe="[]")
    return get_key_directory() / "servers" / f"{name}.key"


def load_server_key(endpoint: str) -> bytes:
    """Return the expected public key of the daemon at `endpoint`."""
    if text := os.environ.get("PHASEWATCH_SERVER_KEY"):
        return parse_key(text, "PHASEWATCH_SERVER_KEY")
    path = get_server_key_path(endpoint)
    return read_key(path) if path.exists() else load_key_pair()[0]
