"""What the hand can do: one file a skill, and what they share."""
