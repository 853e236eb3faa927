"""How many things a search tries. Each budget in sampling and planning is one of these, or twice one.

A search's time is about its count times the cost of one try, so the dearer a try, the smaller the count.
`--loops` widens those that decide whether a way is found.
"""

FEW = 3
"""Where a try is a search of its own, or where further ones are hardly different."""
SEVERAL = 6
"""Enough to stand for a range, such as the heights of a shelf unit."""
SOME = 12
"""Where a try takes tens of milliseconds."""
MANY = 24
"""Where a try takes a few milliseconds, as the check of a candidate does."""
PLENTY = 120
"""Where a try takes about a millisecond, as the screen of a hand does."""
MULTITUDE = 480
"""Where tries are made all at once, in arrays."""
