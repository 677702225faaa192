"""`phasewatch keys`."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from phasewatch_schemas.errors import InputError
from phasewatch_schemas.files import write_atomically


def keys(
    action: Literal["show", "list", "allow", "revoke", "trust"] = "show",
    name: str | None = None,
    key: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    /,
) -> None:
    """Manage the keys that authorize other users and machines over TCP.

    Each side runs `phasewatch keys` and gives the other the public key that it prints. The daemon's owner then
    runs `phasewatch keys allow NAME KEY`, and the sender `phasewatch keys trust tcp://HOST:PORT KEY`.
    Machines that share your home directory need none of this.

    Parameters
    ----------
    action
        show your public key; list all keys; allow or revoke a client; trust a daemon.
    name
        For allow and revoke, any name for the client. For trust, the daemon's endpoint.
    key
        The other side's public key, in single quotes, or a file that holds it.
    """
    from phasewatch_client import keys as key_store
    from phasewatch_client.endpoints import check_endpoint

    expected = {"allow": ["NAME", "KEY"], "revoke": ["NAME"], "trust": ["ENDPOINT", "KEY"]}.get(action, [])
    if sum(map(bool, (name, key))) != len(expected):
        raise InputError(f"usage: phasewatch keys {' '.join([action, *expected])}")
    public_key = key_store.load_key_pair()[0].decode()
    if name is None:
        print(public_key if action == "show" else f"own {public_key}")
        for path in sorted(key_store.get_key_directory().glob("*/*.key")) if action == "list" else ():
            print(path.parent.name.removesuffix("s"), path.stem, key_store.read_key(path).decode())
    elif key is None:
        if not key_store.get_client_key_path(name).exists():
            raise InputError(f"there is no client {name!r}; see `phasewatch keys list`")
        key_store.get_client_key_path(name).unlink()
        print(f"{name} can no longer connect; SIGHUP makes a running daemon drop its connections too")
    else:
        if action == "trust":
            check_endpoint(name)
        path = key_store.get_client_key_path(name) if action == "allow" else key_store.get_server_key_path(name)
        parsed_key = key_store.read_key(Path(key)) if Path(key).is_file() else key_store.parse_key(key, repr(key))
        path.parent.mkdir(exist_ok=True)
        with write_atomically(path) as temporary_path:
            temporary_path.write_bytes(parsed_key + b"\n")
        print(f"{name} may connect" if action == "allow" else f"{name} is trusted")
