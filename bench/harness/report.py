"""Writes the results of a comparison as a Markdown table and an SVG chart."""

from __future__ import annotations

import math
from collections.abc import Sequence
from html import escape
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from harness.timing import Round, Times


class Result(NamedTuple):
    """One workload's times on both sides."""

    name: str
    xla: Times
    weft: Times

    @property
    def ratio(self) -> float:
        return self.xla.run / self.weft.run

    @property
    def compile_ratio(self) -> float:
        return self.xla.compile / self.weft.compile


def families(results: Sequence[Result]) -> dict[str, list[Result]]:
    grouped: dict[str, list[Result]] = {}
    for result in results:
        grouped.setdefault(result.name.split("_")[0], []).append(result)
    return grouped


def mean_ratio(results: Sequence[Result]) -> float:
    return geometric_mean(result.ratio for result in results)


def mean_compile_ratio(results: Sequence[Result]) -> float:
    return geometric_mean(result.compile_ratio for result in results)


def digits(x: float) -> str:
    """At least three significant digits, with no exponent."""
    return f"{x:.{max(0, 2 - math.floor(math.log10(x)))}f}"


def print_row(cells: Sequence[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_headings(headings: Sequence[str]) -> None:
    """Starts a table whose first column has names, and the others figures."""
    print_row(headings)
    print_row(["---"] + ["--:"] * (len(headings) - 1))


def print_round(name: str, both: Round) -> None:
    """Prints a row of the peer's milliseconds, weft's and their ratio."""
    print_row([name, *map(digits, (both.peer.run * 1e3, both.weft.run * 1e3, both.ratio))])


def table(results: Sequence[Result]) -> str:
    rows = [
        ["Workload", "XLA ms", "weft ms", "Speed-up", "XLA compile ms", "weft compile ms", "Compile speed-up"],
        ["---"] + ["--:"] * 6,
    ]
    for r in results:
        runs = [r.xla.run * 1e3, r.weft.run * 1e3, r.ratio]
        compiles = [r.xla.compile * 1e3, r.weft.compile * 1e3, r.compile_ratio]
        rows.append([f"`{r.name}`", *map(digits, runs + compiles)])
    run_mean, compile_mean = (f"**{digits(mean(results))}**" for mean in (mean_ratio, mean_compile_ratio))
    rows.append(["**Geometric mean**", "", "", run_mean, "", "", compile_mean])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


# The chart's layout, in pixels.
WIDTH, PLOT_LEFT, PLOT_RIGHT, PLOT_TOP, ROW = 760, 230, 700, 76, 18
WIN, LOSS, INK, FAINT = "#2f6fb3", "#d1602b", "#222", "#ddd"


def text(x: float, y: float, words: str, anchor: str = "start", weight: str = "normal") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" font-weight="{weight}">{escape(words)}</text>'


def chart(results: Sequence[Result]) -> str:
    """A bar for each ratio, from 1 on a logarithmic axis, so that a loss is as long as an equal win."""
    powers = [math.log2(result.ratio) for result in results]
    low, high = min(-1, math.floor(min(powers))), max(1, math.ceil(max(powers)))

    def position(ratio: float) -> float:
        return PLOT_LEFT + (math.log2(ratio) - low) / (high - low) * (PLOT_RIGHT - PLOT_LEFT)

    bars, y, even = [], PLOT_TOP, position(1)
    for family, members in families(results).items():
        bars.append(text(12, y + 13, f"{family}: {digits(mean_ratio(members))}", weight="bold"))
        for result in members:
            y, end = y + ROW, position(result.ratio)
            bars += [
                text(24, y + 13, result.name.removeprefix(f"{family}_")),
                f'<rect x="{min(even, end):.1f}" y="{y + 3}" width="{abs(end - even):.1f}" height="{ROW - 5}"'
                f' fill="{WIN if result.ratio >= 1 else LOSS}"/>',
                text(max(even, end) + 5, y + 13, digits(result.ratio)),
            ]
        y += ROW + 4
    grid = []
    for power in range(low, high + 1):
        x, label = position(2.0**power), f"{2**power}" if power >= 0 else f"1/{2**-power}"
        grid += [
            f'<path d="M{x:.1f} {PLOT_TOP}V{y}" stroke="{FAINT if power else INK}"/>',
            text(x, PLOT_TOP - 6, label, "middle"),
            text(x, y + 16, label, "middle"),
        ]
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y + 28}" viewBox="0 0 {WIDTH} {y + 28}"'
        f' font-family="sans-serif" font-size="12" fill="{INK}">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        text(12, 22, f"weft's speed over XLA's: geometric mean {digits(mean_ratio(results))}", weight="bold"),
        text(12, 40, "XLA's time divided by weft's, on a logarithmic scale. Left of 1, weft is slower."),
        *grid,
        *bars,
        "</svg>",
    ]
    return "\n".join(lines) + "\n"


def split_page(page: Path, suite: str) -> tuple[str, str]:
    """The text of a page up to and from the two comments between which a suite's results go."""
    begin, end = f"<!-- begin {suite} -->", f"<!-- end {suite} -->"
    before, _, rest = page.read_text().partition(begin)
    _, found, after = rest.partition(end)
    if not found:
        raise ValueError(f"{page} needs the line {begin}, and then the line {end}")
    return before + begin, end + after


def write(page: Path, suite: str, results: Sequence[Result]) -> None:
    """Replaces a suite's results in a page, and the chart beside that page."""
    before, after = split_page(page, suite)
    picture = page.with_name(f"{page.stem}-{suite}.svg")
    picture.write_text(chart(results))
    page.write_text(f"{before}\n\n![Speed-up over XLA of each program]({picture.name})\n\n{table(results)}\n{after}")
