"""Proving that two expressions are equal."""
