"""Starts the native programs that lie in the package."""

import os
import sys
from pathlib import Path


def main() -> None:
    program = Path(__file__).with_name(Path(sys.argv[0]).name)
    os.execv(program, [str(program), *sys.argv[1:]])
