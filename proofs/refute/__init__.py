"""The search for countermodels. Nothing here is trusted: what it finds goes through `check_refutation`."""
