"""Preserve the datasets, groups, links and attributes that a user added to a run file.

While the run is open, the objects are in HDF5 files in its data directory, and the index links to them.
"""

import secrets
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

import h5py

from phasewatch.store.hdf5 import create_hdf5, open_hdf5
from phasewatch.store.header import ATTRIBUTE_NAMES, MANIFEST_ATTRIBUTE
from phasewatch.store.run_file import RunFile
from phasewatch_schemas.files import copy_permissions, fsync_path


@dataclass
class UserContent:
    """Attributes by the path of the built-in object that has them, and links by their own path."""

    attributes: dict[str, dict[str, Any]] = field(default_factory=dict)
    links: dict[str, h5py.HardLink | h5py.SoftLink | h5py.ExternalLink] = field(default_factory=dict)

    def write(self, target: h5py.File) -> None:
        for path, attributes in self.attributes.items():
            (target[path] if path in target else target.create_group(path)).attrs.update(attributes)
        for path, link in self.links.items():
            target[_find_unused_path(target, path)] = link


def extract_user_content(source: RunFile, directory: Path) -> UserContent:
    """Return the user content of `source` for an index, after copying its objects into the data `directory`."""
    content = _find_user_content(source)
    if object_paths := [path for path, link in content.links.items() if isinstance(link, h5py.HardLink)]:
        target_path = directory / f"user-{secrets.token_hex(6)}.h5"
        with create_hdf5(target_path) as (target, _):
            copy_permissions(source.path, target_path, 0o600)
            for path in object_paths:
                source.hdf5.copy(path, target, path)
                content.links[path] = h5py.ExternalLink(f"{directory.name}/{target_path.name}", path)
        fsync_path(target_path)
        fsync_path(directory)
    return content


def copy_user_content(source: RunFile, target: h5py.File) -> None:
    """Copy the user content of `source` into the self-contained file `target`."""
    content = _find_user_content(source)
    for path, link in list(content.links.items()):
        if isinstance(link, h5py.HardLink):
            source.hdf5.copy(path, target, _find_unused_path(target, path))
        elif isinstance(link, h5py.ExternalLink) and Path(link.filename).parent == Path(source.directory.name):
            with open_hdf5(source.directory / Path(link.filename).name) as file:
                file.copy(link.path, target, _find_unused_path(target, path))
        else:
            continue
        del content.links[path]
    content.write(target)


def _find_user_content(source: RunFile) -> UserContent:
    datasets = {"/state", *(f"/{path}" for path in source.datasets.keys() - source.derived_paths)}
    groups = {str(parent) for path in datasets for parent in PurePosixPath(path).parents}
    content = UserContent()
    for path in sorted(groups | datasets):
        if (item := source.hdf5.get(path)) is None:
            continue
        reserved = (*ATTRIBUTE_NAMES, MANIFEST_ATTRIBUTE) if path == "/" else ()
        if attributes := {name: item.attrs[name] for name in item.attrs if name not in reserved}:
            content.attributes[path] = attributes
        for name in item if path in groups else ():
            if (member := str(PurePosixPath(path, name))) not in groups | datasets:
                content.links[member] = item.get(name, getlink=True)
    return content


def _find_unused_path(file: h5py.File, path: str) -> str:
    """Append a suffix if a column that started later has taken `path`."""
    return _find_unused_path(file, f"{path}_user") if path in file else path
