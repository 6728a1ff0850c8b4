"""The settings as plain data, which the hosts build their knobs and dialogs from."""

from collections.abc import Callable
from typing import Any, Literal, TypedDict, get_args, get_origin

from pydantic.fields import FieldInfo

from mdcore.job.settings import Options, value_type
from mdcore.settings import Settings
from mdcore.solvers.guided.presets import key_spacing
from mdcore.solvers.solve import solver_for


class Control(TypedDict):
    """An `optional` setting may be left out, and its `default` is None. Hosts show that as 0 or as empty text."""

    label: str
    help: str
    kind: str
    """choice, switch, integer, number or text."""
    default: Any
    optional: bool
    minimum: float | None
    maximum: float | None
    choices: list[str]


def controls() -> dict[str, Control]:
    return {name: _control(name, field) for name, field in Options.model_fields.items()}


def _control(name: str, field: FieldInfo) -> Control:
    kind = value_type(field)
    choices = list(get_args(kind)) if get_origin(kind) is Literal else []
    bounds = {key: getattr(it, key) for it in field.metadata for key in ("ge", "gt", "le", "lt") if hasattr(it, key)}
    default = None if field.default == () else field.default
    return Control(
        label=name.replace("_", " "),
        help=field.description or "",
        kind="choice" if choices else {bool: "switch", int: "integer", float: "number"}.get(kind, "text"),
        default=default,
        optional=default is None,
        minimum=bounds.get("ge", bounds.get("gt")),
        maximum=bounds.get("le", bounds.get("lt")),
        choices=choices,
    )


def frame_tables() -> dict[str, dict]:
    """What the solver's sizes in time are for each preset and time scale, as a host cannot call it to ask."""
    return {"context": _table(lambda settings: solver_for(settings).context_frames()), "keys": _table(key_spacing)}


def _table(size: Callable[[Settings], int | None]) -> dict[str, dict[int, int | None]]:
    known = controls()
    scales = range(int(known["time_scale"]["minimum"] or 0), int(known["time_scale"]["maximum"] or 0) + 1)
    return {
        preset: {it: size(Settings.model_validate({"preset": preset, "time_scale": it or None})) for it in (0, *scales)}
        for preset in known["preset"]["choices"]
    }
