"""KinDER, in a process of its own."""
