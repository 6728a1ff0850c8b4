"""The one dialog. Its settings' names, ranges, defaults and help come from mdcore."""

import os
from pathlib import Path
from typing import Any, Dict, List, NamedTuple, Optional

import mdcore_host
from mdcore_host import Failure

from .host import Host, encodings, say, text_box
from .nodes import Tool, extent, footage_of, overlap, render_range

SETTINGS = ("preset", "camera", "deflicker", "time_scale", "sway", "threshold", "encoding", "mask_invert", "device")

_NO_MASK = "(none)"
_PLACES = {"This computer": None, **{f"Submit to farm: {name}": name for name in mdcore_host.SCHEDULERS}}
_VALUES, _FOLDER = "MotionDenoise.Dialog", "MotionDenoise.Folder"
_OF_ONE_SHOT = ("first", "last", "encoding", "mask", "mask_invert")
"""These are remembered only while the shot stays the same."""

Control = Dict[Any, Any]


class Request(NamedTuple):
    settings: Dict[str, Any]
    frames: range
    mask: Optional[Tool]
    folder: Path
    scheduler: Optional[str]
    farm_options: List[str]


def ask(host: Host, source: Tool) -> Optional[Request]:
    """None if the user cancels."""
    frames = overlap(render_range(host.comp), extent(host.comp, source)) or extent(host.comp, source)
    if not frames:
        raise Failure(f"{source.Name} has no frames within the comp's global range.", "Select another node.")
    shot = [host.comp.GetAttrs()["COMPS_Name"], source.Name, footage_of(source), frames[0], frames[-1]]
    controls = _controls(host, source, frames)
    earlier = {**host.recall(_VALUES, {}), "folder": host.fusion.GetData(_FOLDER)}
    for control in controls:
        if control[1] not in _OF_ONE_SHOT or earlier.get("shot") == shot:
            _restore(control, earlier.get(control[1]))
    if host.has_dialogs():
        answers = host.ask([*map(_for_fusion, controls), text_box("Help", _help(), 8)])
    else:
        say("This edition shows no dialogs, so the usual values are used.")
        answers = {control[1]: control["Default"] for control in controls}
    if not answers:
        return None
    values = {control[1]: _value(control, answers[control[1]]) for control in controls}
    host.remember(_VALUES, {**values, "shot": shot})
    host.fusion.SetData(_FOLDER, values["folder"])  # Export Plate shares it
    return _request(host, source, values)


def default_folder(host: Host) -> str:
    return host.fusion.GetData(_FOLDER) or str(Path.home() / "MotionDenoise")


def folder_from(host: Host, typed: str) -> Path:
    """As typed or pasted: with quotes, ~ or one of Fusion's path maps."""
    text = typed.strip()
    text = text[1:-1] if text[:1] == text[-1:] == '"' else text
    folder = Path(host.comp.MapPath(os.path.expanduser(text)))  # noqa: PTH111 (Path's raises on an unknown ~name)
    if not folder.is_absolute():
        raise Failure(f'The folder "{text}" is not a full path.', "Choose one with the Browse button.")
    return folder


def _controls(host: Host, source: Tool, frames: range) -> List[Control]:
    known, whole = mdcore_host.controls(), extent(host.comp, source)
    settings = {name: _setting(name, known[name]) for name in SETTINGS}
    settings["encoding"] = _dropdown("encoding", "Input encoding", encodings()["choices"], host.encoding_of(source))
    masks = sorted(it.Name for it in host.comp.GetToolList(False).values() if _can_mask(it) and it.Name != source.Name)
    limits = {"Integer": True, "Min": whole[0], "Max": whole[-1]}
    return [
        settings.pop("preset"),
        {1: "first", 2: "Slider", "Name": "First frame", "Default": frames[0], **limits},
        {1: "last", 2: "Slider", "Name": "Last frame", "Default": frames[-1], **limits},
        *(settings.pop(name) for name in ("camera", "deflicker", "time_scale", "sway", "threshold", "encoding")),
        _dropdown("mask", "Mask node", [_NO_MASK, *masks], _NO_MASK),
        *settings.values(),
        {1: "folder", 2: "PathBrowse", "Name": "Folder", "Default": default_folder(host)},
        _dropdown("place", "Run on", list(_PLACES), next(iter(_PLACES))),
        {1: "farm_options", 2: "Text", "Name": "Farm options", "Default": "", "Lines": 1},
    ]


def _can_mask(tool: Tool) -> bool:
    output = tool.FindMainOutput(1)
    return bool(output) and output.GetAttrs()["OUTS_DataType"] in ("Image", "Mask") and tool.ID != "Saver"


def _setting(name: str, known: Dict[str, Any]) -> Control:
    label = known["label"].capitalize()
    if known["kind"] == "choice":
        return _dropdown(name, label, known["choices"], known["default"])
    if known["kind"] == "switch":
        return {1: name, 2: "Checkbox", "Name": label, "Default": int(known["default"])}
    return {
        1: name,
        2: "Slider",
        "Name": label + " (0: automatic)" * known["optional"],
        "Default": known["default"] or 0,
        "Integer": known["kind"] == "integer",
        "Min": 0 if known["optional"] else known["minimum"],
        "Max": known["maximum"],
    }


def _dropdown(name: str, label: str, choices: List[str], default: str) -> Control:
    return {1: name, 2: "Dropdown", "Name": label, "Options": choices, "Default": choices.index(default)}


def _for_fusion(control: Control) -> Control:
    return {key: dict(enumerate(value, 1)) if key == "Options" else value for key, value in control.items()}


def _help() -> str:
    known = mdcore_host.controls()
    names = [name for name in SETTINGS if name != "encoding"]  # whose help is about files
    return "\n".join(f"{known[name]['label'].capitalize()}: {known[name]['help']}" for name in names)


def _restore(control: Control, value: Any) -> None:
    if control[2] == "Dropdown":
        value = control["Options"].index(value) if value in control["Options"] else None
    if value is not None:
        control["Default"] = value


def _value(control: Control, answer: Any) -> Any:
    """Numbers come back as floats."""
    if control[2] == "Dropdown":
        return control["Options"][round(answer)]
    return round(answer) if control.get("Integer") else answer


def _request(host: Host, source: Tool, values: Dict[str, Any]) -> Request:
    """All that can be refused is refused here, before a long render."""
    frames, whole = range(values["first"], values["last"] + 1), extent(host.comp, source)
    if not frames or overlap(frames, whole) != frames:
        raise Failure(
            f"The range is {values['first']} to {values['last']}.",
            f"Give a rising range within {source.Name}'s frames, {whole[0]} to {whole[-1]}.",
        )
    mask = None if values["mask"] == _NO_MASK else host.comp.FindTool(values["mask"])
    settings = {name: values[name] for name in SETTINGS if mask or name != "mask_invert"}
    mdcore_host.options(settings)  # a number can be typed past a slider's ends
    scheduler = _PLACES[values["place"]]
    options = mdcore_host.split_options(values["farm_options"]) if scheduler else []
    return Request(settings, frames, mask, folder_from(host, values["folder"]), scheduler, options)
