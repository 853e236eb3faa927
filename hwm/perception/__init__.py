"""From observations to beliefs."""
