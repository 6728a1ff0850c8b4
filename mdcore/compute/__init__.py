"""What all numerical code stands on: compilation, threads and the guide's pixel format."""
