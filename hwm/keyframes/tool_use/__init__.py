"""The part of the world model that proposes how to work on one thing with another, which stays in the hand."""
