"""How the evaluators' answers are shown in a terminal."""
