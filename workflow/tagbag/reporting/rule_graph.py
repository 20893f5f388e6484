"""Figure 1: the rule graph in layers, from top to bottom."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean
from typing import Any

from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from matplotlib.path import Path

from tagbag.reporting.drawing import COLOURS, ONE_COLUMN, new_figure

Edge = tuple[str, str]
Node = str | tuple[str, str, int]  # a rule, or the place where an edge crosses a layer

LAYER, BOX_HEIGHT, GAP = 0.38, 0.19, 0.12  # inches


def _reaches(edges: Sequence[Edge], start: str, goal: str) -> bool:
    seen, waiting = {start}, [start]
    while waiting:
        rule = waiting.pop()
        fresh = {b for a, b in edges if a == rule} - seen
        seen |= fresh
        waiting += fresh
    return goal in seen


def simplify(edges: Sequence[Sequence[str]]) -> tuple[list[Edge], list[Edge]]:
    """Return the forward edges that no longer path implies, and the edges that close a cycle."""
    forward: list[Edge] = []
    back: list[Edge] = []
    for a, b in dict.fromkeys((a, b) for a, b in edges if a != b):
        (back if _reaches(forward, b, a) else forward).append((a, b))
    return [e for e in forward if not _reaches([f for f in forward if f != e], *e)], back


def depths(rules: list[str], edges: list[Edge]) -> dict[str, int]:
    """Each rule's layer: below all its sources, and a rule without any just above its user."""
    depth = dict.fromkeys(rules, 0)
    for _ in rules:
        for a, b in edges:
            depth[b] = max(depth[b], depth[a] + 1)
    for rule in set(rules) - {b for _, b in edges}:
        depth[rule] = min((depth[b] for a, b in edges if a == rule), default=1) - 1
    return depth


def _width(node: Node) -> float:
    return 0.16 + 0.06 * len(node) if isinstance(node, str) else 0.0


def _place(layers: list[list[Node]], links: list[tuple[Node, Node]]) -> dict[Node, float]:
    """Move each node towards the mean of its neighbours above, then below, keeping boxes apart."""
    x = {node: 0.0 for layer in layers for node in layer}
    for sweep in range(5):
        pulls = [(b, a) for a, b in links] if sweep % 2 else links
        for layer in layers[:: -1 if sweep % 2 else 1]:
            wish = {n: fmean([x[a] for a, b in pulls if b == n] or [x[n]]) for n in layer}
            layer.sort(key=wish.__getitem__)
            x.update(wish)
            for left, right in pairwise(layer):
                x[right] = max(x[right], x[left] + (_width(left) + _width(right)) / 2 + GAP)
            drift = fmean(x[node] - wish[node] for node in layer)
            x.update({node: x[node] - drift for node in layer})
    return x


def _curve(stops: list[tuple[float, float]]) -> Path:
    """A path that runs straight through each layer and bends only between layers."""
    half = BOX_HEIGHT / 2 if stops[-1][1] > stops[0][1] else -BOX_HEIGHT / 2
    corners = []
    codes: list[Any] = []
    for (x0, y0), (x1, y1) in pairwise(stops):
        middle = (y0 + y1) / 2 - half / 3
        corners += [(x0, y0 + half), (x0, middle), (x1, middle - half / 3), (x1, y1 - half * 1.5)]
        codes += [Path.LINETO if codes else Path.MOVETO, *[Path.CURVE4] * 3]
    return Path([*corners, (stops[-1][0], stops[-1][1] - half)], [*codes, Path.LINETO])


def draw_pipeline(edges: Sequence[Sequence[str]]) -> Figure:
    rules = list(dict.fromkeys(rule for edge in edges for rule in edge))
    forward, back = simplify(edges)
    depth = depths(rules, forward)
    level: dict[Node, int] = {rule: depth[rule] for rule in rules}
    routes: list[list[Node]] = []
    for a, b in [*forward, *((b, a) for a, b in back)]:
        crossings = {(a, b, d): d for d in range(depth[a] + 1, depth[b])}
        level.update(crossings.items())
        routes.append([a, *crossings, b])
    layers = [[node for node in level if level[node] == d] for d in sorted(set(level.values()))]
    x = _place(layers, [link for route in routes for link in pairwise(route)])

    left = min((x[node] - _width(node) / 2 for node in x), default=0)
    right = max((x[node] + _width(node) / 2 for node in x), default=0)
    width, height = max(ONE_COLUMN, right - left + 2 * GAP), LAYER * max(len(layers), 1)
    figure = new_figure(width, height, ["Arrows that a longer path implies are left out."])
    axes = figure.add_subplot()
    axes.set_axis_off()
    axes.set_xlim((left + right - width) / 2, (left + right + width) / 2)
    axes.set_ylim(height - LAYER / 2, -LAYER / 2)
    for index, route in enumerate(routes):
        stops = [(x[node], LAYER * level[node]) for node in route]
        path = _curve(stops if index < len(forward) else stops[::-1])
        axes.add_patch(
            FancyArrowPatch(path=path, arrowstyle="-|>", mutation_scale=6, color="0.35", lw=0.7)
        )
    for rule in rules:
        y, size = LAYER * depth[rule], _width(rule)
        corner, shape = (x[rule] - size / 2, y - BOX_HEIGHT / 2), "round,pad=0,rounding_size=0.05"
        axes.add_patch(
            FancyBboxPatch(corner, size, BOX_HEIGHT, shape, fc="#E3EFF7", ec=COLOURS[0], lw=0.7)
        )
        axes.text(x[rule], y, rule, ha="center", va="center")
    return figure
