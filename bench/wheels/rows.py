"""The comparisons with auditwheel, patchelf and wheel."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from inputs import CUDA_EXCLUDES, EXCLUDES, PYTHON_TAG, Inputs
from limit import Limits
from measure import Command, Cost, run, timed

FIVE_PYTHONS = [PYTHON_TAG] + [tag for tag in ("cp310", "cp311", "cp312", "cp313", "cp314") if tag != PYTHON_TAG][:4]

# Does the work once, leaving wheels in the directory's dist/.
Work = Callable[[Path], Cost]


def emptied(directory: Path) -> Path:
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(parents=True)
    return directory


@dataclass(frozen=True)
class Row:
    title: str
    ours: Work
    theirs: Work
    limit: Callable[[Path], float]  # from one of our wheels
    floor: float | None  # the ratio that we promise
    their_repeats: int = 1


class Bench:
    def __init__(self, pkgrun: Path, work: Path) -> None:
        self.pkgrun, self.work, self.inputs = pkgrun, work, Inputs(work)
        self.limits = Limits(pkgrun)
        self.their_flow = self.flow_by_hand  # one object, so that the rows that share it run it once

    def pack(self, tool: str | Path, directory: Path, name: str = "own", **variables: str) -> Cost:
        return timed([tool, "pack", self.inputs.tree(name), "-d", emptied(directory / "dist")], **variables)

    def repair(self, tool: str | Path, name: str, directory: Path, **variables: str) -> Cost:
        command = repair_command(tool, self.inputs.wheel(name), name)
        return timed([*command, "-w", emptied(directory / "dist")], **variables)

    def flow_by_hand(self, directory: Path) -> Cost:
        packed, repaired, unpacked, dist = (emptied(directory / name) for name in ("1", "2", "3", "dist"))
        cost = timed(["wheel", "pack", self.inputs.tree("own"), "-d", packed])
        cost = cost.then(timed([*repair_command("auditwheel", next(packed.iterdir()), "own"), "-w", repaired]))
        cost = cost.then(timed(["wheel", "unpack", next(repaired.iterdir()), "-d", unpacked]))
        shutil.copy(self.inputs.extensions(FIVE_PYTHONS) / "liblate.so", unpacked / "bench-1.0/bench")
        return cost.then(timed(["wheel", "pack", unpacked / "bench-1.0", "-d", dist]))

    def recipe(self, directory: Path, pythons: list[str]) -> Cost:
        extensions = self.inputs.extensions(FIVE_PYTHONS)
        options = [f"-DPYTHONS={','.join(pythons)}", f"-DEXTENSIONS={extensions}", f"-DEXCLUDES={','.join(EXCLUDES)}"]
        return timed([self.pkgrun, Path(__file__).with_name("flow.lua"), "-C", directory, *options])

    def flow(self, pythons: list[str], directory: Path) -> Cost:
        if not (directory / "bench").exists():
            shutil.copytree(self.inputs.tree("own") / "bench", directory / "bench")
            run(["sleep", "2.1"])  # pkgrun keeps no digest of a file that is younger
        for made in ("dist", ".pkgrun"):
            shutil.rmtree(directory / made, ignore_errors=True)
        return self.recipe(directory, pythons)

    def flow_again(self, directory: Path) -> Cost:
        if not (directory / "dist").exists():
            self.flow([PYTHON_TAG], directory)
            run(["sync"])
        with (directory / "bench/__init__.py").open("a") as source:
            source.write("# changed\n")
        return self.recipe(directory, [PYTHON_TAG])

    def repair_row(self, name: str, title: str, least: Callable[[Path], float], floor: float) -> Row:
        ours, theirs = (partial(self.repair, tool, name) for tool in (self.pkgrun, "auditwheel"))
        return Row(f"`repair` of {title}", ours, theirs, least, floor)

    def rows(self) -> dict[str, Row]:
        one, five = partial(self.flow, [PYTHON_TAG]), partial(self.flow, FIVE_PYTHONS)
        packs = (partial(self.pack, tool) for tool in (self.pkgrun, "wheel"))
        limit = self.limits
        return {
            "pack": Row("`pack` of *own*", *packs, limit.to_compress, 6),
            "graft": self.repair_row("graft", "*graft*", limit.to_compress, 7),
            "own": self.repair_row("own", "*own*", limit.to_verify, 25),
            "edited": self.repair_row("edited", "*edited*", limit.to_verify, 15),
            "many": self.repair_row("many", "*many*", limit.to_verify, 25),
            "dali": self.repair_row("dali", "DALI", limit.to_verify, 22),
            "torch": self.repair_row("torch", "torch", limit.to_verify, 22),
            "flow": Row("*flow*, from clean", one, self.their_flow, limit.to_compress, 18),
            "again": Row("*flow*, after one edit", self.flow_again, self.their_flow, limit.to_reuse, 200),
            "five": Row("*flow*, for five Pythons", five, self.their_flow, limit.for_five, None, their_repeats=5),
        }


def repair_command(tool: str | Path, wheel: Path, name: str) -> Command:
    excludes = {"own": EXCLUDES, "edited": EXCLUDES, "dali": CUDA_EXCLUDES, "torch": CUDA_EXCLUDES}.get(name, [])
    return [tool, "repair", wheel, *(f"--exclude={pattern}" for pattern in excludes)]
