"""Everything that touches PyBullet: the executed world and the twin."""
