"""Stands in for pplx-kernels."""

import ctypes
from pathlib import Path

world_size = ctypes.CDLL(str(Path(__file__).with_name("libpplx_kernels.so"))).world_size
