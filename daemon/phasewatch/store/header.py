"""The root attributes and the checkpoint of a run file, open or finished."""

from typing import Annotated

import h5py
import msgspec
import numpy as np

from phasewatch_schemas.layout import FORMAT_VERSION

MANIFEST_ATTRIBUTE = "contents"  # only an open run's index has it


class Header(msgspec.Struct, frozen=True, rename={"directory_name": "folder"}):
    program_version: str
    dims: Annotated[int, msgspec.Meta(ge=0)]
    labels_only: bool
    complete: bool = False
    directory_name: Annotated[str, msgspec.Meta(pattern=r"^([^/\0]+\.open-[0-9a-f]{12})?\Z")] = ""
    format_version: int = FORMAT_VERSION


ATTRIBUTE_NAMES = tuple(field.encode_name for field in msgspec.structs.fields(Header))


def write_header(file: h5py.File, header: Header, state: bytes) -> None:
    file.attrs.update(msgspec.to_builtins(header))
    file.create_dataset("state", data=np.frombuffer(state, np.uint8))


def read_header(file: h5py.File) -> Header:
    return msgspec.convert({name: np.asarray(file.attrs[name]).tolist() for name in ATTRIBUTE_NAMES}, Header)
