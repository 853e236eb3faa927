"""The agent: a slow loop, a fast loop, and the agenda between them."""
