"""LIBERO's tasks, run in LIBERO's own simulator by the ordinary agent."""
