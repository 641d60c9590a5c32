"""Identification of causal effects: the named patterns, and the complete algorithm."""
