"""Problem to solution. Nothing here reads a file, prints, or names a sport."""
