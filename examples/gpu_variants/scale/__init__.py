"""Multiplies numbers on the GPU."""

import ctypes
from pathlib import Path

_library = ctypes.CDLL(str(Path(__file__).with_name("libscale.so")))
_library.scale.restype = ctypes.c_char_p


def scale(values: list[float], factor: float) -> list[float]:
    array = (ctypes.c_float * len(values))(*values)
    problem = _library.scale(array, len(values), ctypes.c_float(factor))
    if problem:
        raise RuntimeError(problem.decode())
    return list(array)
