"""Runs shell commands on a pseudo-terminal, and prints an SVG picture of what is on its screen at the end."""

import argparse
import fcntl
import itertools
import os
import pty
import re
import struct
import subprocess
import sys
import termios
from dataclasses import dataclass, replace
from xml.sax.saxutils import escape

CELL_WIDTH, CELL_HEIGHT, FONT_SIZE, MARGIN = 8.4, 19, 14, 16
BACKGROUND, FOREGROUND, DIM = "#161b22", "#e6edf3", "#9198a1"
COLORS = ["#6e7681", "#ff7b72", "#56d364", "#e3b341", "#79c0ff", "#d2a8ff", "#56d4dd", FOREGROUND]
# Fonts leave gaps between these, so they are drawn as rectangles.
BLOCKS = {character: (index + 1) / 8 for index, character in enumerate("▏▎▍▌▋▊▉█")}
TOKEN = re.compile(r"\x1b\[([0-9;?]*)([A-Za-z])|.", re.DOTALL)


@dataclass(frozen=True)
class Style:
    color: str = FOREGROUND
    bold: bool = False

    def after(self, code: int) -> "Style":
        if code == 1:
            return replace(self, bold=True)
        if code == 2:
            return replace(self, color=DIM)
        if 30 <= code <= 37:
            return replace(self, color=COLORS[code - 30])
        return Style()


Row = list[tuple[str, Style]]


class Screen:
    """As much of a terminal as pkgrun uses. It grows downwards instead of scrolling."""

    def __init__(self, columns: int) -> None:
        self.columns = columns
        self.rows: list[Row] = [[]]
        self.y = self.x = 0
        self.style = Style()
        self.wraps = True

    def feed(self, output: str) -> None:
        for token in TOKEN.finditer(output):
            if token[2]:
                self.obey(token[1], token[2])
            elif token[0] == "\r":
                self.x = 0
            elif token[0] == "\n":
                self.new_line()
            else:
                self.put(token[0])

    def obey(self, arguments: str, command: str) -> None:
        if command == "m":
            for code in arguments.split(";"):
                self.style = self.style.after(int(code or 0))
        elif command == "A":
            self.y = max(self.y - int(arguments or 1), 0)
        elif command in "JK":
            del self.rows[self.y][self.x :]
            if command == "J":
                del self.rows[self.y + 1 :]
        elif arguments == "?7":
            self.wraps = command == "h"

    def new_line(self) -> None:
        self.y, self.x = self.y + 1, 0
        if self.y == len(self.rows):
            self.rows.append([])

    def put(self, character: str) -> None:
        if self.x == self.columns and self.wraps:
            self.new_line()
        if self.x < self.columns:
            self.rows[self.y][self.x : self.x + 1] = [(character, self.style)]
            self.x += 1


def record(command: str, columns: int, directory: str) -> tuple[str, int]:
    """Returns what the command wrote to its terminal, and its exit status."""
    reader, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 50, columns, 0, 0))
    variables = os.environ | {"TERM": "xterm", "NO_COLOR": ""}
    chunks = []
    with subprocess.Popen(
        command, shell=True, cwd=directory, env=variables, stdin=terminal, stdout=terminal, stderr=terminal
    ) as process:
        os.close(terminal)
        try:
            while chunk := os.read(reader, 1 << 16):
                chunks.append(chunk)
        except OSError:  # how Linux says that the last writer has gone
            pass
    os.close(reader)
    return b"".join(chunks).decode(), process.returncode


def draw_row(row: Row, top: float) -> list[str]:
    shapes, column = [], 0
    for (style, is_bar), cells in itertools.groupby(row, lambda cell: (cell[1], cell[0] in BLOCKS)):
        run = "".join(character for character, _ in cells)
        # SVG collapses spaces, so each phrase gets a place of its own, and a length that holds for any font.
        for phrase in re.finditer(r"\S+( \S+)*", run):
            left = MARGIN + (column + phrase.start()) * CELL_WIDTH
            width = sum(BLOCKS.get(character, 1) for character in phrase[0]) * CELL_WIDTH
            paint = f'fill="{style.color}"' + (' font-weight="bold"' if style.bold else "")
            if is_bar:
                shapes.append(f'<rect x="{left:.1f}" y="{top + 3}" width="{width:.1f}" height="13" {paint}/>')
            else:
                place = f'x="{left:.1f}" y="{top + FONT_SIZE}" textLength="{width:.1f}"'
                shapes.append(f"<text {place} {paint}>{escape(phrase[0])}</text>")
        column += len(run)
    return shapes


def draw(screen: Screen) -> str:
    rows = screen.rows if screen.rows[-1] else screen.rows[:-1]
    width, height = round(screen.columns * CELL_WIDTH + 2 * MARGIN), len(rows) * CELL_HEIGHT + 2 * MARGIN
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"',
        f' font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="{FONT_SIZE}">',
        f'<rect width="{width}" height="{height}" rx="8" fill="{BACKGROUND}"/>',
    ]
    for index, row in enumerate(rows):
        lines += draw_row(row, MARGIN + index * CELL_HEIGHT)
    return "\n".join([*lines, "</svg>"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", nargs="+", metavar="COMMAND", help="a line for the shell, shown after a prompt")
    parser.add_argument("--columns", type=int, default=80)
    parser.add_argument("--directory", default=".", help="where the commands run")
    parser.add_argument("--status", type=int, default=0, help="a failure that the picture is meant to show")
    options = parser.parse_args()
    screen = Screen(options.columns)
    for command in options.commands:
        output, status = record(command, options.columns, options.directory)
        if status not in (0, options.status):
            sys.exit(f"{command} ended with status {status}:\n{output}")
        screen.feed(f"\x1b[2m$ \x1b[0;1m{command}\x1b[0m\n{output}")
    print(draw(screen))


if __name__ == "__main__":
    main()
