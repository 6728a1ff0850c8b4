"""The Edit page. The result is a copy of the clip on a new track, with the steady plate inside its comp.

EXRs brought in through the media pool would be given an input colour transform and a frame rate of their own.
"""

import contextlib
import tempfile
from pathlib import Path
from typing import Any, Iterator

from mdcore_host import Failure

from .host import TITLE, Host, say, setting
from .nodes import Comp

Item = Any

_ON_FUSION_PAGE = "Open it on the Fusion page and choose Denoise there."


@contextlib.contextmanager
def copy_of_clip(host: Host) -> Iterator[None]:
    """Meanwhile, the host's comp is the copy's. If anything is raised, the timeline is put back."""
    project = host.project()
    timeline: Any = project.GetCurrentTimeline() if project else None
    item = timeline.GetCurrentVideoItem() if timeline else None
    _check(timeline, item)
    if not timeline.AddTrack("video"):
        raise Failure("Resolve would not add a video track.", "Close any open dialog and try again.")
    track, page, comp_before = timeline.GetTrackCount("video"), host.resolve.GetCurrentPage(), host.comp
    try:
        timeline.SetTrackName("video", track, TITLE)
        host.comp = _copy_look(item, _place(project.GetMediaPool(), timeline, item, track))
        host.resolve.OpenPage("fusion")  # dialogs are unreliable on the Edit page
        yield
    except BaseException:
        host.comp = comp_before
        host.resolve.OpenPage(page)
        _remove_track(timeline, track, item)
        raise
    host.resolve.OpenPage(page)


def _check(timeline: Any, item: Item) -> None:
    if not item:
        raise Failure("There is no clip under the playhead.", "Move the playhead over the clip to denoise.")
    media = item.GetMediaPoolItem()
    if not media:
        raise Failure(f"{item.GetName()} is a title or generator, with no footage.", "Disable its track, and retry.")
    rate = float(setting(timeline, "timelineFrameRate").split()[0])  # it may end in DF
    if abs(float(media.GetClipProperty("FPS")) - rate) > 0.01 or _is_retimed(item):
        raise Failure(f"{item.GetName()} is retimed, or differs from the timeline in frame rate.", _ON_FUSION_PAGE)
    if item.GetFusionCompCount() > 1:
        raise Failure(f"{item.GetName()} has several comps, and Resolve does not say which shows.", _ON_FUSION_PAGE)


def _is_retimed(item: Item) -> bool:
    if not callable(item.GetSourceEndFrame):  # Resolve 18
        return False
    # Either end can read one frame off.
    return abs(item.GetSourceEndFrame() - item.GetSourceStartFrame() - item.GetDuration()) > 2


def _place(pool: Any, timeline: Any, item: Item, track: int) -> Item:
    start, wanted = item.GetLeftOffset(), (item.GetStart(), item.GetDuration(), item.GetLeftOffset())
    clip = {"mediaPoolItem": item.GetMediaPoolItem(), "mediaType": 1, "trackIndex": track, "recordFrame": wanted[0]}
    for end in (start + wanted[1], start + wanted[1] - 1):  # whether the end is included depends on the version
        pool.AppendToTimeline([{**clip, "startFrame": start, "endFrame": end}])
        placed = timeline.GetItemListInTrack("video", track) or []  # its own answer can name a clip that it dropped
        if [(it.GetStart(), it.GetDuration(), it.GetLeftOffset()) for it in placed] == [wanted]:
            return placed[0]
        if placed:
            timeline.DeleteClips(placed)
    raise Failure(f"Resolve would not place a copy of {item.GetName()} exactly above it.", _ON_FUSION_PAGE)


def _copy_look(item: Item, copy: Item) -> Comp:
    """Its grade, its Inspector values and its comp. Returns the copy's comp."""
    if not item.CopyGrades([copy]):
        say("The grade could not be copied to the new clip. Copy it on the Color page.")
    for name, value in item.GetProperty().items():
        if copy.GetProperty(name) != value and not copy.SetProperty(name, value):
            say(f"{name} could not be copied to the new clip. Set it in the Inspector.")
    if item.GetFusionCompCount():
        with tempfile.TemporaryDirectory() as folder:
            path = str(Path(folder, "clip.comp"))
            comp = item.ExportFusionComp(path, 1) and copy.ImportFusionComp(path)
    else:
        comp = copy.AddFusionComp()
    if not comp:
        raise Failure(f"Resolve would not make a comp for the copy of {item.GetName()}.", _ON_FUSION_PAGE)
    return comp


def _remove_track(timeline: Any, track: int, item: Item) -> None:
    """Unless the user has moved it, or put other clips on it, during the solve."""
    clips = timeline.GetItemListInTrack("video", track) or []
    is_ours = all(clip.GetName() == item.GetMediaPoolItem().GetName() for clip in clips) and len(clips) <= 1
    if is_ours and timeline.GetTrackName("video", track) == TITLE:
        timeline.DeleteTrack("video", track)
