"""Variational refinement: bend a mesh until the flow fits to a fraction of a cell."""

import cv2
import numpy as np
from numpy.typing import NDArray

from mdcore.compute.images import Field, Rgba, grid, words
from mdcore.compute.int32 import byte, sub
from mdcore.compute.jit import kernel
from mdcore.frames.low_res import NODE, RIM

F = np.float32

ROUNDS = 3
RELAXATIONS = 10

NOISE_POWER, EDGE_POWER = 66, 0.3
"""A cell's evidence is divided by its squared error, plus these times the noise's variance and its squared gradient."""

SMOOTHNESS, TEARING = 0.7, 0.6
"""How hard neighbouring nodes pull on each other, and how fast that fades with their squared difference."""

DAMPING = 0.05
"""Holds a node that has no evidence."""

SHARED = np.array([0.15, 0.7, 0.15], F)
"""How a square's evidence is spread over the nodes that bend it."""


def refine_mesh(ours: Rgba, theirs: Rgba, noise: float, mesh: Field) -> Field:
    """The pictures are the finest levels of two pyramids, and `mesh` the flow at the nodes."""
    evidence = np.empty((5, *mesh.shape[:2]), F)
    for _ in range(ROUNDS):
        places = cv2.resize(mesh + F(RIM), None, fx=NODE, fy=NODE)
        places += grid(*places.shape[:2])
        seen = cv2.remap(theirs, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        seen = cv2.copyMakeBorder(seen, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
        _gather_evidence(words(ours), words(seen), NOISE_POWER * noise**2, evidence)
        nodes = cv2.copyMakeBorder(mesh, 1, 1, 1, 1, cv2.BORDER_REPLICATE).transpose(2, 0, 1).copy()
        spread = np.array([cv2.sepFilter2D(plane, -1, SHARED, SHARED) for plane in evidence])
        mesh = cv2.merge(list(_relaxed(nodes, spread)[:, 1:-1, 1:-1]))
    return mesh


@kernel
def _gather_evidence(ours: NDArray, seen: NDArray, floor: float, out: NDArray) -> None:
    """Per square, the sums of Lucas and Kanade: xx, xy, yy, xt and yt. `seen` has a rim of one cell."""
    sums = np.empty((5, NODE * out.shape[2]), F)
    for row in range(out.shape[1]):
        sums[:] = 0
        for y in range(NODE * row, NODE * row + NODE):
            top, line, low = ours[y + RIM - 1, RIM:], ours[y + RIM, RIM - 1 :], ours[y + RIM + 1, RIM:]
            over, along, under = seen[y, 1:], seen[y + 1], seen[y + 2, 1:]
            for x in range(sums.shape[1]):
                xx = xy = yy = xt = yt = error = F(0)
                for c in range(3):
                    gx = F(sub(byte(line[x + 2], c) + byte(along[x + 2], c), byte(line[x], c) + byte(along[x], c)))
                    gy = F(sub(byte(low[x], c) + byte(under[x], c), byte(top[x], c) + byte(over[x], c)))
                    gx, gy, gap = gx * F(0.25), gy * F(0.25), F(sub(byte(line[x + 1], c), byte(along[x + 1], c)))
                    xx, xy, yy = xx + gx * gx, xy + gx * gy, yy + gy * gy
                    xt, yt, error = xt + gx * gap, yt + gy * gap, error + gap * gap
                weight = F(1) / (F(floor) + error + F(EDGE_POWER) * (xx + yy))
                sums[0, x] += weight * xx
                sums[1, x] += weight * xy
                sums[2, x] += weight * yy
                sums[3, x] += weight * xt
                sums[4, x] += weight * yt
        for part in range(5):
            for column in range(out.shape[2]):
                total = F(0)
                for x in range(NODE):
                    total += sums[part, NODE * column + x]
                out[part, row, column] = total


@kernel
def _relaxed(nodes: NDArray, evidence: NDArray) -> NDArray:
    """Balance each node between its evidence and its neighbours. `nodes` are (dx, dy) planes with a rim of one."""
    _, rows, columns = evidence.shape
    pulls, terms, other = np.empty((4, rows, columns), F), np.empty((5, rows, columns), F), nodes.copy()
    for y in range(rows):
        for x in range(columns):
            dx, dy, held = nodes[0, y + 1, x + 1], nodes[1, y + 1, x + 1], F(0)
            for side, (v, u) in enumerate(((y, x + 1), (y + 2, x + 1), (y + 1, x), (y + 1, x + 2))):
                apart = (nodes[0, v, u] - dx) ** 2 + (nodes[1, v, u] - dy) ** 2
                pulls[side, y, x] = F(SMOOTHNESS) / (F(1) + apart * F(TEARING))
                held += pulls[side, y, x]
            xx, xy, yy = evidence[0, y, x] + F(DAMPING), evidence[1, y, x], evidence[2, y, x] + F(DAMPING)
            terms[0, y, x] = xx * dx + xy * dy + evidence[3, y, x]
            terms[1, y, x] = xy * dx + yy * dy + evidence[4, y, x]
            scale = F(1) / ((xx + held) * (yy + held) - xy * xy)
            terms[2, y, x], terms[3, y, x], terms[4, y, x] = (yy + held) * scale, -xy * scale, (xx + held) * scale
    forces = np.empty((2, columns), F)
    for _ in range(RELAXATIONS):
        for y in range(rows):
            for axis in range(2):
                over, line, under = nodes[axis, y], nodes[axis, y + 1], nodes[axis, y + 2]
                for x in range(columns):
                    upright = pulls[0, y, x] * over[x + 1] + pulls[1, y, x] * under[x + 1]
                    forces[axis, x] = (
                        terms[axis, y, x] + upright + pulls[2, y, x] * line[x] + pulls[3, y, x] * line[x + 2]
                    )
            for axis in range(2):
                for x in range(columns):
                    other[axis, y + 1, x + 1] = (
                        terms[2 + axis, y, x] * forces[0, x] + terms[3 + axis, y, x] * forces[1, x]
                    )
        nodes, other = other, nodes
    return nodes
