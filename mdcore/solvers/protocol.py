"""What every solver offers, and what it gives back."""

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from mdcore.camera.path import CameraPath
from mdcore.compute.guide import Guide
from mdcore.compute.images import Plane
from mdcore.compute.tasks import FrameCache, Tasks
from mdcore.compute.tone import Encoding, Tone
from mdcore.frames.checks import CheckedFootage
from mdcore.frames.footage import Footage
from mdcore.geometry import Box, Displacement, Shape
from mdcore.light.gain import Gain
from mdcore.settings import Resources
from mdcore.solvers.plan import Plan


@dataclass(frozen=True)
class Solved[Frame]:
    """The answer for one frame, or for the `box` of it that was asked for."""

    index: int
    box: Box
    displacement: Displacement
    trend: Guide | None
    """The steady picture that the pixels were chosen to match. The paper preset has none."""
    sources: Mapping[int, Frame]
    """The whole frames by index, relit: this one, and every one that the displacement points to."""
    gains: Mapping[int, Gain] = field(default_factory=dict)
    """What those were relit by. It is empty if nothing is deflickered."""
    confidence: Plane | None = None
    """If it was asked for: from 0 to 1, how well the frames before and after bear out each pixel."""


class Request(NamedTuple):
    """What is wanted of each frame."""

    box: Box
    confidence: bool


Sources = dict[int, Any]
Parts = Mapping[int, NDArray]
"""What a `FirstPass` gave, by number."""


class FirstPass(Protocol):
    """Work that spans many frames and comes before any is solved. Its numbered parts can be done apart, and stored."""

    name: str
    """Of its stage, on a farm and in progress lines."""
    dtype: str
    is_measurement: bool
    """Whether its parts are small and depend on the footage alone, and so are worth keeping."""

    def parts(self, frames: Sequence[int]) -> dict[int, tuple[int, ...]]:
        """The shapes of the parts that these ascending frames need."""

    def runs(self, numbers: Iterable[int]) -> list[list[int]]:
        """Those parts, grouped so that a group reads its frames once."""

    def memory(self, resources: Resources) -> int:
        """About how many bytes it takes at its peak."""

    def check_scratch(self, resources: Resources) -> None: ...

    def forecast(self, numbers: Sequence[int], resources: Resources) -> str | None:
        """What the user should know before it starts."""

    def run(self, footage: Footage, numbers: Sequence[int], resources: Resources) -> Generator[tuple[int, NDArray]]: ...


class Stream(NamedTuple):
    originals: FrameCache[Future]
    start: Callable[[int], Future[Callable[[Sources], Solved]]]
    """Set a frame going, in ascending order. That leads to a function of the originals around it."""
    ahead: int
    """So many frames may be under way."""


class Solver(Protocol):
    """A method with its settings. Its work is a plan, then a first pass, then a stream of frames."""

    makes_trend: bool

    @property
    def relights(self) -> bool: ...

    def tone(self, samples: Iterable[NDArray], encoding: Encoding, curve: tuple[float, ...] | None) -> Tone:
        """The arguments are those of `measure_tone`."""

    def measure(self, footage: Footage, resources: Resources) -> dict[str, Any]:
        """Its own fields of the `Plan`."""

    def reach_of_marks(self, count: int) -> tuple[int, int]:
        """In a clip of `count` frames, those on each side that a frame's mask bears on, and that its matte does."""

    def context_frames(self) -> int | None:
        """The frames on each side that a host must render for one to be solved. None is the whole clip."""

    def split_units(self) -> list[int]:
        """Work that is cut on multiples of these repeats the least; the best is first."""

    def first_pass(self, shape: Shape, plan: Plan | None, box: Box | None = None) -> FirstPass:
        """For `box`, or the whole frame. With no plan, only its `memory` may be asked."""

    def camera_path(self, parts: Parts, shape: Shape) -> CameraPath | None: ...

    def stream_memory(self, shape: Shape, threads: int, frame_bytes: int) -> int:
        """About how many bytes the stream takes at its peak, when one original frame takes `frame_bytes`."""

    def stream(
        self, footage: CheckedFootage, plan: Plan, request: Request, parts: Parts, tasks: Tasks, resources: Resources
    ) -> Stream: ...
