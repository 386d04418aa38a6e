"""Writes the tables of the names that the platform and CPython's stable ABI define. Usage: symbol_tables.py DIRECTORY

It downloads the newest libraries of Debian unstable for every architecture, and each Python from conda-forge, into the
directory, and runs none of them. It needs Debian's apt, readelf and micromamba. CPython's list of the stable ABI,
Misc/stable_abi.toml, is not installed with Python, so it comes from the package abi3info.
"""

import os
import re
import subprocess
import sys
import textwrap
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import abi3info

TABLES = Path(__file__).parent.parent / "lua/stdlib/platform"
OLDEST_PYTHON, NEWEST_PYTHON = 6, 15
ARCHITECTURES = ["amd64", "i386", "arm64", "armhf", "ppc64el", "s390x", "riscv64"]
FOR_EVERY_ARCHITECTURE = ["libc6", "musl", "libgcc-s1", "libstdc++6", "zlib1g"]
FOR_ONE = ["libatomic1", "libexpat1", "libgl1", "libglx0", "libglib2.0-0t64", "libice6", "libsm6", "libx11-6",
           "libxext6", "libxrender1"]

# glibc 2.34 moved these into libc, and the loader comes with it.
PARTS_OF_LIBC = ["libpthread.so.0", "libdl.so.2", "librt.so.1", "libutil.so.1", "libanl.so.1"]
BY_NAME = ["libc.so.6", "libm.so.6", "libnsl.so.1", "libresolv.so.2", "libgcc_s.so.1", "libz.so.1"]
# No tag says which release of these a system has, so only the beginnings of their names are kept.
BY_PREFIX = ["libmvec.so.1", "libatomic.so.1", "libexpat.so.1", "libGL.so.1", "libglib-2.0.so.0", "libgobject-2.0.so.0",
             "libgthread-2.0.so.0", "libICE.so.6", "libSM.so.6", "libX11.so.6", "libXext.so.6", "libXrender.so.1"]
LIBSTDCXX = "libstdc++.so.6"
PLATFORM = [*BY_NAME, LIBSTDCXX, *BY_PREFIX]
# What manylinux1, the oldest platform, has already.
BASELINE = {"GLIBC": (2, 5), "GLIBCXX": (3, 4, 8), "CXXABI": (1, 3, 1), "GCC": (4, 2, 0)}


def run(*command: object, cwd: Path | None = None) -> str:
    return subprocess.run([str(word) for word in command], cwd=cwd, stdout=subprocess.PIPE, text=True, check=True).stdout


def fetch_debian(work: Path) -> None:
    mirror = run("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").split()[0]
    (work / "lists/partial").mkdir(parents=True, exist_ok=True)
    (work / "sources.list").write_text(f"deb {mirror} unstable main\n")
    settings = [f"Dir::Etc::SourceList={work}/sources.list", "Dir::Etc::SourceParts=-", f"Dir::State::Lists={work}/lists",
                f"Dir::Cache={work}", "Dir::State::status=/dev/null", *(f"APT::Architectures::={a}" for a in ARCHITECTURES)]
    apt = ["apt-get", "-q", *(f"--option={setting}" for setting in settings)]
    run(*apt, "update")
    packages = [f"{name}:{arch}" for name in FOR_EVERY_ARCHITECTURE for arch in ARCHITECTURES]
    run(*apt, "download", *packages, *(f"{name}:amd64" for name in FOR_ONE), cwd=work)
    for package in work.glob("*.deb"):
        run("dpkg-deb", "--extract", package, work / "root")


def exports(library: Path) -> list[tuple[str, str]]:
    """Each name that a file defines, with its version or an empty text."""
    rows = (line.split() for line in run("readelf", "-W", "--dyn-syms", library).replace("[<", "").splitlines())
    words = (row[-1] for row in rows if len(row) > 7 and row[4] in ("GLOBAL", "WEAK", "UNIQUE")
             and not {"UND", "ABS"} & set(row))
    return [(word.partition("@")[0], word.partition("@")[2].lstrip("@")) for word in words if not word.endswith(")")]


def numbers(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in re.findall(r"\d+", version.rpartition("_")[2]))


def since(version: str) -> str:
    """The version, unless every platform has it or it is one that no policy numbers."""
    family = version.rpartition("_")[0]
    return version if family in BASELINE and numbers(version) > BASELINE[family] else ""


def cxx_prefix(name: str) -> str:
    """A mangled name up to its first class or function. All that C++ derives from one of these is taken to be there."""
    start = re.match(r"_Z(?:T[hv][n\d_]+_|T[A-Z]|G[A-Z]t?)?Z?(?:N[KVRO]*)?(?:St)?", name)
    if not start:
        return name
    end = start.end()
    while length := re.match(r"\d+", name[end:]):
        part = name[end + length.end():][:int(length[0])]
        end += length.end() + len(part)
        if not re.fullmatch(r"__cxx11|__gnu_\w+|__cxxabiv1", part):
            return name[:end] + "*"
    return name[:end + 2] + "*"


def c_prefix(name: str) -> str:
    return re.match(r"_ZGV|_*(?:X|gl(?=[A-Z])|[A-Za-z][a-z]*)_?|", name)[0] + "*"  # type: ignore[index]


def first_versions(files: list[Path], library: str) -> dict[str, str]:
    first: dict[str, str] = {}
    for name, version in (export for file in files for export in exports(file)):
        if not version.endswith("_PRIVATE"):
            key = cxx_prefix(name) if library == LIBSTDCXX else c_prefix(name) if library in BY_PREFIX else name
            first[key] = min(first.get(key, since(version)), since(version), key=numbers)
    return first


