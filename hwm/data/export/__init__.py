"""Whole demonstrations with pictures, in the formats of robot learning."""
