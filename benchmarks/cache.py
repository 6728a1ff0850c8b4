"""Keep the peers' scores on disk: they are slow, and do not change when mdcore does."""

import hashlib
import json
import subprocess
from collections.abc import Callable, Iterable
from pathlib import Path

import cv2
import numpy as np
import platformdirs

from benchmarks import measures, peers, score
from benchmarks.score import Clip

Scores = dict[str, float]
INPUT = "input"
"""Stands for no filter at all."""


def _fingerprint(measure: str, source: Clip, reference: Clip) -> str:
    """Of everything that a score depends on."""
    digest = hashlib.sha256(subprocess.run(["ffmpeg", "-version"], capture_output=True, check=True).stdout)
    digest.update(f"{measure} {source.shape} {cv2.__version__}".encode())
    for module in (measures, peers, score):
        digest.update(Path(str(module.__file__)).read_bytes())
    for clip in (source, reference):
        digest.update(np.ascontiguousarray(clip).data)
    return digest.hexdigest()[:24]


def peer_scores(
    names: Iterable[str], source: Clip, measure: Callable[[Clip, Clip], Scores], reference: Clip
) -> dict[str, Scores]:
    """`measure(peer(source), reference)` for each named peer."""
    folder = platformdirs.user_cache_path("mdcore-benchmarks") / _fingerprint(measure.__name__, source, reference)
    folder.mkdir(parents=True, exist_ok=True)
    files = {name: folder / f"{name}.json" for name in names}
    for name, file in files.items():
        if not file.exists():
            file.write_text(json.dumps(measure(source if name == INPUT else peers.run_peer(name, source), reference)))
    return {name: json.loads(file.read_text()) for name, file in files.items()}
