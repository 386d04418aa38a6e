"""Computes a * x + y."""

from array import array

from ._saxpy import accumulate


def saxpy(a: float, x: list[float], y: list[float]) -> list[float]:
    result = array("d", y)
    accumulate(a, array("d", x), result)
    return result.tolist()
