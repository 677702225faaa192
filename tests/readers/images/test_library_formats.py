"""CZI, ND2, MRC, EMD, SER, OME-Zarr and video."""

import importlib.util
import json
import struct
from pathlib import Path

import h5py
import mrcfile
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from phasewatch.readers import resolve_inputs
from phasewatch.readers.images import ImageOptions, read_images
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.reading import ReadOptions
from tests.readers.images.instrument_files import make_noise
from tests.readers.images.nd2_files import write_nd2
from tests.support import require_dependency

STACK = make_noise(5, 32, 48)


def import_optional(name):
    require_dependency(importlib.util.find_spec(name), name)
    return importlib.import_module(name)


def assert_truncation_is_rejected(path):
    content = path.read_bytes()
    for fraction in (0.02, 0.3, 0.6, 0.85):
        path.write_bytes(content[: int(len(content) * fraction)])
        with pytest.raises(InputError, match=f"{path.name}: .*truncated"):
            list(read_images(path, ImageOptions(channel=0)))


def test_czi(tmp_path):
    path = Path(__file__).with_name("ramp.czi").copy_into(tmp_path)  # written with Zeiss's pylibCZIrw
    images = list(read_images(path, ImageOptions(channel="EGFP")))
    assert_array_equal([image.pixels for image in images], np.arange(1, 577).reshape(2, 2, 3, 6, 8)[:, 1])
    assert_allclose(images[1].voxel_nm, (80, 40, 30))
    assert [image.step for image in images] == [0, 1]
    assert_truncation_is_rejected(path)


@pytest.mark.parametrize(("is_calibrated", "expected"), [(True, (80, 30, 30)), (False, (80, np.nan, np.nan))])
def test_nd2(tmp_path, is_calibrated, expected):
    import_optional("nd2")
    movie = make_noise(2, 3, 6, 8, 2)
    write_nd2(path := tmp_path / "a.nd2", movie, is_calibrated)
    images = list(read_images(path, ImageOptions(channel="EGFP")))
    assert_array_equal([image.pixels for image in images], movie[..., 1])
    assert_allclose(images[1].voxel_nm, expected)
    assert [(image.step, image.time) for image in images] == [(0, 0), (1, 1.5)]
    assert_truncation_is_rejected(path)


@pytest.mark.parametrize(("voxel_size", "expected"), [((30, 40, 80), (8, 4, 3)), (1, np.nan), (0, np.nan)])
def test_mrc(tmp_path, voxel_size, expected):
    mrcfile.write(path := tmp_path / "a.mrc", STACK, voxel_size=voxel_size)
    (image,) = read_images(path)
    assert_array_equal(image.pixels, STACK)
    assert_allclose(image.voxel_nm, expected)
    assert_truncation_is_rejected(path)


def test_velox_emd(tmp_path):
    result = {
        "Detector": "HAADF",
        "PixelSize": {"width": "3e-9", "height": "4e-9"},
        "PixelUnitX": "m",
        "PixelUnitY": "m",
    }
    metadata = np.frombuffer(json.dumps({"BinaryResult": result}).encode().ljust(600, b"\0"), np.uint8)
    with h5py.File(path := tmp_path / "a.emd", "w") as file:
        file["Data/Image/0a1b/Data"], file["Data/Image/0a1b/Metadata"] = STACK.transpose(1, 2, 0), metadata[:, None]
    images = list(read_images(path, ImageOptions(scene="HAADF")))
    assert_array_equal([image.pixels for image in images], STACK)
    assert_allclose(images[0].voxel_nm[1:], (4, 3))
    assert_truncation_is_rejected(path)


@pytest.mark.parametrize("unit", ["[n_m]", np.bytes_("nm")])
def test_berkeley_emd(tmp_path, unit):
    with h5py.File(path := tmp_path / "a.emd", "w") as file:
        file["data/gold/data"] = STACK[0]
        file["data/gold"].attrs["emd_group_type"] = 1
        for name, step in ("dim1", 4.0), ("dim2", 3.0):
            file.create_dataset(f"data/gold/{name}", data=[0, step]).attrs["units"] = unit
    (image,) = read_images(path)
    assert_array_equal(image.pixels, STACK[0])
    assert_allclose(image.voxel_nm[1:], (4, 3))


