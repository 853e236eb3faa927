"""Poses, shapes, meshes and distances."""
