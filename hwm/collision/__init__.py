"""Distances and clearance, for poses and for paths."""
