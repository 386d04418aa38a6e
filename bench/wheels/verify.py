"""Checks that a wheel that was timed is a right one."""

import sys
import tempfile
import zipfile
from pathlib import Path

from inputs import PYTHON_TAG
from measure import run


def verify(wheel: Path) -> None:
    """`wheel unpack` checks every CRC and every digest in RECORD. Then our own extension must load."""
    with tempfile.TemporaryDirectory() as directory:
        run(["wheel", "unpack", wheel, "-d", directory])
        if wheel.name.startswith(f"bench-1.0-{PYTHON_TAG}-"):
            run([sys.executable, "-B", "-c", "import bench"], next(Path(directory).iterdir()))


def files_of(wheel: Path) -> set[str]:
    with zipfile.ZipFile(wheel) as archive:
        return {name for name in archive.namelist() if not name.endswith("/") and ".dist-info/" not in name}


def compare(ours: Path, theirs: Path) -> None:
    """Both tools must have done the same work: the same tags, files and grafts."""
    tags = [set(wheel.stem.split("-")[-1].split(".")) for wheel in (ours, theirs)]
    differing = files_of(ours) ^ files_of(theirs)
    if differing or tags[0] != tags[1]:
        sys.exit(f"{ours} and {theirs} differ: {sorted(differing)[:10]}")
