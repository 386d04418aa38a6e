"""Asks glibc's loader about an installed wheel, and lists where the findings of `pkgrun check` differ.

The loader binds every symbol, as under `ldd -r`. What it finds outside the environment counts as missing, unless
auditwheel's policies list it as a part of the platform.
"""

import functools
import json
import re
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any

LOADER = "/lib64/ld-linux-x86-64.so.2"
POLICIES = json.loads((resources.files("auditwheel.policy") / "manylinux-policy.json").read_text())
PLATFORM = {name for policy in POLICIES for name in policy["lib_whitelist"]}
MODULE = re.compile(r"\.(cpython-\d+-[\w-]+|abi3)\.so$")


@dataclass(frozen=True)
class Trace:
    missing: set[str]  # libraries
    undefined: set[tuple[str, str]]  # each symbol, with the name of the file that uses it


def installed(venv: Path, member: str) -> Path:
    site = venv / "lib/python{}.{}/site-packages".format(*sys.version_info)
    in_data = re.fullmatch(r"[^/]+\.data/(\w+)/(.*)", member)
    if not in_data:
        return site / member
    return {"data": venv, "scripts": venv / "bin"}.get(in_data[1], site) / in_data[2]


def ask_loader(file: Path, **variables: str) -> str:
    return subprocess.run([LOADER, file], env={"LD_TRACE_LOADED_OBJECTS": "1", **variables}, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, check=False).stdout


@functools.cache
def trace(venv: Path, member: str) -> Trace:
    said = ask_loader(installed(venv, member), LD_BIND_NOW="1", LD_WARN="1")
    outside = {name for name, place in re.findall(r"\t(\S+) => (\S+)", said) if not place.startswith(str(venv))}
    undefined = re.findall(r"undefined symbol: ([^\s,]+)[^\t]*\t\((.*)\)", said)
    return Trace(outside - PLATFORM, {(symbol, Path(file).name) for symbol, file in undefined})


def policy_in(message: str) -> dict[str, Any]:
    return next(policy for policy in POLICIES if f"which {policy['name']}_x86_64 does not" in message)


def lacks_version(venv: Path, error: dict[str, Any]) -> bool:
    """Whether the loader refuses a stand-in for the platform's library, which has only the versions of the policy."""
    families = policy_in(error["message"])["symbol_versions"]["x86_64"]
    script = "".join(f"{family}_{number} {{ }};" for family, numbers in families.items() for number in numbers)
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "versions").write_text(script)
        subprocess.run(["cc", "-shared", "-nostdlib", "-xc", "/dev/null", "-Wl,--version-script=versions", "-o",
                        error["library"]], cwd=directory, check=True)
        said = ask_loader(installed(venv, error["member"]), LD_LIBRARY_PATH=directory)
    return f"version `{error['version']}' not found" in said


def is_confirmed(wheel: Path, venv: Path, error: dict[str, Any]) -> bool:
    if error["kind"] in ("missing", "unreachable"):
        return error["library"] in trace(venv, error["chain"][0]).missing
    if error["kind"] == "symbol":
        return (error["symbols"][0], Path(error["member"]).name) in trace(venv, error["chain"][0]).undefined
    if error["kind"] == "version":
        return lacks_version(venv, error)
    if error["kind"] == "blacklist":
        return set(error["symbols"]) <= set(policy_in(error["message"])["blacklist"][error["library"]])
    if error["kind"] == "isa":  # the loader judges that only when it starts a program
        command = ["qemu-x86_64", "-cpu", "qemu64", str(installed(venv, error["member"])), "--version"]
        return "ISA level is lower" in subprocess.run(command, capture_output=True, text=True, check=False).stderr
    if error["kind"] == "metadata" and "WHEEL has" in error["message"]:
        name, version, *_, platforms = wheel.stem.split("-")
        with zipfile.ZipFile(wheel) as archive:
            tags = archive.read(f"{name}-{version}.dist-info/WHEEL").decode()
        return set(re.findall(r"Tag: \S+-(\S+)", tags)) != set(platforms.split("."))
    return False


def overlooked(venv: Path, module: str, findings: list[dict[str, Any]], members: set[str]) -> list[str]:
    """What the loader misses in the wheel's own files, if it finds every library, and no finding names."""
    traced, named = trace(venv, module), {symbol for finding in findings for symbol in finding.get("symbols", [])}
    if traced.missing:
        is_explained = any(finding.get("library") for finding in findings)
        return [] if is_explained else [f"overlooked: {module} needs {', '.join(sorted(traced.missing))}"]
    return [f"overlooked: {file} uses {symbol}" for symbol, file in sorted(traced.undefined)
            if file in members and symbol not in named and not re.match(r"_*Py", symbol)]


def disagreements(wheel: Path, venv: Path, result: dict[str, Any]) -> list[str]:
    found = [f"not confirmed: {error['message']}" for error in result["errors"] if not is_confirmed(wheel, venv, error)]
    with zipfile.ZipFile(wheel) as archive:
        members = archive.namelist()
    findings, files = result["errors"] + result["warnings"] + result["notes"], {Path(name).name for name in members}
    for module in filter(MODULE.search, members):
        found += overlooked(venv, module, findings, files)
    return found
