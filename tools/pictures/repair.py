"""Builds a small wheel, repairs it, and prints an SVG picture of what pkgrun reads from it before and after."""

import argparse
import subprocess
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import escape

SOURCE = """
#include <libdeflate.h>
#include <stdio.h>
void *PyInit_core(void) { printf("%u", libdeflate_crc32(0, "", 0)); return 0; }
"""
RECIPE = """
return step "wheel" { run = function()
  local w = wheel.new { name = "demo", version = "1.0" }
  w:add { "core.*.so", into = "demo" }
  return w:write("before", { check = { needs = false } })
end }
"""
MODULE = "core.cpython-312-x86_64-linux-gnu.so"

WIDTH, MARGIN, PADDING, LINE, CHARACTER = 880, 16, 12, 20, 7.8
WHEEL_WIDTH, SYSTEM_LEFT, SYSTEM_WIDTH = 590, 666, 198
INK, EDGE, CHANGED, RISKY = "#1f2328", "#6e7781", "#0b66c3", "#cf222e"


@dataclass(frozen=True)
class Binary:
    name: str
    needed: list[str]
    rpath: str


@dataclass(frozen=True)
class Wheel:
    name: str
    binaries: list[Binary]

    def outside_needs(self) -> list[str]:
        held = {Path(binary.name).name for binary in self.binaries}
        return list(dict.fromkeys(name for binary in self.binaries for name in binary.needed if name not in held))


