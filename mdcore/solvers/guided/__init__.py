"""The trend-guided solver: the draft, default and best presets."""
