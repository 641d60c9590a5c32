"""Text to syntax and back. Trusted: it decides what a problem says."""
