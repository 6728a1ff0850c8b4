"""The two Groups, made of stock nodes. Knobs that matter are set even to their defaults, since studios change those."""

from mdcore.hosts.nuke.panels import VIEWS, apply_panel, denoise_panel
from mdcore.hosts.nuke.syntax import Graph, Value, expression, word
from mdcore.settings import MAX_TIME_OFFSET

PASS_CHANNELS = ("mdpass.dx", "mdpass.dy", "mdpass.dt")
RGB = ("rgba.red", "rgba.green", "rgba.blue")
SCRATCH_CHANNELS = ("mdtmp.red", "mdtmp.green")
"""IDistort takes a layer's first two channels, and the order of red and green is certain."""

FRAME = "frame.####.exr"


def node_files() -> dict[str, str]:
    about_denoise = "Removes short-term jitter from a time-lapse by rearranging its own pixels. Press Solve."
    about_apply = "Moves a matte, an AOV or a regrade just as MotionDenoise moved the plate, by copying pixels."
    return {
        "MotionDenoise.nk": _group(
            "MotionDenoise", about_denoise, [f"label {word('[value status]')}", *denoise_panel()], _denoise()
        ),
        "MotionDenoiseApply.nk": _group("MotionDenoiseApply", about_apply, apply_panel(), _apply(), SCRATCH_CHANNELS),
    }


def _group(name: str, about: str, knobs: list[str], graph: Graph, *scratch: tuple[str, ...]) -> str:
    layers = [f"add_layer {{{names[0].split('.')[0]} {' '.join(names)}}}" for names in (PASS_CHANNELS, *scratch)]
    head = [f"name {name}1", f"help {word(about)}", "selected true", *knobs]
    lines = ["# Written by: python -m mdcore.hosts.nuke", *layers, "Group {", *(f" {line}" for line in head), "}"]
    return "\n".join([*lines, *graph.lines, "end_group", ""])


def _pairs(sources: tuple[str, ...], targets: tuple[str, ...]) -> dict[str, Value]:
    """A Copy's knobs."""
    pairs = enumerate(zip(sources, targets, strict=True))
    return {f"{end}{at}": name for at, pair in pairs for end, name in zip(("from", "to"), pair, strict=True)}


def _denoise() -> Graph:
    graph = Graph()
    plate = graph.add("Input", "plate", [], (0, 0))
    _pull(graph, plate, graph.add("Input", "mask", [], (-4, 0), number=1))
    # A preview is for the artist's eyes, so a render with no interface never takes it.
    previewed = "parent.show_preview && frame == parent.preview_first"
    in_range = "parent.solved && frame >= parent.result_first && frame <= parent.result_last"
    full, preview = _reads(graph, "result", "solved", 2), _reads(graph, "preview", "show_preview", 4)
    shown = graph.add("Switch", "Shown", [full, preview], (2, 3), which=expression(f"$gui && {previewed}"))
    frame = graph.add("Expression", "InFormat", [plate], (1, 3), expr0="(x>=0)*(x<width)*(y>=0)*(y<height)")
    steady = graph.add("Keymix", "KeepOverscan", [plate, shown, frame], (1, 4), channels="all", maskChannel=RGB[0])
    covered = expression(f"({in_range}) || ($gui && {previewed})")
    result = graph.add("Switch", "Result", [plate, steady], (0, 5), which=covered)
    minus = {"operation": "minus", "Achannels": "rgb", "Bchannels": "rgb", "output": "rgb"}
    views = {
        "result": result,
        "original": graph.add("Copy", "Original", [plate, result], (-1, 6), **_pairs(PASS_CHANNELS, PASS_CHANNELS)),
        "removed": graph.add("Merge2", "Removed", [result, plate], (1, 6), **minus),
        "displacement": graph.add("Copy", "Displacement", [result, result], (2, 6), **_pairs(PASS_CHANNELS, RGB)),
    }
    view = graph.add("Switch", "View", [views[name] for name in VIEWS], (0, 7), which=expression("parent.output"))
    graph.add("Output", "Output1", [view], (0, 8))
    return graph


