"""Binding and scene files, and laying out a start."""
