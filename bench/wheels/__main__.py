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
import page
from inputs import PYTHON_TAG, large_libraries
from limit import CORES
from measure import Cost, medians_by_counts, run
from rows import Bench, Row, Work, emptied
from studies import STUDIES, megabytes
from verify import compare, verify


@dataclass(frozen=True)
class Outcome:
    cost: Cost
    wheel: Path  # the one for this Python


HEADING = ["Work", "Others", "pkgrun", "Times as fast", "Floor", "pkgrun's CPU", "Limit", "Peak memory", "Size"]


def outcome_in(directory: Path, cost: Cost) -> Outcome:
    wheels = sorted((directory / "dist").iterdir(), key=lambda wheel: f"-{PYTHON_TAG}-" not in wheel.name)
    for wheel in wheels:
        verify(wheel)
    return Outcome(cost, wheels[0])


def perform(runs_by_work: dict[Work, int], parent: Path) -> dict[Work, Outcome]:
    directories = {work: emptied(parent / str(index)) for index, work in enumerate(runs_by_work)}
    costs = medians_by_counts(list(runs_by_work.values()), [partial(work, place) for work, place in directories.items()])
    return {work: outcome_in(place, cost) for (work, place), cost in zip(directories.items(), costs)}


def cells_of(row: Row, ours: Outcome, theirs: Outcome | None) -> list[str]:
    own, cpu, least = (f"{time:.2f} s" for time in (ours.cost.seconds, ours.cost.cpu_seconds, row.limit(ours.wheel)))
    memory = megabytes(ours.cost.peak_bytes)
    if not theirs:
        return [row.title, "", own, "", "", cpu, least, memory, megabytes(ours.wheel.stat().st_size, 1)]
    compare(ours.wheel, theirs.wheel)
    seconds = theirs.cost.seconds * row.their_repeats
    ratio, excess = seconds / ours.cost.seconds, ours.wheel.stat().st_size / theirs.wheel.stat().st_size - 1
    floor = f"{row.floor}{'' if ratio >= row.floor else ', missed'}" if row.floor else ""
    memory += f" against {megabytes(theirs.cost.peak_bytes)}"
    return [row.title, f"{seconds:.1f} s", own, f"{ratio:.1f}", floor, cpu, least, memory, f"{excess:+.2%}"]


def comparison(bench: Bench, names: list[str], options: argparse.Namespace) -> Iterator[list[str]]:
    yield HEADING
    outcomes: dict[Work, Outcome] = {}
    for name in names:
        row = bench.rows()[name]
        runs_by_work = {row.ours: options.runs}
        if options.their_runs and row.theirs not in outcomes:
            runs_by_work[row.theirs] = options.their_runs
        outcomes |= perform(runs_by_work, bench.work / "runs" / name)
        yield cells_of(row, outcomes[row.ours], outcomes.get(row.theirs))


def record(manual: Path, table: page.Table) -> None:
    heading, *rows = page.record(manual, table)
    if heading == HEADING:
        manual.with_suffix(".svg").write_text(chart.draw([chart.Bars.of(*row[:4]) for row in rows]))


def report(lines: Iterable[list[str]], manual: Path | None) -> None:
    """Prints each line as it comes. The manual gets them at the end, even if a later row has failed."""
    table: page.Table = []
    print()
    try:
        for cells in lines:
            print(page.line_of(cells) + ("" if table else "\n|---|" + "--:|" * (len(cells) - 1)), flush=True)
            table.append(cells)
    finally:
        if manual and table:
            record(manual, table)


def describe_setting(pkgrun: Path) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    tools = ", ".join(f"{name} {version(name)}" for name in ("auditwheel", "patchelf", "wheel"))
    libraries = " and ".join(library.name for library in large_libraries())
    ours = " with ".join(re.findall(r"(?:pkgrun|libdeflate) [\d.]+", run([pkgrun, "--version"])))
    return f"{CORES} cores of {model[1] if model else 'unknown model'}; {ours}; {tools}; own holds {libraries}."


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/wheels", description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"rows to run (all), or studies: {', '.join(STUDIES)}")
    parser.add_argument("--pkgrun", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True, help="keeps the inputs for the next run")
    parser.add_argument("--runs", type=int, default=5, help="of pkgrun, for each row (5)")
    parser.add_argument("--their-runs", type=int, default=1, help="of the other tools (1); 0 times pkgrun alone")
    parser.add_argument("--record", type=Path, metavar="PAGE", help="write the figures into this page and its chart")
    options = parser.parse_args()
    if options.record and not options.their_runs:
        parser.error("--record needs the other tools' times")
    bench = Bench(options.pkgrun.resolve(), options.work.resolve())
    names, known = options.rows or list(bench.rows()), [*bench.rows(), *STUDIES]
    if unknown := set(names) - set(known):
        parser.error(f"no row is named {', '.join(unknown)}; choose from {', '.join(known)}")

    print(describe_setting(bench.pkgrun))
    if rows := [name for name in names if name not in STUDIES]:
        report(comparison(bench, rows, options), options.record)
    for name in [name for name in names if name in STUDIES]:
        report(STUDIES[name](bench, emptied(bench.work / "runs" / name), options.runs), options.record)
    shutil.rmtree(bench.work / "runs")


if __name__ == "__main__":
    main()
