"""From a problem and a seed to a scene that satisfies its `:init`."""
