"""MuJoCo's models, from a user's MJCF file or from another simulator's process."""
