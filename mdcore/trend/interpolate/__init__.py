"""Two keyframes become a `Span`, and that an `InBetween` at each frame between them."""
