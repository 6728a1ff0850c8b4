"""The running median, and where it stands in for the keyframes."""
