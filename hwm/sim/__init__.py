"""Everything that touches PyBullet: the executed world, its judge, and the twin."""
