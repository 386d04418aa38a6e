"""The least time that a row could take: libdeflate and SHA-256 alone, from memory to memory, on all cores."""

import ctypes
import hashlib
import os
import struct
import time
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

CHUNK_SIZE = 2 << 20
LEVEL = 5  # what pkgrun's default comes to for binaries
CORES = len(os.sched_getaffinity(0))

libdeflate = ctypes.CDLL("libdeflate.so.0")
libdeflate.libdeflate_alloc_compressor.restype = ctypes.c_void_p
libdeflate.libdeflate_alloc_decompressor.restype = ctypes.c_void_p
BUFFERS = [ctypes.c_void_p, ctypes.c_char_p, ctypes.c_size_t, ctypes.c_char_p, ctypes.c_size_t]
libdeflate.libdeflate_deflate_compress.argtypes = BUFFERS
libdeflate.libdeflate_deflate_decompress.argtypes = [*BUFFERS, ctypes.c_void_p]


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


def to_compress(wheel: Path) -> float:
    """Hashing and compressing what the wheel holds, as if it spread perfectly over the cores."""
    compressor, output = libdeflate.libdeflate_alloc_compressor(LEVEL), ctypes.create_string_buffer(2 * CHUNK_SIZE)
    total = 0.0
    for data, _ in members(wheel):
        total += cpu_seconds(hashlib.sha256, data)
        for start in range(0, len(data), CHUNK_SIZE):
            chunk = data[start : start + CHUNK_SIZE]
            total += cpu_seconds(
                libdeflate.libdeflate_deflate_compress, compressor, chunk, len(chunk), output, len(output)
            )
    return total / CORES


def to_verify(wheel: Path) -> float:
    """Inflating and hashing what the wheel holds."""
    decompressor, total = libdeflate.libdeflate_alloc_decompressor(), 0.0
    for data, packed in members(wheel):
        output = ctypes.create_string_buffer(data)
        total += cpu_seconds(hashlib.sha256, data) + cpu_seconds(
            libdeflate.libdeflate_deflate_decompress, decompressor, packed, len(packed), output, len(data), None
        )
    return total / CORES


def to_reuse(wheel: Path) -> float:
    """Hashing the compressed bytes."""
    return cpu_seconds(hashlib.sha256, wheel.read_bytes()) / CORES
