"""hwm's own renderer, which draws any state without a simulator."""
