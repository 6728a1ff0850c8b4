"""Stage 5: each pixel gets a source that matches the trend. `sources.choose_sources` is the way in."""
