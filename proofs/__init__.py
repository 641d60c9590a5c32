"""What is not trusted: tactics, search, countermodels, the verifier, renderers and estimation."""
