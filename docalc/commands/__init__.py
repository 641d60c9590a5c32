"""The commands of `docalc`, one to a file. Each is imported only when it is run."""
