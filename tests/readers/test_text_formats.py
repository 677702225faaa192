"""Tests for every text format: variants, compression, truncation, slices, limits and corruption."""

import bz2
import gzip
import lzma
import pickle
import warnings
import zlib

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import phasewatch as pw
from phasewatch.readers import FileInput, FrameError, TruncatedFrameError, decompression, line_reader
from phasewatch_schemas.reading import ReadOptions
from tests.readers.trajectory_samples import (
    TRAJECTORY_FORMATTERS,
    count_frames,
    format_data_file,
    format_dump,
    format_dump_header,
    format_trajectory,
    identify_steps,
    read_items,
    write_and_read,
)

VARIANTS = {
    "windows": lambda data: data.replace(b"\n", b"\r\n"),
    "byte-order mark": lambda data: b"\xef\xbb\xbf" + data,
    "tabs": lambda data: data.replace(b" ", b"\t"),
    "indented": lambda data: b"  " + data.replace(b"\n", b"  \n  "),
    "blank lines": lambda data: data.replace(b"\n", b"\n\n"),
    "no last line end": lambda data: data[:-1],
    "gzip": gzip.compress,
    "gzip in chunks": lambda data: gzip.compress(data[:500]) + gzip.compress(data[500:]),
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "zstd": decompression.zstd.compress,
}


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    return tmp_path_factory.mktemp("streams")


@pytest.mark.parametrize("style", [*TRAJECTORY_FORMATTERS, format_data_file])
@pytest.mark.parametrize("variant", VARIANTS)
def test_variants_read_the_same(tmp_path, style, variant):
    steps = [0] if style is format_data_file else [0, 1, 2]
    found = write_and_read(tmp_path, VARIANTS[variant](format_trajectory(style, steps)))
    assert identify_steps(found) == steps
    assert np.diag(found[-1].cell).tolist() == [8, 9, 10]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (format_dump(0).encode("utf-16"), "must be UTF-8"),
        (format_dump(0).replace("\n", "\r"), "LF or CRLF"),
        (format_dump(0) + "1" * 2**22, "longer than the limit"),
        (gzip.compress(format_trajectory(format_dump, range(9)))[:-8] + bytes(8), "compressed data are corrupt"),
    ],
    ids=range(4),
)
def test_errors_name_the_cause(tmp_path, content, cause):
    with pytest.raises(pw.InputError, match=cause):
        write_and_read(tmp_path, content)


def test_excessive_compression_ratio_is_rejected(tmp_path, monkeypatch):
    monkeypatch.setattr(decompression, "EXEMPT_BYTES", 2**16)
    with pytest.raises(pw.InputError, match="exceeds the limit of 500"):
        write_and_read(tmp_path, bz2.compress(format_dump(0).encode() + b"\n" * 2**21))


@pytest.mark.parametrize("style", TRAJECTORY_FORMATTERS)
def test_truncation_at_any_byte_yields_no_wrong_frame(tmp_path, style):
    complete, path = format_trajectory(style, [0, 1]), tmp_path / "file"
    for size in range(len(style(0)) + 1, len(complete) - 1):
        path.write_bytes(complete[:size])
        first, last = read_items(path)
        assert (identify_steps([first]), type(last), count_frames(path)) == ([0], TruncatedFrameError, 2), size


def test_file_with_only_a_truncated_frame_raises(tmp_path):
    with pytest.raises(pw.InputError, match="frame 0 is truncated: the file ends after 19 of 20"):
        write_and_read(tmp_path, format_dump(0).rpartition("20 2 ")[0])


@pytest.mark.parametrize("zeros", [10, 2**21])
def test_trailing_zero_bytes_count_as_truncation(tmp_path, zeros):
    (tmp_path / "file").write_bytes(format_trajectory(format_dump, [0, 1])[:-3] + bytes(zeros))
    assert [type(item) for item in read_items(tmp_path / "file")] == [pw.Frame, TruncatedFrameError]


@pytest.mark.parametrize("extra_bytes", [0, 100])
def test_truncated_compressed_file_yields_its_complete_frames(tmp_path, extra_bytes):
    compressor = zlib.compressobj(wbits=31)
    content = format_trajectory(format_dump, [0, 1]) + format_dump(2).encode()[:extra_bytes]
    (tmp_path / "file").write_bytes(compressor.compress(content) + compressor.flush(zlib.Z_SYNC_FLUSH))
    *frames, cut = read_items(tmp_path / "file")
    assert (identify_steps(frames), type(cut)) == ([0, 1], TruncatedFrameError)


@pytest.mark.parametrize("style", TRAJECTORY_FORMATTERS)
@given(start=st.none() | st.integers(-9, 9), stop=st.none() | st.integers(-9, 9), stride=st.integers(1, 4))
def test_frame_slices_match_list_slices(directory, style, start, stop, stride):
    expected = slice(start, stop, stride)
    assert (
        identify_steps(write_and_read(directory, format_trajectory(style, range(7)), frames=expected))
        == list(range(7))[expected]
    )


