"""Stage 3: a smooth gain a frame. `estimator.light_change` finds it, and `gain.relit` applies it."""
