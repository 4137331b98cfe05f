"""Draws the speedups as an SVG bar chart, on a logarithmic axis that starts bars at 1x."""

import math
from collections.abc import Sequence
from html import escape

from .comparison import Row

WIDTH, LEFT, RIGHT, TOP, BOTTOM = 720, 170, 50, 56, 30
ROW_HEIGHT = 17
FASTER, SLOWER, GRID, INK = "#2a7ab9", "#d1603d", "#d8dde3", "#24292f"


def _text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def _box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.0f}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def draw(rows: Sequence[Row], machine: str) -> str:
    speedups = {row.name: row.speedup for row in rows if row.speedup}
    low = math.floor(math.log2(min([1, *speedups.values()])))
    high = math.ceil(math.log2(max([2, *speedups.values()])))
    bottom = TOP + ROW_HEIGHT * len(speedups)

    def position(speedup: float) -> float:
        return LEFT + (math.log2(speedup) - low) / (high - low) * (WIDTH - LEFT - RIGHT)

    shapes = [
        _box(0, 0, WIDTH, bottom + BOTTOM, "white"),
        _text(WIDTH / 2, 22, "Pullback's speedup over the fastest peer on each workload", "middle"),
        _text(WIDTH / 2, 39, machine, "middle"),
    ]
    for tick in (2.0**power for power in range(low, high + 1)):
        shapes.append(_box(position(tick) - 0.5, TOP, 1, bottom - TOP, INK if tick == 1 else GRID))
        shapes.append(_text(position(tick), bottom + 16, f"{tick:g}x", "middle"))
    for index, (name, speedup) in enumerate(speedups.items()):
        top = TOP + index * ROW_HEIGHT
        start, end = sorted([position(1), position(speedup)])
        shapes += [
            _text(LEFT - 10, top + 13, name, "end"),
            _box(start, top + 2, end - start, ROW_HEIGHT - 4, FASTER if speedup >= 1 else SLOWER),
            _text(end + 5, top + 13, f"{speedup:.2f}x"),
        ]
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + BOTTOM}"'
        f' font-family="sans-serif" font-size="12" fill="{INK}">'
    )
    return "\n".join([opening, *shapes, "</svg>\n"])
