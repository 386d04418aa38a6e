"""Runs commands and measures them."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    seconds: float = 0
    cpu_seconds: float = 0
    peak_bytes: int = 0

    def then(self, other: "Cost") -> "Cost":
        return Cost(
            self.seconds + other.seconds, self.cpu_seconds + other.cpu_seconds, max(self.peak_bytes, other.peak_bytes)
        )


def run(command: Command, cwd: Path | None = None, **variables: str) -> str:
    """Returns standard output. The judges beside this Python come first on PATH, as auditwheel needs patchelf."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    result = subprocess.run(
        command, cwd=cwd, env=os.environ | {"PATH": path} | variables, capture_output=True, text=True, check=False
    )
    if result.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def timed(command: Command, cwd: Path | None = None, **variables: str) -> Cost:
    """GNU time gives the peak, since a child of this process would inherit ours."""
    with tempfile.NamedTemporaryFile("r") as report:
        started = time.perf_counter()
        run(["time", "--format=%U %S %M", f"--output={report.name}", *command], cwd, **variables)
        seconds = time.perf_counter() - started
        user, system, kibibytes = report.read().split()
    return Cost(seconds, float(user) + float(system), int(kibibytes) * 1024)


def medians(runs: int, *works: Callable[[], Cost]) -> list[Cost]:
    return medians_by_counts([runs] * len(works), works)


def medians_by_counts(counts: Sequence[int], works: Sequence[Callable[[], Cost]]) -> list[Cost]:
    """The median times of each work, and its highest peak.

    Each work's runs are spread evenly among the others', so that all meet the same machine. Earlier writes go to disk
    first, so that no run pays for another.
    """
    costs: list[list[Cost]] = [[] for _ in works]
    turns = sorted(((turn + 0.5) / count, index) for index, count in enumerate(counts) for turn in range(count))
    for _, index in turns:
        os.sync()
        costs[index].append(works[index]())
    return [
        Cost(
            statistics.median(cost.seconds for cost in samples),
            statistics.median(cost.cpu_seconds for cost in samples),
            max(cost.peak_bytes for cost in samples),
        )
        for samples in costs
    ]
