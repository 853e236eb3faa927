"""Putting an agent into a world, with a judge."""
