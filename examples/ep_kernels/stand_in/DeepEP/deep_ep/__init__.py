"""Stands in for DeepEP."""

from deep_ep_cpp import ranks

__all__ = ["ranks"]
