"""Makes the benchmark's inputs from real files on this machine, each once."""

import shutil
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path

from measure import run

PYTHON_TAG = f"cp{sys.version_info.major}{sys.version_info.minor}"
ARCH = sysconfig.get_platform().removeprefix("linux-")
SYSTEM_LIBRARIES = Path("/usr/lib") / sysconfig.get_config_var("MULTIARCH")
CUDA_LIBRARIES = Path("/usr/local/cuda/lib64")
# What LLVM's libraries need, when they stand in for CUDA's. They are to bring no grafts.
EXCLUDES = ["libedit.so*", "libffi.so*", "libtinfo.so*", "libxml2.so*", "libz3.so*", "libzstd.so*"]
# Published wheels, and what they leave to the driver and to NVIDIA's own wheels.
PUBLISHED = {"dali": "nvidia-dali-cuda130==2.4.0", "torch": "torch==2.16.0"}
CUDA_EXCLUDES = ["libcu*.so*", "libnv*.so*", "libnccl*.so*"]

EXTENSION = """
#include <Python.h>
static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "_native", "for " TAG};
PyMODINIT_FUNC PyInit__native(void) { return PyModule_Create(&module); }
"""


def newest(directory: Path, pattern: str) -> Path:
    found = sorted(directory.glob(pattern))
    if not found:
        sys.exit(f"the benchmark needs {directory / pattern}; on Debian or Ubuntu, install clang")
    return found[-1]


def large_libraries() -> list[Path]:
    cuda = [path for name in ("curand", "nvrtc") for path in CUDA_LIBRARIES.glob(f"lib{name}.so.[0-9][0-9]")]
    return cuda if len(cuda) == 2 else [newest(SYSTEM_LIBRARIES, "libLLVM*.so.*")] * 2


def compile_extension(directory: Path, python_tag: str, library: str | Path) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    source = directory / "native.c"
    source.write_text(EXTENSION)
    name = f"_native.cpython-{python_tag[2:]}-{sysconfig.get_config_var('MULTIARCH')}.so"
    flags = ["-shared", "-fPIC", f'-DTAG="{python_tag}"', f"-I{sysconfig.get_path('include')}", "-Wl,--no-as-needed"]
    run(["cc", *flags, source, library, "-o", directory / name])
    source.unlink()


def start_tree(tree: Path, library: str | Path = "-ljansson") -> Path:
    """An unpacked wheel with one extension, which links `library`. Returns the package's directory."""
    package, info = tree / "bench", tree / "bench-1.0.dist-info"
    compile_extension(package, PYTHON_TAG, library)
    (package / "__init__.py").write_text("from . import _native\n")
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: bench\nVersion: 1.0\n")
    tag = f"{PYTHON_TAG}-{PYTHON_TAG}-linux_{ARCH}"
    (info / "WHEEL").write_text(f"Wheel-Version: 1.0\nGenerator: bench\nRoot-Is-Purelib: false\nTag: {tag}\n")
    return package


def make_graft(tree: Path) -> None:
    start_tree(tree, newest(SYSTEM_LIBRARIES, "libclang-cpp.so.*"))


def make_own(tree: Path) -> None:
    package = start_tree(tree)
    for index, library in enumerate(large_libraries()):
        # The digits keep two copies of one library from being duplicates.
        (package / f"lib{index}{library.name[3:]}").write_bytes(library.read_bytes() + str(index).encode())
    shutil.copytree(sysconfig.get_path("stdlib") + "/email", package / "email", ignore=shutil.ignore_patterns("*.pyc"))


def make_edited(tree: Path) -> None:
    """The large libraries need the graft too, so a repair must edit them."""
    make_own(tree)
    for library in (tree / "bench").glob("lib*"):
        run(["patchelf", "--add-needed", "libjansson.so.4", library])


def make_many(tree: Path) -> None:
    shutil.copytree("/usr/include", start_tree(tree) / "include", ignore_dangling_symlinks=True, symlinks=True)
    for link in [path for path in tree.rglob("*") if path.is_symlink()]:
        link.unlink()


TREES = {"graft": make_graft, "own": make_own, "edited": make_edited, "many": make_many}


class Inputs:
    def __init__(self, work: Path) -> None:
        self.root = work / "inputs"

    def cached(self, name: str, make: Callable[[Path], object]) -> Path:
        directory, partial = self.root / name, self.root / "partial" / name
        if not directory.exists():
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir(parents=True)
            make(partial)
            partial.rename(directory)
        return directory

    def tree(self, name: str) -> Path:
        return self.cached(name, TREES[name])

    def wheel(self, name: str) -> Path:
        """A published wheel, or the tree as the `wheel` tool packs it."""
        if name in PUBLISHED:
            download = [sys.executable, "-m", "pip", "download", "--no-deps", PUBLISHED[name]]
            return next(self.cached(f"{name}.wheel", lambda into: run(download, into)).iterdir())
        tree = self.tree(name)
        return next(self.cached(f"{name}.wheel", lambda into: run(["wheel", "pack", tree, "-d", into])).iterdir())

    def extensions(self, python_tags: list[str]) -> Path:
        """A directory for each Python with its extension, and the library that the flow adds after the repair."""

        def make(directory: Path) -> None:
            for tag in python_tags:
                compile_extension(directory / tag, tag, "-ljansson")
            (directory / "late.c").write_text("int late(void) { return 1; }\n")
            run(["cc", "-shared", "-fPIC", "late.c", "-o", "liblate.so"], directory)

        return self.cached("-".join(python_tags), make)
