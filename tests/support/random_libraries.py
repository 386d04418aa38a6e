"""Builds a wheel of random libraries for each seed, and asks the real loader whether its modules load.

Usage: random_libraries.py glibc|musl FIRST LAST. It prints a line for each wheel: its path, a tab, and "loads" or what
the loader said. Each library is linked against sound stand-ins for the others, and is then shipped with faults.
"""

import base64
import hashlib
import random
import subprocess
import sys
import zipfile
from dataclasses import dataclass, field, replace
from pathlib import Path

COMPILERS = {"glibc": "gcc", "musl": "musl-gcc"}
PLATFORMS = {"glibc": "manylinux_2_28_x86_64", "musl": "musllinux_1_2_x86_64"}
OPENER = """#include <dlfcn.h>
#include <stdio.h>
int main(int count, char **words) { return dlopen(words[1], RTLD_NOW) ? 0 : puts(dlerror()) + 1; }
"""


@dataclass
class Library:
    name: str
    directory: str
    # By symbol: "" for no version, "@@V1" for a default one, and "@V1" for one that is only kept for old users.
    defines: dict[str, str] = field(default_factory=dict)
    uses: dict[str, str] = field(default_factory=dict)  # "call", "data", "weak", or "unused" for no relocation
    needs: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)


def assembly(library: Library) -> str:
    lines = [".text", "call puts@PLT"]
    for symbol, version in library.defines.items():
        label = symbol + "_impl" if version else symbol
        lines += [f".globl {label}", f".type {label}, @function", f"{label}: ret"]
        lines += [f".symver {label}, {symbol}{version}"] if version else []
    for symbol, how in library.uses.items():
        lines += {
            "call": [f"call {symbol}@PLT"],
            "data": [".data", f".quad {symbol}", ".text"],
            "weak": [f".weak {symbol}", f"mov {symbol}@GOTPCREL(%rip), %rax"],
            "unused": [f".globl {symbol}"],
        }[how]
    return "\n".join([*lines, '.section .note.GNU-stack,"",@progbits', ""])


def link(library: Library, output: Path, stand_ins: Path, libc: str) -> None:
    output.parent.mkdir(parents=True, exist_ok=True)
    command = ["ld", "-shared", "-soname", library.name, "-o", output, "part.o", *library.flags]
    versions = sorted({version.lstrip("@") for version in library.defines.values()} - {""})
    if versions:
        Path("versions.map").write_text("".join(f"{version} {{ }};" for version in versions))
        command += ["--version-script=versions.map"]
    subprocess.run(["as", "-o", "part.o"], input=assembly(library), text=True, check=True)
    subprocess.run([*command, *(stand_ins / name for name in library.needs), libc], check=True)


def sound_libraries(rng: random.Random) -> list[Library]:
    """One or two modules, and then libraries, each of which something before it loads."""
    modules = [Library(f"m{n}.so", ".", {f"PyInit_m{n}": ""}) for n in range(rng.randint(1, 2))]
    libraries = [Library(f"lib{n}.so", rng.choice([".", ".", "lib"])) for n in range(rng.randint(2, 4))]
    everything = modules + libraries
    for number, library in enumerate(libraries):
        is_versioned = rng.random() < 0.6
        for symbol in [f"f{number}", f"g{number}", *rng.sample(["shared", "other"], rng.randint(0, 1))]:
            library.defines[symbol] = rng.choice(["@@V1", "@@V2", "@@V2", ""]) if is_versioned else ""
        user = rng.choice(everything[:len(modules) + number])
        if user in libraries and rng.random() < 0.3:
            user.flags.append(f"--{rng.choice(['filter', 'auxiliary'])}={library.name}")
        else:
            user.needs.append(library.name)
    for user in everything:
        others = [library for library in libraries if library is not user]
        user.needs += [other.name for other in others if other.name not in user.needs and rng.random() < 0.2]
        for other in others:
            for symbol in other.defines:
                if symbol not in user.defines and rng.random() < (0.6 if other.name in user.needs else 0.12):
                    user.uses[symbol] = rng.choice(["call", "call", "data", "weak", "unused"])
        if rng.random() < 0.3:
            user.uses[rng.choice(["getpid", "getpid", "getpid", "no_such_call"])] = rng.choice(["call", "weak", "unused"])
        rpath = rng.choices(["$ORIGIN:$ORIGIN/lib:$ORIGIN/..", "$ORIGIN", ""], [12 if user in modules else 4, 1, 2])[0]
        user.flags += ["-rpath", rpath, rng.choice(["--enable-new-dtags", "--disable-new-dtags"])] if rpath else []
    return everything


