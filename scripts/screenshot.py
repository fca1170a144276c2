#!/usr/bin/env python3
"""Makes the README's picture: drives the real lab in tmux, and writes its screen as SVG.

scripts/screenshot.py target/release/clarith docs/lab.svg
"""

import argparse
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from html import escape
from itertools import groupby
from pathlib import Path

COLUMNS, ROWS = 160, 31
CELL_WIDTH, CELL_HEIGHT, MARGIN = 9, 19, 12

# The keys to press, and the text to wait for after each.
SCENE = [
    (["2"], "demo-faults"),
    (["/", "drops a carry", "Enter", "r"], "failed in"),
    (["3", "Enter"], "Step"),
]

# Foreground, background, and the colours that the lab uses, by their number in the palette.
PALETTES = {
    "dark": ("#d4d7dd", "#16181d", {1: "#f2777a", 2: "#8fc97a", 5: "#cc99cc", 6: "#5fc4d0"}),
    "light": ("#24292f", "#ffffff", {1: "#cf222e", 2: "#1a7f37", 5: "#8250df", 6: "#1b7c83"}),
}

# Lines and blocks are drawn as shapes, since fonts leave gaps between them. Units are one cell.
LINES = {
    "─": "M0 .5H1",
    "│": "M.5 0V1",
    "╭": "M1 .5Q.5 .5 .5 1",
    "╮": "M0 .5Q.5 .5 .5 1",
    "╰": "M1 .5Q.5 .5 .5 0",
    "╯": "M0 .5Q.5 .5 .5 0",
}
# Left edge, width and opacity.
BLOCKS = {
    **{shade: (0.0, 1.0, (index + 1) / 4) for index, shade in enumerate("░▒▓█")},
    "▐": (0.5, 0.5, 1.0),
    "┃": (0.33, 0.34, 1.0),
}


@dataclass(frozen=True)
class Style:
    colour: int | None = None
    bold: bool = False
    dim: bool = False
    reverse: bool = False

    def after(self, codes: str) -> "Style":
        """The style once a terminal has taken these SGR codes."""
        style = self
        for code in (int(code or 0) for code in codes.replace("38;5;", "3").split(";")):
            if code == 0:
                style = Style()
            elif code in (1, 2, 7):
                flags = {1: replace(style, bold=True), 2: replace(style, dim=True)}
                style = flags.get(code, replace(style, reverse=True))
            elif 30 <= code <= 39:
                style = replace(style, colour=None if code == 39 else code - 30)
        return style


def cells(screen: str) -> Iterator[list[tuple[str, Style]]]:
    style = Style()
    for line in screen.splitlines():
        row = []
        for codes, letter in re.findall(r"\x1b\[([0-9;]*)m|(.)", line):
            if letter:
                row.append((letter, style))
            else:
                style = style.after(codes)
        yield row


def shapes(letter: str, column: int, row: int, count: int, ink: str) -> str:
    """A run of one line or block character."""
    x, y = column * CELL_WIDTH, row * CELL_HEIGHT
    if letter in BLOCKS:
        left, width, opacity = BLOCKS[letter]
        box = f'x="{x + left * CELL_WIDTH:g}" y="{y}" width="{width * count * CELL_WIDTH:g}" height="{CELL_HEIGHT}"'
        return f'<rect {box} fill="{ink}" fill-opacity="{opacity:g}" shape-rendering="crispEdges"/>'
    steps = []
    for command, numbers in re.findall(r"([A-Z])([^A-Z]*)", LINES[letter]):
        axes = [(x, count * CELL_WIDTH), (y, CELL_HEIGHT)][command == "V" :] * 2
        points = (start + float(number) * size for number, (start, size) in zip(numbers.split(), axes, strict=False))
        steps.append(command + " ".join(f"{point:g}" for point in points))
    return f'<path d="{"".join(steps)}" stroke="{ink}" fill="none"/>'


def words(text: str, column: int, row: int, ink: str, bold: bool) -> str:
    """Each word has its own place, so that columns line up whatever font the reader has."""
    style = f'y="{row * CELL_HEIGHT + 14}" fill="{ink}"' + ' font-weight="bold"' * bold
    return "".join(
        f'<text x="{(column + word.start()) * CELL_WIDTH}" {style}>{escape(word[0])}</text>'
        for word in re.finditer(r"\S+", text)
    )


def svg(screen: str, columns: int, palette: str) -> str:
    foreground, background, colours = PALETTES[palette]
    rows, parts = list(cells(screen)), []
    for row, line in enumerate(rows):
        column = 0
        for (style, shape), run in groupby(line, lambda cell: (cell[1], cell[0] * (cell[0] in LINES | BLOCKS))):
            text = "".join(letter for letter, _ in run)
            ink = colours.get(style.colour or 0, foreground)
            if style.reverse:
                parts.append(shapes("█", column, row, len(text), ink))
                ink = background
            part = shapes(shape, column, row, len(text), ink) if shape else words(text, column, row, ink, style.bold)
            parts.append(f'<g opacity=".6">{part}</g>' if style.dim else part)
            column += len(text)
    width, height = columns * CELL_WIDTH + 2 * MARGIN, len(rows) * CELL_HEIGHT + 2 * MARGIN
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" height="{height}">',
            f'<rect width="100%" height="100%" rx="8" fill="{background}"/>',
            f'<g transform="translate({MARGIN} {MARGIN})" font-size="15"',
            ' font-family="DejaVu Sans Mono, Menlo, Consolas, monospace">',
            *parts,
            "</g></svg>\n",
        ]
    )


def play(program: Path) -> str:
    """The lab's screen after the scene, in a tmux and a home of their own."""
    with tempfile.TemporaryDirectory() as home:
        variables = {
            **os.environ,
            "NO_COLOR": "",
            **{f"XDG_{name}_HOME": home for name in ("CONFIG", "CACHE", "STATE")},
        }

        def tmux(*arguments: str) -> str:
            command = ["tmux", "-u", "-f", os.devnull, "-S", f"{home}/tmux", *arguments]
            return subprocess.check_output(command, env=variables, cwd=home, encoding="utf-8")

        tmux("new-session", "-d", "-x", str(COLUMNS), "-y", str(ROWS), str(program.resolve()), "--no-mouse")
        try:
            for keys, awaited in SCENE:
                tmux("send-keys", *keys)
                deadline = time.monotonic() + 120
                while awaited not in tmux("capture-pane", "-p"):
                    if time.monotonic() > deadline:
                        raise SystemExit(f"the lab never showed {awaited!r}:\n{tmux('capture-pane', '-p')}")
                    time.sleep(0.1)
            return tmux("capture-pane", "-p", "-e", "-N")
        finally:
            tmux("kill-server")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--palette", choices=list(PALETTES), default="dark")
    arguments = parser.parse_args()
    arguments.output.write_text(svg(play(arguments.program), COLUMNS, arguments.palette), encoding="utf-8")


if __name__ == "__main__":
    main()
