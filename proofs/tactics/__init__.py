"""Derived rules that every tactic uses. They add nothing to what is trusted."""
