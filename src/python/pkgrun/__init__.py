"""pkgrun as a PEP 517 backend: with `build-backend = "pkgrun"`, front ends run the project's wheel.lua."""

import contextlib
import gzip
import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import Any, Callable, Dict, Iterator, List, Optional, Union

Settings = Optional[Dict[str, Union[str, List[str]]]]

SITE_PACKAGES = Path(os.path.abspath(__file__)).parent.parent


def program() -> Path:
    """The executable that was installed with this package."""
    for prefix in (SITE_PACKAGES, *SITE_PACKAGES.parents):
        if (prefix / "bin/pkgrun").is_file():
            return prefix / "bin/pkgrun"
    raise SystemExit(f"pkgrun: there is no bin/pkgrun above {SITE_PACKAGES}; install pkgrun again")


@contextlib.contextmanager
def complete_or_absent(directory: str, name: str) -> Iterator[Path]:
    """A path to write to. The file gets its name in the directory only if the block succeeds."""
    with tempfile.TemporaryDirectory(dir=directory) as staging:
        yield Path(staging, name)
        Path(staging, name).replace(Path(directory, name))


class Backend:
    """The hooks. `pkgrun backend` makes every decision; they only deliver the files."""

    def __init__(self, find_program: Callable[[], Path]) -> None:
        self.find_program = find_program

    def ask(self, what: str, settings: Settings) -> Any:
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
            return json.loads(answer.read_bytes())

    def build_wheel(
        self, wheel_directory: str, config_settings: Settings = None, metadata_directory: Optional[str] = None
    ) -> str:
        wheel = Path(self.ask("wheel", config_settings))
        if not wheel.parent.samefile(wheel_directory):
            with complete_or_absent(wheel_directory, wheel.name) as partial:
                shutil.copy(str(wheel), str(partial))
        return wheel.name

    def build_sdist(self, sdist_directory: str, config_settings: Settings = None) -> str:
        plan = self.ask("sdist", config_settings)
        root, pkg_info = plan["root"], plan["pkg_info"].encode()

        def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
            member.uid, member.gid, member.uname, member.gname, member.mtime = 0, 0, "", "", plan["time"]
            member.mode = 0o755 if member.mode & 0o100 else 0o644
            return member

        target = complete_or_absent(sdist_directory, f"{root}.tar.gz")
        with target as partial, gzip.GzipFile(str(partial), "wb", mtime=0) as stream, tarfile.open(
            mode="w", fileobj=stream, format=tarfile.PAX_FORMAT, dereference=True, encoding="utf-8"
        ) as archive:
            header = anonymous(tarfile.TarInfo(f"{root}/PKG-INFO"))
            header.size = len(pkg_info)
            archive.addfile(header, io.BytesIO(pkg_info))
            for name in plan["files"]:
                archive.add(os.fsdecode(name.encode()), f"{root}/{name}", filter=anonymous)
        return partial.name


def build_editable(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: Optional[str] = None
) -> str:
    raise SystemExit("pkgrun: editable installs are not supported; install without -e, which reruns only what changed")


build_wheel = Backend(program).build_wheel
build_sdist = Backend(program).build_sdist