@pytest.mark.parametrize("style", TRAJECTORY_FORMATTERS)
def test_frames_across_many_buffers(tmp_path, monkeypatch, style):
    monkeypatch.setattr(line_reader, "CHUNK_BYTES", 97)
    monkeypatch.setattr(line_reader, "HISTORY_BYTES", 50)
    assert identify_steps(
        write_and_read(tmp_path, format_trajectory(style, range(9), 100), frames=slice(1, None, 2))
    ) == [1, 3, 5, 7]


@pytest.mark.parametrize("style", TRAJECTORY_FORMATTERS)
@pytest.mark.parametrize("frames", [None, slice(1, None, 3), slice(-3, None), slice(2, 5)])
def test_chunks_yield_the_same_items_as_the_file(tmp_path, style, frames):
    (path := tmp_path / "file").write_bytes(format_trajectory(style, range(8))[:-20])
    *complete, last = read_items(path, frames=frames)
    chunks = [
        pickle.loads(pickle.dumps(chunk))
        for chunk in FileInput((path,), ReadOptions.from_arguments(frames=frames)).split(900)
    ]
    *joined, end = [item for chunk in chunks for item in chunk]
    assert (identify_steps(joined), str(end), end.source) == (identify_steps(complete), str(last), last.source)
    assert len(chunks) > 1


def test_globs_sort_naturally_and_lists_keep_their_order(tmp_path):
    for step in (2, 10, 9):
        (tmp_path / f"dump.{step}").write_text(format_dump(step))
    (tmp_path / "run[1]").write_text(format_dump(0))
    assert identify_steps(list(pw.read([tmp_path / "run[1]", tmp_path / "dump.*"]))) == [0, 2, 9, 10]
    with pytest.raises(pw.InputError, match="no such file"):
        pw.read(tmp_path / "other.*")


@settings(max_examples=200)
@given(value=st.floats(), form=st.sampled_from(["%g", "%.3f", "%+.14e", "%.17g", "%.25E", "%r"]))
@example(value=0.0, form="%.0e")
@example(value=5e-324, form="%r")
def test_numbers_parse_as_in_python(directory, value, form):
    written = form % value
    if len(written) < 200:
        (frame,) = write_and_read(directory, format_dump_header("x y z", 1) + f"{written} 0 0\n")
        exact = form in ("%g", "%+.14e") and 1e-8 < abs(value) < 1e22
        expected = pytest.approx(float(written), rel=0 if exact else 1e-15, abs=1e-320, nan_ok=True)
        assert frame.positions[0, 0] == expected or abs(value) > 1.797e308


@settings(max_examples=200)
@given(field=st.text("0123456789+-.eEnaif:/x", min_size=1, max_size=10))
def test_field_is_numeric_exactly_if_float_accepts_it(directory, field):
    content = format_dump_header("x y z", 1) + f"{field} 0 0\n"
    try:
        expected = float(field)
    except ValueError:
        with pytest.raises(pw.InputError, match="non-numeric value"):
            write_and_read(directory, content)
    else:
        assert write_and_read(directory, content)[0].positions[0, 0] == pytest.approx(expected, rel=1e-15, nan_ok=True)


@given(names=st.lists(st.text("abI1é_", min_size=1, max_size=40), min_size=1, max_size=200))
def test_names_of_any_length_are_distinguished(directory, names):
    content = format_dump_header("element x y z", len(names)) + "".join(f"{name} 0 0 0\n" for name in names)
    assert write_and_read(directory, content)[0].species.tolist() == names


CORRUPTIONS = [
    b"",
    b"\n",
    b" ",
    b"\0",
    b"\r",
    b"#",
    b"-",
    b"9" * 30,
    b"1e999",
    b"nan",
    b"\xff",
    b"ITEM:",
    b"0",
    b"\x0b",
]


def corrupt_bytes(content, generator):
    content = bytearray(content)
    for _ in range(generator.integers(1, 4)):
        start = generator.integers(len(content))
        chunk = CORRUPTIONS[generator.integers(len(CORRUPTIONS))] if generator.random() < 0.7 else generator.bytes(2)
        content[start : start + generator.choice([0, 1, 2, 12])] = chunk
    return content[: generator.integers(len(content))] if generator.random() < 0.2 else content


@pytest.mark.parametrize("style", [*TRAJECTORY_FORMATTERS, format_data_file])
def test_corruption_yields_frames_or_input_errors(tmp_path, style, rounds=400):
    generator, path = np.random.default_rng(1), tmp_path / "file"
    for _ in range(rounds):
        path.write_bytes(
            corrupt_bytes(format_trajectory(style, [0] if style is format_data_file else [0, 1], 3), generator)
        )
        try:
            with warnings.catch_warnings(action="error", category=RuntimeWarning):
                items = list(read_items(path))
                count_frames(path)
        except pw.InputError as error:
            items = [FrameError(error)]
        assert all(
            str(item).startswith(str(path)) and "\n" not in str(item) for item in items if isinstance(item, FrameError)
        )
