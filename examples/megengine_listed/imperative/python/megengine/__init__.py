"""Stands in for MegEngine."""

from .core._imperative_rt import describe

__all__ = ["describe"]
