"""Draws a race as an SVG bar chart, with each workload scaled to its best peer."""

from html import escape

from peers.results import STENJIT, Result, mean_ratio
from peers.tables import format_rate

WIDTH = 760
MARGIN = 20
HEADER_HEIGHT = 96
BARS_LEFT = 220
LONGEST_BAR = 400
BAR_HEIGHT = 14
BAR_PITCH = 17
GROUP_GAP = 18

INK = "#1f2328"
FAINT_INK = "#59636e"
STENJIT_COLOUR = "#1f6feb"
BEST_PEER_COLOUR = "#77818c"
PEER_COLOUR = "#c4cad1"


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def relative_speed(result: Result, contender: str) -> float:
    """From the same ratios as the table, so that the two agree."""
    ours = result.ratio(result.best_peer)
    return ours if contender == STENJIT else ours / result.ratio(contender)


def draw_bar(result: Result, contender: str, top: float, scale: float) -> list[str]:
    speed = relative_speed(result, contender)
    colours = {STENJIT: STENJIT_COLOUR, result.best_peer: BEST_PEER_COLOUR}
    colour = colours.get(contender, PEER_COLOUR)
    style = 'font-weight="bold"' if contender == STENJIT else f'fill="{FAINT_INK}"'
    baseline = top + BAR_HEIGHT - 3
    size = f'width="{speed * scale:.1f}" height="{BAR_HEIGHT}"'
    return [
        text(BARS_LEFT - 8, baseline, contender, f'text-anchor="end" {style}'),
        f'<rect x="{BARS_LEFT}" y="{top}" {size} fill="{colour}"/>',
        text(BARS_LEFT + speed * scale + 6, baseline, f"{speed:.2f}×", style),
        text(
            WIDTH - MARGIN,
            baseline,
            format_rate(result.rate(contender)),
            f'text-anchor="end" {style}',
        ),
    ]


def draw_group(result: Result, top: float, scale: float) -> list[str]:
    name = result.problem.workload.name
    elements = [
        text(MARGIN, top + 12, name, 'font-size="14" font-weight="bold"'),
        text(MARGIN, top + 12 + BAR_PITCH, result.grid, f'fill="{FAINT_INK}"'),
    ]
    for row, contender in enumerate(result.rates):
        elements += draw_bar(result, contender, top + row * BAR_PITCH, scale)
    return elements


def draw_header(results: list[Result], conditions: str) -> list[str]:
    faint = f'fill="{FAINT_INK}"'
    title = f"stenjit against the best peer: {mean_ratio(results):.2f}× (geometric mean)"
    return [
        text(MARGIN, 32, title, 'font-size="17" font-weight="bold"'),
        text(MARGIN, 52, conditions, faint),
        text(BARS_LEFT, HEADER_HEIGHT - 12, "Speed relative to the best peer", faint),
        text(WIDTH - MARGIN, HEADER_HEIGHT - 12, "Billion cells/s", f'text-anchor="end" {faint}'),
    ]


def draw_chart(results: list[Result], conditions: str) -> str:
    group_height = len(results[0].rates) * BAR_PITCH + GROUP_GAP
    height = HEADER_HEIGHT + len(results) * group_height
    scale = LONGEST_BAR / max(1, *(relative_speed(result, STENJIT) for result in results))
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}"',
        f'    viewBox="0 0 {WIDTH} {height}" fill="{INK}"',
        '    font-family="Helvetica, Arial, sans-serif" font-size="12">',
        # A background of its own keeps it readable on a dark page.
        f'<rect width="{WIDTH}" height="{height}" fill="white"/>',
        *draw_header(results, conditions),
    ]
    for number, result in enumerate(results):
        lines += draw_group(result, HEADER_HEIGHT + number * group_height, scale)
    return "\n".join([*lines, "</svg>", ""])
