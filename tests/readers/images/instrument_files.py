"""Small files in the formats of instruments, for which no library has a writer."""

import io
import struct
import zlib

import numpy as np
import tifffile


def make_noise(*shape, dtype=np.uint16, seed=0):
    return np.random.default_rng(seed).integers(1, 255, shape).astype(dtype)


def build_lif(**series):
    """Each series is (8-bit pixels, axes such as "TCZYX" with L for wavelength, steps by axis)."""
    ids = {"X": 1, "Y": 2, "Z": 3, "T": 4, "L": 5, "M": 10}
    elements, blocks = "", b""
    for name, (pixels, axes, steps) in series.items():
        sizes, strides = dict(zip(axes, pixels.shape, strict=True)), dict(zip(axes, pixels.strides, strict=True))
        channels = "".join(
            f'<ChannelDescription DataType="0" ChannelTag="0" Resolution="8" NameOfMeasuredQuantity="" Min="0" '
            f'Max="255" Unit="" LUTName="{lut}" IsLUTInverted="0" BytesInc="{n * strides.get("C", 0)}" BitInc="0"/>'
            for n, lut in enumerate(["Green", "Red"][: sizes.get("C", 1)])
        )
        dimensions = "".join(
            f'<DimensionDescription DimID="{ids[axis]}" NumberOfElements="{size}" Origin="0" '
            f'Unit="{"" if axis not in steps else "s" if axis == "T" else "m"}" '
            f'Length="{steps.get(axis, 1) * (size - 1)}" BytesInc="{strides[axis]}" BitInc="0"/>'
            for axis, size in sizes.items()
            if axis != "C"
        )
        elements += (
            f'<Element Name="{name}"><Data><Image><ImageDescription><Channels>{channels}</Channels>'
            f"<Dimensions>{dimensions}</Dimensions></ImageDescription></Image></Data>"
            f'<Memory Size="{pixels.nbytes}" MemoryBlockID="{name}"/></Element>'
        )
        blocks += struct.pack("<IIBQBI", 0x70, 0, 0x2A, pixels.nbytes, 0x2A, len(name))
        blocks += name.encode("utf-16-le") + pixels.tobytes()
    xml = f'<LMSDataContainerHeader Version="2"><Element Name="p"><Children>{elements}</Children></Element>'
    xml += "</LMSDataContainerHeader>"
    return struct.pack("<IIBI", 0x70, 2 * len(xml) + 5, 0x2A, len(xml)) + xml.encode("utf-16-le") + blocks


def build_obf(stacks, *, compressed=True, written=1.0):
    """Each stack is (name, 16-bit pixels, axes, steps), slowest axis first.

    `written` is the completed fraction of the scan.
    """
    content = struct.pack("<10sIQI", b"OMAS_BF\n\xff\xff", 1, 26, 0)
    for number, (name, pixels, axes, steps) in enumerate(stacks):
        data = pixels.tobytes()[: int(pixels.nbytes * written)]
        data = zlib.compress(data) if compressed else data
        labels = [f"ExpControl {axis}".encode() for axis in axes[::-1]]
        footer = struct.pack("<32I", 128, *[0] * 31) + b"".join(struct.pack("<I", len(text)) + text for text in labels)
        unused = [0] * (15 - pixels.ndim)
        lengths = [size * step for size, step in zip(pixels.shape, steps, strict=True)]
        layout = struct.Struct("<16s17I30d5I3Q")
        following = len(content) + layout.size + len(name) + len(data) + len(footer)
        content += layout.pack(
            *(b"OMAS_BF_STACK\n\xff\xff", 1, pixels.ndim, *pixels.shape[::-1], *unused, *lengths[::-1], *unused),
            *([0] * 15),
            *(4, compressed, 0, len(name), 0, 0, len(data), following if number < len(stacks) - 1 else 0),
        )
        content += name.encode() + data + footer
    return content


