"""Generated objects and tasks, for studies and for training."""
