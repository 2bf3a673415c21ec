"""Layered Dirichlet modelling of rows whose parts make a whole."""
