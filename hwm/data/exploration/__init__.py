"""Trying moves in physics, to learn from what comes of them."""
