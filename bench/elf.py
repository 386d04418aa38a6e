"""Times setting the rpath of a large library, and stripping it, beside the usual tools.

Usage: elf.py PKGRUN PATCHELF [LIBRARY]
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROUNDS = 5
RPATH = "$ORIGIN/../a/directory/of/grafted/libraries"


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def generate(directory: Path) -> Path:
    """500 MB of data and 50,000 exported names, about what a large CUDA library has."""
    with (directory / "blob").open("wb") as blob:
        for _ in range(500):
            blob.write(os.urandom(1_000_000))
    names = "".join(f".globl a_symbol_{i:060}\na_symbol_{i:060}: .byte 0\n" for i in range(50_000))
    (directory / "big.s").write_text(f'.section .rodata\n{names}.incbin "blob"\n')
    subprocess.run(["cc", "-shared", "-Wl,-z,noexecstack", "big.s", "-o", "big.so"], cwd=directory, check=True)
    (directory / "blob").unlink()
    return directory / "big.so"


def measure(command: list[str], library: Path, copy: Path) -> Cost:
    copy.unlink(missing_ok=True)
    shutil.copyfile(library, copy)
    os.sync()
    # A child of Python would count Python's own memory in its peak.
    report = copy.with_suffix(".time")
    started = time.perf_counter()
    subprocess.run(["time", "-f", "%U %S %M", "-o", report, *command, copy], check=True)
    seconds = time.perf_counter() - started
    user, system, kibibytes = map(float, report.read_text().split())
    subprocess.run([sys.executable, "-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1])", copy], check=True)
    if RPATH in command and RPATH not in subprocess.check_output(["readelf", "-dW", copy], text=True):
        sys.exit(f"{command[0]} did not set the rpath")
    return Cost(seconds, user + system, kibibytes * 1024 / 1e6)


def compare(work: str, ours: list[str], theirs: list[str], library: Path, copy: Path) -> None:
    rounds = [[measure(command, library, copy) for command in (ours, theirs)] for _ in range(ROUNDS)]
    medians = [Cost(*map(statistics.median, zip(*costs))) for costs in zip(*rounds)]
    cells = [f"{cost.seconds:.2f} s ({cost.cpu_seconds:.2f} s CPU), {cost.megabytes:.0f} MB" for cost in medians]
    ratio = medians[1].seconds / medians[0].seconds
    print(f"| {work} | {cells[0]} | {Path(theirs[0]).name}: {cells[1]} | {ratio:.1f} |", flush=True)


def main(pkgrun: str, patchelf: str, given: str = "") -> None:
    with tempfile.TemporaryDirectory(dir="build") as name:
        directory = Path(name).resolve()
        library = Path(given) if given else generate(directory)
        print(f"| {library.name}, {library.stat().st_size / 1e6:.0f} MB | pkgrun | The other tool | Times as fast |")
        print("|---|---|---|---|")
        copy = directory / "copy.so"
        compare("Set the rpath", [pkgrun, "elf", "--set-rpath", RPATH], [patchelf, "--set-rpath", RPATH], library, copy)
        if not given:
            compare("Strip", [pkgrun, "strip"], ["strip"], library, copy)


if __name__ == "__main__":
    main(*sys.argv[1:])
