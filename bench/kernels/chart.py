#!/usr/bin/env python3
"""Draws the speed-ups in the JSON files that compare.py writes, as an SVG on standard output."""
import argparse
import json
import math
from html import escape
from pathlib import Path

ROW, LABELS, UNIT = 18, 130, 100  # Pixels: a row, the column of names, a doubling.


def locate(speedup: float) -> float:
    """The scale is logarithmic, and starts at half of stock's speed."""
    return LABELS + UNIT * max(math.log2(speedup) + 1, 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", type=Path, help="each file is a group of bars")
    groups = [sorted(((row["stock"][row["best"]]["seconds"] / row["tenure"]["seconds"], name)
                      for name, row in json.loads(path.read_text()).items()), reverse=True)
              for path in parser.parse_args().results]
    parts = ['<text x="8" y="18" font-weight="bold">Speed-up over the best stock pipeline (log scale)</text>']
    top = 32
    for group in groups:
        for speedup, name in group:
            end, colour = locate(speedup), "#2f6fb3" if speedup >= 1 else "#b3402f"
            parts += [f'<text x="{LABELS - 6}" y="{top + 11}" text-anchor="end">{escape(name)}</text>',
                      f'<rect x="{LABELS}" y="{top}" width="{end - LABELS:.0f}" height="14" fill="{colour}"/>',
                      f'<text x="{max(end, LABELS + UNIT) + 5:.0f}" y="{top + 11}">{speedup:.1f}x</text>']
            top += ROW
        top += ROW
    parts += [f'<path d="M{LABELS + UNIT} 26V{top - ROW}" stroke="#222" stroke-dasharray="3"/>',
              f'<text x="{LABELS + UNIT}" y="{top - 4}" text-anchor="middle">stock</text>']
    width = locate(max(group[0][0] for group in groups)) + 60
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{top + 6}" '
          'font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="white"/>',
          *parts, "</svg>", sep="\n")


if __name__ == "__main__":
    main()
