"""The values that the levels trade, and pure geometry."""
