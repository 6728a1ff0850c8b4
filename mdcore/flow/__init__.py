"""Optical flow between low-resolution frames. `estimator.optical_flow` is the way in."""
