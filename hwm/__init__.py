"""Hierarchical task-and-motion planning."""
