"""Times the recipe from `pkgrun init` on published sdists. Usage: backends.py PKGRUN DIRECTORY [PROJECT...]

They need the headers of libcurl, OpenSSL, ZeroMQ, cairo and GEOS.
"""

from __future__ import annotations

import json
import os
import resource
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

# Each project's version, and a Python file of its wheel.
PROJECTS = {
    "pycurl": ("7.49.1", "src/pycurl/async_multi.py"),
    "pyzmq": ("27.3.0", "zmq/sugar/socket.py"),
    "pycairo": ("1.29.2", "cairo/__init__.py"),
    "shapely": ("2.2.0", "src/shapely/affinity.py"),
}
EDIT = "\n# an edit\n"
GIT = "git -c user.name=bench -c user.email=bench@example.invalid"
# Each follows a run that has left the step fresh.
CHANGES = {"commit": f"{GIT} commit -q --allow-empty -m next", "tag": "git tag 99.0", "file": "touch notes.txt"}


class Run(NamedTuple):
    step: dict[str, Any]
    wall: float
    cpu: float

    def __str__(self) -> str:
        return f"{self.wall:.2f} s ({self.cpu:.2f} s)"


def run(command: list[Any], directory: Path, **variables: str) -> str:
    environment = dict(os.environ, PATH=f"{Path(sys.executable).parent}:{os.environ['PATH']}", **variables)
    environment["GIT_CEILING_DIRECTORIES"] = str(directory.parent)
    result = subprocess.run(command, cwd=directory, env=environment, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"{command} failed in {directory}:\n{result.stdout}{result.stderr}")
    return result.stdout


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Project:
    def __init__(self, pkgrun: Path, work: Path, name: str) -> None:
        self.pkgrun, self.name = pkgrun, name
        version, module = PROJECTS[name]
        self.directory = work / f"{name}-{version}"
        self.module = self.directory / module
        sdist = work / f"{name}-{version}.tar.gz"
        if not sdist.exists():
            run(["pip", "download", "--no-deps", f"--no-binary={name}", f"{name}=={version}"], work)
        shutil.rmtree(self.directory, ignore_errors=True)
        run(["tar", "--no-same-owner", "-xf", sdist], work)
        run([pkgrun, "init"], self.directory)

    def build(self, *flags: str, **variables: str) -> Run:
        wall, cpu = time.perf_counter(), cpu_of_children()
        report = run([self.pkgrun, "wheel.lua", "--json", *flags], self.directory, **variables)
        return Run(json.loads(report)["steps"][0], time.perf_counter() - wall, cpu_of_children() - cpu)

    def expect(self, holds: bool, fault: str) -> None:
        if not holds:
            sys.exit(f"{self.name}: {fault}")

    def expect_fresh(self, after: str) -> Run:
        second = self.build()
        self.expect(second.step["status"] == "fresh", f"after {after}, it runs again: {second.step.get('reason')}")
        return second

    def print_times(self) -> None:
        first = self.build()
        second = self.expect_fresh("the first run")
        self.module.write_text(self.module.read_text() + EDIT)
        edited = self.build()
        with zipfile.ZipFile(self.directory / edited.step["result"]) as wheel:
            self.expect(self.module.read_bytes() in map(wheel.read, wheel.namelist()), "the wheel lacks the edit")
        self.expect_fresh("an edit")
        shares = f"{edited.wall / first.wall:.2f} ({edited.cpu / first.cpu:.2f})"
        print(f"| {self.directory.name} | {first} | {second} | {edited} | {shares} |", flush=True)

    def expect_seen(self, change: str, step: dict[str, Any]) -> None:
        self.expect(step["status"] != "fresh", f"a new {change} is not seen")
        print(f"  a new {change}: {step['reason']}", flush=True)

    def print_reasons(self) -> None:
        self.expect_seen("variable", self.build("-n", CFLAGS="-O1").step)
        self.expect_seen("interpreter", self.build("-n", PKGRUN_PYTHON="/usr/bin/python3").step)
        run(["sh", "-c", f"git init -q && git add -A && {GIT} commit -q -m first"], self.directory)
        self.build()
        for change, command in CHANGES.items():
            self.expect_fresh(f"the change before a new {change}")
            run(["sh", "-c", command], self.directory)
            self.expect_seen(change, self.build().step)


def main() -> None:
    pkgrun, work = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()
    work.mkdir(parents=True, exist_ok=True)
    print("| Project | First run | Second run | After a Python edit | Share of the first |\n|---|---|---|---|---|")
    projects = [Project(pkgrun, work, name) for name in sys.argv[3:] or PROJECTS]
    for project in projects:
        project.print_times()
    for project in projects:
        print(project.name)
        project.print_reasons()


if __name__ == "__main__":
    main()
