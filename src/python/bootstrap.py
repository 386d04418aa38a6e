"""The backend that builds pkgrun itself: it compiles the program, and then is pkgrun's own backend."""

import os
import shutil
import subprocess
from pathlib import Path

import pkgrun


def compile_program() -> Path:
    if not shutil.which("make"):
        raise SystemExit("pkgrun: building from source needs make and a C compiler; the released wheel needs neither")
    if subprocess.call(["make", "-s", f"-j{len(os.sched_getaffinity(0))}"]):
        raise SystemExit(1)
    return Path("build/pkgrun")


build_wheel = pkgrun.Backend(compile_program).build_wheel
build_sdist = pkgrun.Backend(compile_program).build_sdist
build_editable = pkgrun.build_editable
