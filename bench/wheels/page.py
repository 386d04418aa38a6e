"""Puts new figures into the tables of a Markdown page."""

import sys
from pathlib import Path

Table = list[list[str]]  # the heading first


def line_of(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def cells_of(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip("|").split("|")]


def record(page: Path, table: Table) -> Table:
    """In the page's table with this heading, replaces the rows with the same first cells. Returns it as it then is."""
    lines = page.read_text().splitlines()
    if line_of(table[0]) not in lines:
        sys.exit(f"{page} has no table with the heading {line_of(table[0])}")
    start = end = lines.index(line_of(table[0])) + 2
    while end < len(lines) and lines[end].startswith("|"):
        end += 1
    old, new = ({cells[0]: cells for cells in rows} for rows in (map(cells_of, lines[start:end]), table[1:]))
    rows = list((new if old.keys() <= new.keys() else old | new).values())
    lines[start:end] = map(line_of, rows)
    page.write_text("\n".join(lines) + "\n")
    return [table[0], *rows]
