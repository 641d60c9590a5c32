"""Exact causal models: their values, and whether they refute a claim. Nothing here knows a rule."""