def _pull(graph: Graph, plate: str, mask: str) -> None:
    """The Writes are disabled until the plugin renders them, so Render All and farm jobs pass them by."""
    box = expression("0", "0", "input.width", "input.height")
    cropped = graph.add("Crop", "Cropped", [plate], (-2, 1), box=box, crop=False, intersect=False, reformat=False)
    matte = graph.add("Copy", "MaskChannel", [cropped, mask], (-4, 2), from0="rgba.alpha", to0="rgba.alpha", bbox="B")
    for folder, source, channels, column in (("input", cropped, "all", -2), ("mask", matte, "alpha", -4)):
        graph.add(
            "Write",
            f"Write_{folder}",
            [source],
            (column, 3),
            channels=channels,
            file=f"[value parent.running]/{folder}/{FRAME}",
            raw=True,
            file_type="exr",
            datatype="32 bit float",
            compression="Zip (1 scanline)",
            autocrop=False,
            interleave="channels, layers and views",
            create_directories=True,
            use_limit=False,
            disable=expression("!parent.pulling"),
        )


def _reads(graph: Graph, slot: str, switch: str, column: int) -> str:
    """The solved plate, with the pass in its layer."""
    first, last = expression(f"parent.{slot}_first"), expression(f"parent.{slot}_last")
    reads = [
        graph.add(
            "Read",
            f"Read_{slot}_{layer}",
            [],
            (column + at, 0),
            file=f"[value parent.{slot}]/out/{layer}/{FRAME}",
            first=first,
            last=last,
            before="black",
            after="black",
            origset=True,
            on_error="error",
            raw=True,
            auto_alpha=False,
            postage_stamp=False,
            disable=expression(f"!parent.{switch}"),
        )
        for at, layer in enumerate(("plate", "displacement"))
    ]
    return graph.add("Copy", f"Layer_{slot}", reads, (column, 2), **_pairs(RGB, PASS_CHANNELS))


def _apply() -> Graph:
    graph, edge = Graph(), MAX_TIME_OFFSET * 2 + 2
    picture = graph.add("Input", "picture", [], (0, 0))
    given = graph.add("Input", "pass", [], (edge, 0), number=1)
    as_rgb = graph.add(
        "Copy", "AsRgb", [given, given], (edge, 1), **_pairs(PASS_CHANNELS, RGB), disable=expression("parent.pass_in")
    )
    # Nuke repeats an image's edge for ever, which would move overscan that the pass does not cover.
    offsets = graph.add("BlackOutside", "Offsets", [as_rgb], (edge, 2))
    result = _tap(graph, picture, offsets, 0)
    for row, dt in enumerate(filter(None, range(-MAX_TIME_OFFSET, MAX_TIME_OFFSET + 1)), 7):
        chosen = graph.add("Expression", f"Is{_named(dt)}", [offsets], (2 * dt + 1, 6), expr0=f"abs(b-({dt}))<0.5")
        inputs = [result, _tap(graph, picture, offsets, dt), chosen]
        result = graph.add("Keymix", f"Take{_named(dt)}", inputs, (0, row), channels="all", maskChannel=RGB[0])
    clean = graph.add("Remove", "Clean", [result], (0, row + 1), operation="remove", channels="mdtmp")
    bounds = graph.add("Copy", "Bounds", [picture, given], (edge, row + 2), from0="none", to0="none", bbox="union")
    trimmed = graph.add("CopyBBox", "Trim", [clean, bounds], (0, row + 2))
    # Keymix joins its inputs' frame ranges, which the taps have shifted both ways.
    ends = {end: expression(f"{picture}.{end}") for end in ("first_frame", "last_frame")}
    graph.add("Output", "Output1", [graph.add("FrameRange", "Range", [trimmed], (0, row + 3), **ends)], (0, row + 4))
    return graph


def _tap(graph: Graph, picture: str, offsets: str, dt: int) -> str:
    """The picture dt frames on, moved by this frame's dx and dy. A positive time_offset delays."""
    name, column = _named(dt), 2 * dt
    if dt:
        picture = graph.add("TimeOffset", f"Frame{name}", [picture], (column, 3), time_offset=-dt)
    pairs = _pairs(RGB[:2], SCRATCH_CHANNELS)
    both = graph.add("Copy", f"Offsets{name}", [picture, offsets], (column, 4), **pairs, bbox="union")
    return graph.add(
        "IDistort", f"Move{name}", [both], (column, 5), channels="all", uv="mdtmp", uv_scale=1, filter="impulse"
    )


def _named(dt: int) -> str:
    return f"Back{-dt}" if dt < 0 else f"Ahead{dt}" if dt else "Now"
