"""Keeps the object files that a backend's Python code has a compiler make, as setuptools does.

setuptools goes by time stamps, and knows nothing of flags or headers. So it is left to compile everything each time, and
a command that has run before, on files with the same contents, gets its earlier result.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

from observer import Journal

SOURCE = re.compile(r"\.(c|cc|cpp|cxx|C|cu)$")
# With these, a compiler reads or writes more than its depfile and its object tell.
UNSUITABLE = re.compile(r"@|-M|-Wp,-M|-fprofile|-fauto-profile|-fplugin|-fmodules|--coverage|-gsplit-dwarf|-save-temps")
VARIABLES = ("PATH", "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "SOURCE_DATE_EPOCH")


def digest(path: str) -> str | None:
    try:
        return hashlib.sha256(Path(path).read_bytes()).hexdigest()
    except OSError:
        return None


def prerequisites(depfile: Path) -> list[str]:
    rule = os.fsdecode(depfile.read_bytes()).replace("\\\n", " ").partition(": ")[2]
    return [re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in re.findall(r"(?:\\ |\S)+", rule)]


class Compilation:
    def __init__(self, stem: Path, output: str, cwd: str, journal: Journal) -> None:
        self.output, self.cwd, self.journal = output, cwd, journal
        self.object, self.depfile, self.facts = (stem.with_suffix(suffix) for suffix in (".o", ".d", ".json"))

    def restore(self) -> bool:
        try:
            digests = json.loads(self.facts.read_bytes())
            for path in digests:
                self.journal.note_file("read", path)
            if all(digest(path) == known for path, known in digests.items()):
                shutil.copyfile(self.object, self.output)
                return True
        except (OSError, ValueError):
            pass
        return False

    def begin(self) -> list[str]:
        """Gives the flags that make the compiler list what it reads."""
        self.facts.write_bytes(b"")  # voids what is kept, and notes the time
        return ["-MD", "-MF", str(self.depfile)]

    def keep(self) -> None:
        with contextlib.suppress(OSError):
            started = self.facts.stat().st_ctime_ns
            digests = {path: digest(path) for path in (os.path.join(self.cwd, n) for n in prerequisites(self.depfile))}
            edited = {path for path in digests if os.stat(path).st_ctime_ns > started}
            for path in digests:
                self.journal.note_file("unsteady" if path in edited else "read", path)
            if digests and not edited:
                shutil.copyfile(self.output, self.object)
                self.facts.write_text(json.dumps(digests))


class Objects:
    def __init__(self, tree: str, directory: str, journal: Journal) -> None:
        self.tree, self.directory, self.journal = tree, Path(directory), journal
        self.used: dict[str, Compilation] = {}

    def compilation(self, arguments: Any, settings: dict[str, Any]) -> Compilation | None:
        if not isinstance(arguments, (list, tuple)) or settings.get("shell") or settings.get("executable"):
            return None
        words = [os.fsdecode(word) for word in arguments]
        if "-c" not in words or "-o" not in words[:-1] or any(map(UNSUITABLE.match, words)):
            return None
        cwd = os.path.abspath(os.fsdecode(settings.get("cwd") or "."))
        output = os.path.join(cwd, words[words.index("-o") + 1])
        if not (output.startswith(self.tree + "/") and output.endswith(".o") and any(map(SOURCE.search, words))):
            return None
        variables = dict(settings.get("env") or os.environ)
        key = hashlib.sha256(json.dumps([words, cwd, *map(variables.get, VARIABLES)]).encode()).hexdigest()
        self.directory.mkdir(exist_ok=True)
        self.used[key] = Compilation(self.directory / key, output, cwd, self.journal)
        return self.used[key]

    def clear_tree(self) -> None:
        """Where setuptools finds an object that is newer than its source, it may start no command."""
        for compilation in self.used.values():
            Path(compilation.output).unlink(missing_ok=True)

    def drop_unused(self) -> None:
        for path in self.directory.glob("*"):
            if path.stem not in self.used:
                path.unlink()


def start(tree: str, directory: str, journal: Journal) -> Objects:
    objects = Objects(tree, directory, journal)
    start_process, wait = subprocess.Popen.__init__, subprocess.Popen.wait

    def start_unless_kept(process: Any, args: Any, *details: Any, **settings: Any) -> None:
        compilation = objects.compilation(args, settings)
        if compilation and compilation.restore():
            args = ["/bin/sh", "-c", ":"]
        elif compilation:
            args, process.compilation = [*args, *compilation.begin()], compilation
        start_process(process, args, *details, **settings)

    def wait_and_keep(process: Any, timeout: float | None = None) -> int:
        status = wait(process, timeout)
        compilation = vars(process).pop("compilation", None)
        if compilation and status == 0:
            compilation.keep()
        return status

    subprocess.Popen.__init__ = start_unless_kept  # type: ignore[assignment,method-assign]
    subprocess.Popen.wait = wait_and_keep  # type: ignore[assignment,method-assign]
    return objects
