"""Draws results as SVG: a panel for each workload, and a line for each contender."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

from measuring import Results

Points = list[tuple[float, float]]
Panels = dict[str, dict[str, Points]]

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999"]
COLUMNS, PANEL_WIDTH, PANEL_HEIGHT, HEADING = 3, 320, 240, 64
LEFT, RIGHT, TOP, BOTTOM = 64, 304, 28, 196


@dataclass
class Axis:
    """Round ticks that cover the values, between two coordinates."""

    ticks: list[float]
    logarithmic: bool
    start: float
    end: float

    def place(self, value: float) -> float:
        low, high = self.ticks[0], self.ticks[-1]
        share = math.log(value / low, high / low) if self.logarithmic else value / high
        return round(self.start + share * (self.end - self.start), 1)


def axis_for(values: list[float], logarithmic: bool, start: float, end: float) -> Axis:
    if logarithmic:
        powers = range(math.floor(math.log10(min(values))), math.floor(math.log10(max(values))) + 2)
        return Axis([10.0**power for power in powers], True, start, end)
    unit = 10.0 ** math.floor(math.log10(max(values) / 5))
    step = next(unit * n for n in (1, 2, 5, 10) if 5 * unit * n >= max(values))
    return Axis([step * i for i in range(math.ceil(max(values) / step) + 1)], False, start, end)


def text(x: float, y: float, words: str, anchor: str = "middle", more: str = "") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" {more}>{escape(words)}</text>'


def colour_of(name: str, names: list[str]) -> str:
    return COLOURS[names.index(name) % len(COLOURS)]


def draw_panel(lines: dict[str, Points], names: list[str], logarithmic: bool) -> Iterator[str]:
    across = axis_for([x for line in lines.values() for x, _ in line], logarithmic, LEFT, RIGHT)
    up = axis_for([y for line in lines.values() for _, y in line], logarithmic, BOTTOM, TOP)
    for tick in across.ticks:
        yield f'<path d="M{across.place(tick)} {TOP}V{BOTTOM}" stroke="#ddd"/>'
        yield text(across.place(tick), BOTTOM + 15, f"{tick:g}")
    for tick in up.ticks:
        yield f'<path d="M{LEFT} {up.place(tick)}H{RIGHT}" stroke="#ddd"/>'
        yield text(LEFT - 5, up.place(tick) + 4, f"{tick:g}", "end")
    for name, line in reversed(lines.items()):
        colour, width = colour_of(name, names), 3 if name == names[0] else 1.5
        points = list(dict.fromkeys((across.place(x), up.place(y)) for x, y in line))
        path = " ".join(f"{x},{y}" for x, y in points)
        yield f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="{width}"/>'
        for x, y in points[:1] if logarithmic else points:
            yield f'<circle cx="{x}" cy="{y}" r="3" fill="{colour}"/>'


def draw(title: str, axes: tuple[str, str], panels: Panels, names: list[str], log: bool) -> str:
    width = COLUMNS * PANEL_WIDTH
    height = HEADING + math.ceil(len(panels) / COLUMNS) * PANEL_HEIGHT
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        'font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(12, 24, title, "start", 'font-size="16" font-weight="bold"'),
    ]
    for i, name in enumerate(names):
        x = 12 + 115 * i
        parts.append(f'<path d="M{x} 46h20" stroke="{colour_of(name, names)}" stroke-width="3"/>')
        parts.append(text(x + 25, 50, name, "start"))
    for i, (label, lines) in enumerate(panels.items()):
        x, y = i % COLUMNS * PANEL_WIDTH, HEADING + i // COLUMNS * PANEL_HEIGHT
        parts += [
            f'<g transform="translate({x} {y})">',
            text((LEFT + RIGHT) / 2, TOP - 10, label, more='font-weight="bold"'),
            text((LEFT + RIGHT) / 2, BOTTOM + 32, axes[0]),
            text(-(TOP + BOTTOM) / 2, 16, axes[1], more='transform="rotate(-90)"'),
            *draw_panel(lines, names, log),
            "</g>",
        ]
    return "\n".join([*parts, "</svg>\n"])


def time_against_heap(names: list[str], results: Results) -> str:
    panels: Panels = {}
    for case, row in results.items():
        for name, result in row.items():
            line = panels.setdefault(case.workload.name, {}).setdefault(name, [])
            line.append((case.multiple, result.figures["wall_ms"]))
    axes = ("heap limit over live data", "wall time (ms)")
    return draw("Time against heap size", axes, panels, names, log=False)


def distribution_of_pauses(names: list[str], results: Results) -> str:
    panels: Panels = {}
    for case, row in results.items():
        for name, result in row.items():
            for rank, stall in enumerate(sorted(result.stalls_ms, reverse=True), 1):
                panels.setdefault(str(case), {}).setdefault(name, []).append((stall, rank))
    axes = ("stall (ms)", "stalls at least this long")
    return draw("Pauses, as the program sees them", axes, panels, names, log=True)
