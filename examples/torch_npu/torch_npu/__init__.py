"""Stands in for the NPU bridge of PyTorch."""

import torch  # noqa: F401 - loads the libraries that the extension needs

from ._C import describe
from .version import __version__, git_version

__all__ = ["__version__", "describe", "git_version"]


def _autoload() -> None:
    """PyTorch calls this when it is imported."""