@pytest.mark.parametrize(("delta", "expected"), [(2e-9, 2), (2e7, np.nan)])
def test_ser(tmp_path, delta, expected):
    import_optional("rsciio")
    dimension = struct.pack("<Iddii6si", 5, 0, 1, 0, 6, b"Number", 0)
    start = 34 + len(dimension)
    elements = [
        struct.pack("<ddiddihii", 0, delta, 0, 0, delta, 0, 2, 48, 32)
        + plane[::-1].tobytes()
        + struct.pack("<II", 0x4152, 0)
        for plane in STACK
    ]
    offsets = start + 80 + np.arange(5) * len(elements[0])
    header = struct.pack("<3H4IQI", 0x4949, 0x197, 0x220, 0x4122, 0x4152, 5, 5, start, 1) + dimension
    content = header + offsets.tobytes() + (offsets + len(elements[0]) - 8).tobytes() + b"".join(elements)
    (path := tmp_path / "a.ser").write_bytes(content)
    images = list(read_images(path))
    assert_array_equal([image.pixels for image in images], STACK)
    assert_allclose(images[0].voxel_nm[1:], expected)
    assert_truncation_is_rejected(path)


@pytest.mark.parametrize(("zarr_format", "subgroup"), [(2, ""), (2, "0"), (3, "")])
def test_ome_zarr(tmp_path, zarr_format, subgroup):
    group = import_optional("zarr").open_group(path := tmp_path / "a.ome.zarr", zarr_format=zarr_format)
    group = group.create_group(subgroup) if subgroup else group
    movie = make_noise(2, 2, 3, 6, 8)
    group.create_array("0", data=movie)
    axes = [
        {"name": "t", "unit": "millisecond"},
        {"name": "c"},
        *({"name": name, "unit": "micrometer"} for name in "zyx"),
    ]
    dataset = {"path": "0", "coordinateTransformations": [{"type": "scale", "scale": [500, 1, 0.08, 0.04, 0.03]}]}
    attributes = {
        "multiscales": [{"axes": axes, "datasets": [dataset]}],
        "omero": {"channels": [{"label": "a"}, {"label": "b"}]},
    }
    group.attrs.update(attributes if zarr_format == 2 else {"ome": attributes})
    (file_input,) = resolve_inputs(path, ReadOptions(images=ImageOptions(channel="b")))
    images = list(file_input.read())
    assert_array_equal([image.pixels for image in images], movie[:, 1])
    assert_allclose([*images[1].voxel_nm, images[1].time], (80, 40, 30, 0.5))


@pytest.mark.parametrize(
    ("name", "codec", "pixel_format", "tolerance"),
    [
        ("a.avi", "ffv1", "gray16le", 0),
        ("a.avi", "mjpeg", "yuvj420p", 4),
        ("a.mp4", "libx264", "yuv420p", 4),
        ("a.mov", "png", "gray", 0),
    ],
)
def test_video(tmp_path, name, codec, pixel_format, tolerance):
    av = import_optional("av")
    is_deep = pixel_format == "gray16le"
    movie = (np.arange(48) + 15 * np.arange(12)[:, None, None] + np.ones((32, 1))).astype("u2" if is_deep else "u1")
    options = {} if name.endswith(".avi") else {"movflags": "faststart"}  # so that a truncated file keeps its index
    with av.open(path := tmp_path / name, "w", options=options) as container:
        stream = container.add_stream(codec, 20, width=48, height=32, pix_fmt=pixel_format)
        for pixels in movie:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "gray16le" if is_deep else "gray")))
        container.mux(stream.encode())
    (file_input,) = resolve_inputs(path, ReadOptions(frames="1::5"))
    images = list(file_input.read())
    assert_allclose([image.pixels for image in images], movie[1::5].astype(float), atol=tolerance)
    assert_allclose([(image.step, image.time) for image in images], [(1, 0.05), (6, 0.3), (11, 0.55)])
    assert_truncation_is_rejected(path)
