"""What a MotionDenoise node's knobs ask for."""

from __future__ import annotations

import re
from typing import Any, Tuple

import nuke
from mdcore_host import Failure, controls

from mdcore_nuke.script import Node, every_node
from mdcore_nuke.upstream import digest, input_digest

FORMAT_VERSIONS = (1, 2)

Frames = Tuple[int, int]
"""The first and the last."""


class Denoiser(Node):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        if not is_denoiser(self):
            raise Failure(
                f"{self.title} was made by another version of the plugin.",
                "Its result still renders. To solve again, replace it with a new MotionDenoise node.",
            )

    def input_frames(self) -> Frames:
        if not self.input(0):
            raise Failure(f"{self.title} has no input.", "Connect a plate to it.")
        cropped = self.inner("Cropped")  # the input itself may have a knob named first_frame
        return int(cropped.number("first_frame")), int(cropped.number("last_frame"))

    def wanted_frames(self) -> Frames:
        if self.text("frames") == "input":
            return self.input_frames()
        return int(self.number("first")), int(self.number("last"))

    def frames_of(self, slot: str) -> Frames:
        """Of the result or the preview."""
        return int(self.number(f"{slot}_first")), int(self.number(f"{slot}_last"))

    def view(self) -> str:
        views, chosen = nuke.views(), self.text("stereo_view").strip()
        if len(views) > 1 and chosen not in views:
            raise Failure(
                f"The script has several views, and {self.title} solves one.",
                f"Set 'stereo view' under More to one of {', '.join(views)}. Use a node for each, and a JoinViews.",
            )
        return chosen if len(views) > 1 else views[0]

    def settings(self, pulled: Frames) -> dict[str, Any]:
        """For mdcore, which is to be given only the `pulled` frames."""
        values = {**self._values("picture_settings"), **self._values("machine_settings")}
        values.setdefault("deflicker", "off")  # format 1 has no such knob, and never relit
        cuts = values["cuts"].replace(",", " ").split()
        if not all(re.fullmatch("-?[0-9]+", cut) for cut in cuts):
            raise Failure(f"cuts is '{values['cuts']}'.", "Give frame numbers, with commas between them.")
        return {**values, "cuts": ",".join(cut for cut in cuts if pulled[0] < int(cut) <= pulled[1])}

    def key(self) -> str:
        """Two digests: of the knobs that shape the picture, and of the input."""
        mask_channel = self.input(1) and self.inner("MaskChannel").typed("from0")
        return (
            f"{digest(self._values('picture_settings'), mask_channel, self.text('stereo_view'))} {input_digest(self)}"
        )

    def _values(self, listing: str) -> dict[str, Any]:
        known = controls()
        names = [name for name in self.text(listing).split() if name != "mask_invert" or self.input(1)]
        return {
            name: self.text(name).strip() if known[name]["kind"] in ("choice", "text") else self.number(name)
            for name in names
        }


def is_denoiser(node: Node) -> bool:
    """One that this plugin can drive."""
    return _is_ours(node) and node.number("mdcore_format") in FORMAT_VERSIONS


def _is_ours(node: Node) -> bool:
    return node.has("mdcore_node") and node.text("mdcore_node") == "MotionDenoise"


def denoisers_of_any_version() -> list[Node]:
    return list(filter(_is_ours, every_node()))


def denoisers() -> list[Denoiser]:
    return [Denoiser(node.name) for node in every_node() if is_denoiser(node)]
