"""A window of frames becomes a `Keyframe`: the moving candidate at one frame."""
