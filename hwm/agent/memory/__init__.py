"""Earlier episodes: storing them, recognising their like, and putting them to use."""
