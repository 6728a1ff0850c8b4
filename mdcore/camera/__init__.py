"""Stage 2: one rigid model a frame. `tracking` measures it, `path` steadies it, and `warp` applies it."""
