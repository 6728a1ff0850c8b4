"""A colour space that the artist names is one of the script's own OpenColorIO config."""

from __future__ import annotations

import os

from mdcore_host import Mdcore, temporary_log

from mdcore_nuke.running import host_folder
from mdcore_nuke.script import ROOT


def colour_variables(encoding: str) -> dict[str, str]:
    """What mdcore's environment needs in order to know this encoding. One that it would not know is a Failure."""
    if encoding.lower() in ("", "linear", "log", "display"):
        return {}
    checker, config = Mdcore(temporary_log(), host_folder(), module="mdcore.hosts.encoding_check"), _config()
    checker.variables = {"OCIO": config} if config else {}
    checker.run([encoding])
    checker.log.unlink()
    return checker.variables


def _config() -> str:
    """Empty if it is $OCIO, which Nuke prefers to its stock configs."""
    is_custom = ROOT.text("OCIO_config") == "custom"
    knob = "customOCIOConfigPath" if is_custom else "OCIOConfigPath"
    return ROOT.text(knob) if ROOT.has(knob) and (is_custom or not os.environ.get("OCIO")) else ""
