"""A strict stand-in for Resolve: its comps, its timeline and its Scripts menu."""

import re
import sys
from contextlib import nullcontext, redirect_stdout
from pathlib import Path

from tests.resolve import fake_tools
from tests.resolve.fake_lua import run_script
from tests.resolve.fake_tools import Apply, MediaIn, MediaOut, Misuse, Saver, Strict, numbered

CONTROL_KEYS = {1, 2, "Name", "Default", "Min", "Max", "Integer", "Options", "Lines", "Wrap", "ReadOnly"}


class Comp(Strict):
    """A clip whose first `handle` frames are trimmed off, and so lie at negative frames."""

    def __init__(self, fusion, clip, handle=0, length=None, path="/card/garden.mov"):
        self.fusion, self.tools, self.ActiveTool = fusion, [], None
        self.locks, self.undo_depth, self.undo_steps, self.ignored_inputs = 0, 0, 0, set()
        last = len(clip) - handle - 1.0
        self.attributes = {"COMPS_Name": "Composition1", "COMPB_Rendering": False}
        self.attributes |= {"COMPN_GlobalStart": float(-handle), "COMPN_GlobalEnd": last}
        self.attributes |= {"COMPN_RenderStart": 0.0, "COMPN_RenderEnd": length - 1.0 if length else last}
        self.source, self.output = MediaIn(self, clip, -handle, path), MediaOut(self)
        self.output.ConnectInput("Input", self.source)
        self.ActiveTool, self.aborted, self.on_frame = self.source, False, lambda time: None

    def free_name(self, name):
        return self.free_name(f"{name}_1") if self.FindTool(name) else name

    def state(self):
        nodes = [
            (it, dict(it.values), dict(it.data), it.passes_through, [socket.source for socket in it.sockets.values()])
            for it in self.tools
        ]
        return nodes, dict(self.attributes), self.ActiveTool, self.locks, self.undo_depth, self.undo_steps

    def shown(self, frames):
        return [self.output.picture(time) for time in frames]

    def AddTool(self, kind, saved_defaults=True):
        if kind in ("Loader", "Saver") and not self.locks:
            raise Misuse("a file browser opened")
        if kind.startswith("Fuse.") or saved_defaults:
            raise Misuse("AddTool on a Fuse, or with the user's saved defaults")
        return self._placed(getattr(fake_tools, kind)(self))

    def Paste(self, text):
        name = re.search(r"(\w+) = Fuse\.MotionDenoiseApply", text)[1]
        if (self.fusion.root / "Fuses/MotionDenoiseApply.fuse").exists():
            self._placed(Apply(self)).Name = name

    def _placed(self, tool):
        if self.ActiveTool and tool.links and self.ActiveTool.FindMainOutput(1):
            for socket in self.ActiveTool.FindMainOutput(1).GetConnectedInputs().values():
                socket.source = tool
            tool.ConnectInput(tool.links[0], self.ActiveTool)
        self.ActiveTool = tool
        return tool

    def SetActiveTool(self, tool=None):
        self.ActiveTool = tool

    def FindTool(self, name):
        return next((tool for tool in self.tools if tool.Name == name), None)

    def GetToolList(self, selected, kind=None):
        return numbered(tool for tool in self.tools if kind in (None, tool.ID))

    def GetAttrs(self):
        return dict(self.attributes)

    def SetAttrs(self, attributes):
        if unknown := set(attributes) - set(self.attributes):
            raise Misuse(f"no attribute {unknown}")
        self.attributes.update(attributes)

    def Lock(self):
        self.locks += 1

    def Unlock(self):
        self.locks -= 1

    def StartUndo(self, name):
        self.undo_depth += 1

    def EndUndo(self, keep):
        self.undo_depth -= 1
        self.undo_steps += bool(keep and not self.undo_depth)

    def MapPath(self, path):
        return re.sub("^Temp:", lambda _: f"{self.fusion.temp}/", path)

    def AbortRender(self):
        self.aborted = True

    def Render(self, options):
        """Every live Saver writes, whichever Tool is named."""
        if set(options) != {"Start", "End", "Tool", "Wait", "HiQ", "RenderFlags"} or options["RenderFlags"] != 524288:
            raise Misuse(f"a render with {options} opens a dialog")
        first, last = int(options["Start"]), int(options["End"])
        origin = {"render": first, "global": self.attributes["COMPN_GlobalStart"], "zero": 0}[self.fusion.numbers_from]
        savers = [tool for tool in self.tools if isinstance(tool, Saver) and not tool.passes_through]
        self.attributes.update(COMPN_RenderStart=first, COMPN_RenderEnd=last, COMPB_Rendering=True)
        try:
            for time in range(first, last + 1):
                self.on_frame(time)
                if self.aborted or not all(saver.write(time, origin) for saver in savers):
                    return None
            return True
        finally:
            self.attributes["COMPB_Rendering"] = False

    def AskUser(self, title, controls):
        if self.locks or any(set(control) - CONTROL_KEYS for control in controls.values()):
            raise Misuse("a dialog under the lock, or with an unknown key")
        if self.fusion.resolve and self.fusion.resolve.page == "edit":
            raise Misuse("a dialog on the Edit page")
        by_id = {control[1]: control for control in controls.values()}
        if "Message" in by_id:
            self.fusion.messages.append(by_id["Message"]["Default"])
            return {}
        self.fusion.dialog = by_id
        if self.fusion.answers is None:
            return None
        return {name: _answer(control, self.fusion.answers) for name, control in by_id.items()}