def build_interleaved_obf(pixels, lengths, *, unit=1.0, depths=None, compressed=True):
    """A ZYX stack of format version 6, in two chunks with other bytes between. Its lengths are in `unit` metres."""
    data = zlib.compress(pixels.tobytes()) if compressed else pixels.tobytes()
    body = data[:100] + b"another stack's" + data[100:]
    header = struct.Struct("<16s17I30d5I3Q")
    end = 26 + header.size + len(body)
    metres = struct.pack("<18id", 1, 1, *[0, 1] * 8, unit)
    fixed = struct.pack("<31I", 0, 0, depths is not None, *[0] * 28) + metres * 16
    fixed += struct.pack("<4QI3Q", 0, 0, 0, end, 6, end, pixels.size, 1)
    footer = struct.pack("<I", len(fixed) + 4) + fixed
    footer += b"".join(struct.pack("<I", 12) + f"ExpControl {axis}".encode() for axis in "XYZ")
    footer += np.array(depths or [], "<f8").tobytes() + struct.pack("<2Q", 100, len(body) - len(data) + 100)
    metadata = header.pack(
        *(b"OMAS_BF_STACK\n\xff\xff", 6, 3, *pixels.shape[::-1], *[0] * 12, *lengths[::-1], *[0] * 27),
        *(4, compressed, 0, 0, 0, 0, len(body), 0),
    )
    return struct.pack("<10sIQI", b"OMAS_BF\n\xff\xff", 1, 26, 0) + metadata + body + footer


def build_lsm(pixels, voxel, interval=0.0):
    """8-bit TZCYX pixels, each page followed by its thumbnail. One channel is shown in green."""
    info = np.zeros(1, tifffile.TIFF.CZ_LSMINFO)
    info["MagicNumber"], info["StructureSize"], info["ScanType"] = 0x0400494C, info.nbytes, 6
    for axis, size in zip(("Time", "Z", "Channels", "Y", "X"), pixels.shape, strict=True):
        info[f"Dimension{axis}"] = size
    info["VoxelSizeZ"], info["VoxelSizeY"], info["VoxelSizeX"], info["TimeIntervall"] = *voxel, interval
    info["ThumbnailX"] = info["ThumbnailY"] = 4
    green = np.outer([0, 257, 0], np.arange(256)).astype(np.uint16)
    kind = {"colormap": green} if pixels.shape[2] == 1 else {"photometric": "rgb", "planarconfig": "separate"}
    tags = [(34412, "B", info.nbytes, info.tobytes())]
    with tifffile.TiffWriter(file := io.BytesIO()) as tiff:
        for number, page in enumerate(pixels.reshape(-1, *pixels.shape[2:])):
            tiff.write(page.squeeze(), metadata=None, extratags=[] if number else tags, **kind)
            tiff.write(np.ones((3, 4, 4), "u1"), metadata=None, subfiletype=1, photometric="rgb", planarconfig=2)
    return file.getvalue()


def build_dm(pixels, step, unit, version):
    """A 16-bit image after a thumbnail, as DigitalMicrograph saves it."""
    count = ">Q" if version == 4 else ">I"

    def encode(tree):
        content = b"\0\1" + struct.pack(count, len(tree))
        for name, value in tree.items() if isinstance(tree, dict) else (("", value) for value in tree):
            is_group = isinstance(value, dict | list)
            body = encode(value) if is_group else encode_value(np.asarray(value))
            content += struct.pack(">BH", 20 if is_group else 21, len(name)) + name.encode()
            content += (struct.pack(">Q", len(body)) if version == 4 else b"") + body
        return content

    def encode_value(value):
        kind = {"uint16": 4, "float64": 7, "int64": 11}[value.dtype.name]
        metadata = [20, kind, value.size] if value.ndim else [kind]
        return b"%%%%" + b"".join(struct.pack(count, word) for word in [len(metadata), *metadata]) + value.tobytes()

    def image(data):
        axis = {"Scale": step, "Units": np.frombuffer(unit.encode("utf-16-le"), np.uint16)}
        metadata = {"Calibrations": {"Dimension": [axis, axis]}, "Dimensions": list(data.shape[::-1])}
        return {"ImageData": {**metadata, "Data": data, "DataType": 10}}

    root = encode({"ImageList": [image(pixels[::2, ::2]), image(pixels)], "Thumbnails": [{"ImageIndex": 0}]})
    return struct.pack(">I", version) + struct.pack(count, len(root)) + struct.pack(">I", 1) + root
