"""From keyframes to joint commands: paths, timing and model-predictive control."""