def _answer(control, answers):
    value = answers.get(control[1], control["Default"])
    if control[2] == "Dropdown" and isinstance(value, str):
        value = list(control["Options"].values()).index(value)
    return value if isinstance(value, str) else float(value)


class Console:
    """Resolve's sys.stdout, which has no flush."""

    def __init__(self, stream):
        self.write = stream.write


class Fusion(Strict):
    """`answers` is what the user changes in a dialog, or None to cancel it."""

    def __init__(self, root, temp):
        self.root, self.temp, self.data, self.comp, self.resolve = root, temp, {}, None, Resolve(self)
        self.answers, self.dialog, self.messages = {"folder": str(temp), "Folder": str(temp)}, None, []
        self.numbers_from, self.console_shown = "render", False

    def open(self, *arguments, **options):
        self.comp = Comp(self, *arguments, **options)
        return self.comp

    def choose(self, entry, page="Comp"):
        (script,) = (self.root / "Scripts" / page / "Motion Denoise").glob(f"{entry}.*")
        names = {"fusion": self, "resolve": self.resolve, "comp": self.comp if page == "Comp" else None}
        names = {name: value for name, value in names.items() if value}
        if script.suffix == ".lua":
            return run_script(script, names)
        for module in [name for name in sys.modules if name.startswith(("motion_denoise", "mdcore_host"))]:
            del sys.modules[module]  # each script is a new process
        with nullcontext() if isinstance(sys.stdout, Console) else redirect_stdout(Console(sys.stdout)):
            return exec(script.read_text(), names)

    def GetCurrentComp(self):
        return self.comp

    def GetData(self, key):
        return self.data.get(key)

    def SetData(self, key, value):
        self.data[key] = value

    def ShowConsole(self, show):
        self.console_shown = show


class Media(Strict):
    def __init__(self, clip, fps=24.0):
        self.clip, self.fps = clip, fps

    def GetName(self):
        return "garden.mov"

    def GetClipProperty(self, name):
        return {"FPS": self.fps}[name]


class Item(Strict):
    def __init__(self, fusion, media, start, offset, duration):
        self.fusion, self.media, self.start, self.offset, self.duration = fusion, media, start, offset, duration
        self.comps, self.grade, self.properties, self.speed = [], None, {"ZoomX": 1.0, "Pan": 0.0}, 1
        self.GetName, self.GetMediaPoolItem = media.GetName, lambda: self.media
        self.GetStart, self.GetDuration, self.GetLeftOffset = lambda: start, lambda: duration, lambda: offset
        self.GetSourceStartFrame, self.GetSourceEndFrame = lambda: offset - 1, lambda: offset + duration * self.speed
        self.GetFusionCompCount = lambda: len(self.comps)

    def AddFusionComp(self):
        self.comps.append(Comp(self.fusion, self.media.clip, self.offset, self.duration))
        return self.comps[-1]

    def ExportFusionComp(self, path, index):
        """Only the gain of a node before MediaOut is carried."""
        return bool(Path(path).write_text(str(self.comps[index - 1].output.FindMainInput(1).source.values["Gain"])))

    def ImportFusionComp(self, path):
        comp = self.AddFusionComp()
        comp.AddTool("BrightnessContrast", False).SetInput("Gain", float(Path(path).read_text()))
        return comp

    def CopyGrades(self, items):
        for item in items:
            item.grade = self.grade
        return True

    def GetProperty(self, name=None):
        return self.properties[name] if name else dict(self.properties)

    def SetProperty(self, name, value):
        self.properties[name] = value
        return True


class Project(Strict):
    def __init__(self, resolve):
        self.settings = {"colorScienceMode": "davinciYRGB", "timelineFrameRate": 24.0}
        self.GetMediaPool = self.GetCurrentTimeline = lambda: resolve

    def GetSetting(self, name):
        return self.settings[name]


class Resolve(Strict):
    """It is also its own project manager, media pool and timeline. A setting may be text or a number."""

    def __init__(self, fusion):
        self.fusion, self.page, self.tracks, self.track_names, self.includes_end = fusion, "fusion", [[]], {}, False
        self.project, self.settings = Project(self), {"useCustomSettings": "0", "timelineFrameRate": 24.0}
        self.GetProjectManager, self.GetCurrentProject = lambda: self, lambda: self.project

    def GetSetting(self, name):
        return self.settings.get(name, "")

    def GetCurrentPage(self):
        return self.page

    def OpenPage(self, page):
        self.page = page

    def GetCurrentVideoItem(self):
        return next((track[0] for track in reversed(self.tracks) if track), None)

    def AddTrack(self, kind):
        self.tracks.append([])
        return True

    def DeleteTrack(self, kind, index):
        del self.tracks[index - 1]

    def GetTrackCount(self, kind):
        return len(self.tracks)

    def SetTrackName(self, kind, index, name):
        self.track_names[index] = name

    def GetTrackName(self, kind, index):
        return self.track_names[index]

    def GetItemListInTrack(self, kind, index):
        return list(self.tracks[index - 1])

    def DeleteClips(self, items):
        self.tracks = [[item for item in track if item not in items] for track in self.tracks]

    def AppendToTimeline(self, clips):
        (clip,) = clips
        if clip["mediaType"] != 1:
            raise Misuse("the sound is doubled")
        duration = clip["endFrame"] - clip["startFrame"] + self.includes_end
        item = Item(self.fusion, clip["mediaPoolItem"], clip["recordFrame"], clip["startFrame"], duration)
        if not self.tracks[clip["trackIndex"] - 1]:  # an occupied span drops it silently
            self.tracks[clip["trackIndex"] - 1].append(item)
        return [item]
