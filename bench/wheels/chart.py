"""Draws the times of the rows as an SVG bar chart."""

from html import escape
from typing import NamedTuple

WIDTH, LABEL_WIDTH, BAR_WIDTH, BAR_HEIGHT, ROW_HEIGHT, TOP = 780, 200, 500, 14, 44, 44
THEIRS, OURS = "#b4bac2", "#0b66c3"
FONT = 'font-family="sans-serif" font-size="13" fill="#1f2328"'


class Bars(NamedTuple):
    title: str
    theirs: float
    ours: float
    ratio: float

    @classmethod
    def of(cls, title: str, *figures: str) -> "Bars":
        """From the cells of a Markdown table."""
        return cls(title.replace("`", "").replace("*", ""), *(float(figure.removesuffix(" s")) for figure in figures))


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(words)}</text>'


def bar(x: float, y: float, width: float, colour: str, label: str) -> str:
    shape = f'<rect x="{x:.0f}" y="{y:.0f}" width="{max(width, 1):.1f}" height="{BAR_HEIGHT}" fill="{colour}"/>'
    return shape + text(x + width + 6, y + 12, label)


def draw(rows: list[Bars]) -> str:
    """Each row has its own scale, on which the other tools' time fills the width."""
    height = TOP + ROW_HEIGHT * len(rows)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" {FONT}>',
        f'<rect width="{WIDTH}" height="{height}" fill="white"/>',
        bar(LABEL_WIDTH, 12, BAR_HEIGHT, THEIRS, "auditwheel and wheel"),
        bar(LABEL_WIDTH + 180, 12, BAR_HEIGHT, OURS, "pkgrun (each row has its own scale)"),
    ]
    for index, (title, theirs, ours, ratio) in enumerate(rows):
        y, scale = TOP + ROW_HEIGHT * index, BAR_WIDTH / max(theirs, ours)
        parts += [
            text(LABEL_WIDTH - 10, y + 20, title, 'text-anchor="end"'),
            bar(LABEL_WIDTH, y, theirs * scale, THEIRS, f"{theirs:.1f} s"),
            bar(LABEL_WIDTH, y + BAR_HEIGHT + 2, ours * scale, OURS, f"{ours:.2f} s, {ratio:.0f}× as fast"),
        ]
    return "\n".join([*parts, "</svg>", ""])
