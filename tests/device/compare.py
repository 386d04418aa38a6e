"""Runs each library's kernel as it was built and as a wheel has it, and compares both with the CPU's results.

Usage: compare.py BUILT EDITED WRONG, three directories. The libraries in WRONG were pruned for another GPU.
"""

import ctypes
import os
import subprocess
import sys
from pathlib import Path

COUNT = 1000
SEED = 12345
FACTORS = (3, 5, 7, 11)
NO_DEVICE = ("CUDA error 35", "CUDA error 100")


def expected(index: int) -> int:
    value = SEED + index * FACTORS[index % 4]
    return (value ^ value >> 7) * 2654435761 % 2**32


def run_here(library: str) -> str:
    values = (ctypes.c_uint * (COUNT + 1))()
    error = ctypes.CDLL(library).run(SEED, values)
    if error:
        return f"CUDA error {error}"
    verdict = "right" if values[:COUNT] == [expected(index) for index in range(COUNT)] else "wrong"
    return f"{verdict} results from architecture {values[COUNT]}"


def run(library: Path, loading: str) -> str:
    """Each run is a new process, and may not take compiled PTX from an earlier one."""
    variables = {"CUDA_MODULE_LOADING": loading, "CUDA_CACHE_DISABLE": "1", "CUDA_DEVICE_ORDER": "PCI_BUS_ID"}
    command = [sys.executable, __file__, str(library.resolve())]
    result = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=False)
    return result.stdout.strip() if result.returncode == 0 else f"status {result.returncode}: {result.stderr}"


def main(built: Path, edited: Path, wrong: Path) -> int:
    verdicts, reasons = [], set()

    def report(passed: bool, message: str) -> None:
        verdicts.append(passed)
        print("ok  " if passed else "FAIL", message, flush=True)

    for library in sorted(built.glob("*.so")):
        for loading in ("LAZY", "EAGER"):
            before, after = run(library, loading), run(edited / library.name, loading)
            reasons.update((before, after))
            outcome = before if before == after else f"{before} as built, but {after} from the wheel"
            report(before.startswith("right") and before == after, f"{library.name}, {loading}: {outcome}")
    if reasons.issubset(NO_DEVICE):
        sys.exit("Every library loads, but there is no GPU with a driver for this CUDA, so nothing was proved.")
    for library in sorted(wrong.glob("*.so")):
        outcome = run(library, "LAZY")
        report(outcome.startswith("CUDA error"), f"{library.name}, pruned for another GPU: {outcome}")
    print(f"{verdicts.count(True)} passed, {verdicts.count(False)} failed")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    if len(sys.argv) == 2:
        print(run_here(sys.argv[1]))
    else:
        sys.exit(main(*map(Path, sys.argv[1:])))
