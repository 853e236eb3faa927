"""Benchmarks of single features: `python -m hwm.lab.studies NAME`. docs/benchmarks.md has their figures."""