def run(*command: str | Path, directory: Path) -> str:
    return subprocess.run(command, cwd=directory, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def read_wheel(pkgrun: Path, directory: Path) -> Wheel:
    (file,) = directory.glob("*.whl")
    binaries = []
    with zipfile.ZipFile(file) as archive:
        for name in sorted(archive.namelist(), key=lambda name: Path(name).parts):
            if archive.read(name).startswith(b"\x7fELF"):
                archive.extract(name, directory)
                needed = run(pkgrun, "elf", "--print-needed", name, directory=directory).split()
                binaries.append(Binary(name, needed, run(pkgrun, "elf", "--print-rpath", name, directory=directory)))
    return Wheel(file.name, binaries)


def before_and_after(pkgrun: Path, directory: Path) -> tuple[Wheel, Wheel]:
    (directory / "core.c").write_text(SOURCE)
    (directory / "wheel.lua").write_text(RECIPE)
    run("cc", "-shared", "-fPIC", "core.c", "-ldeflate", "-o", MODULE, directory=directory)
    run(pkgrun, "-q", "wheel.lua", directory=directory)
    before = read_wheel(pkgrun, directory / "before")
    run(pkgrun, "repair", f"before/{before.name}", "-w", "after", directory=directory)
    return before, read_wheel(pkgrun, directory / "after")


def prose(x: float, y: float, words: str, color: str = INK, weight: str = "normal") -> str:
    return f'<text x="{x}" y="{y}" fill="{color}" font-weight="{weight}">{escape(words)}</text>'


def code(x: float, y: float, words: str, color: str = INK) -> str:
    # The stated length lets an arrow start where the words end, whichever font the reader has.
    place = f'x="{x}" y="{y}" textLength="{len(words) * CHARACTER:.1f}"'
    return f'<text {place} fill="{color}" font-family="monospace">{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, fill: str, edge: str = EDGE) -> str:
    return f'<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="6" fill="{fill}" stroke="{edge}"/>'


def arrow(start: tuple[float, float], bend: float, end: tuple[float, float], color: str) -> str:
    """Runs across to `bend`, up or down, and across again."""
    back = end[0] + (8 if bend > end[0] else -8)
    return (
        f'<path d="M{start[0]:.0f} {start[1]}H{bend}V{end[1]}H{back}" fill="none" stroke="{color}"/>'
        f'<path d="M{end[0]} {end[1]}L{back} {end[1] - 4}v8z" fill="{color}"/>'
    )


def draw_panel(title: str, wheel: Wheel, before: Wheel, after: Wheel, top: int) -> tuple[list[str], int]:
    """Returns the shapes and their lower edge. What `before` lacks is drawn as changed."""
    old_words = {before.name} | {word for binary in before.binaries for word in (binary.name, *binary.needed)}

    def color_of(word: str) -> str:
        return INK if word in old_words else CHANGED

    left, width = MARGIN + PADDING, WHEEL_WIDTH - 3 * PADDING - LINE
    values, frame_top = left + PADDING + 50, top + LINE + 8
    shapes = [prose(MARGIN, top + LINE - 4, title, weight="bold")]
    shapes.append(code(left, frame_top + LINE, wheel.name, color_of(wheel.name)))
    y, starts, ends = frame_top + LINE + PADDING, [], {}
    for binary in wheel.binaries:
        rows = [("needs", name) for name in binary.needed]
        if binary.rpath:
            rows.insert(0, ("rpath", binary.rpath))
        height = (len(rows) + 1) * LINE + PADDING
        is_graft = binary.name not in old_words
        shapes.append(box(left, y, width, height, "white", CHANGED if is_graft else EDGE))
        shapes.append(code(left + PADDING, y + LINE, binary.name, color_of(binary.name)))
        shapes.append(prose(left + width - 130, y + LINE, "graft" if is_graft else "extension module", EDGE))
        ends[Path(binary.name).name] = (left + width, y + LINE - 4)
        for index, (label, value) in enumerate(rows, start=2):
            baseline = y + index * LINE
            shapes += [prose(left + PADDING, baseline, label, EDGE), code(values, baseline, value, color_of(value))]
            if label == "needs":
                starts.append((value, (values + len(value) * CHARACTER + 8, baseline - 4)))
        y += height + PADDING

    system, row = [], frame_top + LINE + PADDING
    for name in wheel.outside_needs():
        is_promised = name in after.outside_needs()
        color = INK if is_promised else RISKY
        system.append(box(SYSTEM_LEFT + PADDING, row, SYSTEM_WIDTH - 2 * PADDING, 2 * LINE + 8, "white"))
        system.append(code(SYSTEM_LEFT + 2 * PADDING, row + LINE, name, color))
        remark = "always there" if is_promised else "may be missing"
        system.append(prose(SYSTEM_LEFT + 2 * PADDING, row + 2 * LINE - 2, remark, EDGE if is_promised else RISKY))
        ends[name], row = (SYSTEM_LEFT + PADDING, row + LINE - 4), row + 2 * LINE + 8 + PADDING

    bottom = max(y, row)
    frames = [
        box(MARGIN, frame_top, WHEEL_WIDTH, bottom - frame_top, "#f6f8fa"),
        box(SYSTEM_LEFT, frame_top, SYSTEM_WIDTH, bottom - frame_top, "#f6f8fa"),
        prose(SYSTEM_LEFT + PADDING, frame_top + LINE, "The user's system"),
    ]
    outside = wheel.outside_needs()
    for name, start in starts:
        if name in outside:
            bend = MARGIN + WHEEL_WIDTH + LINE * (1 + outside.index(name))
            shapes.append(arrow(start, bend, ends[name], EDGE if name in after.outside_needs() else RISKY))
        else:
            shapes.append(arrow(start, left + width + LINE + 4, ends[name], CHANGED))
    return frames + system + shapes, bottom


def draw(before: Wheel, after: Wheel) -> str:
    upper, middle = draw_panel("Before the repair", before, before, after, 8)
    lower, bottom = draw_panel("After the repair, with the changes in blue", after, before, after, middle + MARGIN)
    size = f'width="{WIDTH}" height="{bottom + MARGIN}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {WIDTH} {bottom + MARGIN}"'
    head += ' font-family="sans-serif" font-size="13">'
    return "\n".join([head, f'<rect {size} fill="white"/>', *upper, *lower, "</svg>"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pkgrun", type=Path)
    pkgrun = parser.parse_args().pkgrun.resolve()
    with tempfile.TemporaryDirectory() as directory:
        print(draw(*before_and_after(pkgrun, Path(directory))))


if __name__ == "__main__":
    main()
