"""Calls one hook of a PEP 517 backend, in the project's directory. Usage: hook.py REQUEST.json"""

from __future__ import annotations

import importlib
import json
import os
import sys
from typing import Any


def load_backend(name: str, search: list[str]) -> Any:
    sys.path[:0] = [os.path.abspath(directory) for directory in search]
    module, _, attributes = name.partition(":")
    backend = importlib.import_module(module.strip())
    for attribute in filter(None, attributes.strip().split(".")):
        backend = getattr(backend, attribute)
    return backend


def main() -> None:
    with open(sys.argv[1], encoding="utf-8") as source:
        request = json.load(source)
    here = os.path.dirname(os.path.realpath(__file__))
    sys.path.insert(0, here)
    import objects
    import observer

    # The project may have modules of the same names.
    del sys.modules["objects"], sys.modules["observer"]
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != here]
    # One stream keeps the lines in order, and no question can wait for an answer.
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.stdout = sys.stderr
    journal = observer.start(request["journal"])
    kept = objects.start(request["tree"], request["objects"], journal)
    try:
        backend = load_backend(request["backend"], request["backend_path"])
        config = request["config"] or None
        if request["hook"] == "build_wheel":
            backend.build_wheel(request["into"], config)
            kept.drop_unused()
        elif hasattr(backend, request["hook"]):
            for requirement in getattr(backend, request["hook"])(config):
                journal.note("requires", requirement)
    finally:
        kept.clear_tree()
        journal.note_modules()


if __name__ == "__main__":
    main()
