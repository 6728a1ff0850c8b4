"""The stages put together, and the paper's method beside them. `solve.py` is the way in."""
