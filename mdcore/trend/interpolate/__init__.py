"""Two keyframes become a `Span`, and that the `Trend` at each frame between them."""
