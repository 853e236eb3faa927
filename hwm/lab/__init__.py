"""Experiments: studies, generated test tasks, the yardstick and the exam. The product imports none of it."""
