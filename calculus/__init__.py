"""What is trusted: d-separation, the kernel, what counts as data, and exact models."""
