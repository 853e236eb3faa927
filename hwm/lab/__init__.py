"""Experiments: benchmarks, studies, demonstrations and the exam."""
