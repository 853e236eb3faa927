"""Proposing placements, grasps, and ways in and out, and what each costs."""
