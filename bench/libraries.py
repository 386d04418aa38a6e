"""Prints the CPU time of a wheel step for 200 and for 2,000 libraries in 50 directories. Usage: libraries.py PKGRUN"""

import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

DIRECTORIES = 50
NEEDS = ("AAAAAA", "BBBBBB", "CCCCCC")
RECIPE = 'return rule.wheel "wheel" { name = "many", version = "1", files = "many" }'


def compile_library(work: Path, name: str, *flags: str) -> bytes:
    file = f"lib{name}.so"
    command = ["cc", "-shared", "-fPIC", "-xc", "-", f"-Wl,-soname,{file},--no-as-needed", "-L.", *flags, "-o", file]
    subprocess.run(command, input=b"int value;", cwd=work, check=True)
    return (work / file).read_bytes()


def make_libraries(work: Path, count: int, rpath: str) -> None:
    """Each needs three earlier ones. All are copies of two files, with other names written into them."""
    leaves = [compile_library(work, name) for name in NEEDS]
    flags = [f"-l{name}" for name in NEEDS] + ([f"-Wl,-rpath,{rpath}"] if rpath else [])
    template, chance = compile_library(work, "SSSSSS", *flags), random.Random(1)
    for number in range(count):
        if number < len(NEEDS):
            library = leaves[number].replace(NEEDS[number].encode(), b"%06d" % number)
        else:
            library = template.replace(b"SSSSSS", b"%06d" % number)
            for name, needed in zip(NEEDS, chance.sample(range(number), len(NEEDS))):
                library = library.replace(name.encode(), b"%06d" % needed)
        directory = work / f"many/d{number % DIRECTORIES}"
        directory.mkdir(parents=True, exist_ok=True)
        (directory / f"lib{number:06d}.so").write_bytes(library)


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(pkgrun: Path, count: int, rpath: str) -> float:
    with tempfile.TemporaryDirectory() as work:
        make_libraries(Path(work), count, rpath)
        Path(work, "wheel.lua").write_text(RECIPE)
        before = children_seconds()
        subprocess.run([pkgrun, "wheel.lua", "-q"], cwd=work, check=True, stdout=subprocess.DEVNULL)
        return children_seconds() - before


def main() -> None:
    pkgrun = Path(sys.argv[1]).resolve()
    everywhere = ":".join(f"$ORIGIN/../d{number}" for number in range(DIRECTORIES))
    for title, rpath in ("no rpaths", ""), ("every directory on each rpath", everywhere):
        few, many = measure(pkgrun, 200, rpath), measure(pkgrun, 2000, rpath)
        print(f"{title}: {few:.2f} s for 200, {many:.2f} s for 2,000, {many / few:.1f} times as much")


if __name__ == "__main__":
    main()
