import pytest

from tests.resolve.fake_host import Item, Media
from tests.resolve.helpers import assert_shows_result, footage


@pytest.fixture
def item(fusion):
    fusion.resolve.page = "edit"
    fusion.resolve.tracks = [[Item(fusion, Media(footage()), start=86_500, offset=3, duration=6)]]
    return fusion.resolve.tracks[0][0]


@pytest.mark.parametrize("older_and_with_a_comp", [False, True])
def test_the_result_lies_exactly_above_the_clip_and_keeps_its_look(fusion, item, older_and_with_a_comp):
    item.grade, item.properties["ZoomX"], clip = "warm", 1.2, item.media.clip.copy()
    if older_and_with_a_comp:
        fusion.resolve.includes_end, item.GetSourceEndFrame = True, None
        item.AddFusionComp().AddTool("BrightnessContrast", False).SetInput("Gain", 0.5)
        clip[..., :3] *= 0.5
    before = [comp.state() for comp in item.comps]
    fusion.choose("Denoise Clip", "Edit")
    [[original], [copy]] = fusion.resolve.tracks
    assert (original, [comp.state() for comp in item.comps]) == (item, before)
    assert (copy.start, copy.offset, copy.duration) == (86_500, 3, 6)
    assert (copy.grade, copy.properties, fusion.resolve.page) == ("warm", item.properties, "edit")
    assert_shows_result(copy.comps[0], next(fusion.temp.iterdir()), range(6), clip)


@pytest.mark.parametrize("fails", [False, True])
def test_a_cancel_or_failure_leaves_the_timeline_as_it_was(fusion, item, monkeypatch, fails):
    monkeypatch.setenv("MDCORE_PYTHON", "/no/such/python")
    fusion.answers = fusion.answers if fails else None
    fusion.choose("Denoise Clip", "Edit")
    assert (fusion.resolve.tracks, item.comps, fusion.resolve.page) == ([[item]], [], "edit")
    assert ["Cannot start" in message for message in fusion.messages] == [True] * fails


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"speed": 2}, "retimed"),
        ({"speed": -1}, "retimed"),
        ({"media": Media(None, fps=25.0)}, "frame rate"),
        ({"media": None}, "title or generator"),
        ({"comps": [None, None]}, "several comps"),
    ],
)
def test_a_clip_that_could_not_be_lined_up_is_refused(fusion, item, capsys, change, words):
    vars(item).update(change)
    fusion.choose("Denoise Clip", "Edit")
    assert words in capsys.readouterr().out
    assert fusion.console_shown
    assert fusion.resolve.tracks == [[item]]


@pytest.mark.parametrize(("timeline", "clip"), [(23.976, "23.976"), ("29.97 DF", 29.97), (25, 25.0), ("24", "24")])
def test_a_frame_rate_may_be_text_or_a_number(fusion, item, timeline, clip):
    fusion.resolve.settings["timelineFrameRate"], item.media.fps, fusion.answers = timeline, clip, None
    fusion.choose("Denoise Clip", "Edit")
    assert "preset" in fusion.dialog
