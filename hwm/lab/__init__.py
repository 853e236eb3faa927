"""Experiments: studies, generated test tasks and the yardstick. The product imports none of it."""
