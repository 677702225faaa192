"""Channels, series, time, and stacks with one file per slice."""

import numpy as np
import pytest
import tifffile

from phasewatch.readers.images import ImageOptions, group_slices, read_images
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.reading import ReadOptions
from tests.readers.images.instrument_files import build_lif, build_obf, make_noise

MOVIE = make_noise(3, 5, 2, 12, 16, dtype=np.uint8)  # T, Z, C, Y, X


def read_all(paths, **options):
    return list(read_images(paths, ImageOptions(**options)))


def stack_pixels(images):
    return np.array([image.pixels for image in images])


@pytest.fixture(params=["imagej", "ome", "lif"])
def movie(request, tmp_path):
    path = tmp_path / "movie.tif"
    if request.param == "imagej":
        tifffile.imwrite(path, MOVIE, imagej=True, metadata={"axes": "TZCYX", "finterval": 2.5})
    elif request.param == "ome":
        tifffile.imwrite(path, MOVIE, ome=True, metadata={"axes": "TZCYX", "TimeIncrement": 2.5})
    else:
        (path := tmp_path / "movie.lif").write_bytes(build_lif(movie=(MOVIE, "TZCYX", {"T": 2.5})))
    return path


def test_time_points_are_frames(movie):
    images = read_all(movie, channel=1)
    np.testing.assert_array_equal(stack_pixels(images), MOVIE[:, :, 1])
    assert [(image.step, image.time) for image in images] == [(0, 0), (1, 2.5), (2, 5)]


def test_one_of_several_channels_is_never_guessed(movie):
    with pytest.raises(InputError, match="2 channels; choose one with --channel: 0"):
        read_all(movie)
    with pytest.raises(InputError, match="--channel 2 is not one of"):
        read_all(movie, channel="2")


def test_leica_project_yields_all_or_selected_series(tmp_path):
    sweep, xzy_scan = MOVIE[0, :, 0], MOVIE[1]
    project = build_lif(
        sweep=(np.ascontiguousarray(sweep), "LYX", {}), xzy=(xzy_scan, "YCZX", {"Y": 2e-7, "Z": 1e-7, "X": 1e-7})
    )
    (path := tmp_path / "a.lif").write_bytes(project)
    first, second = read_all(path, channel=1)
    np.testing.assert_array_equal(first.pixels, sweep[1])  # a wavelength is not z
    np.testing.assert_array_equal(second.pixels, xzy_scan[:, 1].transpose(1, 0, 2))
    assert second.voxel_nm[:2] == pytest.approx((100, 200))
    assert second.scale_source == "Leica metadata (series 1 xzy)"
    np.testing.assert_array_equal(stack_pixels(read_all(path, scene="xzy", channel="red")), [second.pixels])
    with pytest.raises(InputError, match=r"--scene 7 is not one of: 0 \(sweep\), 1 \(xzy\)"):
        read_all(path, scene=7)


def test_abberior_stacks_with_equal_names_are_separate_series(tmp_path):
    movie = MOVIE[:, :, 0].astype(np.uint16)
    stacks = [
        ("STED", movie, "TZYX", (2, 1, 1, 1)),
        ("STED", movie[1], "ZYX", (1, 1, 1)),
        ("curve", movie[0, 0, 0], "X", (1,)),
    ]
    (path := tmp_path / "a.msr").write_bytes(build_obf(stacks))
    np.testing.assert_array_equal(stack_pixels(read_all(path)), movie[[0, 1, 2, 1]])
    assert [image.time for image in read_all(path, scene=0)] == [0, 2, 4]


def test_an_abberior_detector_is_chosen_without_its_counter(tmp_path):
    names = ["Confocal {4}", "STED {4}", "STED {5}"]
    stacks = MOVIE[:, :, 0].astype(np.uint16)
    content = build_obf([(name, stack, "ZYX", (1, 1, 1)) for name, stack in zip(names, stacks, strict=True)])
    (path := tmp_path / "a.msr").write_bytes(content)
    np.testing.assert_array_equal(stack_pixels(read_all(path, scene="sted")), stacks[1:])
    np.testing.assert_array_equal(stack_pixels(read_all(path, scene="STED {5}")), stacks[2:])
    with pytest.raises(InputError, match="has one channel; a detector may be a separate series: see --scene"):
        read_all(path, channel=1)


def test_plain_pages_are_z_unless_series_is_set(tmp_path):
    tifffile.imwrite(path := tmp_path / "a.tif", MOVIE[0, :, 0])
    assert [(image.pixels.ndim, image.step) for image in read_all([path, path])] == [(3, None)] * 2
    assert [(image.pixels.ndim, image.step) for image in read_all([path, path], series=True)] == [
        (2, n) for n in range(10)
    ]
    stacks = read_all([path, path], series=True, voxel=(1, 1, 1))
    assert [(image.pixels.ndim, image.step) for image in stacks] == [(3, 0), (3, 1)]


