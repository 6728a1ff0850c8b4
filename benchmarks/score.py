"""Score a clip against the truth. Clips are 8-bit RGB."""

import cv2
import numpy as np

Clip = np.ndarray  # frames x rows x columns x 3


def rearrange(clip: Clip, displacement: Clip) -> Clip:
    """Plain indexing, so that the yardstick does not lean on the code that it measures."""
    t, y, x = np.ogrid[: len(clip), : clip.shape[1], : clip.shape[2]]
    source = (t + displacement[..., 2], y + displacement[..., 1], x + displacement[..., 0])
    if any(index.min() < 0 or index.max() >= size for index, size in zip(source, clip.shape[:3], strict=True)):
        raise ValueError("the pass points outside the clip")
    return clip[source]


def rms(frames: list[np.ndarray]) -> float:
    return float(np.sqrt(np.mean([np.mean(np.square(frame, dtype=np.float32)) for frame in frames])))


def blur(image: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(image.astype(np.float32), (0, 0), sigma)


def edge_strength(clip: Clip) -> float:
    """RMS gradient after a light blur, which keeps pixel noise from passing as detail."""
    total = 0.0
    for frame in clip:
        soft = blur(frame, 0.7)
        total += sum(float(np.mean(np.diff(soft, axis=axis) ** 2)) for axis in (0, 1))
    return float(np.sqrt(total / len(clip)))


def motion(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    flow = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    return flow.calc(cv2.cvtColor(first, cv2.COLOR_RGB2GRAY), cv2.cvtColor(second, cv2.COLOR_RGB2GRAY), None)


def follow(frame: np.ndarray, motion: np.ndarray) -> np.ndarray:
    moved = np.stack(list(np.indices(frame.shape[:2], dtype=np.float32)[::-1]), axis=-1) + motion
    return cv2.remap(frame.astype(np.float32), moved, None, cv2.INTER_LANCZOS4, borderMode=cv2.BORDER_REPLICATE)


def _change_along_motion(values: Clip, guide: Clip) -> float:
    """RMS frame-to-frame change of `values`, following the motion seen in `guide`."""
    steps = range(len(guide) - 1)
    return rms([(follow(values[t + 1], motion(guide[t], guide[t + 1])) - values[t])[4:-4, 4:-4] for t in steps])


def closeness(result: Clip, truth: Clip) -> dict[str, float]:
    """psnr, worst: in dB, overall and of the worst frame. Far quicker than the other scores."""
    error = list(result.astype(np.float32) - truth)
    return {
        "psnr": float(20 * np.log10(255 / max(rms(error), 1e-3))),
        "worst": float(20 * np.log10(255 / max(1e-3, *(rms([frame]) for frame in error)))),
    }


def against_truth(result: Clip, truth: Clip) -> dict[str, float]:
    """The closeness, jitter and detail. A detail of 1 is as sharp as the truth.

    jitter is how much the error moves, after a blur that keeps live grain from counting.
    """
    error = result.astype(np.float32) - truth
    return closeness(result, truth) | {
        "jitter": _change_along_motion(np.array([blur(frame, 1) for frame in error]), truth),
        "detail": edge_strength(result) / edge_strength(truth),
    }


def paper_energy(source: Clip, displacement: Clip, alpha: float = 2, gamma: float = 10) -> float:
    """Equation 5 of Rubinstein et al. per pixel. Each edge counts once; beta spans all three axes."""
    colours = source.astype(np.float32)
    result = rearrange(colours, displacement)
    contrasts = [np.square(np.diff(colours, axis=axis)).sum(-1) for axis in range(3)]
    beta = sum(c.size for c in contrasts) / (2 * sum(c.sum(dtype=np.float64) for c in contrasts) + 1e-9)
    total = np.abs(result - colours).sum(dtype=np.float64)
    total += alpha * np.square(np.diff(result, axis=0)).sum(dtype=np.float64)
    for axis, contrast in enumerate(contrasts):
        total += gamma * (np.exp(-beta * contrast) * np.abs(np.diff(displacement, axis=axis)).sum(-1)).sum()
    return float(total / (source.size // 3))
