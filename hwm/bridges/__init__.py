"""Other people's worlds and interfaces."""
