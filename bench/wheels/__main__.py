"""Times pkgrun and the tools that it replaces on the same inputs, verifies the wheels, and prints Markdown."""

import argparse
import re
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path

import chart
from inputs import PYTHON_TAG, large_libraries
from limit import CORES
from measure import Cost, medians, run
from rows import Bench, Row, Work, emptied
from studies import STUDIES, megabytes
from verify import compare, verify


@dataclass(frozen=True)
class Outcome:
    cost: Cost
    wheel: Path  # the one for this Python


def perform(work: Work, directory: Path, runs: int) -> Outcome:
    [cost] = medians(runs, partial(work, emptied(directory)))
    for wheel in (directory / "dist").iterdir():
        verify(wheel)
    return Outcome(cost, next((directory / "dist").glob(f"*-{PYTHON_TAG}-*")))


def cells_against(row: Row, ours: Outcome, theirs: Outcome) -> list[str]:
    compare(ours.wheel, theirs.wheel)
    seconds = theirs.cost.seconds * row.their_repeats
    ratio, excess = seconds / ours.cost.seconds, ours.wheel.stat().st_size / theirs.wheel.stat().st_size - 1
    floor = f"{row.floor}{'' if ratio >= row.floor else ', MISSED'}" if row.floor else ""
    times = [f"{seconds:.1f} s", f"{theirs.cost.cpu_seconds * row.their_repeats:.1f} s"]
    return [*times, megabytes(theirs.cost.peak_bytes), f"{ratio:.1f}", floor, f"{excess:+.2%}"]


def comparison(bench: Bench, names: list[str], options: argparse.Namespace) -> Iterator[list[str]]:
    heading = ["Work", "pkgrun", "CPU", "Limit", "Peak memory", "Wheel"]
    yield heading + (["Others", "CPU", "Peak memory", "Times as fast", "Floor", "Size"] if options.their_runs else [])
    references: dict[Work, Outcome] = {}
    bars = []
    for name in names:
        row = bench.rows()[name]
        ours = perform(row.ours, bench.work / "runs" / name, options.runs)
        times = [f"{seconds:.2f} s" for seconds in (ours.cost.seconds, ours.cost.cpu_seconds, row.limit(ours.wheel))]
        cells = [row.title, *times, megabytes(ours.cost.peak_bytes), megabytes(ours.wheel.stat().st_size)]
        if options.their_runs:
            if row.theirs not in references:
                references[row.theirs] = perform(row.theirs, bench.work / "runs" / f"{name}-others", options.their_runs)
            cells += cells_against(row, ours, references[row.theirs])
            bars.append((row.title, references[row.theirs].cost.seconds * row.their_repeats, ours.cost.seconds))
        yield cells
    if options.chart and bars:
        options.chart.write_text(chart.draw(bars))


def print_table(lines: Iterable[list[str]]) -> None:
    print()
    for index, cells in enumerate(lines):
        print(f"| {' | '.join(cells)} |" + ("" if index else "\n|" + "---|" * len(cells)), flush=True)


def describe_setting(pkgrun: Path) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    tools = ", ".join(f"{name} {version(name)}" for name in ("auditwheel", "patchelf", "wheel"))
    libraries = " and ".join(library.name for library in large_libraries())
    ours = run([pkgrun, "--version"]).splitlines()[0]
    return f"{CORES} cores of {model[1] if model else 'unknown model'}; {ours}; {tools}; own holds {libraries}."


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/wheels", description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"rows to run (all), or studies: {', '.join(STUDIES)}")
    parser.add_argument("--pkgrun", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True, help="keeps the inputs for the next run")
    parser.add_argument("--runs", type=int, default=5, help="of pkgrun, for each row (5)")
    parser.add_argument("--their-runs", type=int, default=3, help="of the other tools (3); 0 times pkgrun alone")
    parser.add_argument("--chart", type=Path, help="draw the rows into this SVG file")
    options = parser.parse_args()
    bench = Bench(options.pkgrun.resolve(), options.work.resolve())
    names, known = options.rows or list(bench.rows()), [*bench.rows(), *STUDIES]
    if unknown := set(names) - set(known):
        parser.error(f"no row is named {', '.join(unknown)}; choose from {', '.join(known)}")

    print(describe_setting(bench.pkgrun))
    if rows := [name for name in names if name not in STUDIES]:
        print_table(comparison(bench, rows, options))
    for name in [name for name in names if name in STUDIES]:
        print_table(STUDIES[name](bench, emptied(bench.work / "runs" / name), options.runs))
    shutil.rmtree(bench.work / "runs")


if __name__ == "__main__":
    main()
