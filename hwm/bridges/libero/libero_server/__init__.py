"""What runs in LIBERO's interpreter, which has another numpy than hwm. It imports nothing of hwm."""
