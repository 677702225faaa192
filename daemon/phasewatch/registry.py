"""Look up stages, descriptors and model kinds by name."""

from collections.abc import Mapping
from functools import cached_property
from importlib.metadata import EntryPoint, entry_points

from phasewatch_schemas.errors import InputError


class Registry[T]:
    """Built-in implementations, and those that installed packages declare as entry points.

    A name is only ever a key, so a model or run file cannot cause code to be imported that was not installed for this.

    Parameters
    ----------
    kind
        What is registered, such as "stage". The entry point group is `phasewatch.{kind}s`.
    builtins
        "module:attribute" by name. Modules are imported on first use.
    """

    def __init__(self, kind: str, builtins: Mapping[str, str]) -> None:
        self._kind, self._group = kind, f"phasewatch.{kind}s"
        self._builtins = {name: EntryPoint(name, target, self._group) for name, target in builtins.items()}

    @cached_property
    def _entry_points(self) -> dict[str, EntryPoint]:
        return {entry.name: entry for entry in entry_points(group=self._group)} | self._builtins

    def list_names(self) -> list[str]:
        """Return every registered name, sorted."""
        return sorted(self._entry_points)

    def load(self, name: str) -> T:
        """Import and return the implementation registered as `name`. Raises InputError if there is none."""
        # Built-in names skip the scan of installed packages, which takes tens of milliseconds.
        entry = self._builtins.get(name) or self._entry_points.get(name)
        if entry is None:
            raise InputError(
                f"unknown {self._kind} {name!r}: choose from {', '.join(self.list_names())}, "
                "or install the package that provides it"
            )
        return entry.load()
