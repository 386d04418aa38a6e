"""The least time that a row could take: libdeflate and SHA-256 alone, from memory to memory, on all cores."""

import ctypes
import hashlib
import os
import re
import struct
import time
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import run

CHUNK_SIZE = 2 << 20
LEVEL = 5  # what pkgrun's default comes to for binaries
CORES = len(os.sched_getaffinity(0))
BUFFERS = [ctypes.c_void_p, ctypes.c_char_p, ctypes.c_size_t, ctypes.c_char_p, ctypes.c_size_t]


def libdeflate_of(pkgrun: Path) -> ctypes.CDLL:
    """The copy that pkgrun loads, since versions differ in speed."""
    [file] = re.findall(r"libdeflate\S* => (.*) \(0x", run(["ldd", pkgrun]))
    libdeflate = ctypes.CDLL(file)
    libdeflate.libdeflate_alloc_compressor.restype = ctypes.c_void_p
    libdeflate.libdeflate_alloc_decompressor.restype = ctypes.c_void_p
    libdeflate.libdeflate_deflate_compress.argtypes = BUFFERS
    libdeflate.libdeflate_deflate_decompress.argtypes = [*BUFFERS, ctypes.c_void_p]
    return libdeflate


def cpu_seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def members(wheel: Path) -> Iterator[tuple[bytes, bytes]]:
    """Each member's bytes, and its compressed bytes."""
    with zipfile.ZipFile(wheel) as archive, wheel.open("rb") as file:
        for info in archive.infolist():
            file.seek(info.header_offset + 26)
            file.seek(sum(struct.unpack("<2H", file.read(4))), os.SEEK_CUR)
            yield archive.read(info), file.read(info.compress_size)


class Limits:
    def __init__(self, pkgrun: Path) -> None:
        self.libdeflate = libdeflate_of(pkgrun)

    def to_compress(self, wheel: Path) -> float:
        """Hashing and compressing what the wheel holds, as if it spread perfectly over the cores."""
        compress = self.libdeflate.libdeflate_deflate_compress
        compressor = self.libdeflate.libdeflate_alloc_compressor(LEVEL)
        output, total = ctypes.create_string_buffer(2 * CHUNK_SIZE), 0.0
        for data, _ in members(wheel):
            total += cpu_seconds(hashlib.sha256, data)
            for start in range(0, len(data), CHUNK_SIZE):
                chunk = data[start : start + CHUNK_SIZE]
                total += cpu_seconds(compress, compressor, chunk, len(chunk), output, len(output))
        return total / CORES

    def to_verify(self, wheel: Path) -> float:
        """Inflating and hashing what the wheel holds."""
        decompress = self.libdeflate.libdeflate_deflate_decompress
        decompressor, total = self.libdeflate.libdeflate_alloc_decompressor(), 0.0
        for data, packed in members(wheel):
            output = ctypes.create_string_buffer(data)
            total += cpu_seconds(hashlib.sha256, data)
            total += cpu_seconds(decompress, decompressor, packed, len(packed), output, len(data), None)
        return total / CORES

    def to_reuse(self, wheel: Path) -> float:
        """Hashing the compressed bytes."""
        return cpu_seconds(hashlib.sha256, wheel.read_bytes()) / CORES

    def for_five(self, wheel: Path) -> float:
        return self.to_compress(wheel) + 4 * self.to_reuse(wheel)
