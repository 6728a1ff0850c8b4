"""Stage 1: a clip becomes guides and low-resolution frames, in a window that slides over it and stops at cuts."""
