"""Benchmarks of single features, each run as `python -m hwm.lab.studies.NAME`."""
