"""Writes an archive whose members hold one file, as each of several programs deflates it.

Usage: deflaters.py FILE ARCHIVE SEED
"""

import ctypes
import random
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path
from types import ModuleType

from zlib_ng import zlib_ng


def streamed(library: ModuleType, data: bytes, level: int, strategy: int = 0, flushes: tuple[int, ...] = ()) -> bytes:
    """With flushes the blocks are short, and so of all types and at all bits."""
    compressor, parts, start = library.compressobj(level, zlib.DEFLATED, -15, 8, strategy), [], 0
    while flushes and start < len(data):
        end = start + (4200 if len(flushes) == 1 else random.choice((1, 50, 3000, 9000)))
        parts += [compressor.compress(data[start:end]), compressor.flush(random.choice(flushes))]
        start = end
    return b"".join([*parts, compressor.compress(data[start:]), compressor.flush()])


def by_libdeflate(data: bytes, level: int) -> bytes:
    library, output = ctypes.CDLL("libdeflate.so.0"), ctypes.create_string_buffer(2 * len(data) + 99)
    library.libdeflate_alloc_compressor.restype = ctypes.c_void_p
    compressor = ctypes.c_void_p(library.libdeflate_alloc_compressor(level))
    sizes = [ctypes.c_size_t(len(buffer)) for buffer in (data, output)]
    size = library.libdeflate_deflate_compress(compressor, data, sizes[0], output, sizes[1])
    return output.raw[:size]


def by_7zip(data: bytes, level: int) -> bytes:
    command = ["7zz", "a", "-tgzip", f"-mx={level}", "-si", "-so", "-an"]
    gzipped = subprocess.run(command, input=data, capture_output=True, check=True).stdout
    assert gzipped[3] == 0, "the header has more than its ten bytes"
    return gzipped[10:-8]


def streams(data: bytes) -> dict[str, bytes]:
    return {
        "zlib-blocks": streamed(zlib, data, 6, flushes=(zlib.Z_BLOCK,)),
        "zlib-flushes": streamed(zlib, data, 6, flushes=(zlib.Z_PARTIAL_FLUSH, zlib.Z_SYNC_FLUSH, zlib.Z_FULL_FLUSH)),
        "zlib-fixed": streamed(zlib, data, 6, zlib.Z_FIXED),
        "zlib-huffman": streamed(zlib, data, 6, zlib.Z_HUFFMAN_ONLY),
        "zlib-runs": streamed(zlib, data, 6, zlib.Z_RLE),
        **{f"zlib-{level}": streamed(zlib, data, level) for level in (0, 1, 6)},
        **{f"zlib-ng-{level}": streamed(zlib_ng, data, level) for level in (1, 2, 6)},
        **{f"libdeflate-{level}": by_libdeflate(data, level) for level in (1, 6, 10)},
        **{f"7-zip-{level}": by_7zip(data, level) for level in (1, 5)},
    }


def main(source: str, path: str, seed: str) -> None:
    """zipfile cannot take a finished stream. So each is stored, and then described as what it is."""
    random.seed(seed)
    data = Path(source).read_bytes()
    with zipfile.ZipFile(path, "w") as archive:
        for name, stream in streams(data).items():
            archive.writestr(name, stream)
            info = archive.getinfo(name)
            info.compress_type, info.file_size, info.CRC = zipfile.ZIP_DEFLATED, len(data), zlib.crc32(data)
            archive.fp.seek(info.header_offset)
            archive.fp.write(info.FileHeader())


if __name__ == "__main__":
    main(*sys.argv[1:])