def folded(names: Iterable[str]) -> list[str]:
    """Words of at most a line, in which a_{x,y} stands for a_x and a_y."""
    words, rest = [], sorted(names)
    while rest:
        def word(count: int) -> str:
            stem = os.path.commonprefix(rest[:count]).rstrip("*")
            return rest[0] if count == 1 else stem + "{" + ",".join(name[len(stem):] for name in rest[:count]) + "}"

        counts = [count for count in range(1, min(len(rest), 40) + 1) if len(word(count)) <= 110]
        best = max(counts, key=lambda count: (len(" ".join(rest[:count])) - len(word(count))) / count ** 0.5)
        words.append(word(best))
        del rest[:best]
    return words


def row(fields: dict[str, object], names: Iterable[str]) -> str:
    head = "".join(f"{key} = {lua(value)}, " for key, value in fields.items() if value)
    body = " ".join(folded(names))
    if len(head) + len(body) <= 110:
        return f'  {{ {head}"{body}" }},\n'
    lines = textwrap.fill(body, 115, initial_indent="    ", subsequent_indent="    ", break_long_words=False)
    return f"  {{ {head}[[\n{lines}]] }},\n"


def lua(value: object) -> str:
    return f'"{value}"' if isinstance(value, str) else str(value).lower()


def platform_table(work: Path) -> str:
    def files(*patterns: str) -> list[Path]:
        return [file for pattern in patterns for file in sorted(work.glob("root/usr/lib/*-linux-*/" + pattern))]

    def loads(library: str) -> set[str]:
        needed = re.findall(r"\(NEEDED\).*\[(.*)\]", "".join(run("readelf", "-d", file) for file in files(library)))
        return set(needed).union(*(loads(name) for name in set(needed)))

    musl = {name for file in work.glob("root/usr/lib/*-linux-musl*/libc.so") for name, _ in exports(file)}
    rows, only_musl = [], set(musl)
    for library in PLATFORM:
        parts = [*PARTS_OF_LIBC, "ld-linux*", "ld64.so.*"] if library == "libc.so.6" else []
        groups = defaultdict(list)
        for name, version in first_versions(files(library, *parts), library).items():
            groups[version, name in only_musl].append(name)
            only_musl.discard(name)
        for version, in_musl in sorted(groups, key=lambda key: (key[0].partition("_")[0], numbers(key[0]), key[1])):
            rows.append(row({"library": library, "since": version, "musl": in_musl}, groups[version, in_musl]))
    rows.append(row({"musl": True}, only_musl))
    loaded = {library: sorted(loads(library) & set(PLATFORM) - {"libc.so.6"}) for library in PLATFORM}
    needs = "".join(f'  ["{library}"] = "{" ".join(names)}",\n' for library, names in loaded.items() if names)
    versions = ", ".join(next(work.glob(f"{name}_*_amd64.deb")).name.partition("-")[0].replace("_", " ")
                         for name in ("libc6", "musl", "libstdc++6"))
    return f"""-- The names that the platform's libraries define. `make symbol-tables` writes this file, and took it from
-- Debian's {versions} and the rest.
--
-- a_{{x,y}} stands for a_x and a_y, and a final * for any ending. `since` is the first version that has the names, if
-- some platform is older. `musl` says that musl has them too.
local M = {{}}

-- What each library loads, besides libc.
M.LOADS = {{
{needs}}}

M.NAMES = {{
{"".join(rows)}}}

return M
"""


def python_exports(work: Path, minor: int) -> set[str]:
    prefix = work / f"python3.{minor}"
    if not prefix.exists():
        run("micromamba", "create", "-qy", "--no-deps", "-p", prefix, "-c", "conda-forge", f"python=3.{minor}")
    files = [prefix / f"bin/python3.{minor}", *prefix.glob(f"lib/libpython3.{minor}*.so.1.0")]
    return {name for file in files for name, _ in exports(file)}


def stable_abi_table(work: Path) -> str:
    items = [*abi3info.FUNCTIONS.values(), *abi3info.DATAS.values()]
    exported = {minor: python_exports(work, minor) for minor in range(OLDEST_PYTHON, NEWEST_PYTHON + 1)}
    groups = defaultdict(list)
    for item in items:
        name, stable = item.symbol.name, item.added.minor
        if stable <= NEWEST_PYTHON and name in exported[NEWEST_PYTHON]:  # the rest are for Windows or for debug builds
            lacking = [minor for minor in exported if minor < stable and name not in exported[minor]]
            groups[stable, max(lacking, default=-1) + 1].append(name)
    rows = "".join(row({"stable": stable, "exported": first}, groups[stable, first]) for stable, first in sorted(groups))
    return f"""-- The names of CPython's stable ABI. `make symbol-tables` writes this file.
--
-- `stable` is the minor version of Python 3 from which they are promised. `exported` is the one from which they are
-- there at all, if that is after 3.{OLDEST_PYTHON}. a_{{x,y}} stands for a_x and a_y.
local M = {{}}

M.NEWEST = {NEWEST_PYTHON}

M.NAMES = {{
{rows}}}

return M
"""


def main() -> None:
    work = Path(sys.argv[1]).resolve()
    if not (work / "root").exists():
        fetch_debian(work)
    (TABLES / "symbols_data.lua").write_text(platform_table(work))
    (TABLES / "stable_abi_data.lua").write_text(stable_abi_table(work))


if __name__ == "__main__":
    main()
