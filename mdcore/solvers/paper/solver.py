"""The paper's method as a `Solver`: all of its work is in the tiles."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any

from numpy.typing import NDArray

from mdcore.compute.guide import Guide
from mdcore.compute.images import Plane, downsampled
from mdcore.compute.memory import LIBRARY_BYTES
from mdcore.compute.tasks import Tasks, running_tasks
from mdcore.compute.tone import Encoding, Tone, measure_tone
from mdcore.frames.checks import CheckedFootage
from mdcore.frames.detours import Detours, with_detours
from mdcore.frames.footage import Footage
from mdcore.frames.low_res import low_res_frame, to_cells
from mdcore.frames.noise import noise_level
from mdcore.frames.window import FrameWindow
from mdcore.geometry import Box, Displacement, Shape
from mdcore.rearrange.confidence import Witnesses, confidence_of, sure_where_untouched
from mdcore.rearrange.gather import gather
from mdcore.settings import MAX_TIME_OFFSET, Resources, Settings
from mdcore.solvers.belief.edges import contrast_sum
from mdcore.solvers.paper.filled import FilledWindow
from mdcore.solvers.paper.first_pass import Tiling
from mdcore.solvers.paper.tiles import paper_blocks, paper_tiles
from mdcore.solvers.paper.tiling import laid_out
from mdcore.solvers.plan import Plan
from mdcore.solvers.protocol import Parts, Request, Solved, Sources, Stream
from mdcore.trend.patches import NODE_CELLS

CONFIDENCE_CELLS = 480 * 270


@dataclass
class PaperSolver:
    settings: Settings
    makes_trend = relights = False

    def tone(self, samples: Iterable[NDArray], encoding: Encoding, curve: tuple[float, ...] | None) -> Tone:
        """The energy is stated on a picture's own 0 to 255, however dark it is."""
        return Tone() if encoding == "display" and not curve else measure_tone(samples, encoding, curve)

    def measure(self, footage: Footage, resources: Resources) -> dict[str, Any]:
        beta, cuts = _survey(footage, self.settings, resources)
        return {"blocks": paper_blocks(footage.shape, self.settings), "beta": beta, "cuts": cuts}

    def reach_of_marks(self, count: int) -> tuple[int, int]:
        return count, count

    def context_frames(self) -> None:
        return None

    def split_units(self) -> list[int]:
        return [1]

    def first_pass(self, shape: Shape, plan: Plan | None, box: Box | None = None) -> Tiling:
        return Tiling(shape, self.settings, plan or Plan(blocks=paper_blocks(shape, self.settings)), box)

    def camera_path(self, parts: Parts, shape: Shape) -> None:
        return None

    def stream_memory(self, shape: Shape, threads: int, frame_bytes: int) -> int:
        held = min(shape[0], 2 * (MAX_TIME_OFFSET + threads) + 1)
        return held * frame_bytes + min(threads, held) * (40 * shape[1] * shape[2] + frame_bytes) + LIBRARY_BYTES

    def stream(
        self, footage: CheckedFootage, plan: Plan, request: Request, parts: Parts, tasks: Tasks, resources: Resources
    ) -> Stream:
        box, window = request.box, FilledWindow(footage, plan.cuts, tasks)
        grid = paper_tiles(footage.shape, self.settings, plan, box)

        def displacement(index: int, detours: Detours | None) -> Displacement:
            laid = laid_out(box, ((tile, parts[number][index]) for number, tile in grid.items()))
            return with_detours(laid, box, detours, footage.mask(index))

        def confidence(index: int, moves: Displacement, detours: Detours | None, *near: list) -> Plane:
            sure = _confidence(moves, box, detours, *near)
            return sure_where_untouched(sure, footage.mask(index))[box.slices]

        def solved(index: int, moves: Displacement, sure: Plane | None, sources: Sources) -> Solved:
            return Solved(index, box, moves, None, sources, confidence=sure)

        def start(index: int) -> Future[Callable[[Sources], Solved]]:
            window.drop_before(index - MAX_TIME_OFFSET)
            moves = tasks.run(displacement, index, detours := window.detours[index])
            sure = tasks.run(confidence, index, moves, detours, *window.near(index)) if request.confidence else None
            return tasks.run(partial, solved, index, moves, sure)

        return Stream(window.originals, start, 2 * tasks.threads)


def _confidence(moves: Displacement, box: Box, detours: Detours | None, steps: list[int], guides: list[Guide]) -> Plane:
    """Of the whole frame. With no flow, only what stands still bears it out. Around a crop lies the input."""
    result, cell = guides[0].copy(), max(1, round((guides[0].size / CONFIDENCE_CELLS) ** 0.5))
    result[box.slices] = gather(dict(zip(steps, guides, strict=True)), 0, moves, box.left, box.top)
    cells = [to_cells(guide, cell) for guide in guides]
    noise = noise_level([low_res_frame(colour) for colour in cells[:2]])
    return confidence_of(
        result, Witnesses([downsampled(it, NODE_CELLS) for it in cells[1:]], None, noise, cell), detours
    )


def _survey(footage: Footage, settings: Settings, resources: Resources) -> tuple[float, tuple[int, ...]]:
    """Beta, and every cut."""
    count, rows, columns = footage.shape
    total, edges, cuts = 0.0, count * (2 * rows * columns - rows - columns), []
    with running_tasks(resources.threads) as tasks:
        window = FrameWindow(footage, settings, tasks)
        for index in range(count):
            for ahead in range(index, min(count, index + min(tasks.threads, 16) + 1)):
                window.guides[ahead]
            before = window.shot_around(index, 1, 1).start
            now = window.guides[index].result()
            total += contrast_sum(now[1:], now[:-1]) + contrast_sum(now[:, 1:], now[:, :-1])
            if before < index:
                total, edges = total + contrast_sum(now, window.guides[before].result()), edges + rows * columns
            elif index:
                cuts.append(index)
            window.drop_before(index)
    return edges / (2 * total) if total else 0.0, tuple(cuts)
