"""Declares and defines a function for each operator. Usage: gen.py OPERATORS DIRECTORY"""

import sys
from pathlib import Path


def update(path: Path, text: str) -> None:
    """Leaves an unchanged file alone, so that nothing is compiled again."""
    if not path.exists() or path.read_text() != text:
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)


names = Path(sys.argv[1]).read_text().split()
template = (Path(__file__).parent / "templates/Register.cpp").read_text()
update(Path(sys.argv[2], "NPUNativeFunctions.h"), "const char *npu_operators();\n")
update(Path(sys.argv[2], "RegisterNPU.cpp"), template.replace("$names", " ".join(names)))
