"""Diagrams: where nodes and edges go, and the formats that draw them."""
