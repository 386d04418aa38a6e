"""Measurements of pkgrun against itself: more Pythons, threads, growth, levels, and the largest wheels."""

import os
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from inputs import PYTHON_TAG, large_libraries, start_tree
from limit import CORES
from measure import Cost, medians, run, timed
from rows import FIVE_PYTHONS, Bench, Work, emptied
from verify import verify

# Yields the lines of a table, the heading first.
Study = Callable[[Bench, Path, int], Iterator[list[str]]]


def megabytes(size: float, digits: int = 0) -> str:
    return f"{size / 1e6:.{digits}f} MB"


def flow_and_copies(bench: Bench, directory: Path) -> Cost:
    cost = bench.flow([PYTHON_TAG], directory)
    wheel = next((directory / "dist").iterdir())
    for tag in FIVE_PYTHONS[1:]:
        cost = cost.then(timed(["cp", wheel, wheel.with_name(tag)]))
    return cost


def pythons(bench: Bench, directory: Path, runs: int) -> Iterator[list[str]]:
    """The copies show what it costs this machine merely to store four more wheels."""
    works: dict[str, Work] = {
        "For one Python": partial(bench.flow, [PYTHON_TAG]),
        "For five": partial(bench.flow, FIVE_PYTHONS),
        "For one, and then four copies of the wheel by `cp`": partial(flow_and_copies, bench),
    }
    costs = medians(runs, *(partial(work, emptied(directory / str(index))) for index, work in enumerate(works.values())))
    yield ["`ROWS=pythons`: *flow*", "Time", "Times the cost of one"]
    for title, cost in zip(works, costs):
        yield [title, f"{cost.seconds:.2f} s", f"{cost.seconds / costs[0].seconds:.2f}"]


def threads(bench: Bench, directory: Path, runs: int) -> Iterator[list[str]]:
    """The serial share is what Amdahl's law makes of the speed-up."""
    yield ["`ROWS=threads`", "One thread", "All cores", "Speed-up", "Serial share"]
    works: dict[str, Callable[..., Cost]] = {"`pack` of *own*": partial(bench.pack, bench.pkgrun, directory)}
    for name in ("graft", "own", "many"):
        works[f"`repair` of *{name}*"] = partial(bench.repair, bench.pkgrun, name, directory)
    for title, work in works.items():
        one, all_cores = (cost.seconds for cost in medians(runs, partial(work, PKGRUN_THREADS="1"), work))
        serial = (CORES * all_cores / one - 1) / max(CORES - 1, 1)
        yield [title, f"{one:.2f} s", f"{all_cores:.2f} s", f"{one / all_cores:.2f}", f"{max(serial, 0):.0%}"]


def pack_and_repair(bench: Bench, tree: Path, directory: Path, *flags: str) -> Cost:
    packed = emptied(directory / "packed")
    cost = timed([bench.pkgrun, "pack", tree, "-d", packed, *flags])
    return cost.then(timed([bench.pkgrun, "repair", next(packed.iterdir()), "-w", emptied(directory / "dist")]))


def fill_with_bytes(copies: int, tree: Path) -> None:
    with large_libraries()[1].open("rb") as library:
        (start_tree(tree) / "data").write_bytes(b"data" + library.read(50_000_000) * copies)


def fill_with_files(copies: int, tree: Path) -> None:
    package, text = start_tree(tree), Path("/usr/include/stdio.h").read_text()
    for index in range(10_000 * copies):
        (package / str(index // 100)).mkdir(exist_ok=True)
        (package / str(index // 100) / f"{index}.h").write_text(text[index % 20_000 :][:1000])


def growth(bench: Bench, directory: Path, runs: int) -> Iterator[list[str]]:
    yield ["`ROWS=growth`: pack, then repair", "Time", "Ten times as much", "Growth", "Peak memory"]
    for title, fill in {"50 MB in one file": fill_with_bytes, "10,000 files": fill_with_files}.items():
        trees = [bench.inputs.cached(f"{fill.__name__}-{copies}", partial(fill, copies)) for copies in (1, 10)]
        small, large = medians(runs, *(partial(pack_and_repair, bench, tree, directory) for tree in trees))
        verify(next((directory / "dist").iterdir()))
        times = [f"{small.seconds:.2f} s", f"{large.seconds:.2f} s", f"{large.seconds / small.seconds:.1f}"]
        yield [title, *times, megabytes(large.peak_bytes)]


def members(bench: Bench, directory: Path, _runs: int) -> Iterator[list[str]]:
    """The growth of the peak from 10,000 files to 100,000, for each file more."""
    trees = [bench.inputs.cached(f"fill_with_files-{copies}", partial(fill_with_files, copies)) for copies in (1, 10)]
    peaks = []
    for tree in trees:
        body = f'local w = wheel.new {{ name = "bench", version = "1.0" }}; w:add {{ "bench", from = "{tree.name}" }}'
        (emptied(directory) / tree.name).symlink_to(tree)
        (directory / "w.lua").write_text(f'return step "w" {{ run = function() {body}; w:repair(); w:write "dist" end }}')
        peaks.append([timed([bench.pkgrun, "w.lua"], directory), pack_and_repair(bench, tree, directory)])
    yield ["`ROWS=members`: pack and repair", "Memory for each member"]
    for title, few, many in zip(("In a recipe", "By commands"), *peaks):
        yield [title, f"{(many.peak_bytes - few.peak_bytes) / 90_000 / 1000:.2f} kB"]


def levels(bench: Bench, directory: Path, _runs: int) -> Iterator[list[str]]:
    yield ["`ROWS=levels`: an archive of *own*", "Time", "Size", "Peak memory"]
    tree, archive = bench.inputs.tree("own"), directory / "own.zip"
    for level in (0, 1, 6, 9, 12):
        call = f'zip.pack("own.zip", {{ "**", from = [[{tree}]], level = {level} }})'
        (directory / "pack.lua").write_text(f'return step "zip" {{ run = function() {call} end }}')
        cost = timed([bench.pkgrun, "pack.lua"], directory)
        run(["unzip", "-tq", archive])
        yield [f"Level {level}", f"{cost.seconds:.1f} s", megabytes(archive.stat().st_size, 1), megabytes(cost.peak_bytes)]
    archive.unlink()
    cost = timed(["zip", "-9rqDX", archive, "."], tree)
    yield ["`zip -9`", f"{cost.seconds:.1f} s", megabytes(archive.stat().st_size, 1), megabytes(cost.peak_bytes)]


def fill_with_noise(tree: Path) -> None:
    """So that the members, their compressed sizes and the offsets after them all need zip64."""
    package, block = start_tree(tree), os.urandom(50_000_000)
    with (package / "a.bin").open("wb") as member:
        member.writelines([block] * 100)
    (package / "b.bin").hardlink_to(package / "a.bin")


def huge(bench: Bench, directory: Path, _runs: int) -> Iterator[list[str]]:
    yield ["`ROWS=huge`: pack, then repair", "Time", "Peak memory"]
    fills = {"Two members of 5 GB, which do not compress": fill_with_noise, "500,000 files": partial(fill_with_files, 50)}
    for title, fill in fills.items():
        fill(emptied(directory) / "tree")
        os.sync()
        cost = pack_and_repair(bench, directory / "tree", directory)
        for used in ("tree", "packed"):
            shutil.rmtree(directory / used)
        wheel = next((directory / "dist").iterdir())
        verify(wheel)
        yield [title, f"{cost.seconds:.0f} s", megabytes(cost.peak_bytes)]


STUDIES: dict[str, Study] = {study.__name__: study for study in (pythons, threads, growth, members, levels, huge)}
