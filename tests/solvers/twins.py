"""Slow, plain statements of what the kernels compute. They share no arithmetic with them."""

from itertools import product

import numpy as np

from mdcore.rearrange import costs, widen

UNUSABLE, FULL, CAP = 1 << 30, 0xFFFF, 8191


def levels(words):
    return np.stack([np.asarray(words, np.int64) >> shift & 1023 for shift in (0, 10, 20)], -1)


def lerp(first, second, part):
    return first + ((second - first) * part + 128) // 256


def per_pixel(planes, shape, cell):
    """Bilinear from cell centres to pixels: across first, then down."""
    values = planes.astype(np.int64)
    for axis, size in ((-1, shape[1]), (-2, shape[0])):
        at = np.clip(np.floor(((np.arange(size) + 0.5) / cell - 0.5) * 256 + 1e-6), 0, (values.shape[axis] - 1) * 256)
        first, part = np.divmod(at.astype(int), 256)
        after = np.take(values, first + 1, axis, mode="clip")
        values = lerp(np.take(values, first, axis), after, part if axis == -1 else part[:, None])
    return values


def weighted_sums(guides, controls, cell):
    shape = guides[0].shape
    y, x = np.indices(shape)
    total = 0
    for guide, (dx, dy, share) in zip(guides, per_pixel(controls, shape, cell), strict=True):
        right, down = (dx + 8) // 16, (dy + 8) // 16
        colour = levels(guide[np.clip(y + down, 0, shape[0] - 1), np.clip(x + right, 0, shape[1] - 1)])
        total += share * np.array(
            [*colour.transpose(2, 0, 1), y * 0 + 1, (dx - 16 * right) ** 2, (dy - 16 * down) ** 2]
        )
    return total


