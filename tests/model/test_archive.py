"""A corrupt model file gives either a clear error or a working model."""

import copy
import hashlib
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phasewatch import InputError, load_model, read
from phasewatch.model import archive, deserialize_model
from phasewatch.samples import BETA_TO_ALPHA

FRAME = next(read(BETA_TO_ALPHA))
FILES = {name: load_model(name).to_bytes() for name in ("silica", "spheres")}
EDGE_VALUES = (
    None,
    True,
    -1,
    0,
    1,
    127,
    300,
    2**40,
    -(2**70),
    1e-300,
    1e300,
    0.5,
    "",
    "unknown",
    "a\nb",
    [],
    [[0, 9]],
    {},
)


def build_file(header, body=b""):
    content = archive.MAGIC + len(header).to_bytes(4, "little") + header + body
    return content + hashlib.sha256(content).digest()


def split_file(data):
    start = len(archive.MAGIC) + 4
    end = start + int.from_bytes(data[start - 4 : start], "little")
    return json.loads(data[start:end]), data[end:-32]


def iter_paths(value, path=()):
    yield path
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        yield from iter_paths(child, (*path, key))


def assert_valid_or_rejected(data):
    try:
        with np.errstate(all="ignore"):
            model = deserialize_model(data)
            _, labels = model.analyse(FRAME)
            model.get_summary(), model.class_table.format_rows(), model.training_map, model.class_table.cut(1)
    except InputError:
        return
    assert labels.label.min() >= -2 and labels.label.max() < len(model.classes)
    assert ((labels.novelty > 1) == (labels.label == -1)).all()


def test_arrays_and_description_round_trip():
    arrays = {"b": np.arange(6, dtype=">i4").reshape(2, 3).T, "a": np.float16([1.5]), "none": np.empty((0, 2))}
    unpacked = archive.unpack_archive(archive.pack_archive("kind", {"size": 3}, arrays))
    assert (unpacked.kind, unpacked.decode_description(dict)) == ("kind", {"size": 3})
    assert all(np.array_equal(unpacked.arrays[name], array) for name, array in arrays.items())
    with pytest.raises(InputError, match=r"'b' is int32 \(3, 2\), not int32 \(any, 3\)"):
        unpacked.get_array("b", np.int32, None, 3)


@given(st.integers(1, len(FILES["spheres"]) - 1), st.integers(1, 255))
def test_a_truncated_or_modified_file_is_rejected(index, bit_mask):
    data = FILES["spheres"]
    for corrupt in (
        data[:index],
        data[:index] + bytes([data[index] ^ bit_mask]) + data[index + 1 :],
        data + bytes([bit_mask]),
    ):
        with pytest.raises(InputError, match=r"checksum|not a phasewatch model"):
            deserialize_model(corrupt)


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        (b'{"format_version": 2}', "format version 2"),
        (b'{"format_version":1,"kind":"new","description":0,"arrays":{}}', "unknown model 'new'"),
        (b'{"format_version":1,"kind":"","description":0,"arrays":{"a":{"dtype":"object","shape":[]}}}', "object"),
        (b'{"format_version":1,"kind":"","description":0,"arrays":{"a":{"dtype":"int8","shape":[99]}}}', "larger"),
        (b'{"a":' + b"[" * 100_000, "description is invalid"),
        (b" " * (archive.MAX_HEADER_BYTES + 1), "limit"),
        (b'{"\xff', "description is invalid"),
    ],
    ids=range(7),
)
def test_an_invalid_header_is_rejected_with_its_cause(header, cause):
    with pytest.raises(InputError, match=cause):
        deserialize_model(build_file(header))


@settings(max_examples=300)
@given(st.sampled_from(sorted(FILES)), st.data())
def test_any_value_in_the_header_may_be_invalid(name, data):
    header, body = split_file(FILES[name])
    # The counts by name make up most of a header, and affect no index or shape.
    *parent_keys, last_key = data.draw(
        st.sampled_from([path for path in iter_paths(header) if path and "named" not in path[:-1]])
    )
    parent = header
    for key in parent_keys:
        parent = parent[key]
    if data.draw(st.booleans()):
        del parent[last_key]
    else:
        parent[last_key] = copy.deepcopy(data.draw(st.sampled_from(EDGE_VALUES)))
    assert_valid_or_rejected(build_file(json.dumps(header).encode(), body))


@settings(max_examples=150)
@given(st.sampled_from(sorted(FILES)), st.data())
def test_any_array_may_have_a_wrong_shape_or_extreme_values(name, data):
    original = archive.unpack_archive(FILES[name])
    arrays = dict(original.arrays)
    key = data.draw(st.sampled_from(sorted(arrays)))
    if data.draw(st.booleans()):
        sizes = (st.sampled_from([size, size, size + 1, size - 1, 0, 300]) for size in arrays[key].shape)
        arrays[key] = np.resize(arrays[key], data.draw(st.tuples(*sizes)))
    else:
        extreme_value = data.draw(st.sampled_from([0, np.nan, np.finfo(arrays[key].dtype).max]))
        arrays[key] = (np.sign(arrays[key]) * extreme_value).astype(arrays[key].dtype)
    assert_valid_or_rejected(archive.pack_archive(original.kind, original.decode_description(dict), arrays))
