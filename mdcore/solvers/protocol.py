"""What every solver offers, and what it gives back."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, Protocol

from numpy.typing import NDArray

from mdcore.compute.guide import Guide
from mdcore.compute.tasks import FrameCache, Tasks
from mdcore.compute.tone import Encoding, Tone
from mdcore.frames.footage import Footage, Frame
from mdcore.geometry import Box, Displacement, Shape
from mdcore.settings import Resources
from mdcore.solvers.plan import Plan


@dataclass(frozen=True)
class Solved(Generic[Frame]):
    """The answer for one frame, or for the `box` of it that was asked for."""

    index: int
    box: Box
    displacement: Displacement
    trend: Guide | None
    """The steady picture that the pixels were chosen to match. The paper preset has none."""
    sources: Mapping[int, Frame]
    """The whole original frames by index: this one, and every one that the displacement points to."""


Sources = dict[int, Any]
SolvedTiles = Mapping[int, Displacement]
"""By number: each tile's displacement in every frame."""


class Stream(NamedTuple):
    originals: FrameCache[Future]
    start: Callable[[int], Future[Callable[[Sources], Solved]]]
    """Set a frame going, in ascending order. That leads to a function of the originals around it."""
    ahead: int
    """So many frames may be under way."""


class Solver(Protocol):
    """A method with its settings. Its work is a plan, then any tiles that span the clip, then a stream of frames."""

    makes_trend: bool

    def tone(self, samples: Iterable[NDArray], encoding: Encoding, curve: tuple[float, ...] | None) -> Tone:
        """The arguments are those of `measure_tone`."""

    def plan(self, footage: Footage, active: Box | None, resources: Resources) -> Plan: ...

    def context_frames(self) -> int | None:
        """No frame further than this from one that is solved has any bearing on it. None is the whole clip."""

    def split_units(self, plan: Plan) -> list[int]:
        """Work that is cut on multiples of these repeats the least; the best is first."""

    def tiles(self, shape: Shape, plan: Plan, box: Box | None) -> dict[int, Box]:
        """The tiles by number that have any bearing on `box`, or on the whole frame."""

    def tile_memory(self, shape: Shape, resources: Resources) -> int:
        """About how many bytes solving those takes at its peak."""

    def stream_memory(self, shape: Shape, threads: int, frame_bytes: int) -> int:
        """The same for the stream, when one original frame takes `frame_bytes`."""

    def stream(
        self, footage: Footage, plan: Plan, box: Box, tiles: SolvedTiles | None, tasks: Tasks, resources: Resources
    ) -> Stream:
        """Tiles that are not given are solved first, and kept in memory."""
