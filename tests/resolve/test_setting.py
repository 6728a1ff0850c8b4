import pytest
from hypothesis import given
from hypothesis import strategies as st
from lupa.luajit21 import LuaRuntime

from mdcore.hosts.resolve_setting import lua
from tests.media.making import as_type, save_all, shot
from tests.resolve.helpers import AWKWARD, mdcore

READ = """function(text)
    local function same(value) return value end
    local env = { Loader = same, Clip = same, Input = same, OperatorInfo = same, ordered = function() return same end }
    return setfenv(assert(loadstring("return " .. text)), env)()
end"""


def clips_in(path):
    """Each Loader's clip, as LuaJIT reads it."""
    text = path.read_text(encoding="utf-8")
    return {name: dict(tool.Clips[1]) for name, tool in LuaRuntime().eval(READ)(text).Tools.items()}


def denoised(folder, *options, name="a.{:04d}.exr", first=1001):
    clip = save_all(folder / "in", as_type(shot(), "float16"), name, first)
    mdcore("denoise", clip, "-o", folder / "out", "--preset", "draft", *options)
    return folder / "out"


def test_the_loaders_are_read_back_and_an_awkward_path_stays_a_path(tmp_path):
    out = denoised(tmp_path / f'{AWKWARD}", x = os.exit(), y = "\\', "--frames", "1002-1005", "--stmap")
    assert "comp frames 1 to 4" in mdcore("setting", out)
    clips = clips_in(out / "MotionDenoise.setting")
    assert {name: clip["Filename"] for name, clip in clips.items()} == {
        "MotionDenoisePlate": str(out / "plate/a.1002.exr"),
        "MotionDenoisePass": str(out / "displacement/a.1002.exr"),
        "MotionDenoiseSTMap": str(out / "stmap/a.1002.exr"),
    }
    mdcore("setting", out, "--start", -3)
    for clip in clips_in(out / "MotionDenoise.setting").values():
        timing = [clip[key] for key in ("StartFrame", "Length", "TrimIn", "TrimOut", "GlobalStart", "GlobalEnd")]
        assert (timing, clip["FormatID"]) == ([1002, 4, 0, 3, -2, 1], "OpenEXRFormat")


@given(st.text(st.sampled_from("\\\"'\n\r\t]=-0nu é") | st.characters(exclude_categories=["C"])))
def test_any_text_stays_text(text):
    assert LuaRuntime().eval(lua(text)) == text


def test_what_fusion_could_not_load_is_said(tmp_path):
    out, own = denoised(tmp_path, "--format", "tiff"), tmp_path / "own.setting"
    assert "--format exr" in mdcore("setting", out)
    assert clips_in(out / "MotionDenoise.setting")["MotionDenoisePlate"]["FormatID"] == "TiffFormat"
    own.write_text("mine")
    assert "--overwrite" in mdcore("setting", out, "-o", own, status=1)
    assert own.read_text() == "mine"
    assert "ends in .setting" in mdcore("setting", out, "-o", out / "job.yaml", "--overwrite", status=1)
    (out / "displacement/a.1003.exr").unlink()
    assert "lacks frame 1003" in mdcore("setting", out, status=1)


@pytest.mark.parametrize("naming", [{"name": "a_{:04d}_fg.exr"}, {"first": -2}])
def test_names_that_a_loader_takes_for_stills_are_refused(tmp_path, naming):
    assert "as a sequence" in mdcore("setting", denoised(tmp_path, **naming), status=1)
