"""The kernel: the only makers of theorems, one file to a family of rules."""
