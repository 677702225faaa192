import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phasewatch_schemas import json_schema, wire
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame


@st.composite
def generate_frames(draw):
    count, random = draw(st.integers(0, 9)), np.random.default_rng(draw(st.integers(0, 99)))
    fields = {
        "cell": random.normal(size=(3, 3)),
        "origin": random.normal(size=3),
        "ids": random.integers(-(2**62), 2**62, count),
        "radii": random.random(count),
        "species": random.choice(["Si", "Ö", '"\n'], count),
        "selected": random.random(count) < 0.5,
        "atom_names": random.choice(["OW", "Ö1"], count),
        "scalars": {"temperature": random.random(), "c_msd[4]": np.nan},
        "step": draw(st.integers(-(2**62), 2**62)),
        "time": draw(st.floats(allow_nan=False, allow_infinity=False)),
    }
    positions = random.normal(size=(count, draw(st.sampled_from([2, 3])))).astype(draw(st.sampled_from(["f4", "f8"])))
    return Frame(positions, **{name: fields[name] for name in draw(st.sets(st.sampled_from(sorted(fields))))})


def decode_request(message):
    header, payload = wire.read_request(message)
    return wire.unpack_frame(header, payload) if isinstance(header, wire.FrameHeader) else header


@settings(max_examples=100)
@given(generate_frames())
def test_frame_round_trip_gives_aligned_writable_arrays(frame):
    decoded = decode_request(wire.pack_frame(3, frame))
    np.testing.assert_equal(vars(decoded), vars(frame))
    assert decoded.positions.dtype == frame.positions.dtype
    assert all(a.flags.aligned and a.flags.writeable for a in vars(decoded).values() if isinstance(a, np.ndarray))


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["f4", "frame", "open", ""]), st.lists
)


@settings(max_examples=300)
@given(generate_frames(), st.data())
def test_corrupt_message_gives_a_frame_or_an_input_error(frame, data):
    line, _, payload = wire.pack_frame(0, frame).partition(b"\n")
    keys = st.sampled_from(["type", *wire.FrameHeader.__struct_fields__])
    header = json.loads(line) | data.draw(st.dictionaries(keys, json_values, max_size=2))
    message = bytearray(json.dumps(header).encode() + b"\n" + payload)
    start = data.draw(st.integers(0, len(message)))
    message[start : start + data.draw(st.integers(0, 3))] = data.draw(st.binary(max_size=3))
    try:
        decoded = decode_request(bytes(message))
    except InputError as error:
        assert str(error)
    else:
        assert decoded.species is None or len(decoded.species) == len(decoded)


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (b"", "malformed"),
        (b"x" * 100_000, "no newline"),
        (b'{"type":"frame","seq":0,"count":1,"a":' + b"[" * 60_000, "malformed"),
        (b'{"type":"frame","seq":0,"count":9000000000000000}\n', "expected"),
        (b'{"type":"frame","seq":0,"count":1,"species":["A"]}\n' + bytes(24) + b"\1", "indices"),
        (b'{"type":"frame","seq":0,"count":0,"species":["A","A"]}\n', "duplicate"),
        (b'{"type":"frame","seq":0,"count":0,"pbc":[true,true,true]}\n', "needs a cell"),
    ],
    ids=range(7),
)
def test_decode_error_names_the_cause(message, cause):
    with pytest.raises(InputError, match=cause):
        decode_request(message)


def test_failure_reason_may_contain_surrogates():
    assert decode_request(wire.pack_failure(0, "5 \udcb5m.dump is cut")).reason == "5 ?m.dump is cut"


def test_oversized_frame_is_rejected_when_packed(monkeypatch):
    monkeypatch.setattr(wire, "MAX_MESSAGE_BYTES", 100_000)
    with pytest.raises(InputError, match="over the limit"):
        wire.pack_frame(0, Frame(np.zeros((10_000, 3))))


def test_json_schema_files_are_current():
    generated = json_schema.generate_schemas()
    found = {path: json.loads(path.read_bytes()) for path in json_schema.JSON_DIRECTORY.iterdir()}
    assert found == {path: json.loads(text) for path, text in generated.items()}, json_schema.__doc__
