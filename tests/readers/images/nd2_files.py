"""Write a minimal Nikon ND2 file of version 3, since the nd2 library only reads."""

import struct

import numpy as np

_MAP_SIGNATURE = b"ND2 CHUNK MAP SIGNATURE 0000001!"
_VALUE_FORMATS = {bool: (1, "<?"), int: (3, "<I"), float: (6, "<d")}
_STRING_TYPE, _LEVEL_TYPE = 8, 11


def write_nd2(path, movie, is_calibrated):
    """Write a uint16 `movie` of shape (T, Z, Y, X, 2), with voxels of 80 x 30 x 30 nm and 0.5 s between planes."""
    time_count, slice_count, rows, columns, channel_count = movie.shape
    planes = movie.reshape(-1, rows, columns, channel_count)
    attributes = {"uiWidth": columns, "uiHeight": rows, "uiWidthBytes": planes[0, 0].nbytes, "uiComp": channel_count}
    attributes |= {"uiBpcInMemory": 16, "uiBpcSignificant": 16, "uiSequenceCount": len(planes)}
    z_loop = {"eType": 4, "uLoopPars": {"uiCount": slice_count, "dZStep": 0.08}}
    time_parameters = {"uiCount": time_count, "dStart": 0.0, "dPeriod": 1500.0, "dDuration": 0.0}
    experiment = {"eType": 1, "uLoopPars": time_parameters, "ppNextLevelEx": {"": z_loop}}
    probe = {"pFluorescentProbe": {"m_sName": "dye"}, "pFilterPath": {"m_pFilter": {"": {"m_sName": "cube"}}}}
    channels = {"uiCount": 2, "sPlaneNew": {name: {"sDescription": name} | probe for name in ("DAPI", "EGFP")}}
    picture = {"bCalibrated": is_calibrated, "dCalibration": 0.03, "sPicturePlanes": channels}
    chunks = {
        b"ImageAttributesLV!": _encode_entry("SLxImageAttributes", attributes),
        b"ImageMetadataLV!": _encode_entry("SLxExperiment", experiment),
        b"ImageMetadataSeqLV|0!": _encode_entry("SLxPictureMetadata", picture),
        b"CustomData|AcqTimesCache!": (500.0 * np.arange(len(planes))).tobytes(),
    } | {b"ImageDataSeq|%d!" % index: bytes(8) + plane.tobytes() for index, plane in enumerate(planes)}
    content, chunk_map = _encode_chunk(b"ND2 FILE SIGNATURE CHUNK NAME01!", b"Ver3.0".ljust(64, b"\0")), b""
    for name, data in chunks.items():
        chunk_map += name + struct.pack("<QQ", len(content), len(data))
        content += _encode_chunk(name.ljust(4072, b"\0"), data)  # pixels start 4,096 bytes after their chunk
    chunk_map += _MAP_SIGNATURE + struct.pack("<Q", len(content))
    path.write_bytes(content + _encode_chunk(b"ND2 FILEMAP SIGNATURE NAME 0001!", chunk_map))


def _encode_chunk(name, data):
    return struct.pack("<IIQ", 0x0ABECEDA, len(name), len(data)) + name + data


def _encode_entry(name, value):
    def encode_header(type_code):
        return bytes([type_code, len(name) + 1]) + f"{name}\0".encode("utf-16-le")

    if isinstance(value, str):
        return encode_header(_STRING_TYPE) + f"{value}\0".encode("utf-16-le")
    if isinstance(value, dict):
        header, body = encode_header(_LEVEL_TYPE), b"".join(_encode_entry(*item) for item in value.items())
        return header + struct.pack("<IQ", len(value), len(header) + 12 + len(body)) + body + bytes(8 * len(value))
    type_code, value_format = _VALUE_FORMATS[type(value)]
    return encode_header(type_code) + struct.pack(value_format, value)
