"""Robust logistic regression after Cantoni and Ronchetti (2001), and model selection for it."""
