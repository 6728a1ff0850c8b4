"""A window of frames becomes a `Keyframe`: the trend at one frame."""
