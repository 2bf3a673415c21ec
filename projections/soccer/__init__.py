"""Soccer: actions in a match by the minute, and the study of what they say about a home win."""
