"""Stands in for PyTorch, which loads its libraries, and OpenMP with them, for the whole process."""

import ctypes
from pathlib import Path

ctypes.CDLL("libgomp.so.1", ctypes.RTLD_GLOBAL)
for library in Path(__file__).parent.glob("lib/*.so"):
    ctypes.CDLL(str(library), ctypes.RTLD_GLOBAL)
