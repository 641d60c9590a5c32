"""The functions and results that `import docalc` offers, one file to a command."""
