"""Benchmarks: many episodes, kept one by one, and their tables."""
