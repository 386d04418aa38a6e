"""Notes what a build backend's Python code reads, writes, starts and warns of. journal.lua reads the notes."""

from __future__ import annotations

import os
import re
import sys
import warnings
from collections.abc import Iterator
from typing import Any

# The interpreter's own library and its packages are known by their versions.
PASSED_OVER = re.compile(r"/lib(64)?/(python|pypy)3[^/]*/|\.pyc$|^/(dev|proc|sys)/")
# Which argument of each event is the name. One that starts from a descriptor, as in shutil.rmtree, says nothing.
WRITES = {"os.rename": 1, "os.link": 1, "os.symlink": 1, "os.remove": 0, "os.mkdir": 0}
NO_DESCRIPTOR = -1


def changed_at(path: str) -> str:
    try:
        return str(os.stat(path).st_ctime_ns)
    except OSError:
        return ""


class Journal:
    """Each note is appended by itself, so that forked processes add theirs."""

    def __init__(self, path: str) -> None:
        self.descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        self.started = os.fstat(self.descriptor).st_ctime_ns
        self.noted: set[tuple[str, str]] = set()

    def note(self, kind: str, subject: str, detail: str = "") -> None:
        if (kind, subject) not in self.noted and "\0" not in subject:
            self.noted.add((kind, subject))
            os.write(self.descriptor, os.fsencode(f"{kind}\0{subject}\0{detail}\0"))

    def note_file(self, kind: str, name: Any, timed: Any = None) -> None:
        """The time of the file's last change shows later whether this was its final content."""
        if isinstance(name, (str, bytes, os.PathLike)):
            path = os.path.join(os.getcwd(), os.fsdecode(name))
            if "\0" not in path and not PASSED_OVER.search(path):
                self.note(kind, path, changed_at(timed or path))

    def note_modules(self) -> None:
        for module in list(sys.modules.values()):
            if type(module) is type(sys):
                self.note_file("module", vars(module).get("__file__"))

    def note_command(self, arguments: list[str], cwd: str) -> None:
        """What a program does cannot be seen, but the files and libraries that it is given can."""
        self.note("program", arguments[0])
        places = [word[2:] for word in arguments if word.startswith("-L")]
        names = [f"lib{word[2:]}{suffix}" for word in arguments if word.startswith("-l") for suffix in (".a", ".so")]
        words = [word.rpartition("=")[2] for word in arguments[1:]]
        for word in [".", *words, *(os.path.join(place, name) for place in places for name in names)]:
            if os.path.exists(os.path.join(cwd, word)):
                self.note_file("passed", os.path.join(cwd, word))

    def audit(self, event: str, details: tuple[Any, ...]) -> None:
        try:
            if event == "open":
                self.note_file("wrote" if details[2] & (os.O_WRONLY | os.O_RDWR) else "read", details[0])
            elif event in WRITES and details[-1] == NO_DESCRIPTOR:
                # What is renamed is no newer than it was, and may be the user's.
                is_old = event == "os.rename" and os.lstat(details[0]).st_ctime_ns < self.started
                self.note_file("wrote", details[WRITES[event]], details[0] if is_old else None)
            elif event == "subprocess.Popen":
                self.note_command([os.fsdecode(word) for word in details[1]], os.fsdecode(details[2] or "."))
        except (OSError, TypeError, ValueError):
            pass  # as in a directory that is gone; the backend's own call is not to fail for that


class Listed(str):
    """The name of a variable, as a walk through all of them gives it. To copy the environment is not to read it."""

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)


def watch_variables(journal: Journal) -> None:
    class Watched(type(os.environ)):  # type: ignore[misc]
        def __iter__(self) -> Iterator[str]:
            return map(Listed, super().__iter__())

        def __getitem__(self, name: str) -> Any:
            if type(name) is str:
                journal.note("variable", name)
            return super().__getitem__(name)

    os.environ.__class__ = Watched


def watch_warnings(journal: Journal) -> None:
    show = warnings.showwarning

    def note_and_show(message: Warning | str, *details: Any, **named: Any) -> None:
        journal.note("warning", str(message))
        show(message, *details, **named)

    warnings.showwarning = note_and_show


def start(path: str) -> Journal:
    journal = Journal(path)
    watch_variables(journal)
    watch_warnings(journal)
    sys.addaudithook(journal.audit)
    return journal
