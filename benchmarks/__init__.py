"""Comparisons with peers and baselines. Run ``python -m benchmarks``."""
