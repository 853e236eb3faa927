"""Putting an episode together, and what a researcher does around it."""