def damaged(libraries: list[Library], rng: random.Random) -> list[Library]:
    shipped = [replace(library, defines=dict(library.defines)) for library in libraries]
    for _ in range(rng.choice([0, 1, 1, 2])):
        victim, other = rng.sample([library for library in shipped if library.name.startswith("lib")] * 2, 2)
        symbol = rng.choice([*victim.defines] or ["none"])
        fault = rng.choice(["remove", "move", "renumber", "hide", "unversion", "leave out", "namesake"])
        if fault == "remove":
            victim.defines.pop(symbol, None)
        elif fault == "move" and symbol not in other.uses:
            other.defines[symbol] = victim.defines.pop(symbol, "")
        elif fault == "renumber":
            victim.defines[symbol] = rng.choice(["@@V1", "@@V2", "@@V3"])
        elif fault == "hide":
            victim.defines[symbol] = rng.choice(["@V1", "@V2"])
        elif fault == "unversion":
            victim.defines = dict.fromkeys(victim.defines, "")
        elif fault == "leave out" and len(shipped) > 3 and sum(each.name.startswith("lib") for each in shipped) > 1:
            shipped.remove(victim)
        elif fault == "namesake":
            defines = {name: version for name, version in victim.defines.items() if name != symbol}
            shipped.append(replace(victim, directory="lib" if victim.directory == "." else ".", defines=defines))
    return shipped


def pack(tree: Path, platform: str) -> Path:
    wheel, info = tree.parent / f"demo-1.0-py3-none-{platform}.whl", "demo-1.0.dist-info/"
    members = {str(file.relative_to(tree.parent)): file.read_bytes() for file in sorted(tree.rglob("*.so"))}
    members[info + "METADATA"] = b"Metadata-Version: 2.1\nName: demo\nVersion: 1.0\n"
    members[info + "WHEEL"] = f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-{platform}\n".encode()
    record = ""
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
            record += f"{name},sha256={digest},{len(data)}\n"
        archive.writestr(info + "RECORD", record + info + "RECORD,,\n")
    return wheel


def main(libc_name: str, first: str, last: str) -> None:
    subprocess.run([COMPILERS[libc_name], "-xc", "-", "-o", "opener"], input=OPENER, text=True, check=True)
    # musl's library is its loader too.
    listing = subprocess.check_output(["readelf", "-l", "opener"], text=True)
    libc = "-l:libc.so.6"
    if libc_name == "musl":
        Path("libc.so").symlink_to(listing.partition("interpreter: ")[2].partition("]")[0])
        libc = "-l:libc.so"
    for seed in range(int(first), int(last) + 1):
        rng, work = random.Random(seed), Path(str(seed))
        libraries, stand_ins = sound_libraries(rng), work / "stand-ins"
        for library in libraries:
            if library.name.startswith("lib"):
                link(Library(library.name, ".", library.defines, flags=["-L."]), stand_ins / library.name, stand_ins, libc)
        for library in damaged(libraries, rng):
            output = work / "demo" / library.directory / library.name
            link(replace(library, flags=[*library.flags, "-L."]), output, stand_ins, libc)
        refusals = [subprocess.run(["./opener", module.resolve()], capture_output=True, text=True, check=False)
                    for module in sorted(work.glob("demo/m*.so"))]
        said = [f"{run.returncode}: {run.stdout.strip()}" for run in refusals if run.returncode]
        print(pack(work / "demo", PLATFORMS[libc_name]), said[0] if said else "loads", sep="\t")


if __name__ == "__main__":
    main(*sys.argv[1:])
