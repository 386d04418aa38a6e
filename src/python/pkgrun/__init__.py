"""pkgrun as a PEP 517 backend: with `build-backend = "pkgrun"`, front ends run the project's wheel.lua."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Callable, Dict, List, Optional, Union

Settings = Optional[Dict[str, Union[str, List[str]]]]

SITE_PACKAGES = Path(os.path.abspath(__file__)).parent.parent


def program() -> Path:
    """The executable that was installed with this package."""
    for prefix in (SITE_PACKAGES, *SITE_PACKAGES.parents):
        if (prefix / "bin/pkgrun").is_file():
            return prefix / "bin/pkgrun"
    raise SystemExit(f"pkgrun: there is no bin/pkgrun above {SITE_PACKAGES}; install pkgrun again")


def deliver(file: Path, directory: str) -> None:
    """Copies a file into the directory, where it gets its name only when it is complete."""
    if not file.parent.samefile(directory):
        with tempfile.TemporaryDirectory(dir=directory) as staging:
            shutil.copy(str(file), staging)
            Path(staging, file.name).replace(Path(directory, file.name))


class Backend:
    """The hooks. `pkgrun backend` makes every decision; they only deliver the files."""

    def __init__(self, find_program: Callable[[], Path]) -> None:
        self.find_program = find_program

    def build(self, what: str, destination: str, settings: Settings) -> str:
        defines = []
        for name, given in (settings or {}).items():
            value = ",".join(given) if isinstance(given, list) else given
            defines += ["-D", f"{name}={value}" if value else name]
        # Lets CMake find what `build-system.requires` installed, such as pybind11.
        prefixes = filter(None, [str(SITE_PACKAGES), os.environ.get("CMAKE_PREFIX_PATH")])
        environment = dict(os.environ, PKGRUN_PYTHON=sys.executable, CMAKE_PREFIX_PATH=os.pathsep.join(prefixes))
        with tempfile.TemporaryDirectory() as directory:
            answer = Path(directory, "answer.json")
            if subprocess.call([str(self.find_program()), "backend", what, str(answer), *defines], env=environment):
                raise SystemExit(1)
            built = Path(json.loads(answer.read_bytes()))
            deliver(built, destination)
        return built.name

    def build_wheel(
        self, wheel_directory: str, config_settings: Settings = None, metadata_directory: Optional[str] = None
    ) -> str:
        return self.build("wheel", wheel_directory, config_settings)

    def build_sdist(self, sdist_directory: str, config_settings: Settings = None) -> str:
        return self.build("sdist", sdist_directory, config_settings)


def build_editable(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: Optional[str] = None
) -> str:
    raise SystemExit("pkgrun: editable installs are not supported; install without -e, which reruns only what changed")


build_wheel = Backend(program).build_wheel
build_sdist = Backend(program).build_sdist