def morph(first, last, controls, cell, taps):
    """The keys and the result are rows x columns x 3 levels."""
    control, (y, x) = per_pixel(controls, first.shape[:2], cell), np.indices(first.shape[:2])

    def warped(key, dx, dy):
        total = 512
        for j, i in product(range(4), repeat=2):
            source = key[np.clip(y + dy // 16 + j - 1, 0, y.max()), np.clip(x + dx // 16 + i - 1, 0, x.max())]
            total = total + taps[dy % 16 * 16 + dx % 16, 4 * j + i][..., None] * source
        return total // 1024

    early, late = warped(first, *control[:2]), warped(last, *control[2:4])
    return np.clip(lerp(early, late, control[4, ..., None]), 0, 1023)


def towards(first, second, controls, cell):
    control = per_pixel(controls, first.shape[:2], cell).transpose(1, 2, 0)
    return np.clip(lerp(first, second + control[..., :3], control[..., 3:]), 0, 1023)


def cheapest_sources(frames, target, squares):
    """Block by block. Each pixel holds its cost, its source's slot and place, and its move."""
    (rows, columns), steps = target.picture.shape, target.steps.tolist()
    rate, spread = costs.stray_rate(target.cell), max(2, target.sway // 4)
    height, width, out = max(rows, 4), max(columns, 4), np.zeros((rows, columns, 3), int)

    def colour(slot, pixel, dx=0, dy=0):
        return np.abs(levels(frames[slot][pixel[0] + dy, pixel[1] + dx]) - levels(target.picture[pixel])).sum()

    def stray(scene, dx=0, dy=0):
        return min(np.abs(16 * np.array([dx, dy]) - scene).sum() * rate // 256, costs.STRAY_LIMIT)

    def move(wanted, start, size):
        return int(np.clip(wanted, max(-start, -target.sway), min(size - 4 - start, target.sway)))

    def try_places(held, slot, places, scene, top, left):
        sway = min(np.abs(scene).sum() * (rate * costs.SWAY_COST // costs.STRAY_COST) // 256, costs.SWAY_LIMIT)
        toll = costs.DELAY_COST * abs(steps[slot]) + sway
        for place, (y, x) in product(places, held):
            wanted_x, wanted_y = scene // 16 + np.array([place % 8 - 3, place // 8 % 8 - 3]) * spread ** (place // 64)
            dx, dy = (0, 0) if place == 128 else (move(wanted_x, left, width), move(wanted_y, top, height))
            if y + dy < rows and x + dx < columns and not frames[slot][y + dy, x + dx] & UNUSABLE:
                cost = colour(slot, (y, x), dx, dy) + (stray(scene, dx, dy) + toll) * firmness // 256
                if cost < held[y, x][0]:
                    held[y, x] = cost, (slot, place), (dx, dy, steps[slot])

    for row, column in np.ndindex(target.leeway.shape):
        top, left, held = min(4 * row, height - 4), min(4 * column, width - 4), {}
        scenes, firmness = target.scene_points[..., row, column].astype(int), int(target.firmness[row, column])
        for pixel in product(range(top, min(top + 4, rows)), range(left, min(left + 4, columns))):
            effect, own = int(target.effect[pixel]), colour(0, pixel)
            own *= bool(effect) and own > target.leeway[row, column]
            held[pixel] = own + stray(scenes[0]) * firmness // 256 * effect // 256, (0, 128), (0, 0, 0)
        for slot, scene in enumerate(scenes):
            try_places(held, slot, [128, 27, 28, 35, 36], scene, top, left)
        for places, enough in (range(64), widen.CLOSE_ENOUGH), (range(64, 128), widen.CLOSE_ENOUGH + costs.STRAY_LIMIT):
            untried = list(range(len(steps)))
            for _ in range(min(squares, len(steps))):
                worst, (source, _), _ = min(held.values(), key=lambda it: (-it[0], it[1]))
                if worst > widen.GRAIN + enough * firmness // 256:
                    slot = untried.pop(np.argmin([abs(steps[it] - steps[source]) for it in untried]))
                    try_places(held, slot, places, scenes[slot], top, left)
        for pixel, (_, _, found) in held.items():
            out[pixel] = found
    return out


class Field:
    """The paper's energy on a `Problem`, with a table for every term. Pixels are (t, y, x)."""

    def __init__(self, problem, sizes):
        self.problem, self.pixels = problem, list(np.ndindex(problem.target.shape))
        box = np.array([(x, y, t) for t, y, x in np.ndindex(sizes[::-1])]) - np.array(sizes) // 2
        self.moves = {pixel: problem.centres[pixel] + box for pixel in self.pixels}
        self.colours, self.own = {}, {}
        for pixel, moves in self.moves.items():
            at = moves[:, ::-1] + pixel + problem.origin[::-1]
            nearest = np.clip(at, 0, np.array(problem.sources.shape) - 1)
            colours = levels(problem.sources[tuple(nearest.T)])
            cost = np.abs(colours - levels(problem.target[pixel])).sum(-1)
            self.colours[pixel], self.own[pixel] = colours // 4, np.where((at == nearest).all(-1), cost, FULL)

    def neighbour(self, pixel, axis, step):
        other = tuple(value + step * (i == 2 - axis) for i, value in enumerate(pixel))
        return other if other in self.moves else None

    def pair(self, first, second, axis):
        """first's labels x second's."""
        apart = np.abs(self.moves[first][:, None] - self.moves[second]).sum(-1)
        cost = int(self.problem.smoothness[max(first, second)][axis]) * apart
        if axis == 2:
            squared = ((self.colours[first][:, None] - self.colours[second]) ** 2).sum(-1)
            cost += np.minimum(squared, CAP * 8 // self.problem.alpha) * self.problem.alpha // 8
        return cost

    def beliefs_and_labels(self, iterations):
        """Loopy belief propagation with all six messages kept, then equation 10."""
        heard = {pixel: {} for pixel in self.pixels}
        for _, axis, step in product(range(iterations), range(3), (1, -1)):
            for pixel in self.pixels[::step]:
                if receiver := self.neighbour(pixel, axis, step):
                    belief = self.own[pixel] + sum(m for sender, m in heard[pixel].items() if sender != receiver)
                    message = (belief[:, None] + self.pair(pixel, receiver, axis)).min(0)
                    heard[receiver][pixel] = np.minimum(message - message.min(), CAP)
        chosen = {}
        for pixel in self.pixels:
            cost = self.own[pixel] + sum(m for sender, m in heard[pixel].items() if sender > pixel)
            for axis in range(3):
                if before := self.neighbour(pixel, axis, -1):
                    cost += self.pair(before, pixel, axis)[chosen[before]]
            middle = len(cost) // 2
            chosen[pixel] = middle if cost[middle] == cost.min() else cost.argmin()
        return {pixel: self.own[pixel] + sum(heard[pixel].values()) for pixel in self.pixels}, chosen

    def energy(self, chosen):
        edges = [(p, q, axis) for p in self.pixels for axis in range(3) if (q := self.neighbour(p, axis, 1))]
        own = sum(self.own[pixel][chosen[pixel]] for pixel in self.pixels)
        return own + sum(self.pair(p, q, axis)[chosen[p], chosen[q]] for p, q, axis in edges)

    def labels_of(self, displacement):
        return {p: np.flatnonzero((self.moves[p] == displacement[p]).all(-1)).item() for p in self.pixels}
