"""The visual world model: keyframes, the network that predicts them, and its training."""
