"""Documents to text, LaTeX, Markdown and HTML. Not trusted: nothing here can change a verdict."""
