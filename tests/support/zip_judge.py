"""Reads a zip archive as strictly as an index does, without pkgrun's help, and prints its members as JSON."""

import hashlib
import json
import struct
import sys
import zipfile
from typing import BinaryIO

LOCAL_HEADER = struct.Struct("<4s5H3L2H")
UTF_8 = 0x800


def check_local_header(file: BinaryIO, info: zipfile.ZipInfo) -> None:
    """The header must start where the last member ended, and agree with the central directory."""
    assert file.tell() == info.header_offset, f"a gap before {info.filename}"
    magic, _, flags, method, _, _, crc, packed, size, name_size, extra_size = LOCAL_HEADER.unpack(
        file.read(LOCAL_HEADER.size)
    )
    name, extra = file.read(name_size), file.read(extra_size)
    if extra:
        kind, _, size, packed = struct.unpack("<2H2Q", extra)
        assert kind == 1, f"{info.filename} has an extra field that is not zip64"
    assert magic == b"PK\3\4"
    assert flags == info.flag_bits == (0 if name.isascii() else UTF_8), f"{info.filename} has the flags {flags}"
    local = (name.decode(), method, crc, packed, size)
    central = (info.filename, info.compress_type, info.CRC, info.compress_size, info.file_size)
    assert local == central, f"{local} != {central}"
    file.seek(packed, 1)


def describe(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> dict[str, object]:
    digest = hashlib.sha256()
    with archive.open(info) as member:
        while block := member.read(1 << 20):
            digest.update(block)
    return {
        "name": info.filename,
        "size": info.file_size,
        "compressed_size": info.compress_size,
        "mode": oct(info.external_attr >> 16),
        "date": "{}-{:02}-{:02} {:02}:{:02}:{:02}".format(*info.date_time),
        "sha256": digest.hexdigest(),
    }


def main(path: str) -> None:
    with zipfile.ZipFile(path) as archive, open(path, "rb") as file:
        for info in archive.infolist():
            check_local_header(file, info)
        assert file.read(4) == b"PK\1\2", "a gap before the central directory"
        json.dump([describe(archive, info) for info in archive.infolist()], sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1])
