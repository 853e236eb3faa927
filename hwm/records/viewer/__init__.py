"""Scenes and runs in 3-D, as one page that needs no server."""
