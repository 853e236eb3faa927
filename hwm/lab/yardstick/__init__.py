"""The yardstick: a fixed set of starts, run after a change and held against a stored baseline."""
