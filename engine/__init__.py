"""The model, its simulation and its evaluators. Nothing here reads a file or prints."""
