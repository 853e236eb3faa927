"""What runs in KinDER's own interpreter. It imports nothing of hwm."""
