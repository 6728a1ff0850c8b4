"""What is worked out once for a whole job, so that every part of it agrees."""

from pydantic import BaseModel, ConfigDict, Field

from mdcore.geometry import Box
from mdcore.settings import Settings


class Blocks(BaseModel):
    """The tiles that paper works on. Each is solved with its overlap, which is then thrown away."""

    model_config = ConfigDict(extra="ignore", frozen=True)  # stored jobs may list sizes in time, which nothing uses

    side: int = Field(ge=1)
    overlap: int = Field(ge=0)


class Plan(BaseModel):
    """Stored with the job. It depends on the footage and the settings, never on the machine."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    active: Box | None = None
    """The mask is 0 outside this box in every frame."""
    masks: dict[int, str] = {}
    avoided: dict[int, str] = {}
    """A digest of each frame's mask, and of what is avoided in it, listed at the frames where that changes."""
    never_clean: tuple[int, ...] = ()
    """The frames with a place that is avoided in every frame within the reach of the pass."""
    blocks: Blocks = Blocks(side=256, overlap=4)
    time_scale: int | None = Field(default=None, ge=2)
    """The one that was chosen, if the settings leave it out."""
    beta: float = 0.0
    cuts: tuple[int, ...] = ()
    """For paper: 1 / (2 x the mean squared difference of neighbours), and every cut, whether listed or found."""

    def without_marks(self) -> Plan:
        """Without what the masks and mattes decide."""
        return Plan(
            **{name: value for name, value in self if name not in ("active", "masks", "avoided", "never_clean")}
        )

    def completed(self, settings: Settings) -> Settings:
        """With what was left to be chosen."""
        return settings.model_copy(update={"time_scale": settings.time_scale or self.time_scale})
