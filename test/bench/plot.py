# SPDX-License-Identifier: GPL-2.0-or-later
"""The medians as bars on a logarithmic scale."""

import math
from xml.sax.saxutils import escape


def draw(title, medians):
    def x(milliseconds):
        return 130 + 125 * max(0, math.log10(milliseconds))

    bottom = 60 + 40 * len(medians)
    parts = [f'<text x="10" y="22" font-weight="bold">{escape(title)}</text>']
    for tick in 1, 10, 100, 1000, 10000:
        parts += [f'<path d="M{x(tick)} 55V{bottom}" stroke="#ddd"/>',
                  f'<text x="{x(tick)}" y="{bottom + 16}" text-anchor="middle">{tick:,} ms</text>']
    for column, (name, colour) in enumerate([("stock Slurm", "#9aa5b1"), ("Espalier", "#2f8f5b")]):
        parts += [f'<rect x="{130 + 110 * column}" y="34" width="12" height="12" fill="{colour}"/>',
                  f'<text x="{147 + 110 * column}" y="45">{name}</text>']
        for row, pair in enumerate(medians.values()):
            y, end = 62 + 40 * row + 15 * column, x(pair[column])
            parts += [f'<rect x="130" y="{y}" width="{end - 130:.0f}" height="13" fill="{colour}"/>',
                      f'<text x="{end + 5:.0f}" y="{y + 11}">{pair[column]:,.1f}</text>']
    parts += [f'<text x="120" y="{81 + 40 * row}" text-anchor="end">{escape(kind)}</text>'
              for row, kind in enumerate(medians)]
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{bottom + 28}" font-size="13" '
                      'font-family="sans-serif"><rect width="100%" height="100%" fill="white"/>', *parts, "</svg>\n"])
