"""Running many jobs at once, on this machine or on a Ray cluster."""
