"""The values and protocols that the levels trade, and the relations."""
