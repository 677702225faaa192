"""Optional dependencies."""

import importlib.metadata
import importlib.util
import shlex
import sys

from phasewatch_schemas.errors import InputError


def require_extra(module: str, extra: str, purpose: str) -> None:
    """Raise InputError with an install command if `module` is missing.

    Parameters
    ----------
    module
        The import name to look for.
    extra
        The extra of phasewatch that installs it.
    purpose
        The feature that needs it; the subject of the error message.
    """
    if importlib.util.find_spec(module) is None:
        raise InputError(f"{purpose} needs the extra '{extra}'. Install it with: {_format_install_command(extra)}")


def _format_install_command(extra: str) -> str:
    """Name this interpreter and the requirements, so that the command works without a checkout."""
    lines = (line.partition(";") for line in importlib.metadata.requires("phasewatch") or [])
    requirements = [requirement.strip() for requirement, _, marker in lines if extra in shlex.split(marker)]
    if importlib.util.find_spec("pip"):
        return shlex.join([sys.executable, "-m", "pip", "install", *requirements])
    return shlex.join(["uv", "pip", "install", "--python", sys.executable, *requirements])  # uv's environments lack pip