def test_two_unnamed_axes_need_series_and_voxel(tmp_path):
    tifffile.imwrite(path := tmp_path / "a.tif", MOVIE[:, :, 0])
    with pytest.raises(InputError, match=r"its axes \(3 x 5 x 12 x 16\) are unnamed"):
        read_all(path)
    np.testing.assert_array_equal(stack_pixels(read_all(path, series=True, voxel=(1, 1, 1))), MOVIE[:, :, 0])


def test_thumbnail_is_skipped(tmp_path):
    with tifffile.TiffWriter(path := tmp_path / "a.tif") as file:
        file.write(MOVIE[0, 0, 0], metadata=None)
        file.write(MOVIE[0, 0, 0, ::2, ::2], metadata=None, subfiletype=1)
    np.testing.assert_array_equal(stack_pixels(read_all(path)), MOVIE[:1, 0, 0])


def write_slices(directory, pattern):
    for t, z, c in np.ndindex(MOVIE.shape[:3]):
        tifffile.imwrite(directory / pattern.format(t=t, z=z + 8, c=c), MOVIE[t, z, c])
    return sorted(directory.iterdir())


@pytest.mark.parametrize(
    "pattern",
    [
        "C07 run_t{t:02}_z{z:02}_ch{c:02}.tif",
        "I--T{t:04}--Z{z:02}--C{c:02}.tif",
        "a_t{t}z{z}c{c}.tif",
        "a_ch{c}_t{t}_z{z}.tif",
    ],
)
def test_slices_are_joined_in_order_of_depth(tmp_path, pattern):
    paths = write_slices(tmp_path, pattern)
    images = read_all(paths, channel=1)
    np.testing.assert_array_equal(stack_pixels(images), MOVIE[:, :, 1])
    assert [image.step for image in images] == [0, 1, 2]
    with pytest.raises(InputError, match="has the channels 0, 1; choose one"):
        read_all(paths)


def test_missing_or_mismatched_slice_is_rejected(tmp_path):
    paths = write_slices(tmp_path, "a_t{t}_z{z:02}_ch{c}.tif")[:10:2]
    with pytest.raises(InputError, match=r"missing or repeated between a_t0_z09_ch0\.tif and a_t0_z11_ch0\.tif"):
        read_all(paths[:2] + paths[3:])
    tifffile.imwrite(paths[2], MOVIE[0, 0, 0].T)
    with pytest.raises(InputError, match=r"z10_ch0\.tif: this slice is \(16, 12\)"):
        read_all(paths)


def test_names_resembling_slices_are_not_grouped(tmp_path):
    names = [
        "sample_Z1.tif",
        "sample_Z2.tif",
        "quartz01.tif",
        "quartz02.tif",
        "a/b_z1.tif",
        "c/b_z2.tif",
        "1.png",
        "2.png",
    ]
    assert group_slices(tmp_path / name for name in names) == [(tmp_path / name,) for name in names]


def test_each_file_of_an_ome_set_gives_its_own_planes(tmp_path):
    planes = "".join(
        f'<TiffData FirstT="{t}" FirstZ="{z}" IFD="{z}" PlaneCount="1"><UUID FileName="{t}.ome.tif">urn:uuid:{t}</UUID>'
        "</TiffData>"
        for t, z in np.ndindex(3, 5)
    )
    for t in range(3):
        xml = (
            f'<?xml version="1.0"?><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" UUID="urn:uuid:{t}">'
            '<Image><Pixels DimensionOrder="XYZCT" Type="uint8" SizeX="16" SizeY="12" SizeZ="5" SizeC="1" SizeT="3" '
            f'PhysicalSizeX="0.1" PhysicalSizeY="0.1" PhysicalSizeZ="0.2">{planes}</Pixels></Image></OME>'
        )
        tifffile.imwrite(tmp_path / f"{t}.ome.tif", MOVIE[t, :, 0], description=xml, metadata=None, ome=False)
    images = read_all(sorted(tmp_path.iterdir()))
    np.testing.assert_array_equal(stack_pixels(images), MOVIE[:, :, 0])
    assert images[0].voxel_nm == (200, 100, 100)


def test_slices_with_a_z_step_are_time_points_for_a_2d_model(tmp_path):
    metadata = {"axes": "ZYX", "unit": "um", "spacing": 1.0}
    tifffile.imwrite(path := tmp_path / "a.tif", MOVIE[0, :, 0], imagej=True, metadata=metadata)
    options = ReadOptions(images=ImageOptions(series=True))
    assert [image.pixels.ndim for image in read_images(path, options.for_model(["frame", "stack"]).images)] == [3]
    assert [image.step for image in read_images(path, options.for_model(["image"]).images)] == [*range(5)]
    assert [image.step for image in read_all(path, pages="time")] == [*range(5)]
